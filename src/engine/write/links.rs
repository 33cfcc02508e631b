//! Writing needs and merchant rules.

use serde::{Deserialize, Serialize};

use super::{Engine, Error, Written, lasting_name};
use crate::data::catalogue::{Prefer, Treatment};
use crate::data::edit::{Edit, NeedState};
use crate::data::wire;

const LARGEST_BOOST: f64 = 1000.0;

/// A need to state or take back.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NeedWrite {
    /// The class or product that has the need.
    #[serde(deserialize_with = "wire::id")]
    pub from: String,
    /// The class or product that it needs.
    #[serde(deserialize_with = "wire::id")]
    pub to: String,
    /// `required` unless given.
    #[serde(default)]
    pub state: NeedState,
}

/// A merchant rule. A class or product has at most one.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RuleWrite {
    /// The class or product.
    #[serde(deserialize_with = "wire::id")]
    pub target: String,
    /// What to do with it; none removes the rule.
    pub treatment: Option<Treatment>,
}

impl Engine {
    /// States or takes back needs, all or none.
    pub fn set_needs(&self, needs: &[NeedWrite]) -> Result<Written, Error> {
        self.edit(|catalogue| {
            let edit = |need: &NeedWrite| {
                let find = |name| {
                    catalogue.find_either(name, Prefer::Class).map(|node| catalogue.group(node))
                };
                let (from, to) = (find(&need.from)?, find(&need.to)?);
                if from == to && need.state != NeedState::Removed {
                    return Err(Error::Refused(format!(
                        "{} cannot need itself",
                        catalogue.name(from)
                    )));
                }
                let owner = catalogue
                    .lineage(from)
                    .into_iter()
                    .find(|&owner| catalogue.needs(owner).contains(&to));
                if let Some(owner) =
                    owner.filter(|&owner| owner != from && need.state == NeedState::Removed)
                {
                    let (from, owner) = (catalogue.describe(from), catalogue.describe(owner));
                    return Err(Error::Refused(format!(
                        "{from} inherits this need; remove it from {owner}"
                    )));
                }
                Ok(Edit::Need {
                    from: lasting_name(catalogue, from),
                    to: lasting_name(catalogue, to),
                    state: need.state,
                })
            };
            needs.iter().map(edit).collect()
        })
    }

    /// Pins, blocks or boosts a class or product, or removes its rule.
    pub fn set_rule(&self, rule: &RuleWrite) -> Result<Written, Error> {
        if matches!(rule.treatment, Some(Treatment::Boost(by)) if !(1.0 / LARGEST_BOOST..=LARGEST_BOOST).contains(&by))
        {
            return Err(Error::refused(
                "a boost is a factor from 0.001 to 1000; block a product to hide it",
            ));
        }
        let treatment = rule.treatment.filter(|&treatment| treatment != Treatment::Boost(1.0));
        self.edit(|catalogue| {
            let target = catalogue.find_either(&rule.target, Prefer::Product)?;
            if catalogue.group(target) != target {
                let product = catalogue.describe(catalogue.group(target));
                return Err(Error::Refused(format!(
                    "{:?} is a variant, and a rule covers a whole product; name {product}",
                    rule.target
                )));
            }
            Ok(vec![Edit::Rule { target: lasting_name(catalogue, target), treatment }])
        })
    }

    /// The merchant rules in force.
    pub fn rules(&self) -> Result<Vec<RuleWrite>, Error> {
        self.read(|view| {
            let rules = view.catalogue.merchant_rules().iter();
            let target = |node| lasting_name(&view.catalogue, node);
            Ok(rules
                .map(|rule| RuleWrite {
                    target: target(rule.target()),
                    treatment: Some(rule.treatment),
                })
                .collect())
        })
    }
}
