//! `--all`: every product's list, in a form that a shop can import.

use std::collections::BTreeSet;
use std::io::{self, Write};

use goeswith::{Engine, Error, List, spreadsheet_text};

use super::batch::AT_ONCE;
use super::failure::Failure;
use super::output;

/// What a list's products are to the product that it is for.
#[derive(Clone, Copy)]
pub enum Relation {
    /// They go with it.
    CrossSell,
    /// They are like it.
    Similar,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LinkFormat {
    /// A row for each place of each list, with its reason
    Csv,
    /// A JSON line for each list
    Jsonl,
    /// Cross-sells or up-sells, for WooCommerce's product importer
    Woocommerce,
    /// Cross-sells or up-sells, for Magento's product importer
    Magento,
}

pub fn write(
    engine: &Engine,
    lists_for: impl Fn(&[String]) -> Result<Vec<Result<List, Error>>, Error>,
    relation: Relation,
    format: LinkFormat,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let header: &[_] = match (format, relation) {
        (LinkFormat::Jsonl, _) => &[],
        (LinkFormat::Csv, _) => &["product_id", "rank", "id", "name", "score", "reason"],
        (LinkFormat::Woocommerce, Relation::CrossSell) => &["ID", "SKU", "Cross-sells"],
        (LinkFormat::Woocommerce, Relation::Similar) => &["ID", "SKU", "Upsells"],
        (LinkFormat::Magento, Relation::CrossSell) => &["sku", "crosssell_skus"],
        (LinkFormat::Magento, Relation::Similar) => &["sku", "upsell_skus"],
    };
    let is_woocommerce = format == LinkFormat::Woocommerce;
    let numbers = if is_woocommerce { engine.woocommerce_numbers()? } else { BTreeSet::new() };
    let header = &header[usize::from(is_woocommerce && numbers.is_empty())..];
    if !header.is_empty() {
        let mut text = Vec::new();
        write_row(header, &mut text)?;
        out.write_all(&text)?;
    }
    let (products, progress) = (engine.product_ids()?, output::progress("listing"));
    progress.set_length(products.len() as u64);
    for products in products.chunks(AT_ONCE) {
        let mut text = Vec::new();

        for (product, list) in products.iter().zip(lists_for(products)?) {
            write_list(product, list?, format, &numbers, &mut text)?;
        }
        progress.suspend(|| out.write_all(&text))?;
        progress.inc(products.len() as u64);
    }
    Ok(())
}

/// `numbers` are the ids that WooCommerce knows as its own numbers, and not as SKUs.
fn write_list(
    product: &str,
    list: List,
    format: LinkFormat,
    numbers: &BTreeSet<String>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    match format {
        LinkFormat::Jsonl => {
            serde_json::to_writer(&mut *out, &List { id: Some(product.into()), ..list })?;
            writeln!(out)
        }
        LinkFormat::Csv => list.items.iter().zip(1..).try_for_each(|(item, rank): (_, usize)| {
            write_row(
                &[
                    product,
                    &rank.to_string(),
                    &item.id,
                    &item.name,
                    &item.score.to_string(),
                    &item.reason,
                ],
                out,
            )
        }),
        // An empty cell could clear the links that the merchant set by hand.
        _ if list.items.is_empty() => Ok(()),
        LinkFormat::Woocommerce => {
            let link = |id: &String| {
                if numbers.contains(id) { format!("id:{id}") } else { id.replace(',', "\\,") }
            };
            let links = list.items.iter().map(|item| link(&item.id)).collect::<Vec<_>>().join(",");
            let row = if numbers.contains(product) {
                [product, "", &links]
            } else {
                ["", product, &links]
            };
            write_row(&row[usize::from(numbers.is_empty())..], out)
        }
        LinkFormat::Magento => {
            let ids: Vec<_> = list.items.iter().map(|item| item.id.as_str()).collect();
            write_row(&[product, &ids.join(",")], out)
        }
    }
}

fn write_row(cells: &[&str], out: &mut Vec<u8>) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().buffer_capacity(512).from_writer(out);
    table.write_record(cells.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
    table.flush()
}
