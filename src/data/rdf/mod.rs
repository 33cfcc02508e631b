//! RDF with numbered terms: one file's statements, all sources merged, and triple indexes.

mod document;
mod graph;
mod index;
pub mod iri;
mod terms;
pub mod vocab;

pub use document::{Document, Statement};
pub use graph::{Graph, GraphBuilder};
pub use index::{Index, Triple};
pub use terms::{TermId, Terms};
