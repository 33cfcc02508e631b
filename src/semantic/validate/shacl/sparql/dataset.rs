//! What a SPARQL constraint reads: the data, the shapes graph, and its pre-bound values.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use oxigraph::model::Term;

use super::prebind::COLUMN;
use crate::data::rdf::{Index, TermId};
use crate::semantic::sparql::{Dataset, Extension, Held, Pattern, Quad};
use crate::semantic::validate::shacl::ShapesGraph;
use crate::semantic::validate::shacl::source::TOO_SLOW;

/// The longest text that a query may compute.
const MAX_TEXT: usize = 1 << 20;

/// Why a query was stopped, as the end of a sentence about it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Stop {
    #[error("{TOO_SLOW}")]
    Late,
    #[error("reads the data many times over for one node; tie its patterns to $this")]
    Runaway,
    #[error("makes a text of over {} MiB", MAX_TEXT >> 20)]
    Huge,
}

/// Counts a query's steps. Their limit for one node also bounds what a sort or join can hoard.
pub struct Clock {
    deadline: Instant,
    max_steps: usize,
    steps: Cell<usize>,
    /// The count when the query came to its current node.
    start: Cell<usize>,
    /// Kept, since expressions swallow errors.
    pub stop: Cell<Option<Stop>>,
}

impl Clock {
    pub fn new(data: &Index, deadline: Instant) -> Rc<Self> {
        let (steps, start, stop) = Default::default();
        Rc::new(Self { deadline, max_steps: 2_000_000 + 10 * data.len(), steps, start, stop })
    }

    fn tick(&self) -> Result<(), Stop> {
        let steps = self.steps.replace(self.steps.get() + 1);
        if steps - self.start.get() > self.max_steps {
            self.stop.set(Some(Stop::Runaway));
        } else if steps.is_multiple_of(1024) && Instant::now() > self.deadline {
            self.stop.set(Some(Stop::Late));
        }
        self.stop.get().map_or(Ok(()), Err)
    }
}

pub struct Bound<'a> {
    pub shapes: &'a ShapesGraph,
    pub rows: &'a [Vec<TermId>],
    pub clock: Rc<Clock>,
}

type Quads<'a> = Box<dyn Iterator<Item = Result<Quad, Stop>> + 'a>;

impl<'a> Extension<'a> for Bound<'a> {
    type Error = Stop;

    fn quads(
        &self,
        data: Dataset<'a>,
        pattern: Pattern,
    ) -> impl Iterator<Item = Result<Quad, Stop>> + use<'a> {
        let (rows, clock) = (self.rows, self.clock.clone());
        if let Err(late) = clock.tick() {
            return Box::new(std::iter::once(Err(late))) as Quads<'a>;
        }
        if let Some((column, predicate)) = pattern.numbered_predicate(COLUMN) {
            // A row goes by its number, in the guise of a term that is never shown.
            let numbers = match pattern.subject {
                Some(Held::Stored(row)) => row.0..row.0 + 1,
                _ => 0..rows.len() as u32,
            };
            let predicate = predicate.clone();
            return Box::new(numbers.filter_map(move |row| {
                clock.start.set(clock.steps.get());
                let [subject, object] =
                    [TermId(row), *rows.get(row as usize)?.get(column)?].map(Held::Stored);
                Some(Ok(Quad { subject, predicate: predicate.clone(), object, graph_name: None }))
            }));
        }
        let name = pattern
            .graph
            .flatten()
            .filter(|&name| *name == Held::Stored(self.shapes.name))
            .cloned();
        let quads = match name {
            Some(_) => Dataset { index: self.shapes.index(), ..data }
                .quads(Pattern { graph: Some(None), ..pattern }),
            None => data.quads(pattern),
        };
        Box::new(quads.map(move |quad| {
            clock.tick().map(|()| Quad { graph_name: name.clone().or(quad.graph_name), ..quad })
        }))
    }

    fn inspect(&self, term: &Held) -> Result<(), Stop> {
        if let Held::Other(made) = term
            && let Term::Literal(text) = &**made
            && text.value().len() > MAX_TEXT
        {
            self.clock.stop.set(Some(Stop::Huge));
        }
        self.clock.tick()
    }
}
