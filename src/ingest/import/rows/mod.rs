//! Turns the rows of a table into statements, orders or customers.

mod attributes;
mod classes;
mod customers;
mod magento;
mod needs;
mod orders;
mod products;
mod row;
mod sale;
mod shopify;
mod taxonomy;
mod unspsc;

use super::TableKind;
use super::error::{Fault, Result, Scope};
use super::layout::Field;
use super::output::Output;
use super::table::{Record, is_total};
use row::Row;
pub use row::Sheet;

/// How many skipped rows are named one by one.
const NAMED_ROWS: usize = 100;

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    use TableKind::*;
    match sheet.layout.format.kind {
        Products | Woocommerce | GoogleMerchant => products::read(sheet, out),
        Shopify => shopify::read(sheet, out),
        Magento => magento::read(sheet, out),
        Classes => classes::read(sheet, out),
        Unspsc => unspsc::read(sheet, out),
        Taxonomy => taxonomy::read(sheet, out),
        Needs | Related | Crosssell | Upsell => each(sheet, out, needs::need),
        Rules => each(sheet, out, needs::rule),
        Orders | ShopifyOrders => orders::read(sheet, out),
        Baskets => orders::read_baskets(sheet, out),
        Customers => customers::read(sheet, out),
    }
}

/// Reads every row. `read` must find all faults of a row before it states anything.
fn each(
    sheet: &Sheet,
    out: &mut Output,
    mut read: impl FnMut(Row, &mut Output) -> Result<()>,
) -> Result<()> {
    let (widths, mut skipped) = (widths(sheet), 0);
    sheet.table.scan(&mut |record| {
        out.line = record.line;
        if sheet.table.heading.is_given && is_total(record) {
            out.doubt("a row of totals is left out", record.filled().next().unwrap_or_default());
            return Ok(true);
        }
        match check(record, sheet, widths).and_then(|()| read(Row { sheet, record }, out)) {
            Err(fault) if fault.scope == Scope::Row && sheet.options.skip_bad_rows => {
                skipped += 1;
                out.count("bad row skipped/bad rows skipped", 1);
                if skipped <= NAMED_ROWS {
                    out.warnings.push(format!("line {} is skipped: {}", fault.line, fault.cause));
                }
                Ok(true)
            }
            outcome => outcome.map(|()| true),
        }
    })
}

/// The fewest and the most cells that a row may have.
fn widths(sheet: &Sheet) -> (usize, usize) {
    use TableKind::*;
    let Sheet { table, layout, .. } = sheet;
    let (kind, most) = (layout.format.kind, layout.names.len());
    if kind == Baskets || kind == Taxonomy && !table.heading.is_given || !table.is_delimited() {
        return (0, usize::MAX);
    }
    // People who type a table leave out the empty cells at the end; one short row is an accident.
    let short = table.sample.iter().filter(|row| row.width() < most).count();
    let is_typed = short > 1 && table.heading.is_given;
    let is_needed = |&column: &usize| {
        !matches!(layout.field_of(column), Some(Field::Need | Field::OptionalNeed))
            && (!table.heading.is_given || !table.heading.names[column].is_empty())
    };
    match is_typed || matches!(kind, Classes | Needs | Rules | Taxonomy) {
        true => (0, most),
        false => ((0..most).rfind(is_needed).map_or(0, |last| last + 1), most),
    }
}

#[inline]
fn check(record: &Record, sheet: &Sheet, (fewest, most): (usize, usize)) -> Result<()> {
    let (width, line) = (record.width(), record.line);
    let columns = sheet.layout.names.len();
    match &record.damage {
        Some(cause) => Err(Fault::row(line, cause)),
        None if width > most && record.extent() > most => Err(Fault::row(
            line,
            format!(
                "the row has {width} cells for {columns} columns; quote a cell that holds the separator"
            ),
        )),
        None if width < fewest => {
            Err(Fault::row(line, format!("the row has only {width} of {columns} cells")))
        }
        None => Ok(()),
    }
}
