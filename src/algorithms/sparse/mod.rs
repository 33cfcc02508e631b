//! Tools for touching few of many things: a sparse sum, its largest entries, and an even sample.

mod accumulator;
mod spread;
mod top;

pub use accumulator::Accumulator;
pub use spread::spread;
pub use top::{Weighted, position, ranked, strongest, unranked};
