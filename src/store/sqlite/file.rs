//! The record's file, watched for being deleted, cut short or replaced.
//!
//! SQLite writes to a log beside the file and reads from its cache, so it notices none of these,
//! and would go on acknowledging writes that no later process can read. Every commit therefore
//! raises a *serial* in the file's header, which starts at a random number. The serial in the file
//! itself may lag behind the log's, but never goes back or jumps.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::store::{StoreError, create_private_folder};

const NAME: &str = "record.sqlite";
/// More commits than a log holds, or than pass between two looks at the file.
const MAX_SERIAL_STEP: u32 = 1 << 24;

pub struct RecordFile {
    pub path: PathBuf,
    /// Whether the system refuses writes to the file or to its folder.
    is_protected: bool,
    refuses_writes: AtomicBool,
    seen: Mutex<Option<Seen>>,
    /// The folder of a private copy, which goes with it.
    _temporary: Option<tempfile::TempDir>,
}

struct Seen {
    identity: Identity,
    length: u64,
    modified: Option<SystemTime>,
    serial: i32,
}

/// What tells a file from another that takes its name.
pub type Identity = (u64, u64);

#[cfg(unix)]
pub fn identity(metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

/// Elsewhere, a file that is open cannot be deleted or replaced.
#[cfg(not(unix))]
pub fn identity(_: &Metadata) -> Identity {
    (0, 0)
}

pub fn serial(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "application_id", |row| row.get(0))
}

/// Whether `later` can be a later serial of the file that had `earlier`; 0 is none yet.
fn follows(later: i32, earlier: i32) -> bool {
    earlier == 0 || later != 0 && (later.wrapping_sub(earlier) as u32) < MAX_SERIAL_STEP
}

impl RecordFile {
    /// The record in `folder`; `None` if there is none and none may be made.
    pub fn find(folder: &Path, may_create: bool) -> Result<Option<Self>, StoreError> {
        let path = std::path::absolute(folder.join(NAME)).map_err(StoreError::in_folder(folder))?;
        let mut file = Self::at(path, None);
        if !file.path.exists() {
            if !may_create {
                return Ok(None);
            }
            file.create().map_err(StoreError::in_folder(folder))?;
        }
        let is_refused =
            |kind| [ErrorKind::PermissionDenied, ErrorKind::ReadOnlyFilesystem].contains(&kind);
        file.is_protected = tempfile::tempfile_in(folder)
            .is_err_and(|error| is_refused(error.kind()))
            || Connection::open(&file.path)?.is_readonly(rusqlite::MAIN_DB)?;
        if !file.is_protected {
            file.drop_foreign_log()?;
        }
        Ok(Some(file))
    }

    fn at(path: PathBuf, temporary: Option<tempfile::TempDir>) -> Self {
        let (refuses_writes, seen) = (false.into(), Mutex::new(None));
        Self { path, is_protected: false, refuses_writes, seen, _temporary: temporary }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().expect("the record is in a folder")
    }

    pub fn log(&self) -> PathBuf {
        self.path.with_extension("sqlite-wal")
    }

    /// The file whose lock is the turn to change the sources.
    pub fn turn_file(&self) -> std::io::Result<File> {
        File::options().create(true).append(true).open(self.folder().join("turn.lock"))
    }

    fn create(&self) -> std::io::Result<()> {
        create_private_folder(self.folder())?;
        let turn = self.turn_file()?;
        turn.lock()?;
        if !self.path.exists() {
            self.remove_log();
            File::create(&self.path)?;
        }
        Ok(())
    }

    fn remove_log(&self) {
        for path in [self.log(), self.path.with_extension("sqlite-shm")] {
            // There is mostly none.
            let _ = fs::remove_file(path);
        }
    }

    /// Deletes the log of a record that a backup has been put in place of. SQLite would apply it.
    fn drop_foreign_log(&self) -> Result<(), StoreError> {
        if self.log().metadata().is_ok_and(|log| log.len() > 0) {
            let own = self.serial_without_log();
            let connection = Connection::open(&self.path)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            if serial(&connection).is_ok_and(|logged| !follows(logged, own)) {
                drop(connection);
                self.remove_log();
            }
        }
        Ok(())
    }

    pub fn is_read_only(&self) -> bool {
        self.is_protected || self.refuses_writes.load(Ordering::Relaxed)
    }

    pub fn refuse_writes(&self) {
        self.refuses_writes.store(true, Ordering::Relaxed);
    }

    /// A connection, and whether it sees what other processes commit later.
    pub fn connect(&self) -> Result<(Connection, bool), StoreError> {
        if !self.is_protected {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            return Ok((Connection::open_with_flags(&self.path, flags)?, true));
        }
        // A reader needs a log and its index, and cannot make them here.
        match [self.log(), self.path.with_extension("sqlite-shm")].map(|path| path.exists()) {
            [true, true] => Ok((self.connect_with("mode=ro")?, true)),
            [true, false] => {
                let connection = self.connect_with("vfs=unix-none")?;
                connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
                Ok((connection, false))
            }
            [false, _] => Ok((self.connect_with("immutable=1")?, false)),
        }
    }

    fn connect_with(&self, parameters: &str) -> rusqlite::Result<Connection> {
        let address = url::Url::from_file_path(&self.path)
            .map_err(|()| rusqlite::Error::InvalidPath(self.path.clone()))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Connection::open_with_flags(format!("{address}?{parameters}"), flags)
    }

    /// A copy in a temporary folder, which can be migrated where the record itself must not be.
    pub fn private_copy(&self) -> Result<Self, StoreError> {
        let folder = tempfile::tempdir().map_err(StoreError::in_folder(&std::env::temp_dir()))?;
        create_private_folder(&folder.path().join("store"))
            .map_err(StoreError::in_folder(folder.path()))?;
        let path = folder.path().join("store").join(NAME);
        self.connect()?.0.backup(
            rusqlite::MAIN_DB,
            &path,
            None::<fn(rusqlite::backup::Progress)>,
        )?;
        Ok(Self::at(path, Some(folder)))
    }

    /// Through SQLite, since closing the file any other way would release this process's locks.
    fn serial_without_log(&self) -> i32 {
        let read = |connection: Connection| {
            // The header may count pages that a checkpoint has yet to write.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
            serial(&connection)
        };
        self.connect_with("immutable=1").and_then(read).unwrap_or(0)
    }

    fn is_sound(&self) -> bool {
        let verdict = |(connection, _): (Connection, bool)| {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
        };
        self.connect().is_ok_and(|opened| verdict(opened).is_ok_and(|verdict| verdict == "ok"))
    }

    /// Fails unless the file is the one that it was at the last look, changed by SQLite alone.
    pub fn check(&self) -> Result<(), StoreError> {
        let replaced = || StoreError::Replaced(self.path.clone());
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let metadata = self.path.metadata().map_err(|_| replaced())?;
        let (identity, length) = (identity(&metadata), metadata.len());
        let modified = metadata.modified().ok();
        match &*seen {
            Some(seen) if seen.identity != identity => return Err(replaced()),
            Some(seen) if (seen.length, seen.modified) == (length, modified) => return Ok(()),
            _ => {}
        }
        let serial = self.serial_without_log();
        // Only an erasure makes the file shorter.
        if let Some(seen) = &*seen
            && (!follows(serial, seen.serial) || length < seen.length && !self.is_sound())
        {
            return Err(replaced());
        }
        *seen = Some(Seen { identity, length, modified, serial });
        Ok(())
    }
}
