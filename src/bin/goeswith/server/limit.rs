//! A concurrency limit: so many at once, so many waiting, and a quick refusal beyond.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::problem::Problem;

const MAX_WAIT: Duration = Duration::from_secs(15);

pub struct ConcurrencyLimit {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl ConcurrencyLimit {
    pub fn new(running: usize, waiting: usize) -> Self {
        Self { running: Semaphore::new(running).into(), waiting: Semaphore::new(waiting) }
    }

    /// Waits for a turn. A caller that hangs up meanwhile gives up its place.
    pub async fn acquire(&self) -> Result<OwnedSemaphorePermit, Problem> {
        let _waiting = self.waiting.try_acquire().map_err(|_| Problem::busy())?;
        let permit = tokio::time::timeout(MAX_WAIT, Arc::clone(&self.running).acquire_owned());
        permit.await.ok().and_then(Result::ok).ok_or_else(Problem::busy)
    }
}
