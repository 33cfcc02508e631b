//! Product tables, and what the shops' exports share with them.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Attributes;
use super::sale::Sale;
use super::{Row, Sheet, each, needs};
use crate::data::rdf::vocab::{gw, rdf, schema, xsd};
use crate::data::rdf::{TermId, iri};
use crate::data::source::whole_id;
use crate::ingest::import::TableKind;
use crate::ingest::import::cells::{self, among, flag, plain_text, unescape};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

pub const PRODUCTS: &str = "product/products";
pub const VARIANTS: &str = "variant/variants";

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (mut attributes, mut ids) = (Attributes::new(sheet), Ids::new(sheet, out.stem())?);
    let kind = sheet.layout.format.kind;
    let has = |fields: &[Field]| fields.iter().any(|&field| sheet.layout.has(field));
    if !has(&[Field::Id, Field::Sku, Field::Name])
        && has(&[Field::Price, Field::Stock, Field::Category])
    {
        let remedy = "--map id=COLUMN or --map name=COLUMN names one";
        out.warnings.push(format!(
            "no column is known as the id or name, so the rows are numbered; {remedy}"
        ));
    }
    each(sheet, out, |row, out| {
        let (sale, year) = (Sale::of(row)?, year(row)?);
        let is_hidden = row.flag(Field::Hidden)? == Some(true) || is_unpublished(row);
        let id = ids.of(row, out)?;
        let product = out.mint(iri::PRODUCT, &id);
        // Only a column with gaps turns into floats, so the ids show how the parent is spelt.
        let parent = row.value(Field::VariantOf);
        let parent = if whole_id(&id) == id { whole_id(parent) } else { parent };
        let parent = Some(parent).filter(|&parent| parent != id && parent != "0");
        let parent = parent.filter(|parent| !parent.is_empty());
        let is_variant = parent.is_some() && kind != TableKind::GoogleMerchant;
        out.define(product, schema::PRODUCT, if is_variant { VARIANTS } else { PRODUCTS });
        describe(row, product, out);
        sale.state(row, product, out);
        match parent {
            // WooCommerce names a parent that has no SKU by its number.
            Some(parent) if parent.starts_with("id:") => {
                out.state_text(product, schema::IS_VARIANT_OF, parent);
            }
            Some(parent) => {
                let parent = out.mint(iri::PRODUCT, parent);
                out.state(product, schema::IS_VARIANT_OF, parent);
            }
            None => {}
        }
        match kind {
            TableKind::Woocommerce => {
                let number = row.text(Field::Id);
                if !number.is_empty() {
                    out.state_text(product, gw::ALIAS, &format!("id:{number}"));
                    out.state_text(product, gw::ALIAS, if number == id { "" } else { number });
                }
            }
            TableKind::GoogleMerchant => {
                row.list(Field::ProductType).for_each(|path| file(product, path, out));
            }
            _ => {}
        }
        row.list(Field::Category).for_each(|category| file(product, &unescape(category), out));
        if sheet.layout.has(Field::Level) {
            file(product, &super::taxonomy::path_of_levels(row), out);
        }
        out.state_text(product, schema::SKU, row.value(Field::Sku));
        state_aliases(row, product, out);
        match year {
            Some(year @ 1000..=9999) => out.state_typed(product, gw::YEAR, year, xsd::INTEGER),
            Some(1..) => {
                out.doubt("a year is not of four digits, and is passed over", row.text(Field::Year))
            }
            _ => {}
        }
        hide_if(is_hidden, product, out);
        attributes.state_columns(row, product, out);
        for (name, cell) in row.cells(Field::AttributeName).zip(row.cells(Field::AttributeValue)) {
            attributes.state_named(row, product, name, cell, out);
        }
        Ok(())
    })
}

/// Gives ids to the rows of a table that has none.
struct Ids {
    /// Empty where the names differ, and so can be the ids. Elsewhere rows of one name are different
    /// products, such as memory of two sizes, and so may those of another file be.
    prefix: String,
    uses: FxHashMap<String, u32>,
}

impl Ids {
    fn new(sheet: &Sheet, stem: &str) -> Result<Self> {
        let (mut names, mut repeats) = (FxHashSet::default(), false);
        if !sheet.layout.has(Field::Id) && sheet.layout.format.kind == TableKind::Products {
            sheet.table.scan(&mut |record| {
                let name = Row { sheet, record }.text(Field::Name);
                repeats = !name.is_empty() && !names.insert(name.to_owned());
                Ok(!repeats && sheet.layout.has(Field::Name))
            })?;
        }
        let prefix = if repeats { format!("{stem}/") } else { String::new() };
        Ok(Self { prefix, uses: FxHashMap::default() })
    }

    fn of<'a>(&mut self, row: Row<'a>, out: &Output) -> Result<Cow<'a, str>> {
        let layout = row.sheet.layout;
        let (name, sku, parent) =
            (row.text(Field::Name), row.text(Field::Sku), row.text(Field::VariantOf));
        let name = match layout.format.kind {
            TableKind::Woocommerce if !sku.is_empty() => return Ok(sku.into()),
            TableKind::Woocommerce if row.text(Field::Id).is_empty() => {
                match name.is_empty() && !parent.is_empty() {
                    true => format!("{parent} variation"),
                    false => row.required(Field::Name)?.into(),
                }
            }
            _ if layout.has(Field::Id) => return Ok(row.required(Field::Id)?.into()),
            _ => name.into(),
        };
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        Ok(match *uses {
            _ if name.is_empty() => format!("{}-{uses}", out.stem()),
            1 => format!("{}{name}", self.prefix),
            _ => format!("{}{name} #{uses}", self.prefix),
        }
        .into())
    }
}

/// States the name, description and needs, and the classes given by `--class`.
pub fn describe(row: Row, product: TermId, out: &mut Output) {
    out.state_text(product, schema::NAME, cells::first(row.text(Field::Name)));
    let description = row.value(Field::Description);
    if !description.is_empty() {
        out.state_text(product, schema::DESCRIPTION, &plain_text(description));
    }
    row.sheet.options.class.iter().for_each(|class| file(product, class, out));
    needs::state_lists(row, product, out);
}

pub fn file(product: TermId, category: &str, out: &mut Output) {
    if !category.is_empty() && !among(category, "uncategorized uncategorised") {
        let class = out.mint(iri::CATEGORY, category);
        out.state(product, rdf::TYPE, class);
    }
}

pub fn state_aliases(row: Row, product: TermId, out: &mut Output) {
    row.list(Field::Alias).for_each(|code| out.state_text(product, gw::ALIAS, cells::code(code)));
}

pub fn hide_if(is_hidden: bool, product: TermId, out: &mut Output) {
    if is_hidden {
        out.state_typed(product, gw::HIDDEN, true, xsd::BOOLEAN);
        out.count("hidden", 1);
    }
}

pub fn is_unpublished(row: Row) -> bool {
    const WORDS: &str = "-1 draft archived unlisted hidden private pending unpublished disabled \
        inactive discontinued deleted trash";
    row.cells(Field::Published).any(|cell| flag(cell) == Some(false) || among(cell, WORDS))
}

/// A year, or the year of a date.
fn year(row: Row) -> Result<Option<u32>> {
    let cell = row.value(Field::Year);
    if cell.is_empty() {
        return Ok(None);
    }
    let digits = cell.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4);
    let year = digits.unwrap_or(cell).parse().ok();
    year.map(Some).ok_or_else(|| row.unreadable(Field::Year, "a year of four digits"))
}
