//! Runs the shapes on the data, within a time limit.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::check::{Checker, Violation};
use super::compile;
use super::shape::Shape;
use super::source::{ShapeError, ShapesGraph, TOO_SLOW};
use crate::data::rdf::{Index, TermId};
use crate::semantic::sparql::with_deep_stack;

/// Focus nodes are checked, and sent through a SPARQL constraint, this many at a time.
const BATCH: usize = 1024;
/// How long after the time limit a run that has not noticed it is given up.
const GRACE: Duration = Duration::from_millis(500);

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
///
/// SPARQL's parser and planner cannot be interrupted. So the work has a thread of its own, which at
/// the time limit is left to stop at its next look at the clock.
pub fn validate(
    graph: &Arc<ShapesGraph>,
    data: Index,
    limit: Duration,
) -> Result<Outcome, ShapeError> {
    let (deadline, shared, (done, outcome)) =
        (Instant::now() + limit, Arc::clone(graph), mpsc::channel());
    let thread = std::thread::spawn(move || drop(done.send(run(&shared, &data, deadline))));
    match outcome.recv_timeout(limit + GRACE) {
        Ok(outcome) => outcome,
        Err(RecvTimeoutError::Timeout) => Err(graph.fault(graph.current_shape(), TOO_SLOW)),
        Err(RecvTimeoutError::Disconnected) => {
            std::panic::resume_unwind(thread.join().expect_err("only a panic sends nothing"))
        }
    }
}

fn run(graph: &ShapesGraph, data: &Index, deadline: Instant) -> Result<Outcome, ShapeError> {
    let longest_query = graph.longest_query();
    with_deep_stack(longest_query, || {
        let (shapes, unused) = compile::shapes(graph, data)?;
        let mut idle: Vec<_> = unused.into_iter().map(|shape| (shape, false)).collect();
        let (mut violations, mut is_focus) = (Vec::new(), vec![false; graph.terms().len()]);
        for (number, shape) in shapes.iter().enumerate() {
            let Some(targets) = &shape.targets else { continue };
            graph.set_current_shape(shape.node);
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
