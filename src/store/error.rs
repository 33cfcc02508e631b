//! What can go wrong with a store.

use std::path::PathBuf;

use super::{FORMAT, Location};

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
    /// The `postgres://` address cannot be used, for this cause.
    #[error("the store's address cannot be used: {0}")]
    Address(String),
    /// The database cannot be reached just now, or another writer holds it for too long.
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    /// The record does not hold what was written to it.
    #[error(
        "the store is damaged ({0}); restore it from a backup, or load the files into a new store"
    )]
    Damaged(String),
    /// The record's file is no longer the one that this process opened.
    #[error(
        "{} was deleted, cut short or replaced while in use; put a whole one there, and start again",
        .0.display()
    )]
    Replaced(PathBuf),
    /// The store can be read, but not written.
    #[error("the store is read-only")]
    ReadOnly,
    /// The database refused, for instance because the disk is full.
    #[error("the store failed: {0}")]
    Database(String),
    /// A backup or restore would overwrite a store.
    #[error("{0} already holds a store; name an empty one")]
    NotEmpty(Location),
    /// There is nothing to back up or restore.
    #[error("{0} holds no shop to copy; if it is a backup, that backup did not finish")]
    NothingToCopy(Location),
    /// A customer is out of every answer, but their bytes may still be in the database's files.
    #[error(
        "the customer is erased, but traces may remain on disk, since {0}; `forget` them again"
    )]
    NotScrubbed(Box<Self>),
    /// A file or folder of the store cannot be made.
    #[error("cannot write in {}: {source}", folder.display())]
    Folder {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        source: std::io::Error,
    },
    /// The snapshot is damaged again each time that it is built.
    #[error(
        "the snapshot stays damaged; check the disk, and delete the store's folder \"snapshot\""
    )]
    SnapshotDamaged,
}

impl StoreError {
    pub(super) fn unreadable(what: &str) -> Self {
        Self::Damaged(format!("{what} cannot be read"))
    }

    /// For `map_err` on making a file in `folder`.
    pub(super) fn in_folder(folder: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        |source| Self::Folder { folder: folder.into(), source }
    }

    pub(super) fn busy() -> Self {
        Self::Unavailable("another writer or reader has held it for too long".into())
    }
}
