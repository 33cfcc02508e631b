//! The attributes of products, and whether shoppers see them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Row, Sheet};
use crate::data::number::{DecimalMark, Number};
use crate::data::rdf::vocab::{gw, rdfs, xsd};
use crate::data::rdf::{TermId, iri};
use crate::ingest::import::cells::{flag, unescape};
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// How a file uses an attribute. Of several uses, the last here decides whether it is public.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    Shown,
    NotShown,
    /// Shoppers choose a variant by it, whatever else the page shows.
    Option,
    /// A column that the format does not show.
    Private,
}

/// The property of each name, made when it is first used.
#[derive(Default)]
pub struct Attributes {
    by_name: FxHashMap<String, (TermId, Exposure)>,
}

impl Attributes {
    pub fn property(&mut self, name: &str, exposure: Exposure, out: &mut Output) -> TermId {
        if let Some((property, held)) = self.by_name.get_mut(name) {
            *held = exposure.max(*held);
            return *property;
        }
        let property = out.terms().iri(&iri::attribute(name));
        out.state_text(property, rdfs::LABEL, name);
        self.by_name.insert(name.into(), (property, exposure));
        property
    }

    pub fn state(
        &mut self,
        product: TermId,
        name: &str,
        value: &str,
        exposure: Exposure,
        out: &mut Output,
    ) {
        if !name.is_empty() && !value.is_empty() {
            let property = self.property(name, exposure, out);
            state(product, property, value, out);
        }
    }

    /// States which of them shoppers see.
    pub fn finish(self, out: &mut Output) {
        let mut properties: Vec<_> = self.by_name.into_values().collect();
        properties.sort_unstable();
        for (property, exposure) in properties {
            let is_shown = matches!(exposure, Exposure::Shown | Exposure::Option);
            out.state_typed(property, gw::SHOWN_IN_SHOP, is_shown, xsd::BOOLEAN);
        }
    }
}

/// Reads the attributes of a table's rows.
pub struct AttributeReader {
    pub attributes: Attributes,
    /// By column: its property, and whether it holds numbers.
    columns: Vec<Option<(TermId, bool)>>,
    /// By a name in a cell's list: whether it is public, if it is an attribute.
    listed: FxHashMap<String, Option<bool>>,
}

impl AttributeReader {
    pub fn new(sheet: &Sheet) -> Self {
        Self {
            attributes: Attributes::default(),
            listed: FxHashMap::default(),
            columns: vec![None; sheet.layout.names.len()],
        }
    }

    /// The attributes that have columns, and those that one cell lists.
    pub fn state_columns(&mut self, row: Row, product: TermId, out: &mut Output) {
        let layout = row.sheet.layout;
        for &column in &layout.attributes {
            for value in row.split(column) {
                let (property, is_number) = *self.columns[column].get_or_insert_with(|| {
                    // Shopify follows a metafield's name with its key.
                    let name = layout.names[column].split(" (product.metafields").next();
                    let exposure =
                        if layout.is_public(column) { Exposure::Shown } else { Exposure::Private };
                    let property =
                        self.attributes.property(name.unwrap_or_default(), exposure, out);
                    (property, layout.holds_numbers(column))
                });
                state(product, property, &respell(row, value, is_number), out);
            }
        }
        for &column in layout.columns(Field::Attributes) {
            for (name, cell) in row.pairs(row.record.get(column)) {
                let known =
                    self.listed.entry(name.into()).or_insert_with(|| layout.attribute(name));
                let Some(is_public) = *known else { continue };
                let exposure = if is_public { Exposure::Shown } else { Exposure::NotShown };
                for value in layout.separators[column].split(cell) {
                    let value = respell(row, value.trim_matches('"'), false);
                    self.attributes.state(product, name, &value, exposure, out);
                }
            }
        }
    }

    /// The options of a row, whose names stand in cells. `names` serves where it gives none.
    pub fn state_options(
        &mut self,
        row: Row,
        names: &[String],
        product: TermId,
        is_variant: bool,
        out: &mut Output,
    ) {
        let layout = row.sheet.layout;
        let mut state = |name: &str, value: &str, exposure| {
            let value = row.undecorated(value);
            self.attributes.state(product, name, &respell(row, &value, false), exposure, out);
        };
        for (at, &[name, values, shown]) in layout.options.iter().enumerate() {
            let name = Some(row.cell(name)).filter(|name| !name.is_empty());
            let Some((name, values)) = name.or(names.get(at).map(String::as_str)).zip(values)
            else {
                continue;
            };
            let exposure = match flag(row.cell(shown)) {
                _ if is_variant => Exposure::Option,
                Some(false) => Exposure::NotShown,
                _ => Exposure::Shown,
            };
            let values = row.split(values).filter(|value| !layout.format.no_option.has_cell(value));
            values.for_each(|value| state(name, value, exposure));
        }
        row.listed_options().for_each(|(name, value)| state(name, value, Exposure::Shown));
    }
}

fn state(product: TermId, property: TermId, value: &str, out: &mut Output) {
    let object = out.terms().typed(&unescape(value), datatype(value));
    let line = out.line;
    out.document().push(product, property, object, line);
}

/// A number with a decimal comma or grouped digits, as XML Schema writes it.
fn respell<'a>(row: Row, value: &'a str, is_number: bool) -> Cow<'a, str> {
    let is_bare = || value.bytes().all(|byte| byte.is_ascii_digit() || b",.-".contains(&byte));
    let respelt = || {
        let mark = row.sheet.mark.filter(|_| is_bare())?;
        let is_foreign = value.contains(',') || mark == DecimalMark::Comma && value.contains('.');
        let number = is_foreign.then(|| Number::parse(value))??;
        // Beside decimal points, "5,6000" is a pair and no number.
        (is_number || number.mark().unwrap_or(mark) == mark).then(|| number.by(mark).to_string())
    };
    respelt().map_or(value.into(), Cow::Owned)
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
