//! Checks on the is-a edges.

use std::collections::VecDeque;

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::using;
use crate::data::catalogue::{Catalogue, Flags, Node};
use crate::data::rdf::vocab::{rdf, rdfs, skos};
use crate::data::rdf::{TermId, iri};
use crate::data::unspsc::UnspscCode;
use crate::ingest::normalise::{is_reference, is_standard};
use crate::semantic::validate::collect::Findings;
use crate::semantic::validate::{Severity, code};

/// A longer loop is shown by its start.
const MAX_LOOP_SHOWN: usize = 30;

/// An is-a edge between classes that a statement gives. Those that reasoning adds are never at fault.
#[derive(Clone, Copy)]
pub struct Edge {
    child: Node,
    parent: Node,
    position: usize,
}

/// Sorted and distinct.
pub fn stated_edges(findings: &Findings) -> Vec<Edge> {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    let narrower = graph.terms.find_iri(skos::NARROWER);
    let class = |term| catalogue.node_of(term).filter(|&node| catalogue.is_class(node));
    let stated = using(graph, [rdfs::SUB_CLASS_OF, skos::BROADER, skos::NARROWER]).filter_map(
        |(position, said)| {
            let (a, b) = (class(said.subject)?, class(said.object)?);
            let (child, parent) = if Some(said.predicate) == narrower { (b, a) } else { (a, b) };
            let are_equivalent =
                a == b && said.subject != said.object && !is_reference(graph, said.object);
            (!are_equivalent).then_some(Edge { child, parent, position })
        },
    );
    let mut edges: Vec<_> = stated.collect();
    edges.sort_by_key(|edge| (edge.child, edge.parent));
    edges.dedup_by_key(|edge| (edge.child, edge.parent));
    edges
}

fn edges_of(edges: &[Edge], child: Node) -> &[Edge] {
    let rest = &edges[edges.partition_point(|edge| edge.child < child)..];
    &rest[..rest.partition_point(|edge| edge.child == child)]
}

fn code_of(catalogue: &Catalogue, class: Node) -> Option<UnspscCode> {
    UnspscCode::from_number(catalogue.row(class).code)
}

/// The parents that a statement or the class's code gives.
fn given_parents(catalogue: &Catalogue, edges: &[Edge], class: Node) -> impl Iterator<Item = Node> {
    let by_code = code_of(catalogue, class).and_then(UnspscCode::parent).map(UnspscCode::number);
    let coded = catalogue
        .parents(class)
        .iter()
        .copied()
        .filter(move |&parent| Some(catalogue.row(parent).code) == by_code);
    edges_of(edges, class).iter().map(|edge| edge.parent).chain(coded)
}

/// One finding for each knot of classes, with the shortest loop through its last stated edge's child.
pub fn cycles(findings: &mut Findings, edges: &[Edge]) {
    let catalogue = findings.catalogue;
    // Only a class with something below it can be on a loop, which spares the many leaves.
    let is_inner = |&class: &Node| !catalogue.subclasses(class).is_empty();
    let mut inner: Vec<_> = catalogue.classes().filter(is_inner).collect();
    inner.extend(edges.iter().filter(|edge| edge.child == edge.parent).map(|edge| edge.child));
    let links = inner.iter().flat_map(|&class| {
        given_parents(catalogue, edges, class).map(move |parent| (class.0, parent.0))
    });
    for knot in petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(links)) {
        let knot: FxHashSet<_> = knot.iter().map(|index| Node(index.index() as u32)).collect();
        let within = knot
            .iter()
            .flat_map(|&class| edges_of(edges, class))
            .filter(|edge| knot.contains(&edge.parent));
        let Some(last) = within.max_by_key(|edge| edge.position) else { continue };
        let mut before = FxHashMap::from_iter([(last.parent, Node::NONE)]);
        let mut pending = VecDeque::from([last.parent]);
        while let Some(class) = pending.pop_front() {
            for parent in
                given_parents(catalogue, edges, class).filter(|parent| knot.contains(parent))
            {
                before.entry(parent).or_insert_with(|| {
                    pending.push_back(parent);
                    class
                });
            }
        }
        let mut steps: Vec<_> =
            std::iter::successors(Some(last.child), |class| before.get(class)?.present()).collect();
        steps.push(last.child);
        let mut names: Vec<_> =
            steps.iter().rev().take(MAX_LOOP_SHOWN).map(|&class| findings.called(class)).collect();
        names.extend((steps.len() > MAX_LOOP_SHOWN).then(|| "…".into()));
        findings.on_node(
            code::IS_A_CYCLE,
            last.child,
            Some(last.position),
            format!("is-a goes round in a loop: {}", names.join(" → ")),
        );
    }
}

fn namespace(iri: &str) -> &str {
    &iri[..iri.rfind(['#', '/', ':']).unwrap_or(0)]
}

/// Parents and types that nothing describes.
pub fn dangling_parents(findings: &mut Findings) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    let is_described = |term: TermId| !graph.positions(term).is_empty();
    let described =
        catalogue.classes().map(|class| catalogue.term(class)).filter(|&term| is_described(term));
    let own_namespaces: FxHashSet<_> =
        described.map(|term| namespace(graph.terms.text(term))).collect();
    let judge = |term: TermId| {
        let class = catalogue.node_of(term);
        let own = class.map_or(term, |class| catalogue.term(class));
        let iri = graph.terms.as_iri(own).filter(|_| !is_described(own) && !is_described(term))?;
        let row = class.map(|class| catalogue.row(class));
        if is_standard(iri) || row.is_some_and(|row| row.code != 0) {
            return None;
        }
        let is_own = own_namespaces.contains(namespace(iri));
        match graph.terms.text(term) {
            // A category makes its class, which is in doubt only beside a table of classes.
            cell if cell.starts_with(iri::CATEGORY) => {
                let is_alone = class.is_some_and(|class| {
                    catalogue.parents(class).is_empty() && catalogue.subclasses(class).is_empty()
                });
                (is_own && is_alone).then_some(Severity::Warning)
            }
            _ if iri.starts_with(iri::REFERENCE) => Some(Severity::Error),
            _ if iri::is_minted(iri) => {
                row.is_some_and(|row| row.flags.has(Flags::IMPLIED)).then_some(Severity::Error)
            }
            // Another ontology may well describe it.
            _ => Some(if is_own { Severity::Error } else { Severity::Warning }),
        }
    };
    let (is_a, mut verdicts) = (graph.terms.find_iri(rdf::TYPE), FxHashMap::default());
    let mut reported = FxHashSet::default();
    for (position, said) in
        using(graph, [rdfs::SUB_CLASS_OF, skos::BROADER, skos::NARROWER, rdf::TYPE])
    {
        let Some(severity) = *verdicts.entry(said.object).or_insert_with(|| judge(said.object))
        else {
            continue;
        };
        let is_type = Some(said.predicate) == is_a;
        // Ontologies use types from vocabularies that they never import, such as foaf:Person.
        let is_foreign =
            is_type && severity == Severity::Warning && !is_reference(graph, said.object);
        if is_foreign || !reported.insert((said.subject, said.object)) {
            continue;
        }
        let name = iri::local_name(graph.terms.text(said.object));
        let hint = findings.suggestion(&name);
        let child = catalogue.node_of(said.subject);
        let called = child.map_or_else(
            || crate::ingest::reasoner::term_text(graph, said.subject),
            |child| findings.called(child),
        );
        let relation = if is_type {
            "class"
        } else if graph.terms.text(said.predicate) == skos::NARROWER {
            "subclass"
        } else {
            "parent"
        };
        let message = format!("{called} has the {relation} {name}, which nothing describes{hint}");
        let focus = child.map_or(said.subject, |child| catalogue.term(child));
        findings.on_term(code::DANGLING_PARENT, focus, Some(position), message).severity = severity;
    }
}

pub fn contradicting_parents(findings: &mut Findings, edges: &[Edge]) {
    let catalogue = findings.catalogue;
    for edge in edges {
        let Some((own, stated)) =
            code_of(catalogue, edge.child).zip(code_of(catalogue, edge.parent))
        else {
            continue;
        };
        // An ontology may skip levels that it has no use for; a code list may not.
        let levels =
            if catalogue.text(catalogue.term(edge.child)).starts_with(iri::UNSPSC) { 2 } else { 4 };
        if !std::iter::successors(Some(own), |code| code.parent())
            .take(levels)
            .any(|above| above == stated)
        {
            let implied = own
                .parent()
                .map_or("makes it a segment".into(), |parent| format!("puts it under {parent}"));
            let (child, parent) = (findings.called(edge.child), findings.called(edge.parent));
            let message = format!(
                "{child} has the parent {parent}, but its code {own} {implied}, not under {stated}"
            );
            findings.on_node(code::CONTRADICTING_PARENT, edge.child, Some(edge.position), message);
        }
    }
}

pub fn redundant_edges(findings: &mut Findings, edges: &[Edge]) {
    let catalogue = findings.catalogue;
    for own in edges
        .chunk_by(|a, b| a.child == b.child)
        .filter(|own| catalogue.parents(own[0].child).len() > 1)
    {
        let child = own[0].child;
        let mut through = FxHashMap::default();
        for parent in given_parents(catalogue, edges, child) {
            let above = catalogue.lineage(parent);
            if !above.contains(&child) {
                above[1..].iter().for_each(|&class| _ = through.entry(class).or_insert(parent));
            }
        }
        for edge in own {
            if let Some(&between) = through.get(&edge.parent) {
                let [name, parent, between] =
                    [child, edge.parent, between].map(|class| findings.called(class));
                let message = format!(
                    "{name} has the parent {parent}, which it is already under through {between}"
                );
                findings.on_node(code::REDUNDANT_IS_A, child, Some(edge.position), message);
            }
        }
    }
}

pub fn unclassified(findings: &mut Findings) {
    let catalogue = findings.catalogue;
    let is_unclassified =
        |&it: &Node| catalogue.parents(it).is_empty() && !catalogue.is_deleted(it);
    for product in catalogue.products().filter(is_unclassified) {
        let is_ordered = catalogue.row(product).flags.has(Flags::FROM_ORDERS);
        let problem =
            if is_ordered { "is known only from orders, and has no class" } else { "has no class" };
        findings.on_node(
            code::UNCLASSIFIED_PRODUCT,
            product,
            None,
            format!("{} {problem}", findings.called(product)),
        );
    }
}
