//! The record in one SQLite file: WAL, so readers never wait, and synced at every commit.

mod file;

use std::fs::{File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql, params_from_iter};

pub use file::RecordFile;

use super::StoreError;
use super::database::{Access, Database, Patience, RowSink, Table, Value};

/// A disk with less room than this is full.
const MIN_FREE_BYTES: usize = 128 << 10;

pub struct Sqlite {
    connection: Connection,
    file: Arc<RecordFile>,
    patience: Patience,
    /// False where the file is read as if it never changed. The connection then serves once.
    sees_commits: bool,
    is_used: bool,
    /// The log that the connection has open.
    log: Option<file::Identity>,
    access: Access,
    turn: Option<File>,
}

impl Sqlite {
    pub fn open(file: &Arc<RecordFile>, patience: Patience) -> Result<Self, StoreError> {
        file.check()?;
        let (connection, sees_commits) = file.connect()?;
        connection.busy_timeout(patience.0)?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        Ok(Self {
            connection,
            file: Arc::clone(file),
            patience,
            sees_commits,
            is_used: false,
            log: None,
            access: Access::Read,
            turn: None,
        })
    }

    /// Fails unless the files that this connection has open are those that another would open.
    fn check(&mut self) -> Result<(), StoreError> {
        self.file.check()?;
        let log = self.file.log().metadata().ok().map(|log| file::identity(&log));
        if self.log.is_some() && self.log != log {
            return Err(StoreError::Replaced(self.file.log()));
        }
        self.log = log;
        Ok(())
    }

    fn check_not_read_only(&self) -> Result<(), StoreError> {
        if self.file.is_read_only() { Err(StoreError::ReadOnly) } else { Ok(()) }
    }

    /// Repeats `attempt` until it gives true, for what does not heed the busy timeout.
    fn retry(&self, attempt: impl Fn() -> Result<bool, StoreError>) -> Result<(), StoreError> {
        let started = Instant::now();
        while !attempt()? {
            if started.elapsed() > self.patience.0 {
                return Err(StoreError::busy());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    /// Moves the log into the file and empties it. Gives false if another connection is in the way.
    fn empty_log(&self) -> Result<bool, StoreError> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_busy = self.connection.query_row(sql, [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(self.patience.0)?;
        Ok(!is_busy?)
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        // Closing would write the log into whatever file has taken the record's place.
        if self.file.check().is_err() {
            let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::DatabaseBusy) => Self::busy(),
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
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
        ValueRef::Text(text) => str::from_utf8(text).map_or(Value::Null, Value::Text),
        ValueRef::Blob(bytes) => Value::Bytes(bytes),
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
    }
}

impl Database for Sqlite {
    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        if std::mem::replace(&mut self.is_used, true) && !self.sees_commits {
            return Err(StoreError::Unavailable("the connection is out of date".into()));
        }
        self.check()?;
        self.access = access;
        if access == Access::Read {
            return self.batch("BEGIN");
        }
        self.check_not_read_only()?;
        if access == Access::Schema {
            // Large pages suit the chunks.
            let set_up = "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL";
            self.retry(|| match self.connection.execute_batch(set_up) {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    Ok(false)
                }
                outcome => Ok(outcome.map(|()| true)?),
            })?;
        }
        self.batch("BEGIN IMMEDIATE")
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        if self.access != Access::Read {
            let serial = match file::serial(&self.connection)? {
                0 => RandomState::new().hash_one(()) as i32,
                serial => serial.wrapping_add(1),
            };
            self.connection.pragma_update(
                None,
                "application_id",
                if serial == 0 { 1 } else { serial },
            )?;
            self.check()?;
        }
        self.batch("COMMIT")?;
        if self.access == Access::Schema {
            // So that the file has its serial, and a backup is whole without its log.
            self.empty_log()?;
        }
        self.check()
    }

    fn batch(&mut self, sql: &str) -> Result<(), StoreError> {
        Ok(self.connection.execute_batch(sql)?)
    }

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        each: RowSink<'_>,
    ) -> Result<(), StoreError> {
        let mut statement = self.connection.prepare_cached(&sql.replace('$', "?"))?;
        let width = statement.column_count();
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            let cells: Result<Vec<_>, _> =
                (0..width).map(|at| row.get_ref(at).map(value)).collect();
            each(&cells?)?;
        }
        Ok(())
    }

    fn insert(
        &mut self,
        table: &Table,
        produce: &mut dyn FnMut(RowSink<'_>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let (columns, places) =
            (table.columns.join(", "), vec!["?"; table.columns.len()].join(", "));
        let sql = format!("INSERT INTO {} ({columns}) VALUES ({places})", table.name);
        let mut statement = self.connection.prepare_cached(&sql)?;
        produce(&mut |row| Ok(statement.execute(params_from_iter(row)).map(drop)?))
    }

    fn format(&mut self) -> Result<i64, StoreError> {
        Ok(self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    fn set_format(&mut self, format: i64) -> Result<(), StoreError> {
        Ok(self.connection.pragma_update(None, "user_version", format)?)
    }

    fn take_turn(&mut self) -> Result<(), StoreError> {
        self.check_not_read_only()?;
        let failed = StoreError::in_folder(self.file.folder());
        let turn = self.file.turn_file().map_err(&failed)?;
        self.retry(|| match turn.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        })?;
        self.turn = Some(turn);
        Ok(())
    }

    fn check_writable(&mut self) -> Result<(), StoreError> {
        self.check_not_read_only()?;
        // With the log emptied at each check, the file alone is the whole record of an idle server.
        if self.file.log().metadata().is_ok_and(|log| log.len() > 0) {
            self.empty_log()?;
            self.check()?;
        }
        let folder = self.file.folder();
        let room = tempfile::tempfile_in(folder)
            .and_then(|mut file| file.write_all(&vec![1; MIN_FREE_BYTES]));
        room.map_err(StoreError::in_folder(folder))
    }

    fn scrub(&mut self) -> Result<(), StoreError> {
        // Old rows linger in free pages and in the log. VACUUM rewrites the first through the second.
        self.batch("VACUUM")?;
        self.patience = Patience::LIVE;
        self.retry(|| self.empty_log())?;
        self.check()
    }
}
