//! Shopify's product export: a product's first row describes it, and every row may add a variant
//! or just an image.

use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::products::{self, PRODUCTS, VARIANTS};
use super::sale::Sale;
use super::{Row, Sheet, each};
use crate::data::rdf::iri;
use crate::data::rdf::vocab::{gw, schema};
use crate::ingest::import::cells;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// What a variant's row leaves to the first row of its product.
#[derive(Default)]
struct Head {
    title: String,
    options: Vec<String>,
    variants: usize,
}

fn is_variant(row: Row) -> bool {
    let mut cells =
        row.cells(Field::AttributeValue).chain([Field::Sku, Field::Price].map(|f| row.text(f)));
    cells.any(|cell| !cell.is_empty())
}

/// Read ahead, since a spreadsheet may have sorted the rows.
fn heads(sheet: &Sheet) -> Result<FxHashMap<String, Head>> {
    let mut heads = FxHashMap::<String, Head>::default();
    sheet.table.scan(&mut |record| {
        let row = Row { sheet, record };
        let head = heads.entry(row.text(Field::Id).into()).or_default();
        if head.title.is_empty() {
            head.title = row.text(Field::Name).into();
            head.options = row.cells(Field::AttributeName).map(String::from).collect();
        }
        head.variants += usize::from(is_variant(row));
        Ok(true)
    })?;
    Ok(heads)
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (heads, mut attributes, nothing) = (heads(sheet)?, Attributes::new(sheet), Head::default());
    each(sheet, out, |row, out| {
        let handle = row.required(Field::Id)?;
        let mut sale = Sale::of(row)?;
        let head = heads.get(handle).unwrap_or(&nothing);
        let product = out.mint(iri::PRODUCT, handle);
        if !out.is_defined(product) {
            out.define(product, schema::PRODUCT, PRODUCTS);
        }
        products::describe(row, product, out);
        products::file(product, row.text(Field::Category), out);
        products::file(product, row.text(Field::ProductType), out);
        products::hide_if(products::is_unpublished(row), product, out);
        attributes.state_columns(row, product, out);
        if !is_variant(row) {
            return Ok(());
        }
        let sku = cells::code(row.text(Field::Sku));
        let values = || row.cells(Field::AttributeValue);
        let chosen: Vec<_> =
            values().filter(|value| !["", "Default Title"].contains(value)).collect();
        // An order line names a variant in this way.
        let name = format!("{} - {}", head.title, chosen.join(" / "));
        let mut sold = product;
        if head.variants > 1 {
            sold = out.mint(iri::PRODUCT, if sku.is_empty() { handle } else { sku });
            if out.is_defined(sold) || heads.contains_key(sku) {
                sold = out.mint(iri::PRODUCT, &format!("{handle}/{}", chosen.join("/")));
            }
            out.define(sold, schema::PRODUCT, VARIANTS);
            out.state(sold, schema::IS_VARIANT_OF, product);
            out.state_text(sold, schema::NAME, &name);
        } else if !chosen.is_empty() {
            out.state_text(sold, gw::ALIAS, &name);
        }
        out.state_text(sold, schema::SKU, sku);
        products::state_aliases(row, sold, out);
        if sheet.layout.has(Field::Tracked) && row.text(Field::Tracked).is_empty() {
            sale.untrack();
        }
        sale.state(row, sold, out);
        for (name, value) in head.options.iter().zip(values()).filter(|option| option.0 != "Title")
        {
            attributes.state_named(row, sold, name, value, out);
        }
        Ok(())
    })
}
