//! The little that the store asks of a database, so that its logic is written once.

use std::time::Duration;

use super::StoreError;

/// A parameter or a cell.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> Value<'a> {
    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(integer) = self { Some(integer) } else { None }
    }

    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

/// Receives rows, from a query or for a bulk write.
pub type RowSink<'a> = &'a mut dyn FnMut(&[Value<'_>]) -> Result<(), StoreError>;

/// A table that is written in bulk.
pub struct Table {
    pub name: &'static str,
    pub columns: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Sees one committed state throughout.
    Read,
    /// Waits for other writers.
    Write,
    /// As `Write`, where there may be no tables yet, or those of an older format.
    Schema,
}

/// How long a connection waits for another's lock, or for a server that says nothing.
#[derive(Clone, Copy)]
pub struct Patience(pub Duration);

impl Patience {
    /// A health check.
    pub const PROBE: Self = Self(Duration::from_secs(1));
    /// A live write, whose caller must have an answer well before a proxy gives up on it.
    pub const LIVE: Self = Self(Duration::from_secs(10));
    /// A load, a rebuild or a backup.
    pub const JOB: Self = Self(Duration::from_secs(600));
}

/// One connection. Statements number their parameters `$1`, `$2`…
pub trait Database: Send {
    fn begin(&mut self, access: Access) -> Result<(), StoreError>;

    /// Ends the transaction. What it wrote is then durable, and in the store that others open.
    fn commit(&mut self) -> Result<(), StoreError>;

    /// Runs statements that have no parameters and no result.
    fn batch(&mut self, sql: &str) -> Result<(), StoreError>;

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        each: RowSink<'_>,
    ) -> Result<(), StoreError>;

    /// Inserts the rows that `produce` gives.
    fn insert(
        &mut self,
        table: &Table,
        produce: &mut dyn FnMut(RowSink<'_>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError>;

    /// The store's format version; 0 where there is no store yet.
    fn format(&mut self) -> Result<i64, StoreError>;

    /// Completes the tables of a new or migrated store, and records their format.
    fn set_format(&mut self, format: i64) -> Result<(), StoreError>;

    /// Waits until no other connection has the turn, and has it until this one closes.
    fn take_turn(&mut self) -> Result<(), StoreError>;

    /// Fails if a write would, as far as that can be told without one.
    fn check_writable(&mut self) -> Result<(), StoreError>;

    /// Leaves no trace of deleted orders and customers in the database's files.
    fn scrub(&mut self) -> Result<(), StoreError>;

    /// The same for tables that have been dropped.
    fn scrub_dropped(&mut self) -> Result<(), StoreError> {
        self.scrub()
    }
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

    /// Every row that `sql` gives, as `decode` reads it. `what` names a row that it cannot read.
    pub fn rows<T>(
        &mut self,
        what: &str,
        (sql, parameters): (&str, &[Value<'_>]),
        mut decode: impl FnMut(&[Value<'_>]) -> Option<T>,
    ) -> Result<Vec<T>, StoreError> {
        let mut rows = Vec::new();
        self.query(sql, parameters, &mut |row| {
            rows.push(decode(row).ok_or_else(|| StoreError::unreadable(what))?);
            Ok(())
        })?;
        Ok(rows)
    }
}
