//! What a load did to the catalogue.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::Serialize;

use crate::data::catalogue::{Catalogue, Flags, Kind, Node};

/// How many things a load added, changed and removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Changes {
    /// New ones.
    pub added: usize,
    /// Those with another name, price, stock, class, need or attribute.
    pub changed: usize,
    /// Those that are gone.
    pub removed: usize,
}

impl std::ops::Add for Changes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            added: self.added + other.added,
            changed: self.changed + other.changed,
            removed: self.removed + other.removed,
        }
    }
}

impl Changes {
    pub(super) fn of_count(before: usize, after: usize) -> Self {
        Self {
            added: after.saturating_sub(before),
            changed: 0,
            removed: before.saturating_sub(after),
        }
    }

    /// Of the classes or the products.
    pub(super) fn between(old: &Catalogue, new: &Catalogue, kind: Kind) -> Self {
        let count = |of: &Catalogue| {
            if kind == Kind::Class { of.counts().classes } else { of.counts().products }
        };
        if count(old) == 0 {
            return Self::of_count(0, count(new));
        }
        let compare = |node: Node| {
            let term = old.graph().terms.find(new.graph().terms.get(new.term(node)));
            let before = term.and_then(|term| old.node_of(term));
            let before = before
                .or_else(|| old.product_with_id(&new.id(node)))
                .filter(|&before| old.kind(before) == kind);
            let is_listed =
                |catalogue: &Catalogue, node| !catalogue.row(node).flags.has(Flags::UNLISTED);
            let Some(before) = before else { return [0; 3] };
            // A product that its file has dropped lives on in old orders, but counts as removed.
            let is_dropped = is_listed(old, before) && !is_listed(new, node);
            [
                1,
                usize::from(!is_dropped && portrait(old, before) != portrait(new, node)),
                is_dropped.into(),
            ]
        };
        let nodes =
            (0..new.len() as u32).into_par_iter().map(Node).filter(|&node| new.kind(node) == kind);
        let [kept, changed, dropped] =
            nodes.map(compare).reduce(|| [0; 3], |a, b| std::array::from_fn(|at| a[at] + b[at]));
        Self {
            added: count(new) - kept,
            changed,
            removed: count(old).saturating_sub(kept) + dropped,
        }
    }
}

/// All that is said of a node and its variants, in a form that does not depend on numbering.
fn portrait(catalogue: &Catalogue, node: Node) -> Vec<(&str, Cow<'_, str>)> {
    let mut said = Vec::new();
    for &node in catalogue.variants(node).iter().chain([&node]) {
        let row = catalogue.row(node);
        let fields = format!(
            "{:?}",
            (catalogue.name(node), row.price(), row.stock(), row.year(), row.flags)
        );
        said.push(("", fields.into()));
        said.extend(catalogue.parents(node).iter().map(|&parent| ("is-a", catalogue.id(parent))));
        let verb = |need| if catalogue.is_optional(node, need) { "goes with" } else { "needs" };
        said.extend(catalogue.needs(node).iter().map(|&need| (verb(need), catalogue.id(need))));
        let facts = catalogue.facts(node).iter();
        said.extend(facts.map(|fact| {
            (catalogue.attribute_name(fact.attribute), catalogue.text(fact.value).into())
        }));
    }
    said.sort_unstable();
    said
}
