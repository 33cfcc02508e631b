//! The tasks that strategies are measured on.

use serde::{Deserialize, Serialize};

/// What a recommender is given, and what it must find.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::Display,
)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", value(rename_all = "snake_case"))]
pub enum Task {
    /// One product gives those that have a particular tie to it
    Ties,
    /// Half of an order gives the rest, in other classes only
    Complement,
    /// Half of an order gives the rest
    BasketAnon,
    /// Half of an order, with its customer, gives the rest
    BasketKnown,
    /// A customer gives their next order
    NextAll,
    /// A customer gives what is new to them in their next order
    NextExplore,
    /// A product that has never sold gives the rest of its order
    ColdAnchor,
    /// An order gives its products that have never sold
    ColdTarget,
    /// Half of an order gives the rest, learning from 1% of the orders
    Young,
    /// Random protocol: 80% of a day's basket gives the rest
    DayBasket,
    /// Random protocol: 80% of a customer's products gives the rest
    CustomerProducts,
}

impl Task {
    /// Its name in options, JSON and files.
    pub fn name(self) -> String {
        self.to_string()
    }

    pub(crate) fn is_random(self) -> bool {
        matches!(self, Self::DayBasket | Self::CustomerProducts)
    }

    pub(crate) fn has_basket(self) -> bool {
        !matches!(self, Self::NextAll | Self::NextExplore | Self::CustomerProducts)
    }

    pub(crate) fn has_customer(self) -> bool {
        !self.has_basket() || matches!(self, Self::BasketKnown | Self::ColdTarget)
    }
}
