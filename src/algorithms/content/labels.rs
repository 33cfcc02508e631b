//! All that ranking reads about a product besides its terms, in one place.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::audience::{Audience, ClassMarks, Marks};
use super::fees::is_fee;
use super::kinds::{KindId, Kinship};
use super::matching::Match;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, persisted};
use crate::data::rdf::TermId;

/// A longer value is prose, which speaks of more than whom the product is for.
const MAX_VALUE_LENGTH: usize = 32;
/// How far up the hierarchy a class is looked at.
const MAX_DEPTH: usize = 12;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Label {
    /// The main class of a product, or the main parent of a class.
    pub class: Node,
    /// The class or product whose name told its kind.
    pub carrier: Node,
    /// For a class, the published products under it; for a product, 1. Otherwise 0.
    pub size: u32,
    /// The starter kind plus one, or 0.
    kind: u16,
    pub audience: Audience,
    /// Its place among its class's prices, from 1 to 255; 0 for none.
    price_rank: u8,
    is_fee: u8,
    /// Whether its own class is named after its kind.
    is_kind_of_class: u32,
}

impl Label {
    const NONE: Self = Self {
        class: Node::NONE,
        carrier: Node::NONE,
        size: 0,
        kind: 0,
        audience: Audience::ANYBODY,
        price_rank: 0,
        is_fee: 0,
        is_kind_of_class: 0,
    };

    pub(super) fn kind(&self) -> Option<KindId> {
        self.kind.checked_sub(1)
    }

    pub fn kinship(&self, other: &Self) -> Kinship {
        // A kind that a title or a wider class tells is rough: such mugs may be a matching set.
        let are_classes = self.is_kind_of_class != 0 && other.is_kind_of_class != 0;
        self.kind()
            .zip(other.kind())
            .map_or(Kinship::Unknown, |(a, b)| Kinship::of(a, b, are_classes))
    }

    /// From 0, for the same place among their classes' prices, to 1.
    pub fn price_gap(&self, other: &Self) -> Option<f32> {
        let is_known = self.price_rank != 0 && other.price_rank != 0;
        is_known.then(|| f32::from(self.price_rank.abs_diff(other.price_rank)) / 254.0)
    }

    pub fn is_fee(&self) -> bool {
        self.is_fee != 0
    }
}

persisted! {
    /// By node.
    pub struct Labels {
        labels: Column<Label>,
    }
}

/// Reads marks, each class's and each value's once.
#[derive(Default)]
struct MarkReader {
    classes: FxHashMap<Node, Marks>,
    values: FxHashMap<TermId, Marks>,
}

impl MarkReader {
    fn marks(&mut self, catalogue: &Catalogue, node: Node) -> Marks {
        let own = Marks::of(&catalogue.name(node)).or(Marks::of(&catalogue.id(node)));
        let of_class = |&class: &Node| {
            *self.classes.entry(class).or_insert_with(|| {
                let above = catalogue.lineage(class).into_iter().take(MAX_DEPTH);
                above.map(|node| Marks::of(&catalogue.name(node))).fold(Marks::default(), Marks::or)
            })
        };
        let classes =
            catalogue.parents(node).iter().map(of_class).fold(Marks::default(), Marks::union);
        let short =
            catalogue.facts(node).iter().map(|fact| (fact.value, catalogue.text(fact.value)));
        let values = (short.filter(|value| value.1.len() <= MAX_VALUE_LENGTH))
            .map(|(term, text)| *self.values.entry(term).or_insert_with(|| Marks::of(text)));
        own.or(classes).or(values.fold(Marks::default(), Marks::union))
    }
}

impl Labels {
    pub(super) fn new(catalogue: &Catalogue, products: &[Node], kinds: &[Option<Match>]) -> Self {
        let mut labels: Vec<_> = (kinds.par_iter().enumerate())
            .map(|(node, found)| Label {
                class: catalogue.main_class(Node(node as u32)).unwrap_or(Node::NONE),
                carrier: found.map_or(Node::NONE, |found| found.carrier),
                kind: found.map_or(0, |found| found.kind + 1),
                is_kind_of_class: found
                    .is_some_and(|found| {
                        catalogue.parents(Node(node as u32)).contains(&found.carrier)
                    })
                    .into(),
                ..Label::NONE
            })
            .collect();
        let read = |reader: &mut MarkReader, &product: &Node| {
            let (class, price) =
                (labels[product.index()].class, catalogue.comparable_price(product));
            (
                class,
                price,
                product,
                reader.marks(catalogue, product),
                is_fee(&catalogue.name(product)),
            )
        };
        let mut read: Vec<_> = products.par_iter().map_init(MarkReader::default, read).collect();
        read.par_sort_unstable_by_key(|&(class, price, product, ..)| (class, price, product));
        for members in read.chunk_by(|a, b| a.0 == b.0) {
            let class = members[0].0.present();
            let class_marks = class.map(|_| ClassMarks::new(members.iter().map(|member| member.3)));
            // Last year's "Mint" is marked for women, and so this year's is for them too.
            let marked =
                members.iter().filter(|member| class.is_some() && member.3 != Marks::default());
            let mut by_title = FxHashMap::<_, Marks>::default();
            for member in marked {
                let marks = by_title.entry(catalogue.name(member.2)).or_default();
                *marks = marks.union(member.3);
            }
            let priced = &members[members.partition_point(|member| member.1.is_none())..];
            for &(_, price, product, marks, is_fee) in members {
                let label = &mut labels[product.index()];
                let place = priced.partition_point(|other| other.1 < price)
                    + priced.partition_point(|other| other.1 <= price);
                label.price_rank = price.map_or(0, |_| (1 + 127 * place / priced.len()) as u8);
                let namesakes = (!by_title.is_empty())
                    .then(|| by_title.get(&catalogue.name(product)))
                    .flatten();
                let marks = marks.or(namesakes.copied().unwrap_or_default());
                label.audience = Audience::new(marks, class_marks.unwrap_or_default());
                (label.size, label.is_fee) = (1, is_fee.into());
            }
            let path = std::iter::successors(class, |&class| catalogue.main_class(class));
            path.take(MAX_DEPTH)
                .for_each(|class| labels[class.index()].size += members.len() as u32);
        }
        Self { labels: labels.into() }
    }

    /// A class, a draft, or a product that a live write has added is read when it is asked for.
    #[inline]
    pub fn of(&self, catalogue: &Catalogue, node: Node) -> Label {
        match self.stored(node) {
            label if label.size == 1 && catalogue.is_product(node) => label,
            _ => self.read(catalogue, node),
        }
    }

    /// As it was at the checkpoint.
    #[inline]
    pub fn stored(&self, node: Node) -> Label {
        if node.index() < self.labels.len() { self.labels.get(node.index()) } else { Label::NONE }
    }

    fn read(&self, catalogue: &Catalogue, node: Node) -> Label {
        let class = if catalogue.is_class(node) { Some(node) } else { catalogue.main_class(node) };
        let class = class.unwrap_or(Node::NONE);
        Label {
            class,
            audience: Audience::new(
                MarkReader::default().marks(catalogue, node),
                ClassMarks::default(),
            ),
            is_fee: is_fee(&catalogue.name(node)).into(),
            ..self.stored(class)
        }
    }

    /// A class and the main parents above it, each with the products under it.
    pub fn path(&self, class: Node) -> impl Iterator<Item = (Node, u32)> {
        let step = |class: Node| class.present().map(|class| (class, self.stored(class)));
        let path = std::iter::successors(step(class), move |(_, label)| step(label.class));
        path.take(MAX_DEPTH).map(|(class, label)| (class, label.size))
    }
}
