//! The stock of variants at each location, for products that another export gives.

use rustc_hash::{FxHashMap, FxHashSet};

use super::families::{choices, variant_id};
use super::offer::Supply;
use super::{Sheet, each};
use crate::data::rdf::iri;
use crate::ingest::import::cells;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

struct Count {
    product: String,
    /// The id that the variant has unless it goes by its SKU.
    variant: String,
    sku: String,
    line: u32,
    supply: Supply,
}

/// Calls each variant as the product export does.
pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (mut counts, mut places) = (Vec::<Count>::new(), FxHashMap::default());
    let mut variants = FxHashMap::<String, usize>::default();
    each(sheet, out, |row, out| {
        let (product, stock) = (row.required(Field::Id)?, Supply::of(row)?.stock);
        let variant = variant_id(product, &choices(row));
        let place = *places.entry(variant.clone()).or_insert_with(|| {
            *variants.entry(product.into()).or_default() += 1;
            let sku = cells::code(row.value(Field::Sku)).into();
            counts.push(Count {
                product: product.into(),
                variant,
                sku,
                line: out.line,
                supply: Supply::default(),
            });
            counts.len() - 1
        });
        let total = &mut counts[place].supply.stock;
        *total = total.iter().copied().chain(stock).reduce(i64::saturating_add);
        Ok(())
    })?;
    out.count("product or variant/products and variants", counts.len());
    // One that is alone here may have others in the product export, which have first claim to a SKU.
    counts.sort_by_key(|count| variants[&count.product] == 1);
    let mut taken = FxHashSet::default();
    for Count { product, variant, sku, line, supply } in &counts {
        out.line = *line;
        let goes_by_sku = !sku.is_empty() && !variants.contains_key(sku) && taken.insert(sku);
        let ids = [if goes_by_sku { sku } else { variant }, product];
        for id in &ids[..if variants[product] == 1 { 2 } else { 1 }] {
            let subject = out.mint(iri::PRODUCT, id);
            supply.state(subject, out);
        }
    }
    Ok(())
}
