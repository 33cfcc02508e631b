//! Reading the record.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::database::Database;
use super::database::Value::{self, Bytes, Integer, Text};
use super::{Head, Record, Stamp, StoreError, codec};
use crate::data::edit::{self, Edit};
use crate::data::money::Money;
use crate::data::rdf::Document;
use crate::data::source::{Customer, Order, OrderedProduct, Orders, Source};

/// A file that has been loaded.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct SourceInfo {
    /// Its path, or the name it was given.
    pub name: String,
    /// What it was taken to be.
    pub kind: String,
    /// The triples it gave, repeats included.
    pub triples: usize,
    /// The orders it gave when last loaded.
    pub orders: usize,
    /// The customers it gave.
    pub customers: usize,
}

impl SourceInfo {
    pub(crate) fn of(source: &Source) -> Self {
        Self {
            name: source.name.clone(),
            kind: source.kind.clone(),
            triples: source.document.statements.len(),
            orders: source.orders.orders.len(),
            customers: source.customers.len(),
        }
    }
}

/// The documents that this process has just written, which need not be read back.
#[derive(Default)]
pub struct Loaded {
    pub version: i64,
    pub documents: FxHashMap<String, Document>,
}

fn damaged(what: &str) -> StoreError {
    StoreError::Damaged(format!("{what} cannot be read"))
}

pub(super) fn head(database: &mut (dyn Database + 'static)) -> Result<Head, StoreError> {
    let mut head = None;
    database.query(
        "SELECT version, checkpoint, catalogue_stamp, history_stamp FROM head",
        &[],
        &mut |row| {
            if let &[Integer(version), Integer(checkpoint), Integer(catalogue), Integer(history)] =
                row
            {
                head = Some(Head {
                    version,
                    checkpoint,
                    catalogue: Stamp(catalogue),
                    history: Stamp(history),
                });
            }
            Ok(())
        },
    )?;
    head.ok_or_else(|| damaged("its version"))
}

impl Record<'_> {
    /// Every row that `sql` gives, as `decode` reads it.
    fn rows<T>(
        &mut self,
        what: &str,
        (sql, parameters): (&str, &[Value<'_>]),
        mut decode: impl FnMut(&[Value<'_>]) -> Option<T>,
    ) -> Result<Vec<T>, StoreError> {
        let mut rows = Vec::new();
        self.database.query(sql, parameters, &mut |row| {
            rows.push(decode(row).ok_or_else(|| damaged(what))?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// The sources from the oldest, each with the version that loaded it.
    pub fn sources(&mut self) -> Result<Vec<(i64, SourceInfo)>, StoreError> {
        let sql = "SELECT version, name, kind, statements, orders, customers FROM sources ORDER BY version, place";
        self.rows("a source", (sql, &[]), |row| {
            let count = |at: usize| usize::try_from(row[at].integer()?).ok();
            let (name, kind) = (row[1].text()?.into(), row[2].text()?.into());
            let info = SourceInfo {
                name,
                kind,
                triples: count(3)?,
                orders: count(4)?,
                customers: count(5)?,
            };
            Some((row[0].integer()?, info))
        })
    }

    /// The edits with a version above `after` and up to `until`, oldest first.
    pub fn edits(&mut self, after: i64, until: i64) -> Result<Vec<(i64, Edit)>, StoreError> {
        let sql = "SELECT version, body FROM edits WHERE version > $1 AND version <= $2 ORDER BY version, number";
        self.rows("a live write", (sql, &[Integer(after), Integer(until)]), |row| {
            Some((row[0].integer()?, serde_json::from_str(row[1].text()?).ok()?))
        })
    }

    /// What the catalogue was made of at the checkpoint: sources, and the live writes between them.
    pub fn documents(&mut self, mut loaded: Loaded) -> Result<Vec<(String, Document)>, StoreError> {
        let mut edits = self.edits(0, self.head.checkpoint)?.into_iter().peekable();
        let mut edits_before = |version: i64| {
            let mut document = Document::default();
            while let Some((_, edit)) = edits.next_if(|edit| edit.0 < version) {
                edit.state_in(&mut document);
            }
            (edit::SOURCE.to_owned(), document)
        };
        let mut documents = Vec::new();
        for (version, source) in self.sources()? {
            documents.push(edits_before(version));
            let document = match loaded.documents.remove(&source.name) {
                Some(document) if version == loaded.version => document,
                _ => self.document(&source)?,
            };
            documents.push((source.name, document));
        }
        documents.push(edits_before(i64::MAX));
        documents.retain(|(_, document)| !document.statements.is_empty());
        Ok(documents)
    }

    fn document(&mut self, source: &SourceInfo) -> Result<Document, StoreError> {
        let mut document = Document::default();
        let sql = "SELECT bytes FROM chunks WHERE source = $1 ORDER BY number";
        self.rows(&source.name, (sql, &[Text(&source.name)]), |row| {
            let Bytes(chunk) = row[0] else { return None };
            codec::decode_chunk(chunk, &mut document)
        })?;
        if document.statements.len() == source.triples {
            Ok(document)
        } else {
            Err(damaged(&source.name))
        }
    }

    /// The products that orders mentioned at the checkpoint, with their stored numbers, in that order.
    pub fn ordered_products(&mut self) -> Result<Vec<(u32, OrderedProduct)>, StoreError> {
        let sql = "SELECT number, key, name, price FROM ordered_products WHERE version <= $1 ORDER BY number";
        self.rows("an ordered product", (sql, &[Integer(self.head.checkpoint)]), decode_product)
    }

    /// The orders at the checkpoint, in no particular order.
    pub fn orders(&mut self) -> Result<Orders, StoreError> {
        let (numbers, products): (Vec<_>, Vec<_>) = self.ordered_products()?.into_iter().unzip();
        let mut places = vec![u32::MAX; numbers.last().map_or(0, |&last| last as usize + 1)];
        (0..).zip(numbers).for_each(|(place, number)| places[number as usize] = place);
        let sql = "SELECT id, customer, time, lines FROM orders WHERE version <= $1";
        let orders = self.rows("an order", (sql, &[Integer(self.head.checkpoint)]), |row| {
            let &[Text(id), customer, time, Bytes(lines)] = row else { return None };
            let (customer, lines) =
                (customer.text().map(String::from), codec::decode_lines(lines, &places)?);
            Some(Order { id: id.into(), customer, time: time.integer(), lines })
        })?;
        Ok(Orders { products, orders })
    }

    /// Sorted by id.
    pub fn customers(&mut self) -> Result<Vec<Customer>, StoreError> {
        let mut customers = self.rows(
            "a customer",
            ("SELECT id, segment, attributes FROM customers", &[]),
            |row| {
                let &[Text(id), segment, Text(attributes)] = row else { return None };
                let attributes = serde_json::from_str(attributes).ok()?;
                Some(Customer {
                    id: id.into(),
                    segment: segment.text().map(String::from),
                    attributes,
                })
            },
        )?;
        // Here and not in SQL, where the order of text depends on the database.
        customers.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        Ok(customers)
    }

    /// The number of orders and of customers, live writes included.
    pub fn sales_counts(&mut self) -> Result<(usize, usize), StoreError> {
        let everyone = "SELECT count(*) FROM (SELECT id FROM customers
            UNION SELECT customer FROM orders WHERE customer IS NOT NULL) AS everyone";
        let orders = self.database.integer("SELECT count(*) FROM orders", &[])?;
        Ok((orders as usize, self.database.integer(everyone, &[])? as usize))
    }
}

pub(super) fn decode_product(row: &[Value<'_>]) -> Option<(u32, OrderedProduct)> {
    let &[Integer(number), Text(key), name, price] = row else { return None };
    let (name, price) = (name.text().map(String::from), price.integer().map(Money::from_units));
    Some((u32::try_from(number).ok()?, OrderedProduct { key: key.into(), name, price }))
}
