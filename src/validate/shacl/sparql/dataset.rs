//! What a SPARQL constraint reads: the data, the shapes graph, and its pre-bound values.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use oxigraph::model::Term;
use spareval::{InternalQuad, QueryableDataset};

use super::prebind::COLUMN;
use crate::rdf::{Index, TermId};
use crate::sparql::{Dataset, Held};
use crate::validate::shacl::ShapesGraph;

#[derive(Debug, thiserror::Error)]
#[error("the time limit has passed")]
pub struct TimeUp;

#[derive(Clone)]
struct Clock {
    deadline: Instant,
    steps: Rc<Cell<u32>>,
}

impl Clock {
    fn tick(&self) -> Result<(), TimeUp> {
        let steps = self.steps.get();
        if steps.is_multiple_of(1024) && Instant::now() > self.deadline {
            // Every later step fails too, since expressions swallow errors.
            return Err(TimeUp);
        }
        self.steps.set(steps.wrapping_add(1));
        Ok(())
    }
}

pub struct Bound<'a> {
    shapes: &'a ShapesGraph,
    data: Dataset<'a>,
    rows: &'a [Vec<TermId>],
    clock: Clock,
}

impl<'a> Bound<'a> {
    pub fn new(
        shapes: &'a ShapesGraph,
        index: &'a Index,
        rows: &'a [Vec<TermId>],
        deadline: Instant,
    ) -> Self {
        let data = Dataset { terms: shapes.terms(), index };
        Self { shapes, data, rows, clock: Clock { deadline, steps: Rc::default() } }
    }
}

type Quads<'a> = Box<dyn Iterator<Item = Result<InternalQuad<Held>, TimeUp>> + 'a>;

impl<'a> QueryableDataset<'a> for Bound<'a> {
    type InternalTerm = Held;
    type Error = TimeUp;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Held>,
        predicate: Option<&Held>,
        object: Option<&Held>,
        graph: Option<Option<&Held>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Held>, TimeUp>> + use<'a> {
        if let Err(late) = self.clock.tick() {
            return Box::new(std::iter::once(Err(late))) as Quads<'a>;
        }
        if let Some(predicate @ Held::Other(term)) = predicate
            && let Term::NamedNode(iri) = &**term
            && let Some(Ok(column)) = iri.as_str().strip_prefix(COLUMN).map(str::parse::<usize>)
        {
            // A row goes by its number, in the guise of a term that is never shown.
            let (rows, predicate) = (self.rows, predicate.clone());
            let numbers = if let Some(Held::Stored(row)) = subject {
                row.0..row.0 + 1
            } else {
                0..rows.len() as u32
            };
            return Box::new(numbers.filter_map(move |row| {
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

    fn internalize_term(&self, term: Term) -> Result<Held, TimeUp> {
        let Ok(term) = self.data.internalize_term(term);
        self.clock.tick().map(|()| term)
    }

    fn externalize_term(&self, term: Held) -> Result<Term, TimeUp> {
        let Ok(term) = self.data.externalize_term(term);
        self.clock.tick().map(|()| term)
    }
}
