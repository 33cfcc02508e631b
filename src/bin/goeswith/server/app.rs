//! What all requests share.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use goeswith::{Engine, Error};
use tokio::sync::Semaphore;

use super::access::Gate;
use super::lane::Lane;
use super::metrics::Metrics;
use super::options::Options;
use super::problem::Problem;

const MOST_IN_FLIGHT: usize = 4096;

pub struct App {
    pub engine: Engine,
    pub options: Options,
    pub gate: Gate,
    pub metrics: Metrics,
    pub in_flight: Semaphore,
    pub is_stopping: AtomicBool,
    /// Whether the last look at the store succeeded.
    pub is_store_up: AtomicBool,
    /// False for files that are served with no store.
    takes_writes: bool,
    reads: Lane,
    jobs: Lane,
    writes: Lane,
}

/// What a request costs, and so where it runs. One kind never waits behind another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Less than handing it to another thread would.
    Quick,
    /// A scan of the catalogue at most.
    Read,
    /// Perhaps many seconds.
    Job,
    Write,
}

impl App {
    pub fn new(
        engine: Engine,
        options: Options,
        gate: Gate,
        takes_writes: bool,
    ) -> io::Result<Self> {
        let cores = std::thread::available_parallelism()?.get();
        Ok(Self {
            engine,
            options,
            gate,
            metrics: Metrics::new(),
            in_flight: Semaphore::new(MOST_IN_FLIGHT),
            is_stopping: false.into(),
            is_store_up: true.into(),
            takes_writes,
            reads: Lane::new(cores * 2, 1024),
            jobs: Lane::new(2, 32),
            writes: Lane::new(4, 1024),
        })
    }

    pub fn is_writable(&self) -> bool {
        self.takes_writes && self.is_store_up.load(Ordering::Relaxed)
    }

    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: Work,
        call: impl FnOnce(&Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let lane = match work {
            Work::Quick => return Ok(call(&self.engine)?),
            Work::Read => &self.reads,
            Work::Job => &self.jobs,
            Work::Write if !self.takes_writes => return Err(Error::NoStore.into()),
            Work::Write if !self.is_writable() => {
                return Err(Problem::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "the store is unavailable; send the write again later",
                ));
            }
            Work::Write => &self.writes,
        };
        // The place goes with the work, which runs on if the caller hangs up.
        let (place, app) = (lane.enter().await?, Arc::clone(self));
        let done = tokio::task::spawn_blocking(move || (call(&app.engine), place).0).await;
        Ok(done.map_err(|error| {
            error
                .try_into_panic()
                .map_or_else(|_| Problem::busy(), |panic| std::panic::resume_unwind(panic))
        })??)
    }
}
