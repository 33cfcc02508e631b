//! SHACL Core and SHACL-SPARQL on our own indexes.
//!
//! Shapes are compiled once, over the same term numbers as the data, so that a core constraint is
//! a comparison of numbers or a slice of an index. Recursive shapes, whose meaning the standard
//! leaves open, are refused.

mod check;
mod compile;
mod constraints;
mod path;
mod shape;
mod source;
mod sparql;

use std::time::{Duration, Instant};

use rayon::prelude::*;

pub use check::Violation;
pub use path::Path;
pub use shape::Shape;
pub use source::{NS, ShapesGraph, short};

use crate::data::rdf::{Index, TermId};
use crate::semantic::sparql::with_deep_stack;
use check::Checker;

/// Focus nodes are checked, and sent through a SPARQL constraint, this many at a time.
const BATCH: usize = 1024;

/// Shapes that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{place}: the shape {shape} {problem}")]
pub struct ShapeError {
    place: String,
    shape: String,
    problem: String,
}

/// What a run of the shapes found.
pub struct Outcome {
    pub shapes: Vec<Shape>,
    /// By shape, then by focus node.
    pub violations: Vec<Violation>,
    /// How many distinct nodes were the focus of some shape.
    pub nodes: usize,
    /// The shapes that checked nothing, and whether each has a target at all.
    pub idle: Vec<(TermId, bool)>,
}

/// Checks `data`, whose terms are among those of `graph`.
pub fn validate(graph: &ShapesGraph, data: &Index, limit: Duration) -> Result<Outcome, ShapeError> {
    let (deadline, longest_query) = (Instant::now() + limit, graph.longest_query());
    with_deep_stack(longest_query, || {
        let (shapes, unused) = compile::shapes(graph, data)?;
        let mut idle: Vec<_> = unused.into_iter().map(|shape| (shape, false)).collect();
        let (mut violations, mut is_focus) = (Vec::new(), vec![false; graph.terms().len()]);
        for (number, shape) in shapes.iter().enumerate() {
            let Some(targets) = &shape.targets else { continue };
            idle.extend(targets.is_empty().then_some((shape.node, true)));
            targets.iter().for_each(|node| is_focus[node.index()] = true);
            let check = |batch| Checker::new(graph, data, &shapes, deadline).run(number, batch);
            let batches = targets.par_chunks(BATCH);
            let found = batches.map(|batch| with_deep_stack(longest_query, || check(batch)));
            violations.extend(found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        let nodes = is_focus.into_iter().filter(|&is_focus| is_focus).count();
        Ok(Outcome { shapes, violations, nodes, idle })
    })
}
