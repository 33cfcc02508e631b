//! Customers and their segments. Names, addresses and contacts are left in the file.

use super::{Row, Sheet, each};
use crate::data::columns::Interner;
use crate::data::customer::{customer_id, pseudonym};
use crate::data::source::Customer;
use crate::ingest::import::cells::is_missing;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// The customer's id or, where a table has only a contact, a pseudonym for it.
pub fn id(row: Row) -> Option<String> {
    let id = customer_id(row.value(Field::CustomerId));
    let contact = row.value(Field::Contact);
    // WooCommerce gives every guest the id 0.
    if id.as_deref().is_none_or(|id| id == "0") && customer_id(contact).is_some() {
        return Some(pseudonym(contact));
    }
    id.map(String::from)
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (layout, mut seen) = (sheet.layout, Interner::default());
    each(sheet, out, |row, out| {
        let id = match layout.has(Field::Id) && !layout.has(Field::CustomerId) {
            true => match customer_id(row.required(Field::Id)?) {
                Some(id) => id.into(),
                None => return Ok(()),
            },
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
