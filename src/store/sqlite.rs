//! The record in one SQLite file: WAL, so readers never wait, and synced at every commit.

use std::path::Path;
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::StoreError;
use super::database::{Access, Database, FORMAT, RowSink, SCHEMA, Table, Value};

/// A writer waits this long for a load in another process.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Sqlite(Connection);

impl Sqlite {
    pub fn open(file: &Path) -> Result<Self, StoreError> {
        let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_URI);
        let connection = Connection::open_with_flags(file, flags)?;
        connection.busy_timeout(PATIENCE)?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        Ok(Self(connection))
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::DatabaseBusy) => Self::Unavailable(error.to_string()),
            _ => Self::Database(error.to_string()),
        }
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let cell = match *self {
            Self::Null => ValueRef::Null,
            Self::Integer(integer) => ValueRef::Integer(integer),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        };
        cell.to_sql(parameter)
    }
}

fn value(cell: ValueRef<'_>) -> Value<'_> {
    match cell {
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Text(text) => str::from_utf8(text).ok().into(),
        ValueRef::Blob(bytes) => Value::Bytes(bytes),
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
    }
}

impl Database for Sqlite {
    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.batch(if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" })
    }

    fn batch(&mut self, sql: &str) -> Result<(), StoreError> {
        Ok(self.0.execute_batch(sql)?)
    }

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        each: RowSink<'_>,
    ) -> Result<(), StoreError> {
        let mut statement = self.0.prepare_cached(&sql.replace('$', "?"))?;
        let width = statement.column_count();
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            let cells: Result<Vec<_>, _> =
                (0..width).map(|at| row.get_ref(at).map(value)).collect();
            each(&cells?)?;
        }
        Ok(())
    }

    fn upsert(
        &mut self,
        table: &Table,
        produce: &mut dyn FnMut(RowSink<'_>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let (columns, places) =
            (table.columns.join(", "), vec!["?"; table.columns.len()].join(", "));
        let sql = format!(
            "INSERT INTO {} ({columns}) VALUES ({places}) {}",
            table.name,
            table.on_conflict()
        );
        let mut statement = self.0.prepare_cached(&sql)?;
        produce(&mut |row| Ok(statement.execute(params_from_iter(row)).map(drop)?))
    }

    fn format(&mut self) -> Result<i64, StoreError> {
        Ok(self.0.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    fn create(&mut self) -> Result<(), StoreError> {
        // Large pages suit the chunks. Changing the journal ignores the busy timeout, so two
        // processes that create one store must retry.
        let started = std::time::Instant::now();
        while let Err(error) = self.batch("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL") {
            if !matches!(error, StoreError::Unavailable(_)) || started.elapsed() > PATIENCE {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        self.begin(Access::Write)?;
        if self.format()? == 0 {
            self.batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT};"))?;
        }
        self.batch("COMMIT")
    }

    fn scrub(&mut self) -> Result<(), StoreError> {
        // Old rows linger in free pages and in the log. VACUUM rewrites the first through the second.
        self.batch("VACUUM")?;
        let is_busy = self.0.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_busy {
            return Err(StoreError::Unavailable(
                "a reader keeps the log from being emptied".into(),
            ));
        }
        Ok(())
    }
}
