//! Queries in another process, which can be given a memory limit and be killed.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Engine, Error, QueryRequest, discard_damaged};
use crate::data::catalogue::Catalogue;
use crate::data::rdf::Index;
use crate::engine::view::{Snapshot, View};
use crate::store::{Stamp, StoreError};

/// One state of a store's triples. Serialise it to query them from another process on this machine,
/// which needs no connection to the store and sees no order or customer.
#[derive(Serialize, Deserialize)]
pub struct SharedTriples {
    snapshot: Snapshot,
    stamp: i64,
    #[serde(skip)]
    parts: OnceLock<Option<(Arc<Catalogue>, Index)>>,
}

impl PartialEq for SharedTriples {
    fn eq(&self, other: &Self) -> bool {
        (self.stamp, &self.snapshot) == (other.stamp, &other.snapshot)
    }
}

impl SharedTriples {
    /// As [`Engine::query`], but results are written as they come. `None` means that the snapshot's
    /// files are gone or damaged: ask [`Engine::share_triples`] again.
    pub fn query(
        &self,
        request: &QueryRequest,
        out: impl Write + Send,
    ) -> Option<Result<&'static str, Error>> {
        let open = || {
            self.snapshot
                .open_triples(Stamp(self.stamp))
                .map(|(catalogue, index)| (catalogue.into(), index))
        };
        let (catalogue, index) = self.parts.get_or_init(open).as_ref()?;
        catch_unwind(AssertUnwindSafe(|| request.run(catalogue, index, out)))
            .map_err(discard_damaged)
            .ok()
    }
}

impl Engine {
    /// The triples as they are now, if that takes no work. Otherwise see [`Engine::share_triples`].
    pub fn shared_triples(&self) -> Option<SharedTriples> {
        let view = self.view();
        (view.is_indexed() && !view.is_edited()).then(|| self.name_triples(&view).ok())?
    }

    /// Takes live writes into the triples, and makes sure that their files are there.
    /// While the store is unavailable, it gives those of the last checkpoint.
    pub fn share_triples(&self) -> Result<SharedTriples, Error> {
        let indexed = |view: &View| {
            view.index();
            self.name_triples(view)
        };
        let triples = match self.read_settled(indexed) {
            Err(Error::Store(StoreError::Unavailable(_))) => self.read(indexed)?,
            settled => settled?,
        };
        if triples.snapshot.open_triples(Stamp(triples.stamp)).is_some() {
            return Ok(triples);
        }
        self.mend()?;
        self.read(indexed)
    }

    fn name_triples(&self, view: &View) -> Result<SharedTriples, Error> {
        let snapshot = self.stored()?.snapshot.clone();
        Ok(SharedTriples { snapshot, stamp: view.head.catalogue.0, parts: OnceLock::new() })
    }
}
