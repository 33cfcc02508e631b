//! The products as the plain table that `load` reads.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::catalogue::{Attribute, Catalogue, Node};

/// A cell that a spreadsheet shows as text: one that would start a formula gets an apostrophe.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, str> {
    let is_formula =
        cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

/// One cell that `load` splits into the same values again.
fn list(values: impl Iterator<Item = impl AsRef<str>>) -> String {
    let escaped = values.map(|value| value.as_ref().replace(';', "\\;").replace('|', "\\|"));
    escaped.collect::<Vec<_>>().join("; ")
}

pub fn write(catalogue: &Catalogue, out: impl Write) -> io::Result<()> {
    const FIELDS: [&str; 7] = ["id", "name", "category", "price", "stock", "year", "need"];
    let attributes = || (0..catalogue.attribute_count() as u32).map(Attribute);
    let mut table = csv::Writer::from_writer(out);
    let mut write = |cells: &mut dyn Iterator<Item = String>| {
        table.write_record(cells.map(|cell| spreadsheet_text(&cell).into_owned()))
    };
    let names = attributes().map(|attribute| catalogue.attribute_name(attribute));
    write(&mut FIELDS.into_iter().chain(names).map(String::from))?;
    let ids = |nodes: &[Node]| list(nodes.iter().map(|&node| catalogue.id(node)));
    for product in catalogue.products() {
        let row = catalogue.row(product);
        // The table has no other way to say that a product is off sale, or sold with none in stock.
        let stock =
            if row.is_available() { row.stock().filter(|&stock| stock > 0) } else { Some(0) };
        let fields = [
            catalogue.id(product).into(),
            catalogue.name(product).into(),
            ids(catalogue.parents(product)),
            row.price().map(|price| price.to_string()).unwrap_or_default(),
            stock.map(|stock| stock.to_string()).unwrap_or_default(),
            row.year().map(|year| year.to_string()).unwrap_or_default(),
            ids(catalogue.needs(product)),
        ];
        let values = attributes().map(|attribute| list(catalogue.values(product, attribute)));
        write(&mut fields.into_iter().chain(values))?;
    }
    table.flush()
}
