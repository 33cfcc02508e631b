//! Checkpoints, erasure and backups.

use super::{Engine, Error, lock};
use crate::data::source::{pseudonym, whole_id};
use crate::store::{Loaded, Location, Store, StoreError};

impl Engine {
    /// Whether live writes are waiting for a [checkpoint](Engine::checkpoint).
    pub fn has_waiting_writes(&self) -> bool {
        let head = self.view().head;
        head.version > head.checkpoint
    }

    /// Takes the live writes so far into the statistics and the triples, by building a new snapshot.
    pub fn checkpoint(&self) -> Result<(), Error> {
        lock(&self.stored()?.store).write(|record| record.checkpoint())?;
        self.rebuild(Loaded::default(), false)
    }

    /// Erases a customer and their orders from the record and the snapshot. Gives the number of
    /// orders, or `None` if the store does not know the customer.
    pub fn forget(&self, customer: &str) -> Result<Option<usize>, Error> {
        let stored = self.stored()?;
        let orders = lock(&stored.store).write(|record| {
            let id = customer.trim();
            let found =
                [record.forget(id)?, record.forget(whole_id(id))?, record.forget(&pseudonym(id))?];
            Ok(found.into_iter().flatten().reduce(|some, more| some + more))
        })?;
        // Also for a stranger, which completes an erasure that was cut short.
        self.rebuild(Loaded::default(), false)?;
        lock(&stored.store).scrub()?;
        stored.snapshot.sweep(self.view().head)?;
        Ok(orders)
    }

    /// Copies one committed state of the store at `from` into the empty store at `to`, while
    /// others go on using it. Either may be a folder or a PostgreSQL database, so this is also how
    /// to restore or move a shop. Gives the version that was copied.
    pub fn copy_store(from: &Location, to: &Location) -> Result<i64, Error> {
        let mut original = Store::open(from)?;
        let mut copy = Store::open_or_create(to)?;
        let copied = original.read(|original| {
            copy.write(|copy| Ok(copy.copy_from(original)?.then_some(copy.head.version)))
        })?;
        Ok(copied.ok_or_else(|| StoreError::NotEmpty(to.clone()))?)
    }
}
