//! Pins and boosts. Blocks belong to the filter.

use super::ask::{Ask, Pick, keep_best};
use crate::algorithms::reason::Because;
use crate::data::catalogue::{Node, Placement, Treatment};

/// The best sellers under each boost above 1, which must be scored even if nothing points at them.
pub fn boosted(ask: &Ask) -> Vec<Node> {
    let mut boosted = Vec::new();
    for rule in ask.catalogue.merchant_rules() {
        if matches!(rule.treatment, Treatment::Boost(by) if by > 1.0) {
            let mut products = ask.catalogue.products_under(rule.target);
            products.retain(|&product| ask.eligible.allows(product));
            keep_best(&mut products, ask.n, |&a, &b| ask.by_sales(a, b));
            boosted.append(&mut products);
        }
    }
    boosted
}

/// Names the boosts in the reasons, and puts the pinned products first.
pub fn finish(ask: &Ask, picks: &mut Vec<Pick>) {
    let catalogue = ask.catalogue;
    for pick in picks.iter_mut() {
        let boost = ask.boost(pick.node);
        if boost != 1.0 {
            pick.reason.add_details(&format!("the merchant multiplies its score by {boost}"));
        }
    }
    let score = picks.iter().map(|pick| pick.score).reduce(f64::max).unwrap_or(1.0);
    let mut pinned = 0;
    for target in catalogue.placed(Placement::Pin, ask.basket) {
        let mut reason = Because::Pinned.with("pinned by the merchant");
        if picks[..pinned].iter().any(|pick| catalogue.is_a(pick.node, target)) {
            continue;
        }
        let listed = picks[pinned..].iter().position(|pick| catalogue.is_a(pick.node, target));
        let node = if let Some(place) = listed {
            let pick = picks.remove(pinned + place);
            reason.add_details(&pick.reason.to_string());
            pick.node
        } else {
            let is_free = |&node: &Node| {
                ask.eligible.allows(node) && picks.iter().all(|pick| pick.node != node)
            };
            let free = catalogue.products_under(target).into_iter().filter(is_free);
            let Some(node) = free.min_by(|&a, &b| ask.by_sales(a, b)) else { continue };
            node
        };
        picks.insert(pinned, Pick { node, score, reason });
        pinned += 1;
    }
    picks.truncate(ask.n);
}
