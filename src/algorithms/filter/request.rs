//! The filters of a request, as they are written.

use serde::Deserialize;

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
    /// `name~usb`; `this` is the product asked about, as in `brand=this`. With several, all of them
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
    /// Not this product, or the products of this class (repeatable)
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(deserialize_with = "wire::ids")]
    pub exclude: Vec<String>,
    /// No product of a class that is in the basket
    #[cfg_attr(feature = "cli", arg(long))]
    pub other_classes: bool,
    /// At least this score
    #[cfg_attr(feature = "cli", arg(long, value_name = "SCORE"))]
    pub min_score: Option<f64>,
    /// At most this many products of one class [default: 2 for complete, otherwise any number]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT"))]
    pub max_per_class: Option<usize>,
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
            exclude: [&defaults.exclude[..], &self.exclude].concat(),
            other_classes: self.other_classes || defaults.other_classes,
            min_score: self.min_score.or(defaults.min_score),
            max_per_class: self.max_per_class.or(defaults.max_per_class),
        }
    }
}
