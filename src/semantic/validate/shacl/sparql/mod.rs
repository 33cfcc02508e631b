//! The queries of SHACL-SPARQL, run for many nodes at once and within limits.

mod dataset;
mod prebind;
mod query;

pub use query::{Answer, Query};
