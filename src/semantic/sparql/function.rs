//! `gw:degree(?a, ?b)` and `gw:degree(?a, ?b, ?k)`, answered by the graph walk.

use std::sync::{Arc, Mutex, PoisonError};

use oxigraph::model::{Literal, NamedNode, Term};
use rustc_hash::FxHashMap;
use spareval::QueryEvaluator;

use crate::algorithms::degree::{Decay, Walk};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::rdf::vocab::gw;

/// A query mostly asks about a few starts and many ends, so walks are kept between calls.
const KEPT_WALKS: usize = 256;

pub fn with_degree(evaluator: QueryEvaluator, catalogue: &Arc<Catalogue>) -> QueryEvaluator {
    let catalogue = Arc::clone(catalogue);
    let walks = Mutex::new(FxHashMap::<Node, Walk>::default());
    evaluator.with_custom_function(NamedNode::new_unchecked(gw::DEGREE), move |arguments| {
        let (a, b, k) = match arguments {
            [a, b] => (a, b, None),
            [a, b, Term::Literal(k)] => (a, b, Some(k.value().parse().ok()?)),
            _ => return None,
        };
        let decay = Decay::new(k).ok()?;
        let node = |term: &Term| {
            Some(catalogue.group(catalogue.node_of(catalogue.graph().terms.find(term.as_ref())?)?))
        };
        let step = node(a).zip(node(b)).and_then(|(a, b)| {
            let mut walks = walks.lock().unwrap_or_else(PoisonError::into_inner);
            if walks.len() >= KEPT_WALKS && !walks.contains_key(&a) {
                walks.clear();
            }
            walks.entry(a).or_insert_with(|| Walk::new(&catalogue, a)).find(&catalogue, b)
        });
        Some(Literal::from(step.map_or(0.0, |step| decay.degree(step.moves))).into())
    })
}
