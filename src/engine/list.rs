//! What `recommend` and `similar` share: their answer, and their way of naming products.

use serde::Serialize;
use serde_json::Value;

use crate::algorithms::degree::rounded;
use crate::algorithms::filter::Eligibility;
use crate::algorithms::reason::Because;
use crate::algorithms::recommend::Ranking;
use crate::data::catalogue::{Catalogue, Flags, LookupError, Node, Prefer, Viewer};
use crate::data::field::{FieldError, FieldProblem};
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
    /// From 0 to 1 unless a boost lifts it, to three figures. Each strategy says what it measures.
    pub score: f64,
    /// Why it has this place, in words for a shopper.
    pub reason: String,
    /// The same as data.
    pub because: Because,
    /// For the merchant: the figures and the route behind the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    /// Its price, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
    /// The currency of the price, where a file gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

impl List {
    /// How many items a list has, unless its request gives `n`.
    pub const DEFAULT_LENGTH: usize = 10;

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
            let priced = if catalogue.price(shown).is_some() { shown } else { pick.node };
            Item {
                id: catalogue.id(shown).into(),
                name: catalogue.name(named).into(),
                score: rounded(pick.score),
                reason: pick.reason.because.to_string(),
                because: pick.reason.because,
                details: Some(pick.reason.details).filter(|details| !details.is_empty()),
                price: catalogue.price(priced),
                currency: catalogue.currency(priced).map(String::from),
            }
        });
        Self { items: items.collect(), notes: ranking.notes, ..Self::default() }
    }
}

/// The length of a list: 10 unless asked for.
pub(super) fn length(n: Option<usize>) -> Result<usize, FieldError> {
    const MAX_LENGTH: usize = 1_000_000;
    match n.unwrap_or(List::DEFAULT_LENGTH) {
        n @ 0..=MAX_LENGTH => Ok(n),
        _ => Err(FieldProblem::OutOfRange { min: 0, max: MAX_LENGTH as u64 }.of("n")),
    }
}

/// The product, variant or class that a request names.
///
/// Suggesting near names takes a scan, so one of many requests gets them only in a small shop.
pub(super) fn find_product(
    catalogue: &Catalogue,
    viewer: Viewer,
    name: &str,
    is_one_of_many: bool,
) -> Result<Node, LookupError> {
    const SMALL_SHOP: usize = 2000;
    let with_hints = !is_one_of_many || catalogue.len() <= SMALL_SHOP;
    let node = catalogue.find_for(viewer, name, Prefer::Product, with_hints)?;
    // Where orders name classes, the statistics belong to the product that was made for each.
    let ordered = catalogue.members(node).last().copied();
    Ok(ordered
        .filter(|&product| catalogue.row(product).flags.has(Flags::FROM_ORDERS))
        .unwrap_or(node))
}
