//! Which terms are one product: those joined by `owl:sameAs`, and blank nodes that share a key.

use std::borrow::Cow;
use std::cmp::Reverse;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::outline::{Link, Outline};
use super::roles::{Role, is_reserved};
use crate::data::rdf::{Graph, TermId, iri};
use crate::data::source::{OrderedProduct, whole_id};

/// Leaves one term for each product in the sorted `things`, and returns the others by that term.
pub fn gather(
    draft: &Draft,
    outline: &Outline,
    things: &mut Vec<TermId>,
) -> FxHashMap<TermId, Vec<TermId>> {
    let graph = &draft.graph;
    let is_free = |term| {
        draft.node(term).is_none()
            && !graph.terms.is_literal(term)
            && !graph.terms.as_iri(term).is_some_and(is_reserved)
    };
    let mut links = outline.same.clone();
    links.retain(|&(a, b)| is_free(a) && is_free(b));
    if things.iter().any(|&thing| graph.terms.is_blank(thing)) {
        links.extend(shared_keys(graph, outline, things));
    }
    let mut terms: Vec<_> = links.iter().flat_map(|&(a, b)| [a, b]).collect();
    terms.sort_unstable();
    terms.dedup();
    let place = |term| terms.partition_point(|&held| held < term);
    let mut sets = UnionFind::<usize>::new(terms.len());
    links.iter().for_each(|&(a, b)| _ = sets.union(place(a), place(b)));
    let mut members: Vec<_> = sets.into_labeling().into_iter().zip(terms).collect();
    members.sort_unstable();
    // The fullest description that has an IRI of the shop's own stands for the set.
    let precedence = |&term: &TermId| {
        let text = graph.terms.text(term);
        let said = graph.positions(term).len();
        (text.starts_with(iri::PRODUCT), graph.terms.is_blank(term), Reverse(said), text)
    };
    let mut others = FxHashMap::default();
    for set in members.chunk_by(|a, b| a.0 == b.0) {
        let set = set.iter().map(|member| member.1);
        let products = set.clone().filter(|term| things.binary_search(term).is_ok());
        if let Some(leader) = products.min_by_key(precedence) {
            others.insert(leader, set.filter(|&term| term != leader).collect::<Vec<_>>());
        }
    }
    let merged: FxHashSet<_> = others.values().flatten().collect();
    things.retain(|thing| !merged.contains(thing));
    others
}

/// The ordered products, without a `7.0` that is also ordered as `7`.
pub fn spelt_once(ordered: &[OrderedProduct]) -> Cow<'_, [OrderedProduct]> {
    let is_float = |product: &OrderedProduct| whole_id(&product.key) != product.key;
    if !ordered.iter().any(is_float) {
        return ordered.into();
    }
    let keys: FxHashSet<_> = ordered.iter().map(|product| product.key.as_str()).collect();
    let is_repeat =
        |product: &OrderedProduct| is_float(product) && keys.contains(whole_id(&product.key));
    ordered.iter().filter(|product| !is_repeat(product)).cloned().collect()
}

/// Web markup seldom has IRIs, so it repeats a product, or mentions it by SKU, barcode or name.
fn shared_keys(graph: &Graph, outline: &Outline, things: &[TermId]) -> Vec<Link> {
    let role = |predicate| outline.roles.of(graph, predicate);
    // Each with its rank, the surest first.
    let keys = |thing| {
        graph.about(thing).filter_map(move |s| {
            let rank: u8 = match role(s.predicate) {
                Role::Sku => 0,
                Role::Alias => 1,
                Role::Name(_) => 2,
                _ => return None,
            };
            let text = graph.terms.text(s.object).trim();
            (graph.terms.is_literal(s.object) && !text.is_empty()).then_some((rank, text))
        })
    };
    let variants: FxHashSet<_> = outline.variants.iter().map(|link| link.0).collect();
    let is_mention = |&thing: &TermId| {
        use Role::*;
        let only_calls = |role| matches!(role, Type | Sku | Alias | Name(_) | Derived | Ignored);
        graph.terms.is_blank(thing)
            && !variants.contains(&thing)
            && graph.about(thing).all(|s| only_calls(role(s.predicate)))
    };
    let (mentions, mut described): (Vec<_>, Vec<_>) = things.iter().copied().partition(is_mention);
    described.sort_by_key(|&thing| graph.terms.is_blank(thing));
    let mut links = Vec::new();
    // A group often shows the SKU of its first variant.
    let groups: FxHashSet<_> =
        outline.variants.iter().chain(&outline.models).map(|l| l.1).collect();
    let mut by_sku = FxHashMap::default();
    // `None` where several products have the key.
    let mut owners = FxHashMap::default();
    let wanted: FxHashSet<_> = mentions.iter().filter_map(|&thing| keys(thing).min()).collect();
    let claim = |owners: &mut FxHashMap<_, Option<TermId>>, thing, product| {
        for key in keys(thing).filter(|key| wanted.contains(key)) {
            let owner = owners.entry(key).or_insert(Some(product));
            *owner = owner.filter(|&held| held == product || key.0 == 0);
        }
    };
    for thing in described {
        let sku = keys(thing).find(|key| key.0 == 0);
        let first = sku.map(|sku| *by_sku.entry((sku, groups.contains(&thing))).or_insert(thing));
        let first = first.filter(|&first| first != thing && graph.terms.is_blank(thing));
        links.extend(first.map(|first| (thing, first)));
        claim(&mut owners, thing, first.unwrap_or(thing));
    }
    // A mention with a SKU may be all that describes a product, which others then call by name.
    let mut mentions: Vec<_> =
        mentions.into_iter().filter_map(|thing| Some((keys(thing).min()?, thing))).collect();
    mentions.sort_unstable();
    for (key, thing) in mentions {
        match owners.get(&key) {
            Some(&owner) => links.extend(owner.map(|owner| (thing, owner))),
            None => claim(&mut owners, thing, thing),
        }
    }
    links
}
