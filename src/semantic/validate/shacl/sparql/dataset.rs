//! What a SPARQL constraint reads: the data, the shapes graph, and its pre-bound values.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use oxigraph::model::Term;
use spareval::{InternalQuad, QueryableDataset};

use super::prebind::COLUMN;
use crate::data::rdf::{Index, TermId};
use crate::semantic::sparql::{Dataset, Held};
use crate::semantic::validate::shacl::ShapesGraph;
use crate::semantic::validate::shacl::check::TOO_SLOW;

/// Why a query was stopped, as the end of a sentence about it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Stop {
    #[error("{TOO_SLOW}")]
    Late,
    #[error("reads the data many times over for one node; tie its patterns to $this")]
    Runaway,
}

/// Counts a query's steps. Their limit for one node also bounds what a sort or join can hoard.
pub struct Clock {
    deadline: Instant,
    most_steps: usize,
    steps: Cell<usize>,
    /// The count when the query came to its current node.
    start: Cell<usize>,
    /// Kept, since expressions swallow errors.
    pub stop: Cell<Option<Stop>>,
}

impl Clock {
    pub fn new(data: &Index, deadline: Instant) -> Rc<Self> {
        let (steps, start, stop) = Default::default();
        Rc::new(Self { deadline, most_steps: 2_000_000 + 10 * data.len(), steps, start, stop })
    }

    fn tick(&self) -> Result<(), Stop> {
        let steps = self.steps.replace(self.steps.get() + 1);
        if steps - self.start.get() > self.most_steps {
            self.stop.set(Some(Stop::Runaway));
        } else if steps.is_multiple_of(1024) && Instant::now() > self.deadline {
            self.stop.set(Some(Stop::Late));
        }
        self.stop.get().map_or(Ok(()), Err)
    }
}

pub struct Bound<'a> {
    shapes: &'a ShapesGraph,
    data: Dataset<'a>,
    rows: &'a [Vec<TermId>],
    clock: Rc<Clock>,
}

impl<'a> Bound<'a> {
    pub fn new(
        shapes: &'a ShapesGraph,
        index: &'a Index,
        rows: &'a [Vec<TermId>],
        clock: Rc<Clock>,
    ) -> Self {
        let data = Dataset { terms: shapes.terms(), index };
        Self { shapes, data, rows, clock }
    }
}

type Quads<'a> = Box<dyn Iterator<Item = Result<InternalQuad<Held>, Stop>> + 'a>;

impl<'a> QueryableDataset<'a> for Bound<'a> {
    type InternalTerm = Held;
    type Error = Stop;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Held>,
        predicate: Option<&Held>,
        object: Option<&Held>,
        graph: Option<Option<&Held>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Held>, Stop>> + use<'a> {
        if let Err(late) = self.clock.tick() {
            return Box::new(std::iter::once(Err(late))) as Quads<'a>;
        }
        if let Some(predicate @ Held::Other(term)) = predicate
            && let Term::NamedNode(iri) = &**term
            && let Some(Ok(column)) = iri.as_str().strip_prefix(COLUMN).map(str::parse::<usize>)
        {
            // A row goes by its number, in the guise of a term that is never shown.
            let (rows, predicate, clock) = (self.rows, predicate.clone(), self.clock.clone());
            let numbers = if let Some(Held::Stored(row)) = subject {
                row.0..row.0 + 1
            } else {
                0..rows.len() as u32
            };
            return Box::new(numbers.filter_map(move |row| {
                clock.start.set(clock.steps.get());
                let object = Held::Stored(*rows.get(row as usize)?.get(column)?);
                Some(Ok(InternalQuad {
                    subject: Held::Stored(TermId(row)),
                    predicate: predicate.clone(),
                    object,
                    graph_name: None,
                }))
            }));
        }
        let name = graph.flatten().filter(|&name| *name == Held::Stored(self.shapes.name)).cloned();
        let (dataset, graph) = match name {
            Some(_) => (Dataset { index: self.shapes.index(), ..self.data }, Some(None)),
            None => (self.data, graph),
        };
        let clock = self.clock.clone();
        Box::new(dataset.internal_quads_for_pattern(subject, predicate, object, graph).map(
            move |Ok(quad)| {
                clock
                    .tick()
                    .map(|()| InternalQuad { graph_name: name.clone().or(quad.graph_name), ..quad })
            },
        ))
    }

    fn internalize_term(&self, term: Term) -> Result<Held, Stop> {
        let Ok(term) = self.data.internalize_term(term);
        self.clock.tick().map(|()| term)
    }

    fn externalize_term(&self, term: Held) -> Result<Term, Stop> {
        let Ok(term) = self.data.externalize_term(term);
        self.clock.tick().map(|()| term)
    }
}
