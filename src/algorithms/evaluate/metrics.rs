//! Precision, recall, F1 and nDCG at N, and their means.

use serde::Serialize;

/// A mean over requests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of its 95% interval; 1 for a single request.
    pub margin: f64,
}

impl Estimate {
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance =
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        Self { mean, margin: if values.len() > 1 { 1.96 * (variance / count).sqrt() } else { 1.0 } }
    }
}

/// Precision, recall, F1 and nDCG of one answer. Precision always divides by `n`, and a repeat
/// uses up its place. `truth` is distinct and not empty.
pub fn measure<T: PartialEq>(truth: &[T], answer: &[T], n: usize) -> [f64; 4] {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let ranks =
        truth.iter().filter_map(|wanted| answer.iter().take(n).position(|item| item == wanted));
    let (hits, gained) = ranks.fold((0.0, 0.0), |sum, rank| (sum.0 + 1.0, sum.1 + gain(rank)));
    let ideal: f64 = (0..n.min(truth.len())).map(gain).sum();
    [
        hits / n as f64,
        hits / truth.len() as f64,
        2.0 * hits / (n + truth.len()) as f64,
        gained / ideal,
    ]
}

/// Repeats of one subject are not independent, so they are averaged first.
pub fn summarise(mut measures: Vec<(usize, [f64; 4])>) -> [Estimate; 4] {
    measures.sort_by_key(|measure| measure.0);
    std::array::from_fn(|metric| {
        let mean_of = |runs: &[(usize, [f64; 4])]| {
            runs.iter().map(|run| run.1[metric]).sum::<f64>() / runs.len() as f64
        };
        let values: Vec<_> = measures.chunk_by(|a, b| a.0 == b.0).map(mean_of).collect();
        Estimate::of(&values)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_definitions() {
        let [precision, recall, f1, ndcg] =
            measure(&['a', 'b', 'c'], &['x', 'a', 'a', 'b', 'c'], 4);
        assert_eq!([precision, recall, f1], [0.5, 2.0 / 3.0, 4.0 / 7.0]);
        // (1/log2 3 + 1/log2 5) / (1 + 1/log2 3 + 1/2)
        assert!((ndcg - 0.498_189).abs() < 1e-6, "{ndcg}");
    }

    #[test]
    fn repeats_of_a_subject_count_once() {
        let [estimate, ..] = summarise(vec![(7, [0.0; 4]), (9, [1.0; 4]), (7, [0.0; 4])]);
        assert_eq!(estimate, Estimate { mean: 0.5, margin: 0.98 });
    }
}
