//! The record: sources, orders, customers and live writes, in SQLite or PostgreSQL.
//!
//! Every commit raises the version. A *checkpoint* is a commit after which snapshots are rebuilt;
//! live writes in between wait in the record and are laid over the last snapshot.

mod codec;
mod database;
mod location;
mod postgres;
mod read;
mod sqlite;
mod write;

use std::path::PathBuf;

pub use location::{Location, create_private_folder};
pub use read::{Loaded, SourceInfo};

use database::{Access, Database, FORMAT};

const FILE: &str = "record.sqlite";

/// The store cannot be read or written. A write that fails leaves it as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Nothing has been loaded at this location.
    #[error("there is no store at {0}")]
    Missing(Location),
    /// A later release wrote the store.
    #[error(
        "the store has format {0}, newer than this release's format {FORMAT}; upgrade goeswith to open it"
    )]
    NewerFormat(i64),
    /// The `postgres://` address cannot be parsed.
    #[error(
        "the store's address is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=require; \
         percent-encode any of @ : / ? # in the password"
    )]
    Address,
    /// The database cannot be reached just now.
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    /// The record does not hold what was written to it.
    #[error(
        "the store is damaged ({0}); restore it from a backup, or load the files into a new store"
    )]
    Damaged(String),
    /// The database refused, for instance because the disk is full.
    #[error("the store failed: {0}")]
    Database(String),
    /// A backup or restore would overwrite a store.
    #[error("{0} already holds a store; name an empty one")]
    NotEmpty(Location),
    /// The store's folder cannot be made.
    #[error("cannot create {}: {source}", folder.display())]
    Folder {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        source: std::io::Error,
    },
}

/// Names one state of the inputs of a snapshot part: the version that made it, and random bits
/// that keep apart two stores with the same number of commits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(pub i64);

/// The state of the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub version: i64,
    pub checkpoint: i64,
    pub catalogue: Stamp,
    /// Of the orders and customers, and of the catalogue that they are mapped onto.
    pub history: Stamp,
}

/// A connection to the record, made again after it breaks.
pub struct Store {
    location: Location,
    database: Option<Box<dyn Database>>,
}

/// The record within one transaction.
pub struct Record<'a> {
    database: &'a mut (dyn Database + 'static),
    pub head: Head,
}

impl Store {
    pub fn open(location: &Location) -> Result<Self, StoreError> {
        Self::connected(location, false)
    }

    pub fn open_or_create(location: &Location) -> Result<Self, StoreError> {
        Self::connected(location, true)
    }

    fn connected(location: &Location, create: bool) -> Result<Self, StoreError> {
        Ok(Self { location: location.clone(), database: Some(connect(location, create)?) })
    }

    pub fn read<T>(
        &mut self,
        work: impl FnOnce(&mut Record) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.transaction(Access::Read, work)
    }

    /// All of `work` is durable when this returns, or none of it.
    pub fn write<T>(
        &mut self,
        work: impl FnOnce(&mut Record) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.transaction(Access::Write, work)
    }

    fn transaction<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Record) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        // A connection is kept only after a commit: dropping it rolls back, and mends a broken one.
        let live = self.database.take().and_then(|mut held| held.begin(access).ok().map(|()| held));
        let mut database = match live {
            Some(database) => database,
            None => {
                let mut database = connect(&self.location, false)?;
                database.begin(access)?;
                database
            }
        };
        let mut record = Record { head: read::head(&mut *database)?, database: &mut *database };
        let result = work(&mut record)?;
        database.batch("COMMIT")?;
        self.database = Some(database);
        Ok(result)
    }

    /// Leaves no trace of deleted rows in the database's files.
    pub fn scrub(&mut self) -> Result<(), StoreError> {
        connect(&self.location, false)?.scrub()
    }
}

fn connect(location: &Location, create: bool) -> Result<Box<dyn Database>, StoreError> {
    let mut database: Box<dyn Database> = match location {
        Location::Postgres(address) => Box::new(postgres::Postgres::open(address)?),
        Location::Folder(folder) if !create && !folder.join(FILE).exists() => {
            return Err(StoreError::Missing(location.clone()));
        }
        Location::Folder(folder) => {
            create_private_folder(folder)
                .map_err(|source| StoreError::Folder { folder: folder.clone(), source })?;
            Box::new(sqlite::Sqlite::open(&folder.join(FILE))?)
        }
    };
    match database.format()? {
        0 if create => database.create()?,
        0 => return Err(StoreError::Missing(location.clone())),
        FORMAT => {}
        newer => return Err(StoreError::NewerFormat(newer)),
    }
    Ok(database)
}
