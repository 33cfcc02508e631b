//! The recommenders. Each takes an [`Ask`] and gives a [`Ranking`] of eligible products.

mod baselines;
pub mod declared;
pub mod kcrs;
pub mod learned;
mod lookalikes;
pub mod merchant;
mod queues;
mod variety;

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::algorithms::degree::Decay;
use crate::algorithms::encode::Encoder;
use crate::algorithms::filter::Eligibility;
use crate::algorithms::learn::{Model, Predictor};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::{CustomerId, History, SegmentId};

/// How products are chosen and ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// `complete` for a basket, `likely` for a customer alone, otherwise best sellers
    #[default]
    Auto,
    /// What else the basket will need: declared needs first, then what orders teach
    Complete,
    /// Whatever is most likely to be bought, repeats included
    Likely,
    /// The basket's complements, by degree
    Cspopt,
    /// Complements of a customer's purchases by degree, then products like them
    Cspapt,
    /// Picks from clusters of the customer's segment and of the whole catalogue
    Kcrs,
    /// Pair association rules, by confidence
    Rules,
    /// Recent best sellers
    Popular,
}

impl std::fmt::Display for Strategy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What only some strategies need, and so is not built until one asks.
pub trait LazyParts {
    fn predictor(&self) -> &Predictor;
}

/// One request with its names looked up, and the data to answer it from.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub catalogue: &'a Catalogue,
    pub history: &'a History,
    pub encoder: &'a Encoder,
    pub model: &'a Model,
    pub parts: &'a dyn LazyParts,
    /// As named: products, variants or classes, each once.
    pub basket: &'a [Node],
    /// `None` also for a customer who is new.
    pub customer: Option<CustomerId>,
    /// The segment that was asked for, which need not be the customer's.
    pub segment: Option<SegmentId>,
    pub n: usize,
    pub decay: Decay,
    pub most_moves: u32,
    pub eligible: &'a Eligibility<'a>,
    /// Under `--sparql`, the moves to each candidate as the standard query gives them.
    pub queried: Option<&'a FxHashMap<Node, u32>>,
}

/// One place in a list.
#[derive(Clone, Debug)]
pub struct Pick {
    /// A product, never a variant.
    pub node: Node,
    pub score: f64,
    pub reason: String,
}

#[derive(Default)]
pub struct Ranking {
    /// At most `n`, best first.
    pub picks: Vec<Pick>,
    /// What the user should know: why the list is short, or that a fallback answered.
    pub notes: Vec<String>,
}

impl Ask<'_> {
    /// The customer's distinct purchases, latest first.
    pub fn purchases(&self) -> Vec<Node> {
        self.customer.map(|customer| self.history.purchases(customer)).unwrap_or_default()
    }

    /// The factor that merchant rules put on a product's score.
    pub fn boost(&self, product: Node) -> f64 {
        merchant::boost(self.catalogue, product)
    }

    /// The order of products that a strategy scores alike: by sales, then by the tie-break.
    pub fn by_sales(&self, a: Node, b: Node) -> Ordering {
        (self.history.sales(b).cmp(&self.history.sales(a)))
            .then_with(|| self.catalogue.tie_break(a, b))
    }
}

/// Keeps the `n` least of `items`, sorted.
pub fn keep_best<T>(items: &mut Vec<T>, n: usize, order: impl Fn(&T, &T) -> Ordering) {
    if n < items.len() {
        items.select_nth_unstable_by(n, &order);
        items.truncate(n);
    }
    items.sort_unstable_by(order);
}
