//! The links whose ends may be cells of a table: parents, needs and merchant rules.

use std::collections::BTreeMap;

use super::categories::Categories;
use super::classes::{self, can_be_class, is_reference};
use super::draft::Draft;
use super::outline::Outline;
use super::roles::Role;
use super::values;
use crate::data::catalogue::{AnchoredRule, Flags, KeyForm, Kind, MerchantRule, Node, Treatment};
use crate::data::rdf::{TermId, iri};
use crate::data::unspsc::UnspscCode;

/// The text of a reference; a need may also give its end as a literal.
fn cell(draft: &Draft, term: TermId) -> Option<String> {
    let text = draft.graph.terms.text(term);
    match draft.graph.terms.is_literal(term) {
        true => Some(text.trim().into()),
        false => iri::id_in(iri::REFERENCE, text).map(String::from),
    }
}

/// Adds the is-a edges that a table gives by reference. An unknown parent becomes a class.
pub fn add_parents(draft: &mut Draft, outline: &Outline) {
    for &(child, parent) in &outline.parents {
        if is_reference(&draft.graph, child) || is_reference(&draft.graph, parent) {
            // A code gives its own parent, so one that the list lacks need not be made up.
            let is_coded = |term: TermId| draft.graph.terms.text(term).starts_with(iri::UNSPSC);
            let is_unknown = |text: String| {
                UnspscCode::from_cell(&text).is_none()
                    && draft.named(&text, |kind| kind == Kind::Class).is_empty()
            };
            if is_coded(child) && cell(draft, parent).is_some_and(is_unknown) {
                continue;
            }
            let ends = [child, parent].map(|end| referenced_class(draft, end));
            if let [Some(child), Some(parent)] = ends {
                classes::link(draft, child, parent);
            }
        }
    }
}

fn referenced_class(draft: &mut Draft, term: TermId) -> Option<Node> {
    if draft.node(term).is_some() || can_be_class(&draft.graph, term) {
        return draft.class(term);
    }
    let text = cell(draft, term)?;
    let class =
        match (&draft.named(&text, |kind| kind == Kind::Class)[..], UnspscCode::from_cell(&text)) {
            (&[class], _) => class,
            (_, Some(code)) => classes::of_code(draft, code),
            _ => {
                let class = classes::create(draft, &iri::mint(iri::CLASS, &text));
                draft.rows[class.index()].flags.set(Flags::IMPLIED, true);
                class
            }
        };
    draft.point(term, class);
    Some(class)
}

/// Points every reference at the one thing it calls.
pub fn resolve_references(draft: &mut Draft) {
    draft.index_names();
    let mut categories = Categories::default();
    for term in draft.graph.terms.ids() {
        let text = draft.graph.terms.as_iri(term).and_then(|iri| iri::id_in(iri::REFERENCE, iri));
        if let Some(text) = text.filter(|_| draft.node(term).is_none()) {
            let found = match draft.named(&text, |_| true)[..] {
                [node] => Some(node),
                _ => text.contains('>').then(|| categories.existing(draft, &text)).flatten(),
            };
            draft.point(term, found.unwrap_or(Node::NONE));
        }
    }
}

/// The node at one end of a need, made as undescribed if nothing else fits.
fn end(draft: &mut Draft, term: TermId) -> Node {
    if let Some(node) = draft.node(term) {
        return draft.group(node);
    }
    let mut own_term = term;
    if let Some(text) = cell(draft, term) {
        let known = match (&draft.named(&text, |_| true)[..], UnspscCode::from_cell(&text)) {
            (&[node], _) => Some(draft.group(node)),
            (_, code) => code.map(|code| classes::of_code(draft, code)),
        };
        own_term = draft.graph.terms.iri(&iri::mint(iri::REFERENCE, &text));
        if let Some(node) = known.or(draft.node(own_term)) {
            draft.point(own_term, node);
            return node;
        }
    }
    let node = draft.add(Kind::Undescribed, own_term);
    draft.call(node, own_term, KeyForm::Id);
    draft.call(node, own_term, KeyForm::Alias);
    node
}

pub fn add_needs(draft: &mut Draft, outline: &Outline) {
    let mut stated = Vec::with_capacity(outline.needs.len());
    for need in &outline.needs {
        let is_known = |term| draft.node(term).is_some();
        if !need.denied || is_known(need.from) && is_known(need.to) {
            let edge = (end(draft, need.from), end(draft, need.to));
            stated.push((edge, draft.graph.source_of(need.position), need));
        }
    }
    // The latest source decides; within it a denial beats a need, and a need an optional one.
    stated
        .sort_unstable_by_key(|&(edge, source, need)| (edge, source, need.denied, !need.optional));
    for claims in stated.chunk_by(|a, b| a.0 == b.0) {
        let (edge, _, winner) = claims[claims.len() - 1];
        if winner.denied {
            draft.denied_needs.push(edge);
        } else {
            draft.needs.push(edge);
            draft.optional_needs.extend(winner.optional.then_some(edge));
        }
        for &(_, _, loser) in claims.iter().filter(|claim| claim.2.denied != winner.denied) {
            // A restriction stays, since it may say more than this need.
            let object = draft.graph.statement(loser.position).object;
            if object == loser.to || object == loser.from {
                draft.superseded.push(loser.position as u32);
            }
        }
    }
}

/// The last rule on a thing is the one that holds; a boost of 1 lifts it.
pub fn add_merchant_rules(draft: &mut Draft, outline: &Outline) {
    let (mut rules, mut anchored) = (BTreeMap::new(), BTreeMap::new());
    for &position in &outline.merchant_rules {
        let graph = &draft.graph;
        let statement = graph.statement(position);
        let Some(target) = draft.node(statement.subject) else { continue };
        let is_on = values::is_true(graph, statement.object);
        let treatment = match outline.roles.of(graph, statement.predicate) {
            Role::Placement(placement) => {
                let Some(other) = draft.node(statement.object) else { continue };
                let ends = (draft.group(target), draft.group(other));
                let earlier = anchored.insert(ends, (position, placement));
                draft.superseded.extend(earlier.map(|earlier| earlier.0 as u32));
                continue;
            }
            Role::Pinned => is_on.then_some(Treatment::Pin),
            Role::Blocked => is_on.then_some(Treatment::Block),
            _ => values::number(graph, statement.object)
                .filter(|&factor| factor > 0.0 && factor != 1.0)
                .map(Treatment::Boost),
        };
        if let Some((earlier, _)) = rules.insert(draft.group(target), (position, treatment)) {
            draft.superseded.push(earlier as u32);
        }
    }
    let holding = rules
        .into_iter()
        .filter_map(|(node, rule)| Some(MerchantRule { target: node, treatment: rule.1? }));
    draft.merchant_rules = holding.collect();
    let rule = |((anchor, target), (_, placement)): (_, (_, Option<_>))| {
        Some(AnchoredRule { anchor, target, placement: placement? })
    };
    draft.anchored_rules = anchored.into_iter().filter_map(rule).collect();
}
