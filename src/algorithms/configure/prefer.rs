//! Turns preferences into whole-number scores, which add up exactly.

use super::Source;
use crate::data::catalogue::{Catalogue, Node};

/// What the best part scores on one preference, so that all weigh the same.
pub const FULL_SCORE: i64 = 1 << 40;

pub enum Preference<'a> {
    More(Source),
    Less(Source),
    /// How well a part suits, from 0 to 1.
    Suits(Box<dyn Fn(Node) -> f64 + 'a>),
}

impl Preference<'_> {
    /// The score of each of `parts`; `None` if none of them has a number for it.
    pub(super) fn scores(&self, catalogue: &Catalogue, parts: &[Node]) -> Option<Vec<i64>> {
        let source = match self {
            Self::More(source) | Self::Less(source) => source,
            Self::Suits(suits) => {
                return Some(
                    parts.iter().map(|&part| (suits(part) * FULL_SCORE as f64) as i64).collect(),
                );
            }
        };
        let is_measure = source.is_measure(catalogue);
        let amounts: Vec<_> =
            parts.iter().map(|&part| Some(source.amount(catalogue, part, is_measure)?.0)).collect();
        let largest =
            amounts.iter().flatten().map(|amount| amount.abs()).reduce(f64::max)?.max(1e-9);
        // A power of ten and then a whole weight, so that 3 + 3 scores just what 6 does.
        let scale = 10f64.powf((1e9 / largest).log10().floor());
        let weight = FULL_SCORE / (largest * scale).round() as i64;
        let score = |amount: f64| (amount * scale).round() as i64 * weight;
        if matches!(self, Self::More(_)) {
            return Some(amounts.into_iter().map(|amount| amount.map_or(0, score)).collect());
        }
        // A part that does not say, where others of its class do, is taken for the worst.
        let classes = |part| catalogue.parents(catalogue.group(part));
        let stating = parts.iter().zip(&amounts).filter(|(_, amount)| amount.is_some());
        let telling: rustc_hash::FxHashSet<_> =
            stating.flat_map(|(&part, _)| classes(part)).collect();
        let unstated = |part| {
            if classes(part).iter().any(|class| telling.contains(class)) { FULL_SCORE } else { 0 }
        };
        Some(
            parts
                .iter()
                .zip(amounts)
                .map(|(&part, amount)| -amount.map_or_else(|| unstated(part), score))
                .collect(),
        )
    }
}
