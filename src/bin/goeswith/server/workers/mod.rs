//! Runs users' SPARQL, in a query or in shapes, in worker processes. The evaluator cannot be
//! interrupted, but a process can be given a memory limit and be killed.

mod message;
mod pool;
mod worker;

pub use message::{Job, Task, Validated};
pub use pool::{Pool, Results};
pub use worker::{WORKER_COMMAND, work};
