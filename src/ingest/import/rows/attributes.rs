//! The columns that describe a product.

use rustc_hash::FxHashMap;

use super::{Row, Sheet};
use crate::data::number::{DecimalMark, Number};
use crate::data::rdf::vocab::{gw, rdfs, xsd};
use crate::data::rdf::{TermId, iri};
use crate::ingest::import::TableKind;
use crate::ingest::import::cells::unescape;
use crate::ingest::import::output::Output;

/// The property of each column or name, made when it first has a value.
pub struct Attributes {
    by_column: Vec<Option<TermId>>,
    by_name: FxHashMap<String, TermId>,
}

impl Attributes {
    pub fn new(sheet: &Sheet) -> Self {
        Self { by_column: vec![None; sheet.layout.names.len()], by_name: FxHashMap::default() }
    }

    pub fn state_columns(&mut self, row: Row, product: TermId, out: &mut Output) {
        let layout = row.sheet.layout;
        for &column in &layout.attributes {
            for value in row.split(row.record.get(column)) {
                let property = self.by_column[column].unwrap_or_else(|| {
                    // Shopify follows a metafield's name with its key.
                    let name = &layout.names[column];
                    self.property(
                        name.split(" (product.metafields").next().unwrap_or(name),
                        layout.is_public(name),
                        out,
                    )
                });
                self.by_column[column] = Some(property);
                state(row, product, property, value, out);
            }
        }
    }

    /// An attribute whose name stands in a cell.
    pub fn state_named(
        &mut self,
        row: Row,
        product: TermId,
        name: &str,
        cell: &str,
        out: &mut Output,
    ) {
        for value in row.split(cell).filter(|_| !name.is_empty()) {
            let is_option = row.sheet.layout.format.kind == TableKind::Shopify;
            let property = self.property(name, is_option || row.sheet.layout.is_public(name), out);
            state(row, product, property, value, out);
        }
    }

    fn property(&mut self, name: &str, is_shown: bool, out: &mut Output) -> TermId {
        if let Some(&property) = self.by_name.get(name) {
            return property;
        }
        let property = out.terms().iri(&iri::attribute(name));
        out.state_text(property, rdfs::LABEL, name);
        out.state_typed(property, gw::SHOWN_IN_SHOP, is_shown, xsd::BOOLEAN);
        self.by_name.insert(name.into(), property);
        property
    }
}

fn state(row: Row, product: TermId, property: TermId, value: &str, out: &mut Output) {
    let respelt = respell(row, value);
    let value = respelt.as_deref().unwrap_or(value);
    let object = out.terms().typed(&unescape(value), datatype(value));
    let line = out.line;
    out.document().push(product, property, object, line);
}

/// A number with a decimal comma or grouped digits, as XML Schema writes it.
fn respell(row: Row, value: &str) -> Option<String> {
    let is_bare = || value.bytes().all(|byte| byte.is_ascii_digit() || b",.-".contains(&byte));
    let mark = row.sheet.options.decimal.or(row.sheet.table.mark)?;
    let is_foreign = value.contains(',') || mark == DecimalMark::Comma && value.contains('.');
    let number = (is_foreign && is_bare()).then(|| Number::parse(value))??;
    // Beside decimal points, "5,6000" is a pair and no number.
    (number.mark().unwrap_or(mark) == mark).then(|| number.by(mark).to_string())
}

/// A leading zero marks a code, which stays text.
fn datatype(value: &str) -> &'static str {
    let digits = value.strip_prefix('-').unwrap_or(value).as_bytes();
    let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &digits[whole..] {
        _ if whole > 1 && digits[0] == b'0' => xsd::STRING,
        [] if (1..=18).contains(&whole) => xsd::INTEGER,
        [b'.', fraction @ ..]
            if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) =>
        {
            xsd::DECIMAL
        }
        [b'.' | b'e' | b'E', ..]
            if (value.contains(['+', '-', '.'])) && value.parse().is_ok_and(f64::is_finite) =>
        {
            xsd::DOUBLE
        }
        _ => xsd::STRING,
    }
}
