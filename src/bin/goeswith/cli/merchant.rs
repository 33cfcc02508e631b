//! `merchant`: the rules that overrule the recommenders.

use goeswith::{Engine, RuleWrite, Treatment};
use serde_json::json;

use super::failure::Outcome;
use super::shop::Shop;

#[derive(clap::Subcommand)]
pub enum Merchant {
    /// Put a product, or one product of a class, first in every list whose filters it passes
    Pin(Target),
    /// Never recommend a product or class
    Block(Target),
    /// Multiply the score of a product or class
    Boost {
        /// The product or class
        id: String,
        /// Above 1 lifts it, and below 1 lowers it
        #[arg(default_value_t = 2.0)]
        factor: f64,
    },
    /// Remove the rule of a product or class
    Clear(Target),
    /// List the rules in force
    List,
    /// Let callers with no key see and filter by these attributes
    Publish {
        /// Attributes as `info` lists them
        #[arg(required = true)]
        attributes: Vec<String>,
    },
    /// Keep these attributes from callers with no key
    Unpublish {
        /// Attributes as `info` lists them
        #[arg(required = true)]
        attributes: Vec<String>,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// The product or class
    id: String,
    /// Only in the lists of this product or class
    #[arg(long, value_name = "ID")]
    anchor: Option<String>,
}

impl Merchant {
    pub fn run(self, shop: &Shop) -> Outcome {
        let (Target { id, anchor }, treatment) = match self {
            Self::Pin(target) => (target, Some(Treatment::Pin)),
            Self::Block(target) => (target, Some(Treatment::Block)),
            Self::Boost { id, factor } => {
                (Target { id, anchor: None }, Some(Treatment::Boost(factor)))
            }
            Self::Clear(target) => (target, None),
            Self::Publish { attributes } => return publish(shop, &attributes, true),
            Self::Unpublish { attributes } => return publish(shop, &attributes, false),
            Self::List => return list(shop, &shop.engine()?),
        };
        let engine = Engine::open(shop.location()?)?;
        engine.set_rule(&RuleWrite { target: id, treatment, anchor })?;
        list(shop, &engine)
    }
}

fn publish(shop: &Shop, attributes: &[String], public: bool) -> Outcome {
    let engine = Engine::open(shop.location()?)?;
    engine.set_public(attributes, public)?;
    shop.print(&engine.info()?, super::describe::attributes)
}

fn list(shop: &Shop, engine: &Engine) -> Outcome {
    let rules = engine.rules()?;
    shop.print(&json!({ "rules": rules }), |_, page| {
        let row = |rule: &RuleWrite| {
            let treatment = match rule.treatment? {
                Treatment::Pin => "pinned".into(),
                Treatment::Block => "blocked".into(),
                Treatment::Boost(factor) => format!("boosted by {factor}"),
            };
            let scope = rule.anchor.as_ref().map(|anchor| format!(" for {anchor}"));
            Some([rule.target.clone(), treatment + &scope.unwrap_or_default()])
        };
        page.table(&["id", "rule"], rules.iter().filter_map(row));
        if rules.is_empty() {
            page.line("There are no merchant rules.");
        }
    })
}
