//! What the merchant wants done with a product or class, whatever the recommenders think.

use serde::{Deserialize, Serialize};

use super::Node;

/// What a merchant rule does to the products it covers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    /// Put first in every list whose filters it passes; of a class, one product.
    Pin,
    /// Never shown.
    Block,
    /// The score is multiplied by this factor.
    Boost(f64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MerchantRule {
    target: u32,
    pub treatment: Treatment,
}

impl MerchantRule {
    pub fn new(target: Node, treatment: Treatment) -> Self {
        Self { target: target.0, treatment }
    }

    pub fn target(&self) -> Node {
        Node(self.target)
    }
}
