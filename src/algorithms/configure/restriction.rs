//! The OWL restrictions on `gw:needs`, for what they say beyond the need itself.

use std::collections::BTreeSet;

use crate::data::rdf::vocab::{gw, owl, rdf, rdfs};
use crate::data::rdf::{Graph, TermId};

/// A restriction on `gw:needs`, or on a property below it, that a class or individual falls under.
pub struct NeedRestriction<'a> {
    graph: &'a Graph,
    node: TermId,
    pub owner: TermId,
    /// Of the statement that joins the owner to it.
    pub position: usize,
}

impl NeedRestriction<'_> {
    /// The value of an OWL property, by its local name.
    pub fn field(&self, name: &str) -> Option<TermId> {
        field(self.graph, self.node, name)
    }

    /// The filler and the number of one such as `gw:needs min 2 Pole`.
    pub fn counted(&self) -> Option<(TermId, u32)> {
        let count =
            self.field("minQualifiedCardinality").or_else(|| self.field("qualifiedCardinality"))?;
        let count = self.graph.terms.text(count).parse().ok().filter(|&count| count > 0);
        self.field("onClass").zip(count)
    }
}

fn field(graph: &Graph, node: TermId, name: &str) -> Option<TermId> {
    let is_named = |term| graph.terms.text(term).strip_prefix(owl::NS) == Some(name);
    graph.about(node).find(|said| is_named(said.predicate)).map(|said| said.object)
}

/// A term, and all that `next` leads to from it.
fn reach(start: TermId, next: impl Fn(TermId) -> Vec<TermId>) -> BTreeSet<TermId> {
    let (mut pending, mut seen) = (vec![start], BTreeSet::new());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(next(term));
        }
    }
    seen
}

pub fn need_restrictions(graph: &Graph) -> Vec<NeedRestriction<'_>> {
    if graph.terms.find_iri(&format!("{}onProperty", owl::NS)).is_none() {
        return Vec::new();
    }
    let links = [rdfs::SUB_CLASS_OF, owl::EQUIVALENT_CLASS, rdf::TYPE];
    let links = links.map(|link| graph.terms.find_iri(link));
    let members = |node| {
        let members =
            field(graph, node, "intersectionOf").into_iter().flat_map(|head| graph.list(head));
        members.filter(|&member| graph.terms.is_blank(member)).collect()
    };
    let is_need = |property| {
        reach(property, |below| graph.objects(below, rdfs::SUB_PROPERTY_OF).collect())
            .iter()
            .any(|&above| [gw::NEEDS, gw::OPTIONALLY_NEEDS].contains(&graph.terms.text(above)))
    };
    let mut found = Vec::new();
    for (position, said) in graph.statements().iter().enumerate() {
        if links.contains(&Some(said.predicate)) && graph.terms.is_blank(said.object) {
            let nodes = reach(said.object, members).into_iter();
            let nodes = nodes.filter(|&node| field(graph, node, "onProperty").is_some_and(is_need));
            found.extend(nodes.map(|node| NeedRestriction {
                graph,
                node,
                owner: said.subject,
                position,
            }));
        }
    }
    found
}
