//! Drafts needs for a person to review: from orders, from the names of classes, and from the
//! starter needs.

mod kinds;
mod matching;
mod mining;
mod names;
mod starter;
mod words;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use mining::Thresholds;
pub use starter::Starter;

use crate::algorithms::encode::Encoder;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

/// What a suggested need rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// What orders say of a need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct OrderEvidence {
    /// The orders that hold both ends.
    pub orders: u32,
    /// Their share of the orders that hold the first.
    pub confidence: f64,
    /// `orders` over what baskets of the same sizes give by chance.
    pub lift: f64,
    /// A bound on the chance that any of the pairs tested would look this strong by luck.
    pub p_value: f64,
}

/// A need that the catalogue does not state.
pub struct Draft {
    pub from: Node,
    pub to: Node,
    pub is_optional: bool,
    pub grounds: Grounds,
    pub reason: String,
    pub evidence: Option<OrderEvidence>,
}

/// The drafts on each of `grounds` in turn, less those that are stated, inherited or drafted before.
pub fn draft(
    catalogue: &Catalogue,
    history: &History,
    encoder: &Encoder,
    grounds: &[Grounds],
    thresholds: Thresholds,
) -> Vec<Draft> {
    let stocked = stocked(catalogue);
    let on = |grounds: &Grounds| match grounds {
        Grounds::Orders => mining::drafts(catalogue, history, thresholds),
        Grounds::Starter => {
            let mut drafts = starter::unspsc_drafts(catalogue, &stocked);
            drafts.extend(matching::drafts(catalogue, encoder, &stocked));
            drafts
        }
        Grounds::Names => names::drafts(catalogue, &stocked),
    };
    let mut drafted = FxHashSet::default();
    let is_new = |draft: &Draft| {
        let is_stated = catalogue
            .lineage(draft.from)
            .iter()
            .any(|&owner| catalogue.needs(owner).contains(&draft.to));
        !is_stated
            && !catalogue.is_a(draft.from, draft.to)
            && drafted.insert((draft.from, draft.to))
    };
    grounds.iter().flat_map(on).filter(is_new).collect()
}

/// The classes with a product somewhere below them; every class, where no product has one.
fn stocked(catalogue: &Catalogue) -> Vec<Node> {
    let filled = catalogue.classes().filter(|&class| !catalogue.members(class).is_empty());
    let mut stocked: Vec<_> = filled.flat_map(|class| catalogue.lineage(class)).collect();
    stocked.sort_unstable();
    stocked.dedup();
    if stocked.is_empty() { catalogue.classes().collect() } else { stocked }
}
