//! A bound on work of one kind: so many at once, so many waiting, and a quick refusal beyond.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::problem::Problem;

const LONGEST_WAIT: Duration = Duration::from_secs(15);

pub struct Lane {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Lane {
    pub fn new(running: usize, waiting: usize) -> Self {
        Self { running: Semaphore::new(running).into(), waiting: Semaphore::new(waiting) }
    }

    pub async fn enter(&self) -> Result<OwnedSemaphorePermit, Problem> {
        let _waiting = self.waiting.try_acquire().map_err(|_| Problem::busy())?;
        let place =
            tokio::time::timeout(LONGEST_WAIT, Arc::clone(&self.running).acquire_owned()).await;
        place.ok().and_then(Result::ok).ok_or_else(Problem::busy)
    }
}
