//! OWL reasoning.

use crate::rdf::{Graph, TermId};

/// Direct edges between named things that follow from the axioms and are not stated.
#[derive(Default)]
pub struct Inferred {
    /// Subclass and superclass.
    pub subclasses: Vec<(TermId, TermId)>,
    /// Individual and class.
    pub types: Vec<(TermId, TermId)>,
}

pub fn infer(_graph: &Graph) -> Inferred {
    Inferred::default()
}
