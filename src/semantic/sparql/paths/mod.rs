//! Property paths, followed on our indexes and not by the evaluator.
//!
//! The parser cuts a path into a pattern for each step, and the optimiser then takes longer to
//! order those than we take to follow them. So each whole path becomes one triple pattern with a
//! made-up predicate, which [`WithPaths`] answers. Results are those of the evaluator's own paths.

mod fold;
mod route;

use std::convert::Infallible;
use std::rc::Rc;

use oxigraph::model::Term;
use spareval::{InternalQuad, QueryableDataset};
use spargebra::Query;

use super::dataset::{Dataset, Held};
use route::Route;

/// No IRI holds a space, so no query or file can name these predicates.
const PREDICATE: &str = "path ";

#[derive(Clone)]
pub struct WithPaths<'a> {
    data: Dataset<'a>,
    routes: Vec<Rc<Route>>,
}

impl<'a> WithPaths<'a> {
    /// Rewrites `query`, which must then run on the result.
    pub fn new(data: Dataset<'a>, query: &mut Query) -> Self {
        let mut routes = Vec::new();
        fold::paths(query, &mut |steps| {
            routes.push(Rc::new(Route::new(data.terms, steps)));
            format!("{PREDICATE}{}", routes.len() - 1)
        });
        Self { data, routes }
    }

    fn route(&self, predicate: Option<&Held>) -> Option<Rc<Route>> {
        let Held::Other(term) = predicate? else { return None };
        let Term::NamedNode(name) = &**term else { return None };
        self.routes.get(name.as_str().strip_prefix(PREDICATE)?.parse::<usize>().ok()?).cloned()
    }
}

impl<'a> QueryableDataset<'a> for WithPaths<'a> {
    type InternalTerm = Held;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Held>,
        predicate: Option<&Held>,
        object: Option<&Held>,
        graph: Option<Option<&Held>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Held>, Infallible>> + use<'a> {
        let mut followed =
            self.route(predicate).zip(predicate.cloned()).map(|(route, predicate)| {
                let pairs = route.pairs(self.data, subject.map(Held::id), object.map(Held::id));
                pairs.map(move |ends| {
                    let [subject, object] = ends.map(Held::Stored);
                    Ok(InternalQuad {
                        subject,
                        predicate: predicate.clone(),
                        object,
                        graph_name: None,
                    })
                })
            });
        let mut stored = self.data.internal_quads_for_pattern(subject, predicate, object, graph);
        std::iter::from_fn(move || followed.as_mut().map_or_else(|| stored.next(), Iterator::next))
    }

    fn internal_named_graphs(&self) -> impl Iterator<Item = Result<Held, Infallible>> + use<'a> {
        self.data.internal_named_graphs()
    }

    fn internalize_term(&self, term: Term) -> Result<Held, Infallible> {
        self.data.internalize_term(term)
    }

    fn externalize_term(&self, term: Held) -> Result<Term, Infallible> {
        self.data.externalize_term(term)
    }
}

#[cfg(test)]
mod tests;
