//! What `recommend` and `similar` share: their answer, and their way of naming products.

use serde::Serialize;
use serde_json::Value;

use super::Error;
use crate::algorithms::filter::Eligibility;
use crate::algorithms::recommend::Ranking;
use crate::data::catalogue::{Catalogue, Flags, LookupError, Node, Prefer};
use crate::data::money::Money;

/// Ranked products. Equal scores are ordered by lower price, newer year, then id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct List {
    /// The request's own id, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// From `kcrs`: the customer's segment and past purchases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Best first.
    pub items: Vec<Item>,
    /// Why the list is short, what was not understood, or which fallback answered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The answer to the request's `why`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// One product of a list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Item {
    /// Its id, as its file gave it.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The strategy's score, such as a degree or a probability.
    pub score: f64,
    /// Why it has this place.
    pub reason: String,
    /// Its price, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
}

impl List {
    pub(super) fn new(catalogue: &Catalogue, eligible: &Eligibility, ranking: Ranking) -> Self {
        let items = ranking.picks.into_iter().map(|pick| {
            let has_variants = !catalogue.variants(pick.node).is_empty();
            let shown = if has_variants {
                eligible.check(pick.node).unwrap_or(pick.node)
            } else {
                pick.node
            };
            let named =
                if catalogue.row(shown).name.present().is_some() { shown } else { pick.node };
            Item {
                id: catalogue.id(shown).into(),
                name: catalogue.name(named).into(),
                score: pick.score,
                reason: pick.reason,
                price: catalogue.price(shown).or_else(|| catalogue.price(pick.node)),
            }
        });
        Self { items: items.collect(), notes: ranking.notes, ..Self::default() }
    }
}

/// The length of a list: 10 unless asked for.
pub(super) fn length(n: Option<usize>) -> Result<usize, Error> {
    const LONGEST: usize = 1_000_000;
    match n.unwrap_or(10) {
        n @ 0..=LONGEST => Ok(n),
        n => Err(Error::Refused(format!("a list holds at most {LONGEST} items, not {n}"))),
    }
}

/// The product, variant or class that a request names.
///
/// Suggesting near names takes a scan, so one of many requests gets them only in a small shop.
pub(super) fn find_product(
    catalogue: &Catalogue,
    name: &str,
    is_one_of_many: bool,
) -> Result<Node, LookupError> {
    const SMALL_SHOP: usize = 2000;
    let node = if is_one_of_many && catalogue.len() > SMALL_SHOP {
        let unknown = || LookupError::unknown("product or class", name, std::iter::empty());
        catalogue.try_find(name, Prefer::Product)?.ok_or_else(unknown)?
    } else {
        catalogue.find(name, Prefer::Product)?
    };
    // Where orders name classes, the statistics belong to the product that was made for each.
    let ordered = catalogue.members(node).last().copied();
    Ok(ordered
        .filter(|&product| catalogue.row(product).flags.has(Flags::FROM_ORDERS))
        .unwrap_or(node))
}
