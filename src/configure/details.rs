//! What `gw:Need` or a cardinality adds to a need: a quantity, and the parts that meet it in
//! another way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::Fault;
use super::source::{described, instances, named};
use crate::catalogue::{Catalogue, Node};
use crate::rdf::vocab::{gw, owl, rdf, rdfs};
use crate::rdf::{Graph, TermId, iri};

/// As in `ontology/shapes.ttl`.
const MOST: u32 = 9999;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Detail {
    pub quantity: u32,
    /// Sorted.
    pub met_by: Vec<Node>,
}

#[derive(Default)]
pub struct Details {
    by_need: FxHashMap<(Node, Node), Detail>,
    pub(super) faults: Vec<Fault>,
}

/// The objects of an OWL property, by its local name.
fn owl_objects(graph: &Graph, node: TermId, name: &str) -> impl Iterator<Item = TermId> {
    let is_named = move |term| graph.terms.text(term).strip_prefix(owl::NS) == Some(name);
    graph.about(node).filter(move |said| is_named(said.predicate)).map(|said| said.object)
}

/// A term, and all that `next` leads to from it.
fn reach(start: TermId, next: impl Fn(TermId) -> Vec<TermId>) -> FxHashSet<TermId> {
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(next(term));
        }
    }
    seen
}

/// The filler and the number of a restriction such as `gw:needs min 2 Pole`.
fn counted_need(graph: &Graph, restriction: TermId) -> Option<(TermId, u32)> {
    let field = |name| owl_objects(graph, restriction, name).next();
    let count = field("minQualifiedCardinality").or_else(|| field("qualifiedCardinality"))?;
    let above = |property| graph.objects(property, rdfs::SUB_PROPERTY_OF).collect();
    let is_need = reach(field("onProperty")?, above)
        .iter()
        .any(|&property| [gw::NEEDS, gw::OPTIONALLY_NEEDS].contains(&graph.terms.text(property)));
    field("onClass").filter(|_| is_need).zip(graph.terms.text(count).parse().ok())
}

impl Details {
    fn read_cardinalities(&mut self, catalogue: &Catalogue) {
        let graph = catalogue.graph();
        if graph.terms.find_iri(&format!("{}onClass", owl::NS)).is_none() {
            return;
        }
        let links = [rdfs::SUB_CLASS_OF, owl::EQUIVALENT_CLASS, rdf::TYPE];
        let links = links.map(|link| graph.terms.find_iri(link));
        let members = |node| {
            let lists = owl_objects(graph, node, "intersectionOf");
            let members = lists.flat_map(|head| graph.list(head));
            members.filter(|&member| graph.terms.is_blank(member)).collect()
        };
        for said in graph.statements() {
            if !links.contains(&Some(said.predicate)) || !graph.terms.is_blank(said.object) {
                continue;
            }
            let restrictions = reach(said.object, members).into_iter();
            for (filler, count) in restrictions.filter_map(|node| counted_need(graph, node)) {
                if let Some(need) = catalogue.node_of(said.subject).zip(catalogue.node_of(filler)) {
                    let quantity = self.of(need.0, need.1).quantity.max(count.min(MOST));
                    self.by_need.insert(need, Detail { quantity, met_by: Vec::new() });
                }
            }
        }
    }

    /// Of two descriptions of one need, the later holds.
    pub fn read(catalogue: &Catalogue) -> Self {
        let (graph, mut details) = (catalogue.graph(), Self::default());
        details.read_cardinalities(catalogue);
        for (position, need) in instances(catalogue, gw::NEED) {
            let end = |property| {
                Some(catalogue.group(named(catalogue, graph.objects(need, property).next()?)?))
            };
            let Some((from, to)) = end(gw::FROM).zip(end(gw::TO)) else { continue };
            let name = format!("the need of {} for {}", catalogue.name(from), catalogue.name(to));
            let mut fault = |problem, is_fatal| {
                details.faults.push(Fault {
                    position,
                    name: catalogue.id(from).into(),
                    message: format!("{name} {problem}"),
                    is_fatal,
                })
            };
            let stated =
                graph.objects(need, gw::QUANTITY).next().map_or("1", |count| catalogue.text(count));
            let quantity = stated.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
            if quantity.is_none() {
                fault(
                    format!("has the quantity {stated}; write a whole number from 1 to {MOST}"),
                    true,
                );
            }
            let mut met_by = Vec::new();
            for part in graph.objects(need, gw::MET_BY) {
                match described(catalogue, part) {
                    Some(part) => met_by.push(part),
                    None => fault(
                        format!(
                            "is met by {}, which is no class or product",
                            iri::local_name(catalogue.text(part))
                        ),
                        false,
                    ),
                }
            }
            met_by.sort_unstable();
            details.by_need.insert((from, to), Detail { quantity: quantity.unwrap_or(1), met_by });
        }
        details
    }

    /// The details of a need that is stated of `from` itself.
    pub fn of(&self, from: Node, to: Node) -> Detail {
        self.by_need.get(&(from, to)).cloned().unwrap_or(Detail { quantity: 1, met_by: Vec::new() })
    }
}
