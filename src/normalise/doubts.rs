//! What a load should point out about the catalogue it made.

use std::collections::BTreeMap;

use super::roles::{Role, role_of, schema_name};
use crate::catalogue::{Catalogue, Flags, Kind, Node};
use crate::rdf::TermId;
use crate::rdf::vocab::{gr, rdf};

const EXAMPLES: usize = 5;

/// Warnings about needs and parents that point at nothing, and about products that were not found.
pub fn doubts(catalogue: &Catalogue) -> Vec<String> {
    let listed = |nodes: Vec<Node>, what: &str| {
        let names: Vec<_> = nodes.iter().take(EXAMPLES).map(|&node| catalogue.id(node)).collect();
        let more = if nodes.len() > EXAMPLES { ", …" } else { "" };
        (!nodes.is_empty()).then(|| format!("{what} ({}): {}{more}", nodes.len(), names.join(", ")))
    };
    let undescribed = catalogue.nodes().filter(|&node| catalogue.kind(node) == Kind::Undescribed);
    let is_bare_parent = |&class: &Node| {
        let iri = catalogue.text(catalogue.term(class));
        let is_standard = schema_name(iri).is_some() || iri.starts_with(gr::NS);
        catalogue.row(class).flags.has(Flags::IMPLIED)
            && !catalogue.subclasses(class).is_empty()
            && !is_standard
    };
    [
        listed(
            undescribed.collect(),
            "needs name things that are unknown or ambiguous, which are never recommended",
        ),
        listed(
            catalogue.classes().filter(is_bare_parent).collect(),
            "parents that nothing describes",
        ),
        listed(
    catalogue.products().filter(|&product| catalogue.row(product).flags.has(Flags::UNLISTED)).collect(),
    "orders name products that the catalogue does not list, which are learnt from but not recommended",
),
likely_classes(catalogue),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The classes to try with `--class`: those of priced individuals that are not products, or, when
/// there are no products at all, of any individuals.
fn likely_classes(catalogue: &Catalogue) -> Option<String> {
    let graph = catalogue.graph();
    let a = graph.terms.find_iri(rdf::TYPE)?;
    let mut individuals = BTreeMap::<TermId, Vec<Node>>::new();
    for statement in graph.statements().iter().filter(|s| s.predicate == a) {
        if catalogue.node_of(statement.subject).is_none()
            && let Some(class) = catalogue.node_of(statement.object)
            && !["Offer", "Specification"].iter().any(|word| catalogue.id(class).contains(word))
        {
            individuals.entry(statement.subject).or_default().extend(catalogue.lineage(class));
        }
    }
    let is_priced = |thing: &TermId| {
        graph
            .about(*thing)
            .any(|s| matches!(role_of(graph.terms.text(s.predicate)), Role::Price(_)))
    };
    if catalogue.counts().products > 0 || individuals.keys().any(is_priced) {
        individuals.retain(|thing, _| is_priced(thing));
    }
    let mut covered = BTreeMap::<Node, usize>::new();
    for classes in individuals.values_mut() {
        classes.sort_unstable();
        classes.dedup();
        classes.iter().for_each(|&class| *covered.entry(class).or_default() += 1);
    }
    let mut classes: Vec<_> = covered.into_iter().collect();
    // Of classes that cover the same individuals, the one that says "product" or else the deepest.
    classes.sort_by_cached_key(|&(class, count)| {
        let says_product = catalogue.name(class).eq_ignore_ascii_case("product");
        std::cmp::Reverse((count, says_product, catalogue.lineage(class).len()))
    });
    let best = classes.first()?.0;
    let spell = |&(class, count): &(Node, usize)| format!("{} ({count})", catalogue.name(class));
    Some(format!(
        "{} individuals are not known to be products; likely classes: {}. Load again with --class {:?}",
        individuals.len(),
        classes.iter().take(8).map(spell).collect::<Vec<_>>().join(", "),
        catalogue.name(best),
    ))
}
