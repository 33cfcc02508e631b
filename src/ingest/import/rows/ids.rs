//! Gives each product of a table its id.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Row, Sheet};
use crate::ingest::import::cells;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::{Field, Variants};
use crate::ingest::import::output::Output;

pub struct Ids {
    /// Empty where the names differ, and so can be the ids. Elsewhere rows of one name are different
    /// products, such as memory of two sizes, and so may those of another file be.
    prefix: String,
    /// The hash of the name of the product that each SKU went to.
    skus: FxHashMap<String, u64>,
    /// Whether the table has our own column `id`, which every row must fill.
    is_required: bool,
}

impl Ids {
    pub fn new(sheet: &Sheet, out: &mut Output) -> Result<Self> {
        let layout = sheet.layout;
        let has_ids = layout.has_any(&[Field::Id, Field::Sku]);
        let (mut names, mut repeats) = (FxHashSet::default(), false);
        if !has_ids && layout.has(Field::Name) && layout.format.variants == Variants::Linked {
            sheet.table.scan(&mut |record| {
                let name = Row { sheet, record }.text(Field::Name);
                repeats = !name.is_empty() && !names.insert(name.to_owned());
                Ok(!repeats)
            })?;
        }
        if !has_ids
            && !layout.has(Field::Name)
            && layout.has_any(&[Field::Price, Field::Stock, Field::Category])
        {
            let remedy = "`map=id=COLUMN` or `map=name=COLUMN` names one";
            out.warnings.push(format!(
                "no column is known as the id or name, so the rows are numbered; {remedy}"
            ));
        }
        let is_filled = |&at: &usize| sheet.table.sample.iter().any(|row| !row.get(at).is_empty());
        let own = layout.column_named("id").filter(|at| layout.columns(Field::Id) == [*at]);
        Ok(Self {
            prefix: if repeats { format!("{}/", out.stem()) } else { String::new() },
            skus: FxHashMap::default(),
            is_required: layout.format.name == "products" && own.as_ref().is_some_and(is_filled),
        })
    }

    /// The first that the row has of the fields that its format lists.
    pub fn of<'a>(&mut self, row: Row<'a>, out: &mut Output) -> Result<Cow<'a, str>> {
        let layout = row.sheet.layout;
        let name = cells::first(row.text(Field::Name));
        for &field in layout.format.ids.iter().filter(|&&field| field != Field::Name) {
            let id = match field {
                Field::Id if self.is_required => Some(row.required(field)?),
                Field::Id => Some(row.text(field)).filter(|id| !id.is_empty()),
                Field::Sku => {
                    row.list(field).next().map(cells::code).filter(|sku| self.is_free(sku, name))
                }
                _ => row.cells(field).find(|cell| !cell.is_empty()),
            };
            if let Some(id) = id {
                if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
                    out.warn(
                        "an id has been rounded by a spreadsheet; save its column as text",
                        id,
                    );
                }
                return Ok(id.into());
            }
        }
        let is_expected = layout.has_any(&[Field::Id, Field::Sku]);
        let name = match row.text(Field::VariantOf) {
            parent if name.is_empty() && !parent.is_empty() => format!("{parent} variation"),
            _ if is_expected && (name.is_empty() || !layout.format.ids.contains(&Field::Name)) => {
                return Err(row.fault("the id is empty".into()));
            }
            _ => name.into(),
        };
        if is_expected {
            out.warn("a product has no id of its own, and goes by its name", &name);
        }
        let uses = out.numbered_names.entry(name.clone()).or_default();
        *uses += 1;
        Ok(match *uses {
            uses if name.is_empty() => format!("{}-{uses}", out.stem()),
            1 => format!("{}{name}", self.prefix),
            uses => format!("{}{name} #{uses}", self.prefix),
        }
        .into())
    }

    /// Some shop systems let two products share a SKU, which is then the id of the first alone.
    fn is_free(&mut self, sku: &str, name: &str) -> bool {
        let name = xxh3_64(name.as_bytes());
        *self.skus.entry(sku.into()).or_insert(name) == name
    }
}
