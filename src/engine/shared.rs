//! Queries and validations in another process, which can be given a memory limit and be killed.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Engine, Error, QueryRequest, ValidateRequest, discard_damaged};
use crate::data::catalogue::Catalogue;
use crate::data::rdf::Index;
use crate::engine::view::{CATALOGUE, INDEX, Snapshot, View};
use crate::semantic::sparql;
use crate::semantic::validate::Validation;
use crate::store::{Stamp, StoreError};

/// One state of a store's triples. Serialise it to query them from another process on this machine,
/// which needs no connection to the store and sees no order or customer.
#[derive(Serialize, Deserialize)]
pub struct SharedTriples {
    snapshot: Snapshot,
    stamp: i64,
    count: usize,
    #[serde(skip)]
    parts: OnceLock<Option<Parts>>,
}

struct Parts {
    catalogue: Arc<Catalogue>,
    index: Index,
    /// When their files were written. Mapped ones would follow a later change.
    written: [Option<SystemTime>; 2],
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
        self.read(|parts| request.run(&parts.catalogue, &parts.index, out))
    }

    /// As [`Engine::validate`], with `None` as for [`SharedTriples::query`].
    pub fn validate(&self, request: &ValidateRequest) -> Option<Result<Validation, Error>> {
        self.read(|parts| request.run(&parts.catalogue, request.read_shapes()?.as_ref()))
    }

    /// How many triples there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The stack that a thread reserves for a query of this length, which a limit on memory must allow for.
    pub fn stack_bytes(query_length: usize) -> usize {
        sparql::stack_bytes(query_length)
    }

    fn read<T>(&self, work: impl FnOnce(&Parts) -> T) -> Option<T> {
        let stamp = Stamp(self.stamp);
        let written = [CATALOGUE, INDEX].map(|name| self.snapshot.written(stamp, name));
        let open = || {
            let (catalogue, index) = self.snapshot.open_triples(stamp)?;
            Some(Parts { catalogue: catalogue.into(), index, written })
        };
        let parts =
            self.parts.get_or_init(open).as_ref().filter(|parts| parts.written == written)?;
        catch_unwind(AssertUnwindSafe(|| work(parts))).map_err(discard_damaged).ok()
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
        let (stamp, count) = (view.head.catalogue.0, view.index().len());
        Ok(SharedTriples { snapshot, stamp, count, parts: OnceLock::new() })
    }
}
