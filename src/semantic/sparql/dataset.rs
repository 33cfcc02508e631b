//! Our indexes as Oxigraph's evaluator wants them.

use std::convert::Infallible;
use std::rc::Rc;

use oxigraph::model::Term;
use spareval::{InternalQuad, QueryableDataset};

use crate::data::rdf::{Index, TermId, Terms};

/// The default graph is the union of all graphs, without repeats.
#[derive(Clone, Copy)]
pub struct Dataset<'a> {
    pub terms: &'a Terms,
    pub index: &'a Index,
}

/// A term while a query runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Held {
    Stored(TermId),
    /// A constant or computed value that the data does not hold.
    Other(Rc<Term>),
}

/// A number past every term, which matches nothing.
const ABSENT: TermId = TermId(u32::MAX - 1);

impl Held {
    pub(super) fn id(&self) -> TermId {
        if let Self::Stored(id) = self { *id } else { ABSENT }
    }
}

impl<'a> QueryableDataset<'a> for Dataset<'a> {
    type InternalTerm = Held;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Held>,
        predicate: Option<&Held>,
        object: Option<&Held>,
        graph: Option<Option<&Held>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Held>, Infallible>> + use<'a> {
        let index = self.index;
        let mut triples =
            index.matching([subject, predicate, object].map(|term| term.map(Held::id)));
        let graph = graph.map(|name| name.map(Held::id));
        let mut holders = None;
        let quad = |[s, p, o]: [TermId; 3], graph: Option<TermId>| {
            let [subject, predicate, object] = [s, p, o].map(Held::Stored);
            Some(Ok(InternalQuad {
                subject,
                predicate,
                object,
                graph_name: graph.map(Held::Stored),
            }))
        };
        std::iter::from_fn(move || {
            if graph == Some(None) {
                return quad(triples.next()?, None);
            }
            loop {
                if let Some((triple, names)) = &mut holders
                    && let Some(name) =
                        Iterator::find(names, |&name| graph.is_none_or(|only| only == Some(name)))
                {
                    return quad(*triple, Some(name));
                }
                let triple = triples.next().filter(|_| !index.graphs().is_empty())?;
                holders = Some((triple, index.graphs_of(triple)));
            }
        })
    }

    fn internal_named_graphs(&self) -> impl Iterator<Item = Result<Held, Infallible>> + use<'a> {
        self.index.graphs().iter().map(|&name| Ok(Held::Stored(name)))
    }

    fn internalize_term(&self, term: Term) -> Result<Held, Infallible> {
        Ok(self.terms.find(term.as_ref()).map_or_else(|| Held::Other(Rc::new(term)), Held::Stored))
    }

    fn externalize_term(&self, term: Held) -> Result<Term, Infallible> {
        Ok(match term {
            Held::Stored(id) => self.terms.get(id).into_owned(),
            Held::Other(term) => Rc::unwrap_or_clone(term),
        })
    }
}
