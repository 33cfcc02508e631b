//! The one filter that every list of products passes before it is cut to length.

mod condition;
mod eligibility;

use rustc_hash::FxHashSet;
use serde::Deserialize;

pub use eligibility::{Eligibility, Refusal};

pub use self::condition::Condition;
use crate::algorithms::encode::Encoder;
use crate::data::catalogue::{Catalogue, LookupError, Node, Prefer};
use crate::data::money::Money;
use crate::data::wire;

/// What a product must be to appear in a list. It must also be available and not blocked.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default)]
#[cfg_attr(feature = "cli", command(next_help_heading = "Filters", about = None, long_about = None))]
pub struct Filters {
    /// At most this price; a product with no price is left out
    #[cfg_attr(feature = "cli", arg(long, value_name = "AMOUNT"))]
    pub max_price: Option<Money>,
    /// From this year or later
    #[cfg_attr(feature = "cli", arg(long, value_name = "YEAR"))]
    pub min_year: Option<i32>,
    /// In this class or below it; with several, in any of them
    #[cfg_attr(feature = "cli", arg(long, value_name = "CLASS"))]
    #[serde(deserialize_with = "wire::ids")]
    pub class: Vec<String>,
    /// A condition such as `brand=Acme`, `colour=red|blue`, `ram>=16GB`, `size!=XL` or
    /// `name~usb`; with several, all of them
    #[cfg_attr(feature = "cli", arg(long = "where", value_name = "CONDITION"))]
    #[serde(rename = "where", deserialize_with = "wire::ids")]
    pub conditions: Vec<String>,
    /// Only these products
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(deserialize_with = "wire::optional_ids")]
    pub only: Option<Vec<String>>,
    /// Only products that the customer has never bought
    #[cfg_attr(feature = "cli", arg(long))]
    pub unseen: bool,
}

impl Filters {
    /// These filters, with `defaults` for each one that is not set.
    pub(crate) fn or(&self, defaults: &Self) -> Self {
        Self {
            max_price: self.max_price.or(defaults.max_price),
            min_year: self.min_year.or(defaults.min_year),
            class: if self.class.is_empty() { &defaults.class } else { &self.class }.clone(),
            conditions: [&defaults.conditions[..], &self.conditions].concat(),
            only: self.only.as_ref().or(defaults.only.as_ref()).cloned(),
            unseen: self.unseen || defaults.unseen,
        }
    }
}

/// A filter that cannot be understood.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// It names an unknown class or attribute.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// A condition lacks its attribute, sign or value.
    #[error("{0:?} is not a condition; write ATTRIBUTE=VALUE, or use one of != < <= > >= ~")]
    Condition(String),
    /// A condition orders by something that is not a number.
    #[error("{0:?} compares with something that is not a number; write it like ram>=16GB")]
    NotANumber(String),
}

/// [`Filters`] with their names looked up. One serves any number of requests.
#[derive(Default)]
pub struct Filter {
    max_price: Option<Money>,
    min_year: Option<i32>,
    /// The classes asked for, and all below them.
    classes: Option<FxHashSet<Node>>,
    conditions: Vec<Condition>,
    only: Option<FxHashSet<Node>>,
    unseen: bool,
    pub notes: Vec<String>,
}

impl Filter {
    pub fn new(
        catalogue: &Catalogue,
        encoder: &Encoder,
        filters: &Filters,
    ) -> Result<Self, FilterError> {
        let mut classes = FxHashSet::default();
        for name in &filters.class {
            classes.extend(catalogue.subtree(catalogue.find(name, Prefer::Class)?));
        }
        let mut unknown = Vec::new();
        let only = filters.only.as_ref().map(|ids| {
            let mut nodes = FxHashSet::default();
            for id in ids {
                let found = catalogue.candidates(id, Prefer::Product);
                unknown.extend(found.is_empty().then_some(id));
                nodes.extend(found);
            }
            nodes
        });
        let note =
            |first| format!("{} of the allowed ids are unknown, such as {first:?}", unknown.len());
        let conditions =
            filters.conditions.iter().map(|text| Condition::parse(catalogue, encoder, text));
        Ok(Self {
            max_price: filters.max_price,
            min_year: filters.min_year,
            classes: (!filters.class.is_empty()).then_some(classes),
            conditions: conditions.collect::<Result<_, _>>()?,
            notes: unknown.first().map(note).into_iter().collect(),
            only,
            unseen: filters.unseen,
        })
    }
}
