//! Customers and their segments. Names, addresses and contacts are left in the file.

use super::{Row, Sheet, each};
use crate::data::columns::Interner;
use crate::data::source::{Customer, pseudonym, whole_id};
use crate::ingest::import::cells::{among, is_missing};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// The customer's id or, where a table has only a contact, a pseudonym for it.
pub fn id(row: Row) -> Option<String> {
    let known = |field| Some(row.value(field)).filter(|cell| !is_guest(cell)).unwrap_or_default();
    match [whole_id(known(Field::CustomerId)), known(Field::Contact)] {
        // WooCommerce gives every guest the id 0.
        ["" | "0", contact] if !contact.is_empty() => Some(pseudonym(contact)),
        [id, _] => (!id.is_empty()).then(|| id.into()),
    }
}

fn is_guest(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && among(cell, "guest anonymous gast")
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (layout, mut seen) = (sheet.layout, Interner::default());
    each(sheet, out, |row, out| {
        let id = match layout.has(Field::Id) && !layout.has(Field::CustomerId) {
            true => whole_id(row.required(Field::Id)?).into(),
            false => id(row).ok_or_else(|| row.fault("the id is empty".into()))?,
        };
        let cells = layout.attributes.iter().map(|&at| (&layout.names[at], row.record.get(at)));
        let kept = cells.filter(|(_, cell)| !is_missing(cell) && !cell.contains('@'));
        if seen.find(&id).is_some() {
            out.warn("an id is repeated, and its last row holds", &id);
        } else {
            seen.intern(&id);
            out.count("customer/customers", 1);
        }
        out.source.customers.push(Customer {
            id,
            segment: Some(row.value(Field::Segment))
                .filter(|name| !name.is_empty())
                .map(Into::into),
            attributes: kept.map(|(name, cell)| (name.clone(), cell.into())).collect(),
        });
        Ok(())
    })
}
