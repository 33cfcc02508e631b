//! `--all`: every product's list, as a table or in a form that a shop can import.

use std::io::{self, Write};

use goeswith::{Engine, Error, LinkFile, List, Platform, Relation, spreadsheet_text};

use super::batch::AT_ONCE;
use super::failure::Failure;
use super::output;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A row for each place of each list, with its reason
    Csv,
    /// A JSON line for each list
    Jsonl,
    /// Complementary or related products, for Shopify's product import
    Shopify,
    /// Cross-sells or up-sells, for WooCommerce's product importer
    Woocommerce,
    /// Cross-sells or up-sells, for Magento's product importer
    Magento,
}

#[derive(clap::Args)]
pub struct Links {
    /// How `--all` is written [default: csv, or jsonl with --json]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// In a file for a shop, do not keep the links that its export already has
    #[arg(long, requires = "format")]
    replace: bool,
    /// Write a file for a shop that takes these links from every product
    #[arg(long, requires = "format", conflicts_with = "replace")]
    clear: bool,
}

type Lists = Result<Vec<Result<List, Error>>, Error>;

impl Links {
    fn platform(&self) -> Option<Platform> {
        match self.format? {
            Format::Csv | Format::Jsonl => None,
            Format::Shopify => Some(Platform::Shopify),
            Format::Woocommerce => Some(Platform::Woocommerce),
            Format::Magento => Some(Platform::Magento),
        }
    }

    /// Refuses the flags that would have no effect.
    pub fn check(&self, is_all: bool, is_batch: bool) -> Result<(), Failure> {
        let refusal = match self.format {
            _ if (self.replace || self.clear) && self.platform().is_none() => {
                "--replace and --clear go with --format shopify, woocommerce or magento"
            }
            None => return Ok(()),
            Some(format) if is_all || (is_batch && format == Format::Jsonl) => return Ok(()),
            Some(_) if is_batch => "--batch writes JSON Lines; the other formats go with --all",
            Some(_) => "--format goes with --all",
        };
        Err(Failure::Refused(refusal.into()))
    }

    /// `n` is the length of the lists that `lists_for` gives.
    pub fn write(
        &self,
        engine: &Engine,
        lists_for: impl Fn(&[String]) -> Lists,
        (relation, n): (Relation, usize),
        is_json: bool,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        let mut file =
            self.platform().map(|platform| engine.link_file(platform, relation)).transpose()?;
        let is_jsonl = self.format.map_or(is_json, |format| format == Format::Jsonl);
        match &file {
            Some(file) => write_rows([file.header()], &mut *out)?,
            None if is_jsonl => {}
            None => {
                write_rows([["product_id", "rank", "id", "name", "score", "reason"]], &mut *out)?
            }
        }
        let (products, progress) = (engine.product_ids()?, output::progress("listing"));
        progress.set_length(products.len() as u64);
        for products in products.chunks(AT_ONCE) {
            let mut text = Vec::new();
            if let Some(file) = file.as_mut().filter(|_| self.clear) {
                write_rows(products.iter().flat_map(|product| file.clearing(product)), &mut text)?;
            } else {
                for (product, list) in products.iter().zip(lists_for(products)?) {
                    let list = list?;
                    let ids = list.items.iter().map(|item| item.id.as_str());
                    match &mut file {
                        Some(file) => {
                            write_rows(file.linking(product, ids, n, !self.replace), &mut text)?
                        }
                        None if is_jsonl => write_line(product, list, &mut text)?,
                        None => write_places(product, &list, &mut text)?,
                    }
                }
            }
            progress.suspend(|| out.write_all(&text))?;
            progress.inc(products.len() as u64);
        }
        drop(progress);
        file.iter().for_each(|file| self.advise(file));
        Ok(())
    }

    fn advise(&self, file: &LinkFile) {
        const NAMED: usize = 10;
        let (count, some) = (file.left_out().len(), Vec::from_iter(file.left_out().take(NAMED)));
        if count > 0 {
            let more =
                if count > NAMED { format!(" and {} more", count - NAMED) } else { String::new() };
            output::warn(&format!(
                "left out {some:?}{more}: the importer could not be given them safely. Each lacks the SKU, ID \
                 or options that it needs, or has a comma in a SKU, or a cell that starts with =, +, - or @"
            ));
        }
        let note = match self.platform() {
            Some(Platform::Shopify) => {
                "import it with \"Overwrite products with matching handles\". It repeats each product's title and variants, so make it from a fresh export"
            }
            Some(Platform::Magento) if self.replace => {
                "Magento only adds links; import a file made with --clear first"
            }
            _ => return,
        };
        output::remark("note", note);
    }
}

fn write_line(product: &str, list: List, out: &mut Vec<u8>) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &List { id: Some(product.into()), ..list })?;
    writeln!(out)
}

fn write_places(product: &str, list: &List, out: &mut Vec<u8>) -> io::Result<()> {
    let rows = list.items.iter().zip(1..).map(|(item, rank): (_, usize)| {
        [product, &rank.to_string(), &item.id, &item.name, &item.score.to_string(), &item.reason]
            .map(|cell| spreadsheet_text(cell).into_owned())
    });
    write_rows(rows, out)
}

fn write_rows(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<[u8]>>>,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().buffer_capacity(512).from_writer(out);
    rows.into_iter().try_for_each(|row| table.write_record(row))?;
    table.flush()
}
