//! Needs that nobody has stated: the starter needs of a product's kind or UNSPSC code, and those
//! that the names of classes spell out. They are evidence, until a person confirms or rejects them.

use bytemuck::{Pod, Zeroable};

use super::kinds::{KINDS, KindId};
use super::labels::{Label, Labels};
use super::matching::Match;
use super::{names, starter};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Lists, persisted};

/// Where a guess comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The model-labelled starter needs.
    Starter,
    /// A class is named after another.
    Names,
}

/// A guess that one class or product needs another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guess {
    pub is_optional: bool,
    pub origin: Origin,
    pub owner: Node,
    pub need: Node,
    /// The starter kind of `need`, where the guess is about kinds.
    kind: Option<KindId>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ClassNeed {
    need: Node,
    is_optional: u16,
    is_from_names: u16,
}

persisted! {
    /// See the [module](self).
    pub struct Guesses {
        /// By kind: its products, or its classes where those are what is sold.
        of_kind: Lists<Node>,
        /// By class.
        class_needs: Lists<ClassNeed>,
    }
}

/// What an anchor is guessed to want: any product of a kind, or any under a class.
pub struct Want {
    guess: Guess,
}

impl Guess {
    /// Equal for guesses that one product satisfies.
    pub fn target(&self) -> (Option<KindId>, Option<Node>) {
        (self.kind, self.kind.is_none().then_some(self.need))
    }

    /// What it rests on, for the merchant.
    pub fn explain(&self, catalogue: &Catalogue, labels: &Labels) -> String {
        let [owner, need] = [self.owner, self.need].map(|node| catalogue.name(node));
        let name = |kind: KindId| &KINDS[usize::from(kind)].name;
        match (self.origin, labels.stored(self.owner).kind().zip(self.kind)) {
            (Origin::Starter, Some((own, other))) => format!(
                "model-labelled starter need; \"{owner}\" is taken for {}, and \"{need}\" for {}",
                name(own),
                name(other)
            ),
            (Origin::Starter, None) => "model-labelled starter need for UNSPSC".into(),
            (Origin::Names, _) => {
                format!("the class \"{need}\" is named after \"{owner}\", or lies beside it")
            }
        }
    }
}

impl Guesses {
    pub(super) fn new(catalogue: &Catalogue, stocked: &[Node], kinds: &[Option<Match>]) -> Self {
        let sells_classes = catalogue.sells_classes();
        let is_sold = |node| {
            catalogue.is_product(node) || sells_classes && catalogue.members(node).is_empty()
        };
        let matched = catalogue.nodes().zip(kinds).filter_map(|(node, found)| {
            Some((usize::from(found.filter(|_| is_sold(node))?.kind), node))
        });
        let coded = starter::unspsc_needs(catalogue, stocked).into_iter().map(|need| (need, 0));
        let named =
            names::needs(catalogue, stocked).into_iter().map(|(from, to)| ((from, to, true), 1));
        let needs: Vec<_> = (coded.chain(named))
            .map(|((from, need, is_optional), is_from_names)| {
                (
                    Node::index(from),
                    ClassNeed { need, is_optional: is_optional.into(), is_from_names },
                )
            })
            .collect();
        let rows = needs.iter().map(|need| need.0 + 1).max().unwrap_or(0);
        Self {
            of_kind: Lists::from_pairs(KINDS.len(), matched),
            class_needs: Lists::from_pairs(rows, needs.iter().copied()),
        }
    }

    /// The classes and products that have wants of their own.
    pub fn owners(&self, catalogue: &Catalogue, labels: &Labels) -> Vec<Node> {
        let has_wants = |&node: &Node| {
            let label = labels.stored(node);
            let own = if label.carrier == node { label } else { labels.stored(Node::NONE) };
            !self.wants(&own, &[node]).is_empty()
        };
        catalogue.nodes().filter(has_wants).collect()
    }

    /// Whether anything that the shop sells is taken for a starter kind.
    pub fn has_kinds(&self) -> bool {
        !self.of_kind.values().is_empty()
    }

    /// The wants of a product or class with this label and `lineage`, required ones first.
    pub fn wants(&self, label: &Label, lineage: &[Node]) -> Vec<Want> {
        let kinds = label.kind().map_or(&[][..], |kind| &KINDS[usize::from(kind)].wants);
        let stocked = kinds.iter().filter(|want| !self.of_kind.range(want.0.into()).is_empty());
        let of_kinds = stocked.map(|&(kind, is_optional)| Guess {
            is_optional,
            origin: Origin::Starter,
            owner: label.carrier,
            need: Node::NONE,
            kind: Some(kind),
        });
        let of_classes = lineage.iter().flat_map(|&owner| {
            self.class_needs.row(owner.index()).iter().map(move |need| Guess {
                is_optional: need.is_optional != 0,
                origin: if need.is_from_names != 0 { Origin::Names } else { Origin::Starter },
                owner,
                need: need.need,
                kind: None,
            })
        });
        let mut wants: Vec<_> = of_kinds.chain(of_classes).map(|guess| Want { guess }).collect();
        wants.sort_by_key(|want| (want.guess.is_optional, want.guess.origin));
        wants
    }

    /// The products that would meet a want, in a few lists.
    pub fn offers<'a>(&'a self, catalogue: &'a Catalogue, want: &Want) -> Vec<&'a [Node]> {
        const MAX_CLASSES: usize = 8;
        match want.guess.kind {
            Some(kind) => vec![self.of_kind.row(kind.into())],
            None => {
                let classes = catalogue.subtree(want.guess.need).into_iter();
                let members = classes.map(|class| catalogue.members(class));
                members.filter(|members| !members.is_empty()).take(MAX_CLASSES).collect()
            }
        }
    }
}

impl Want {
    /// The guess, if a product with this label meets the want.
    pub fn met_by(&self, label: &Label, is_a: impl FnOnce(Node) -> bool) -> Option<Guess> {
        match self.guess.kind {
            Some(kind) => {
                (label.kind() == Some(kind)).then_some(Guess { need: label.carrier, ..self.guess })
            }
            None => is_a(self.guess.need).then_some(self.guess),
        }
    }
}
