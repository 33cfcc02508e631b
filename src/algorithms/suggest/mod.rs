//! Drafts needs for a person to confirm or reject: from orders, from the names of classes, and
//! from the starter needs.
//!
//! All three already count as evidence in `complete`. So a draft is worth a person's time as far
//! as lists act on it, and that is measured on a sample of the lists themselves.

mod mining;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use mining::{OrderEvidence, Thresholds};

use self::mining::Mined;
use crate::algorithms::content::{Content, Guess, Origin};
use crate::algorithms::recommend::Completion;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

/// How many classes and products are asked about, the largest first, and how many lists of each.
const MAX_OWNERS: usize = 2000;
const LISTS_PER_OWNER: usize = 12;

/// What a suggested need rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Grounds {
    /// The two are bought together
    Orders,
    /// The starter needs, matched by code, type, title or tags
    Starter,
    /// A class is named after another, as "Bicycle Accessories" is
    Names,
}

/// A need that the catalogue neither states nor denies.
pub struct Draft {
    pub from: Node,
    pub to: Node,
    pub is_optional: bool,
    pub grounds: Grounds,
    pub reason: String,
    pub evidence: Option<OrderEvidence>,
    /// The share of the lists of `from` that show something of `to`, and about how many those are.
    pub share: f64,
    pub products: usize,
}

/// What drafts are made from.
pub struct Drafter<'a> {
    pub catalogue: &'a Catalogue,
    pub history: &'a History,
    pub content: &'a Content,
    /// The list of one product or class.
    pub list: &'a (dyn Fn(Node) -> Completion + Sync),
}

impl Drafter<'_> {
    /// The drafts on any of `grounds`, those that affect most products first.
    pub fn drafts(&self, grounds: &[Grounds], thresholds: Thresholds) -> Vec<Draft> {
        let catalogue = self.catalogue;
        let mut mined = BTreeMap::<Node, Vec<Mined>>::new();
        if grounds.contains(&Grounds::Orders) {
            for need in mining::needs(catalogue, self.history, thresholds) {
                mined.entry(need.from).or_default().push(need);
            }
        }
        for owner in self.content.guesses.owners(catalogue, &self.content.labels) {
            mined.entry(owner).or_default();
        }
        let with_products = |(owner, mined)| (owner, mined, self.listed_under(owner));
        let mut owners: Vec<_> = mined.into_par_iter().map(with_products).collect();
        owners.sort_by_key(|(owner, _, products)| {
            Reverse((products.len(), self.history.sales(*owner)))
        });
        owners.truncate(MAX_OWNERS);
        let of_owner = |(owner, mined, products): (Node, Vec<Mined>, Vec<Node>)| {
            self.of_owner(owner, mined, &products)
        };
        let mut drafts: Vec<_> = owners.into_par_iter().flat_map_iter(of_owner).collect();
        drafts.retain(|draft| {
            let is_settled = |&owner: &Node| {
                catalogue.needs(owner).contains(&draft.to)
                    || catalogue
                        .denied_needs(owner)
                        .iter()
                        .any(|&denied| catalogue.is_a(draft.to, denied))
            };
            grounds.contains(&draft.grounds)
                && !catalogue.lineage(draft.from).iter().any(is_settled)
                && !catalogue.is_a(draft.from, draft.to)
        });
        let mut seen = rustc_hash::FxHashSet::default();
        drafts.retain(|draft| seen.insert((draft.from, draft.to)));
        drafts.sort_by_key(|draft| (Reverse(draft.products), draft.is_optional));
        drafts
    }

    /// What has a list under a class or product: its products, or with none the class itself.
    fn listed_under(&self, owner: Node) -> Vec<Node> {
        let mut products = self.catalogue.products_under(owner);
        products.retain(|&product| self.catalogue.is_on_show(product));
        if products.is_empty() && self.catalogue.sells_classes() { vec![owner] } else { products }
    }

    fn of_owner(&self, owner: Node, mined: Vec<Mined>, products: &[Node]) -> Vec<Draft> {
        let sample = products.iter().step_by(products.len().div_ceil(LISTS_PER_OWNER).max(1));
        let lists: Vec<_> = sample.map(|&product| (self.list)(product)).collect();
        let mut guesses = FxHashMap::<Node, Guess>::default();
        let own = lists.iter().flat_map(|list| &list.guesses).filter(|guess| guess.owner == owner);
        guesses.extend(own.map(|guess| (guess.need, *guess)));
        let mut guesses = Vec::from_iter(guesses.into_values());
        guesses.sort_unstable();
        let draft = |to: Node, is_optional, grounds, reason, evidence| {
            let shows = |list: &&Completion| {
                list.ranking.picks.iter().any(|pick| self.catalogue.is_a(pick.node, to))
            };
            let share = lists.iter().filter(shows).count() as f64 / lists.len().max(1) as f64;
            let products = (share * products.len() as f64).round() as usize;
            Draft { from: owner, to, is_optional, grounds, reason, evidence, share, products }
        };
        let mined = mined.into_iter().map(|need| {
            draft(need.to, need.is_optional, Grounds::Orders, need.reason, Some(need.evidence))
        });
        let guessed = guesses.into_iter().map(|guess| {
            let grounds =
                if guess.origin == Origin::Names { Grounds::Names } else { Grounds::Starter };
            draft(
                guess.need,
                guess.is_optional,
                grounds,
                guess.explain(self.catalogue, &self.content.labels),
                None,
            )
        });
        mined.chain(guessed).collect()
    }
}
