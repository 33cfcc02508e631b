//! The general weights. `benches/fit_ties.rs` writes their file.

use std::sync::LazyLock;

use super::features::{FEATURE_COUNT, NAMES};
use crate::algorithms::listwise::{Network, Training, TrainingQuery};

/// For each network a line for each feature, then the biases and the output weights: a name, and
/// a number for each unit.
const FILE: &str = include_str!("weights.txt");
const UNITS: usize = 32;
/// With this many orders in the shop, the two networks count alike.
const EVEN_ORDERS: f32 = 10.0;

/// Two networks over the same features: one fitted to shops with no orders, and one to shops with
/// a hundred to a hundred thousand. A single one would serve both worse.
pub struct Weights([Network; 2]);

pub fn general_weights() -> &'static Weights {
    static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
        let numbers = FILE.lines().flat_map(|line| line.split_whitespace().skip(1));
        let mut first: Vec<_> =
            numbers.map(|text| text.parse().expect("a test reads the file")).collect();
        let second = first.split_off(first.len() / 2);
        Weights([first, second].map(Network::new))
    });
    &WEIGHTS
}

impl Weights {
    /// From the queries of shops without orders, and with. The penalties are high, since the
    /// weights must serve shops unlike any that they were fitted to.
    pub fn fit(queries: [Vec<TrainingQuery<FEATURE_COUNT>>; 2]) -> Self {
        Self(queries.map(|queries| {
            let count = queries.len() as f32;
            let training = Training {
                units: UNITS,
                epochs: 8,
                prior: [0.0; FEATURE_COUNT],
                sum_penalty: 0.001 * count,
                hidden_penalty: 0.0007 * count,
            };
            Network::fit(queries, &training)
        }))
    }

    /// The log-odds of each row in a shop with so many orders, which slide the weight from the
    /// first network to the second.
    pub fn scores(&self, rows: &[[f32; FEATURE_COUNT]], orders: usize) -> Vec<f32> {
        let share = orders as f32 / (orders as f32 + EVEN_ORDERS);
        let mut scores = vec![0.0; rows.len()];
        for (network, share) in
            self.0.iter().zip([1.0 - share, share]).filter(|part| part.1 > 0.002)
        {
            scores
                .iter_mut()
                .zip(network.scores(rows))
                .for_each(|(sum, score)| *sum += share * score);
        }
        scores
    }

    /// The text of the file.
    pub fn file(&self) -> String {
        let names = NAMES.into_iter().chain(["bias", "output"]).cycle();
        let rows = self.0.iter().flat_map(|network| network.weights().chunks(UNITS));
        let line = |(name, row): (&str, &[f32])| {
            row.iter().fold(format!("{name:20}"), |line, weight| format!("{line} {weight:6.3}"))
                + "\n"
        };
        names.zip(rows).map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_for_todays_features() {
        assert_eq!(general_weights().file(), FILE);
        assert_eq!(FILE.lines().count(), 2 * (FEATURE_COUNT + 2));
    }
}
