//! What the merchant wants done with a product or class, whatever the recommenders think.

use serde::{Deserialize, Serialize};

use super::{Catalogue, Node};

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
    pub target: Node,
    pub treatment: Treatment,
}

/// What a merchant rule does in the lists of one product or class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Pin,
    Block,
}

/// A rule on `target` that holds only where the request is about `anchor`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AnchoredRule {
    pub anchor: Node,
    pub target: Node,
    pub placement: Placement,
}

impl Catalogue {
    /// The rules that hold in every list.
    pub fn merchant_rules(&self) -> &[MerchantRule] {
        &self.merchant_rules
    }

    /// Sorted by anchor.
    pub fn anchored_rules(&self) -> &[AnchoredRule] {
        &self.anchored_rules
    }

    /// What is pinned, or blocked, for these products or classes, and then for every list.
    pub fn placed(&self, placement: Placement, anchors: &[Node]) -> Vec<Node> {
        let rules = self.anchored_rules();
        let mut anchors = if rules.is_empty() { Vec::new() } else { anchors.to_vec() };
        anchors.sort_unstable();
        let owners = anchors.into_iter().flat_map(|anchor| self.lineage(self.group(anchor)));
        let of_owner = |owner| {
            let from = rules.partition_point(|rule| rule.anchor < owner);
            rules[from..].iter().take_while(move |rule| rule.anchor == owner)
        };
        let own = owners.flat_map(of_owner).filter(|rule| rule.placement == placement);
        let general =
            self.merchant_rules().iter().filter(|rule| rule.treatment == placement.into());
        own.map(|rule| rule.target).chain(general.map(|rule| rule.target)).collect()
    }
}

impl From<Placement> for Treatment {
    fn from(placement: Placement) -> Self {
        match placement {
            Placement::Pin => Self::Pin,
            Placement::Block => Self::Block,
        }
    }
}
