//! Tells a caller how far long work has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A callback for the progress of long work. The default tells nobody.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Counter>>);

struct Counter {
    done: AtomicU64,
    total: AtomicU64,
    report: Box<dyn Fn(u64, u64) + Send + Sync>,
}

impl Progress {
    /// `report` gets the work done and the total known so far, from any thread. The unit is a byte
    /// of a file, or a triple of a SPARQL service.
    pub fn new(report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(Counter { done: 0.into(), total: 0.into(), report: Box::new(report) })))
    }

    pub(crate) fn add_to_total(&self, units: u64) {
        if let Some(counter) = &self.0 {
            counter.total.fetch_add(units, Relaxed);
        }
    }

    pub(crate) fn advance(&self, units: u64) {
        if let Some(Counter { done, total, report }) = self.0.as_deref() {
            report(done.fetch_add(units, Relaxed) + units, total.load(Relaxed));
        }
    }
}
