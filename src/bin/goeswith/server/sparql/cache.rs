//! Recent small results. A storefront repeats its queries, and for a short one the trip to a worker
//! costs more than the answer.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use goeswith::{QueryRequest, SharedTriples};

use crate::server::workers::Results;

const MAX_BYTES: usize = 32 << 20;
const MAX_ENTRY: usize = 256 << 10;
const ENTRY_OVERHEAD: usize = 512;
/// SPARQL's functions that give another value each time; `UUID` also finds `STRUUID`.
const CHANGING: [&str; 4] = ["RAND", "NOW", "UUID", "BNODE"];

#[derive(Default)]
pub struct Cache(RwLock<Entries>);

#[derive(Default)]
struct Entries {
    /// What they were computed from.
    triples: Option<SharedTriples>,
    results: HashMap<QueryRequest, Results>,
    bytes: usize,
}

impl Cache {
    pub fn get(&self, triples: &SharedTriples, request: &QueryRequest) -> Option<Results> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.results.get(request).filter(|_| entries.triples.as_ref() == Some(triples)).cloned()
    }

    /// Starts afresh when it is full, or when the triples have changed.
    pub fn keep(&self, triples: SharedTriples, request: QueryRequest, results: &Results) {
        let bound = request.bindings.iter().flat_map(|(name, value)| [name, value]);
        let texts = bound
            .chain(&request.default_graphs)
            .chain(&request.named_graphs)
            .chain([&request.query]);
        let bytes = texts.map(|text| text.len() + size_of::<String>()).sum::<usize>()
            + results.1.len()
            + ENTRY_OVERHEAD;
        if bytes > MAX_ENTRY || may_change(&request.query) {
            return;
        }
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if entries.triples.as_ref() != Some(&triples) || entries.bytes + bytes > MAX_BYTES {
            *entries = Entries { triples: Some(triples), ..Entries::default() };
        }
        entries.bytes += bytes;
        entries.results.insert(request, results.clone());
    }
}

fn may_change(query: &str) -> bool {
    let query = query.to_ascii_uppercase();
    // "brand" is no call. A comment may stand between a name and its bracket.
    let is_called =
        |name| query.split(name).skip(1).any(|rest| rest.trim_start().starts_with(['(', '#']));
    CHANGING.into_iter().any(is_called)
}
