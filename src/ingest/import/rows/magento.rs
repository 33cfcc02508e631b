//! Magento's product export, in which a configurable product lists its variants.

use rustc_hash::FxHashSet;

use super::attributes::Attributes;
use super::products::{self, PRODUCTS, VARIANTS};
use super::sale::Sale;
use super::{Row, Sheet, each};
use crate::data::rdf::iri;
use crate::data::rdf::vocab::schema;
use crate::ingest::import::cells::{self, among, flag, key, unescape};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// Additional attributes that set the shop up, and say nothing of the product.
const SETTINGS: &str = "has_options required_options quantity_and_stock_status options_container";

fn variants(row: Row<'_>) -> impl Iterator<Item = &str> {
    let pairs = row.text(Field::Variants).split('|').flat_map(pairs);
    pairs.filter(|pair| pair.0 == "sku").map(|pair| pair.1)
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (mut claimed, mut defaults) = (FxHashSet::default(), FxHashSet::default());
    sheet.table.scan(&mut |record| {
        let row = Row { sheet, record };
        claimed.extend(variants(row).map(String::from));
        defaults
            .extend(row.text(Field::StoreView).is_empty().then(|| row.text(Field::Id).to_owned()));
        Ok(true)
    })?;
    let mut attributes = Attributes::new(sheet);
    each(sheet, out, |row, out| {
        let (sku, mut sale) = (row.required(Field::Id)?, Sale::of(row)?);
        let product = out.mint(iri::PRODUCT, sku);
        if !row.text(Field::StoreView).is_empty()
            && (defaults.contains(sku) || out.is_defined(product))
        {
            out.count("store view's row left out/store views' rows left out", 1);
            return Ok(());
        }
        let is_variant = claimed.contains(sku);
        out.define(product, schema::PRODUCT, if is_variant { VARIANTS } else { PRODUCTS });
        products::describe(row, product, out);
        if among(row.text(Field::ProductType), "configurable bundle grouped") {
            // Its quantity is always 0; its parts have the stock.
            sale.stock = None;
        }
        let says = |field| flag(row.text(field));
        if says(Field::Tracked) == Some(false) && says(Field::TrackedByDefault) != Some(true) {
            sale.untrack();
        }
        sale.state(row, product, out);
        let is_unlisted = says(Field::Visibility) == Some(true)
            || key(row.text(Field::Visibility)) == "notvisibleindividually";
        let is_disabled =
            products::is_unpublished(row) || among(row.text(Field::Published), "2 2.0");
        products::hide_if(is_disabled || is_unlisted && !is_variant, product, out);
        for path in cells::list(row.text(Field::Category), &[',', '\n']) {
            let steps: Vec<_> = cells::list(path, &['/']).map(unescape).collect();
            let root = usize::from(steps.first().is_some_and(|root| root == "Default Category"));
            products::file(product, &steps[root..].join(" > "), out);
        }
        for variant in variants(row) {
            let variant = out.mint(iri::PRODUCT, variant);
            out.state(variant, schema::IS_VARIANT_OF, product);
        }
        attributes.state_columns(row, product, out);
        for (name, cell) in
            pairs(row.text(Field::Attributes)).filter(|pair| !among(pair.0, SETTINGS))
        {
            attributes.state_named(row, product, name, &cell.replace("\"|\"", "|"), out);
        }
        Ok(())
    })
}

/// The `name=value` pairs of a cell. A comma that no name follows belongs to the value.
fn pairs(cell: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts_pair = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').starts_with('=')
    };
    let commas = cell.match_indices(',').map(|found| found.0);
    let ends = commas.filter(move |&at| starts_pair(&cell[at + 1..])).chain([cell.len()]);
    let mut start = 0;
    ends.filter_map(move |end| {
        let (name, value) = cell[std::mem::replace(&mut start, end + 1)..end].split_once('=')?;
        Some((name.trim(), value.trim().trim_matches('"')))
    })
}
