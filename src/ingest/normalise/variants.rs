//! Gathers variants under the product they belong to.

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::outline::Outline;
use crate::data::catalogue::{Flags, KeyForm, Kind, Node};
use crate::data::rdf::iri;

/// The product takes over its variants' classes and attributes, and sums up their stock.
pub fn group(draft: &mut Draft, outline: &Outline) {
    let product =
        |draft: &Draft, term| draft.node(term).filter(|&node| draft.kind(node) == Kind::Product);
    let models = outline.models.iter().filter(|link| product(draft, link.1).is_some());
    let mut links: Vec<_> = (outline.variants.iter().chain(models))
        .filter_map(|&(variant, group)| Some((group, product(draft, variant)?)))
        .collect();
    links.retain(|link| !draft.rows[link.1.index()].flags.has(Flags::DELETED));
    links.sort_unstable();
    links.dedup();
    if links.is_empty() {
        return;
    }
    if links.iter().any(|link| draft.graph.terms.is_literal(link.0)) {
        draft.index_names();
    }
    let mut groups = FxHashMap::<Node, Node>::default();
    for siblings in links.chunk_by(|a, b| a.0 == b.0) {
        let mut term = siblings[0].0;
        if draft.graph.terms.is_literal(term) {
            let id = draft.graph.terms.text(term).to_owned();
            term = match draft.named(&id, |kind| kind == Kind::Product)[..] {
                [group] => draft.rows[group.index()].term,
                _ => draft.graph.terms.iri(&iri::mint(iri::PRODUCT, &id)),
            };
        }
        let group = match draft.node(term) {
            None if siblings.len() > 1 => {
                let group = draft.add(Kind::Product, term);
                draft.rows[group.index()].flags.set(Flags::IMPLIED, true);
                draft.rows[group.index()].name = draft.rows[siblings[0].1.index()].name;
                draft.call(group, term, KeyForm::Id);
                Some(group)
            }
            _ => product(draft, term),
        };
        groups.extend(
            siblings.iter().filter_map(|link| Some((link.1, group.filter(|&g| g != link.1)?))),
        );
    }
    // A variant of a variant belongs to the top group; products in a loop stay apart.
    const MAX_DEPTH: usize = 16;
    let mut members = Vec::new();
    for &variant in groups.keys() {
        let chain = std::iter::successors(Some(variant), |node| groups.get(node).copied());
        members.extend(
            chain.take(MAX_DEPTH).find(|top| !groups.contains_key(top)).map(|top| (top, variant)),
        );
    }
    members.sort_unstable();
    for family in members.chunk_by(|a, b| a.0 == b.0) {
        let mut group = draft.rows[family[0].0.index()];
        for &(top, variant) in family {
            let row = &mut draft.rows[variant.index()];
            row.group = top;
            row.set_kind(Kind::Variant);
            if row.currency == 0 {
                row.currency = group.currency;
            }
            if row.price().is_none() {
                row.set_price(group.price());
                row.flags.set(Flags::DATED_SALE, group.flags.has(Flags::DATED_SALE));
                draft.sales.extend(draft.sales.get(&top).map(|&sale| (variant, sale)));
            }
        }
        group.summarise(family.iter().map(|member| draft.rows[member.1.index()]));
        draft.rows[family[0].0.index()] = group;
    }
    let top = |node: Node| draft.rows[node.index()].group.present();
    let lifted: Vec<_> =
        draft.facts.iter().filter_map(|&(node, fact)| Some((top(node)?, fact))).collect();
    draft.facts.extend(lifted);
    draft.parents.iter_mut().for_each(|edge| edge.0 = top(edge.0).unwrap_or(edge.0));
}
