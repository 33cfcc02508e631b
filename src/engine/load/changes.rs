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

/// A class or product that a load added, changed or removed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Change {
    /// Its id, as its file gave it.
    pub id: String,
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// What happened to it.
    pub change: ChangeKind,
    /// What is different about it or its variants: `name`, `price`, `stock`, `year`,
    /// `availability`, `classes`, `needs`, `variants`, or the name of an attribute.
    pub fields: Vec<String>,
}

/// What a load did to a class or product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeKind {
    /// It is gone, or lives on only in old orders.
    Removed,
    /// It is different.
    Changed,
    /// It is new.
    Added,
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

    /// Of the classes or the products. Each is added to `named`, unless there were none before.
    pub(super) fn between(
        old: &Catalogue,
        new: &Catalogue,
        kind: Kind,
        named: &mut Vec<Change>,
    ) -> Self {
        let count = |of: &Catalogue| {
            if kind == Kind::Class { of.counts().classes } else { of.counts().products }
        };
        if count(old) == 0 {
            return Self::of_count(0, count(new));
        }
        let name = |catalogue: &Catalogue, node, change, fields| Change {
            id: catalogue.id(node).into(),
            name: catalogue.name(node).into(),
            kind,
            change,
            fields,
        };
        let is_counted = |of: &Catalogue, node| of.kind(node) == kind && !of.is_deleted(node);
        let is_listed =
            |catalogue: &Catalogue, node| !catalogue.row(node).flags.has(Flags::UNLISTED);
        let compare = |node: Node| {
            let term = old.graph().terms.find(new.graph().terms.get(new.term(node)));
            let before = term.and_then(|term| old.node_of(term));
            let before = before
                .or_else(|| old.product_with_id(&new.id(node)))
                .filter(|&before| is_counted(old, before));
            let (change, fields) = match before {
                None => (ChangeKind::Added, Vec::new()),
                Some(before) if is_listed(old, before) && !is_listed(new, node) => {
                    (ChangeKind::Removed, Vec::new())
                }
                Some(before) => (ChangeKind::Changed, differences((old, before), (new, node))),
            };
            let is_same = change == ChangeKind::Changed && fields.is_empty();
            (before, (!is_same).then(|| Box::new(name(new, node, change, fields))))
        };
        let nodes = (0..new.len() as u32).into_par_iter().map(Node);
        let compared: Vec<_> = nodes.filter(|&node| is_counted(new, node)).map(compare).collect();
        let (mut is_kept, mut changes) = (vec![false; old.len()], Vec::new());
        for (before, change) in compared {
            before.into_iter().for_each(|before| is_kept[before.index()] = true);
            changes.extend(change.map(|change| *change));
        }
        let gone = old.nodes().filter(|&node| is_counted(old, node) && !is_kept[node.index()]);
        changes.extend(gone.map(|node| name(old, node, ChangeKind::Removed, Vec::new())));
        changes.par_sort_unstable_by(|a, b| (a.change, &a.id).cmp(&(b.change, &b.id)));
        let [added, changed, removed] =
            [ChangeKind::Added, ChangeKind::Changed, ChangeKind::Removed]
                .map(|wanted| changes.iter().filter(|one| one.change == wanted).count());
        named.append(&mut changes);
        Self { added, changed, removed }
    }
}

type Placed<'a> = (&'a Catalogue, Node);

/// The fields in which two nodes, or their variants, differ.
fn differences(old: Placed, new: Placed) -> Vec<String> {
    fn variants((catalogue, node): Placed<'_>) -> Vec<(Cow<'_, str>, Node)> {
        let mut all: Vec<_> =
            catalogue.variants(node).iter().map(|&it| (catalogue.id(it), it)).collect();
        all.sort_unstable();
        all
    }
    let (mut fields, before, after) = (Vec::new(), variants(old), variants(new));
    if !before.iter().map(|variant| &variant.0).eq(after.iter().map(|variant| &variant.0)) {
        fields.push("variants");
    }
    own_differences(old, new, &mut fields);
    for (id, variant) in &after {
        if let Ok(at) = before.binary_search_by(|held| held.0.cmp(id)) {
            own_differences((old.0, before[at].1), (new.0, *variant), &mut fields);
        }
    }
    fields.sort_unstable();
    fields.dedup();
    fields.into_iter().map(String::from).collect()
}

fn own_differences<'a>(old: Placed<'a>, new: Placed<'a>, fields: &mut Vec<&'a str>) {
    fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable();
        values
    }
    let both = [old, new];
    let rows = both.map(|(of, node)| of.row(node));
    let prices = both.map(|(of, node)| (of.price(node), of.row(node).price(), of.currency(node)));
    let classes = both.map(|(of, node)| sorted(of.parents(node).iter().map(|&it| of.id(it))));
    let needs = both.map(|(of, node)| {
        sorted(of.needs(node).iter().map(|&need| (of.id(need), of.is_optional(node, need))))
    });
    let states = rows.map(|row| {
        [Flags::SOLD_OUT, Flags::BACK_ORDER, Flags::HIDDEN, Flags::UNLISTED]
            .map(|it| row.flags.has(it))
    });
    let compared = [
        ("name", old.0.name(old.1) == new.0.name(new.1)),
        ("price", prices[0] == prices[1]),
        ("stock", rows[0].stock() == rows[1].stock()),
        ("year", rows[0].year() == rows[1].year()),
        ("availability", states[0] == states[1]),
        ("classes", classes[0] == classes[1]),
        ("needs", needs[0] == needs[1]),
    ];
    fields.extend(compared.into_iter().filter(|field| !field.1).map(|field| field.0));
    let facts = both.map(|(of, node)| {
        sorted(of.facts(node).iter().map(|it| (of.attribute_name(it.attribute), of.text(it.value))))
    });
    if facts[0] != facts[1] {
        for (one, other) in [(&facts[0], &facts[1]), (&facts[1], &facts[0])] {
            fields.extend(one.iter().filter(|it| other.binary_search(it).is_err()).map(|it| it.0));
        }
    }
}
