//! Tools for sparse vectors: summing into one, and taking its largest entries.

mod accumulator;
mod top;

pub use accumulator::Accumulator;
pub use top::{Weighted, position, ranked, strongest, unranked};
