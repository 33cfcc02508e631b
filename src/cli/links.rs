//! `--all`: every product's list, in a form that a shop can import.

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
    /// Cross-sells or related products, for Magento's product importer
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
        (LinkFormat::Woocommerce, Relation::CrossSell) => &["SKU", "Cross-sells"],
        (LinkFormat::Woocommerce, Relation::Similar) => &["SKU", "Upsells"],
        (LinkFormat::Magento, Relation::CrossSell) => &["sku", "crosssell_skus"],
        (LinkFormat::Magento, Relation::Similar) => &["sku", "related_skus"],
    };
    let mut header = Some(header).filter(|header| !header.is_empty());
    let (products, progress) = (engine.product_ids()?, output::progress("listing"));
    progress.set_length(products.len() as u64);
    for products in products.chunks(AT_ONCE) {
        let mut text = Vec::new();
        header.take().map(|header| write_row(header, &mut text)).transpose()?;
        for (product, list) in products.iter().zip(lists_for(products)?) {
            write_list(product, list?, format, &mut text)?;
        }
        progress.suspend(|| out.write_all(&text))?;
        progress.inc(products.len() as u64);
    }
    Ok(())
}

fn write_list(product: &str, list: List, format: LinkFormat, out: &mut Vec<u8>) -> io::Result<()> {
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
        LinkFormat::Woocommerce | LinkFormat::Magento => {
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
