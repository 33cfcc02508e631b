//! Changing the record. Each of these is one commit, inside [`Store::write`](super::Store::write).

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashMap;

use super::database::Value::{Bytes, Integer, Text};
use super::database::{CHUNKS, CUSTOMERS, EDITS, ORDERED_PRODUCTS, ORDERS, SOURCES, Table};
use super::read::decode_product;
use super::{Head, Record, Stamp, StoreError, codec};
use crate::data::edit::{self, Edit};
use crate::data::money::Money;
use crate::data::source::{Customer, OrderedProduct, Orders, Source};

impl Stamp {
    const RANDOM_BITS: u32 = 24;

    fn new(version: i64) -> Self {
        let random = RandomState::new().hash_one(version) >> (u64::BITS - Self::RANDOM_BITS);
        Self(version << Self::RANDOM_BITS | random as i64)
    }

    pub fn version(self) -> i64 {
        self.0 >> Self::RANDOM_BITS
    }
}

/// Up to this many products are looked up one by one, and not by reading them all.
const FEW_PRODUCTS: usize = 200;

impl Record<'_> {
    fn next_version(&self) -> i64 {
        self.head.version + 1
    }

    fn set_head(&mut self, head: Head) -> Result<(), StoreError> {
        self.head = head;
        let sql = "UPDATE head SET version = $1, checkpoint = $2, catalogue_stamp = $3, history_stamp = $4";
        self.database.execute(
            sql,
            &[head.version, head.checkpoint, head.catalogue.0, head.history.0].map(Integer),
        )
    }

    /// Ends a commit as a checkpoint, which takes in the live writes since the last one.
    fn checkpoint_with(&mut self, mut catalogue_changed: bool) -> Result<(), StoreError> {
        let since = [Integer(self.head.checkpoint)];
        for table in [EDITS.name, ORDERED_PRODUCTS.name] {
            let sql = format!("SELECT count(*) FROM {table} WHERE version > $1");
            catalogue_changed |= self.database.integer(&sql, &since)? > 0;
        }
        self.database.execute(
            "DELETE FROM edits WHERE key IN (SELECT key FROM edits WHERE version > $1) AND EXISTS (
                SELECT 1 FROM edits AS later WHERE later.key = edits.key
                AND (later.version, later.number) > (edits.version, edits.number))",
            &since,
        )?;
        let (version, stamp) = (self.next_version(), Stamp::new(self.next_version()));
        let catalogue = if catalogue_changed { stamp } else { self.head.catalogue };
        self.set_head(Head { version, checkpoint: version, catalogue, history: stamp })
    }

    /// Does nothing when no live write is waiting.
    pub fn checkpoint(&mut self) -> Result<(), StoreError> {
        if self.head.version == self.head.checkpoint { Ok(()) } else { self.checkpoint_with(false) }
    }

    /// Replaces what each source said about the catalogue and customers, and merges its orders.
    pub fn load(&mut self, sources: &[Source]) -> Result<(), StoreError> {
        let mut catalogue_changed = false;
        for (place, source) in (0..).zip(sources) {
            let (name, statements) = (Text(&source.name), source.document.statements.len());
            catalogue_changed |= statements > 0 || self.statement_count(&source.name)? > 0;
            self.database.execute("DELETE FROM chunks WHERE source = $1", &[name])?;
            self.release(&CUSTOMERS, &source.name)?;
            let [statements, orders, customers] = [
                statements,
                source.orders.orders.iter().filter(|order| !order.lines.is_empty()).count(),
                source.customers.len(),
            ]
            .map(|n| Integer(n as i64));
            let (kind, version) = (Text(&source.kind), Integer(self.next_version()));
            let row = [name, kind, version, Integer(place), statements, orders, customers];
            self.database.upsert(&SOURCES, &mut |write| write(&row))?;
            self.database.upsert(&CHUNKS, &mut |write| {
                let mut numbers = 0..;
                codec::encode_document(&source.document, |chunk| {
                    write(&[name, numbers.next().into(), Bytes(chunk)])
                })
            })?;
            self.put_orders(&source.name, &source.orders, true)?;
            self.put_customers(&source.name, &source.customers)?;
        }
        self.checkpoint_with(catalogue_changed)
    }

    fn statement_count(&mut self, source: &str) -> Result<i64, StoreError> {
        self.database.integer("SELECT statements FROM sources WHERE name = $1", &[Text(source)])
    }

    /// Takes a source off the rows that it holds, and deletes those that no other does.
    fn release(&mut self, table: &Table, source: &str) -> Result<(), StoreError> {
        let (table, mark, others) = (table.name, codec::mark(source), "replace(holders, $1, '')");
        self.database
            .execute(&format!("DELETE FROM {table} WHERE holders = $1"), &[Text(&mark)])?;
        self.database.execute(
            &format!("UPDATE {table} SET holders = {others} WHERE holders <> {others}"),
            &[Text(&mark)],
        )
    }

    /// Removes sources, with the orders and customers that no other source gave.
    pub fn unload(&mut self, sources: &[String]) -> Result<(), StoreError> {
        for source in sources {
            self.release(&ORDERS, source)?;
            self.release(&CUSTOMERS, source)?;
            for (table, column) in [("sources", "name"), ("chunks", "source")] {
                self.database.execute(
                    &format!("DELETE FROM {table} WHERE {column} = $1"),
                    &[Text(source)],
                )?;
            }
        }
        self.drop_unordered_products()?;
        self.checkpoint_with(true)
    }

    fn drop_unordered_products(&mut self) -> Result<(), StoreError> {
        let mut is_ordered = vec![false; self.next_product_number()? as usize];
        let identity: Vec<u32> = (0..is_ordered.len() as u32).collect();
        self.database.query("SELECT lines FROM orders", &[], &mut |row| {
            let lines = if let Bytes(bytes) = row[0] {
                codec::decode_lines(bytes, &identity)
            } else {
                None
            };
            lines.into_iter().flatten().for_each(|line| is_ordered[line.product as usize] = true);
            Ok(())
        })?;
        // Consecutive numbers mostly come from one file, so they go in runs.
        let mut start = 0;
        for run in is_ordered.chunk_by(|a, b| a == b) {
            let range = [start, start + run.len() as i64];
            if !run[0] {
                let sql = "DELETE FROM ordered_products WHERE number >= $1 AND number < $2";
                self.database.execute(sql, &range.map(Integer))?;
            }
            start = range[1];
        }
        Ok(())
    }

    /// Erases a customer and their orders; gives the number of orders, or `None` for a stranger.
    pub fn forget(&mut self, customer: &str) -> Result<Option<usize>, StoreError> {
        let id = [Text(customer)];
        let orders =
            self.database.integer("SELECT count(*) FROM orders WHERE customer = $1", &id)?;
        if orders == 0
            && self.database.integer("SELECT count(*) FROM customers WHERE id = $1", &id)? == 0
        {
            return Ok(None);
        }
        self.database.execute("DELETE FROM orders WHERE customer = $1", &id)?;
        self.database.execute("DELETE FROM customers WHERE id = $1", &id)?;
        self.checkpoint_with(false)?;
        Ok(Some(orders as usize))
    }

    /// A live write to the catalogue.
    pub fn edit(&mut self, edits: &[Edit]) -> Result<(), StoreError> {
        let version = self.next_version();
        for (number, edit) in (0..).zip(edits) {
            let body = serde_json::to_string(edit).expect("plain data serialises");
            let row = [Integer(version), Integer(number), Text(&edit.key()), Text(&body)];
            self.database.execute(
                "INSERT INTO edits (version, number, key, body) VALUES ($1, $2, $3, $4)",
                &row,
            )?;
        }
        self.set_head(Head { version, ..self.head })
    }

    /// A live write of one order. Returns false, and changes nothing, if its id is already stored.
    pub fn add_order(&mut self, order: &Orders) -> Result<bool, StoreError> {
        let id = [Text(&order.orders[0].id)];
        if self.database.integer("SELECT count(*) FROM orders WHERE id = $1", &id)? > 0 {
            return Ok(false);
        }
        self.put_orders(edit::SOURCE, order, false)?;
        self.set_head(Head { version: self.next_version(), ..self.head })?;
        Ok(true)
    }

    fn put_orders(
        &mut self,
        source: &str,
        orders: &Orders,
        is_load: bool,
    ) -> Result<(), StoreError> {
        if orders.orders.is_empty() {
            return Ok(());
        }
        let numbers = self.put_products(&orders.products, is_load)?;
        let version = Integer(self.next_version());
        // In key order, the index is filled a page at a time.
        let (void, mut sorted): (Vec<_>, Vec<_>) =
            orders.orders.iter().partition(|order| order.lines.is_empty());
        for order in void {
            self.database.execute("DELETE FROM orders WHERE id = $1", &[Text(&order.id)])?;
        }
        sorted.sort_unstable_by_key(|order| &order.id);
        let (mut lines, mark) = (Vec::new(), codec::mark(source));
        self.database.upsert(&ORDERS, &mut |write| {
            sorted.iter().try_for_each(|order| {
                codec::encode_lines(&order.lines, &numbers, &mut lines);
                let (id, customer) = (Text(&order.id), order.customer.as_deref().into());
                write(&[id, Text(&mark), customer, order.time.into(), Bytes(&lines), version])
            })
        })
    }

    fn next_product_number(&mut self) -> Result<i64, StoreError> {
        self.database.integer("SELECT max(number) + 1 FROM ordered_products", &[])
    }

    /// Gives each product its stored number. Only a load, being a checkpoint, may change a known one.
    fn put_products(
        &mut self,
        products: &[OrderedProduct],
        is_load: bool,
    ) -> Result<Vec<u32>, StoreError> {
        const SELECT: &str = "SELECT number, key, name, price FROM ordered_products";
        let mut known = FxHashMap::default();
        let mut keep = |row: &[super::database::Value<'_>]| {
            known.extend(
                decode_product(row)
                    .map(|(number, product)| (product.key.clone(), (number, product))),
            );
            Ok(())
        };
        if products.len() > FEW_PRODUCTS {
            self.database.query(SELECT, &[], &mut keep)?;
        } else {
            for product in products {
                self.database.query(
                    &format!("{SELECT} WHERE key = $1"),
                    &[Text(&product.key)],
                    &mut keep,
                )?;
            }
        }
        let mut free = self.next_product_number()? as u32;
        let (mut numbers, mut changed) = (Vec::with_capacity(products.len()), Vec::new());
        for product in products {
            let held = known.get(&product.key);
            let number = held.map_or(free, |held| held.0);
            free += u32::from(held.is_none());
            let name = product.name.as_deref().or(held.and_then(|held| held.1.name.as_deref()));
            let price = product.price.or(held.and_then(|held| held.1.price));
            if held.is_none_or(|(_, held)| {
                is_load && (held.name.as_deref(), held.price) != (name, price)
            }) {
                changed.push((&product.key, number, name, price));
            }
            numbers.push(number);
        }
        if !changed.is_empty() {
            let version = Integer(self.next_version());
            self.database.upsert(&ORDERED_PRODUCTS, &mut |write| {
                changed.iter().try_for_each(|&(key, number, name, price)| {
                    write(&[
                        Text(key),
                        Integer(number.into()),
                        name.into(),
                        price.map(Money::units).into(),
                        version,
                    ])
                })
            })?;
        }
        Ok(numbers)
    }

    fn put_customers(&mut self, source: &str, customers: &[Customer]) -> Result<(), StoreError> {
        let last_of_each: std::collections::BTreeMap<_, _> =
            customers.iter().map(|c| (&c.id, c)).collect();
        let mark = codec::mark(source);
        self.database.upsert(&CUSTOMERS, &mut |write| {
            last_of_each.values().try_for_each(|customer| {
                let attributes =
                    serde_json::to_string(&customer.attributes).expect("plain data serialises");
                write(&[
                    Text(&customer.id),
                    Text(&mark),
                    customer.segment.as_deref().into(),
                    Text(&attributes),
                ])
            })
        })
    }

    /// Makes this empty record a copy of `original`. Returns false if it is not empty.
    pub fn copy_from(&mut self, original: &mut Record) -> Result<bool, StoreError> {
        if self.head.version != 0 {
            return Ok(false);
        }
        for table in [SOURCES, CHUNKS, ORDERED_PRODUCTS, ORDERS, CUSTOMERS, EDITS] {
            let sql = format!("SELECT {} FROM {}", table.columns.join(", "), table.name);
            self.database.upsert(&table, &mut |write| original.database.query(&sql, &[], write))?;
        }
        self.set_head(original.head)?;
        Ok(true)
    }
}
