//! The little that the store asks of a database, so that its logic is written once.

use super::StoreError;

/// A parameter or a cell.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> From<Option<&'a str>> for Value<'a> {
    fn from(text: Option<&'a str>) -> Self {
        text.map_or(Self::Null, Self::Text)
    }
}

impl From<Option<i64>> for Value<'_> {
    fn from(integer: Option<i64>) -> Self {
        integer.map_or(Self::Null, Self::Integer)
    }
}

/// Receives rows, from a query or for a bulk write.
pub type RowSink<'a> = &'a mut dyn FnMut(&[Value<'_>]) -> Result<(), StoreError>;

/// A table that is written in bulk.
pub struct Table {
    pub name: &'static str,
    /// The first `key` of them are the primary key.
    pub columns: &'static [&'static str],
    pub key: usize,
}

impl Table {
    /// The end of an `INSERT` that makes it replace the row of the same key, and join its holders.
    pub fn on_conflict(&self) -> String {
        let (key, rest) = self.columns.split_at(self.key);
        let update = |&column: &&str| match column {
            "holders" => format!(
                "holders = replace({}.holders, excluded.holders, '') || excluded.holders",
                self.name
            ),
            _ => format!("{column} = excluded.{column}"),
        };
        let updates: Vec<_> = rest.iter().map(update).collect();
        format!("ON CONFLICT ({}) DO UPDATE SET {}", key.join(", "), updates.join(", "))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Sees one committed state throughout.
    Read,
    /// Waits for other writers.
    Write,
}

/// One connection. Statements number their parameters `$1`, `$2`…
pub trait Database: Send {
    fn begin(&mut self, access: Access) -> Result<(), StoreError>;

    /// Runs statements that have no parameters and no result.
    fn batch(&mut self, sql: &str) -> Result<(), StoreError>;

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        each: RowSink<'_>,
    ) -> Result<(), StoreError>;

    /// Inserts or replaces the rows that `produce` gives, in which no key repeats.
    fn upsert(
        &mut self,
        table: &Table,
        produce: &mut dyn FnMut(RowSink<'_>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError>;

    /// The store's format version; 0 where there is no store yet.
    fn format(&mut self) -> Result<i64, StoreError>;

    /// Creates the tables of [`SCHEMA`], unless another process just has.
    fn create(&mut self) -> Result<(), StoreError>;

    /// Leaves no trace of deleted rows in the database's files.
    fn scrub(&mut self) -> Result<(), StoreError>;
}

impl dyn Database {
    pub fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<(), StoreError> {
        self.query(sql, parameters, &mut |_| Ok(()))
    }

    /// The first cell of the result, or 0.
    pub fn integer(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<i64, StoreError> {
        let mut found = 0;
        self.query(sql, parameters, &mut |row| {
            found = row[0].integer().unwrap_or(0);
            Ok(())
        })?;
        Ok(found)
    }
}

impl<'a> Value<'a> {
    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(integer) = self { Some(integer) } else { None }
    }

    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// The version of [`SCHEMA`] and of the encodings in `codec`.
pub const FORMAT: i64 = 1;

/// `BYTEA` is understood by both databases. A `version` is that of the commit that wrote the row.
/// `holders` has the [mark](super::codec::mark) of each source that gave the row, since exports overlap.
pub const SCHEMA: &str = "
CREATE TABLE head (
    version BIGINT NOT NULL, checkpoint BIGINT NOT NULL,
    catalogue_stamp BIGINT NOT NULL, history_stamp BIGINT NOT NULL);
INSERT INTO head VALUES (0, 0, 0, 0);
CREATE TABLE sources (
    name TEXT PRIMARY KEY, kind TEXT NOT NULL, version BIGINT NOT NULL, place BIGINT NOT NULL,
    statements BIGINT NOT NULL, orders BIGINT NOT NULL, customers BIGINT NOT NULL);
CREATE TABLE chunks (
    source TEXT NOT NULL, number BIGINT NOT NULL, bytes BYTEA NOT NULL,
    PRIMARY KEY (source, number));
CREATE TABLE ordered_products (
    key TEXT PRIMARY KEY, number BIGINT NOT NULL, name TEXT, price BIGINT, version BIGINT NOT NULL);
CREATE TABLE orders (
    id TEXT PRIMARY KEY, holders TEXT NOT NULL, customer TEXT, time BIGINT, lines BYTEA NOT NULL,
    version BIGINT NOT NULL);
CREATE INDEX ordered_products_by_number ON ordered_products (number);
CREATE TABLE customers (
    id TEXT PRIMARY KEY, holders TEXT NOT NULL, segment TEXT, attributes TEXT NOT NULL);
CREATE TABLE edits (
    version BIGINT NOT NULL, number BIGINT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (version, number));
CREATE INDEX edits_by_key ON edits (key, version);
";

pub const SOURCES: Table = Table {
    name: "sources",
    columns: &["name", "kind", "version", "place", "statements", "orders", "customers"],
    key: 1,
};
pub const CHUNKS: Table = Table { name: "chunks", columns: &["source", "number", "bytes"], key: 2 };
pub const ORDERED_PRODUCTS: Table = Table {
    name: "ordered_products",
    columns: &["key", "number", "name", "price", "version"],
    key: 1,
};
pub const ORDERS: Table = Table {
    name: "orders",
    columns: &["id", "holders", "customer", "time", "lines", "version"],
    key: 1,
};
pub const CUSTOMERS: Table =
    Table { name: "customers", columns: &["id", "holders", "segment", "attributes"], key: 1 };
pub const EDITS: Table =
    Table { name: "edits", columns: &["version", "number", "key", "body"], key: 2 };
