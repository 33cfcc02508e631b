//! SHACL Core and SHACL-SPARQL on our own indexes.
//!
//! Shapes are compiled once, over the same term numbers as the data, so that a core constraint is
//! a comparison of numbers or a slice of an index. Recursive shapes, whose meaning the standard
//! leaves open, are refused.

mod check;
mod compile;
mod components;
mod constraints;
mod path;
mod run;
mod shape;
mod source;
mod sparql;

pub use check::Violation;
pub use path::Path;
pub use run::{Outcome, validate};
pub use source::{NS, ShapeError, ShapesGraph, short};
