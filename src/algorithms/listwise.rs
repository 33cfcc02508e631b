//! A listwise ranker: a weighted sum of features plus one small hidden layer, fitted so that the
//! positives of each query take the greatest share of a softmax over its candidates (ListNet; Cao
//! and others, 2007). A small pointwise loss beside it makes the scores log-odds.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, aview1};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::data::columns::{Column, persisted};

const BATCH: usize = 16;
/// Few queries get up to four times the epochs, to come near this many steps.
const WANTED_STEPS: usize = 150;
const LEARNING_RATE: f32 = 0.01;
/// Adam's decay of the gradient's mean and of its square.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.99;
/// Hidden weights start evenly spread within this of zero.
const INITIAL_SPREAD: f32 = 0.15;
/// The weight of each row's own log-loss beside the softmax.
const CALIBRATION: f32 = 0.1;
/// Added to each feature's variance, so that one that is seldom seen is not blown up.
const MIN_VARIANCE: f64 = 0.25;

/// The candidates of one request whose answer is known.
#[derive(Clone)]
pub struct TrainingQuery<const N: usize> {
    /// The positives come first.
    pub rows: Vec<[f32; N]>,
    pub positives: usize,
    /// What one hit is worth.
    pub weight: f32,
    /// How many candidates each row stands for, where negatives are sampled.
    pub multiples: Vec<f32>,
    /// Whether the share of positives is true to life, and not only their order.
    pub is_calibrated: bool,
    /// False where the same facts have already given a query.
    pub is_first: bool,
}

/// The shape of a network, and how it is regularised.
pub struct Training<const N: usize> {
    /// 1 for the weighted sum alone.
    pub units: usize,
    pub epochs: usize,
    /// The weights of the sum that the fit starts from and is drawn back to.
    pub prior: [f32; N],
    /// How many queries' worth of L2 penalty there is on the sum, and on the hidden layer.
    pub sum_penalty: f32,
    pub hidden_penalty: f32,
}

persisted! {
    /// The weights.
    pub struct Network {
        /// A row for each feature, then the biases, then the output weights; a column for each
        /// unit. The first unit is the weighted sum, and the rest are rectified.
        weights: Column<f32>,
    }
}

/// The probability that has these log-odds.
#[inline]
pub fn chance(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn matrix(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect("whole rows")
}

fn add_product(sum: &mut [f32], left: ArrayView2<f32>, right: ArrayView2<f32>) {
    let mut sum = ArrayViewMut2::from_shape((left.nrows(), right.ncols()), sum).expect("its shape");
    general_mat_mul(1.0, &left, &right, 1.0, &mut sum);
}

/// The score of each row; `units` is left holding their rectified units.
fn forward<const N: usize>(weights: &[f32], rows: &[[f32; N]], units: &mut Vec<f32>) -> Vec<f32> {
    let width = weights.len() / (N + 2);
    let (inputs, rest) = weights.split_at(N * width);
    let (biases, outputs) = rest.split_at(width);
    units.clear();
    rows.iter().for_each(|_| units.extend_from_slice(biases));
    add_product(units, matrix(rows.as_flattened(), N), matrix(inputs, width));
    let score = |units: &mut [f32]| {
        let sum = std::mem::take(&mut units[0]);
        units.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        sum + aview1(units).dot(&aview1(outputs))
    };
    units.chunks_exact_mut(width).map(score).collect()
}

impl Network {
    /// From what [`Network::weights`] gave.
    pub fn new(weights: Vec<f32>) -> Self {
        Self { weights: weights.into() }
    }

    /// The weighted sum alone.
    pub fn linear(weights: &[f32], bias: f32) -> Self {
        Self::new([weights, &[bias, 0.0]].concat())
    }

    pub fn weights(&self) -> &[f32] {
        self.weights.all()
    }

    /// The logarithm of each candidate's odds.
    pub fn scores<const N: usize>(&self, rows: &[[f32; N]]) -> Vec<f32> {
        forward(self.weights(), rows, &mut Vec::new())
    }

    /// By how much each feature moves the score of each row, where that row stands.
    pub fn slopes<const N: usize>(&self, rows: &[[f32; N]]) -> Vec<[f32; N]> {
        let (weights, mut units) = (self.weights(), Vec::new());
        let width = weights.len() / (N + 2);
        forward(weights, rows, &mut units);
        for units in units.chunks_exact_mut(width) {
            for (unit, &output) in units.iter_mut().zip(&weights[(N + 1) * width..]) {
                *unit = if *unit > 0.0 { output } else { 0.0 };
            }
            units[0] = 1.0;
        }
        let mut slopes = vec![[0.0; N]; rows.len()];
        let inputs = matrix(&weights[..N * width], width);
        add_product(slopes.as_flattened_mut(), matrix(&units, width), inputs.t());
        slopes
    }

    /// Adam on batches of queries, from a fixed seed and on one thread.
    pub fn fit<const N: usize>(mut queries: Vec<TrainingQuery<N>>, training: &Training<N>) -> Self {
        let Training { units: width, sum_penalty, hidden_penalty, .. } = *training;
        let count = queries.len() as f32;
        let distinct = queries.iter().filter(|query| query.is_first).count().max(1) as f32;
        let (means, spreads) = standardise(&mut queries);
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut prior = vec![0.0; (N + 2) * width];
        (0..N).for_each(|at| prior[at * width] = training.prior[at] * spreads[at]);
        // The bias starts near the log-odds of any one candidate being a positive.
        let odds_against = |query: &TrainingQuery<N>| {
            (query.multiples.iter().sum::<f32>() / query.positives.max(1) as f32).ln()
        };
        prior[N * width] = -1.0 - queries.iter().map(odds_against).sum::<f32>() / count;
        let start = |(at, &prior): (usize, &f32)| match at % width {
            0 => prior,
            _ => random.random_range(-INITIAL_SPREAD..INITIAL_SPREAD),
        };
        let mut weights: Vec<f32> = prior.iter().enumerate().map(start).collect();
        let penalties: Vec<f32> = (0..weights.len())
            .map(|at| if at % width == 0 { sum_penalty } else { hidden_penalty } / distinct)
            .collect();
        let mean_weight =
            queries.iter().map(|q| q.weight * q.positives as f32).sum::<f32>() / count;

        let batches = queries.len().div_ceil(BATCH);
        let epochs = (WANTED_STEPS / batches).clamp(training.epochs, 4 * training.epochs);
        let (mut gradient, mut units) = (vec![0.0; weights.len()], Vec::new());
        let (mut moments, mut step) = (vec![(0.0f32, 0.0f32); weights.len()], 0);
        for _ in 0..epochs {
            queries.shuffle(&mut random);
            for batch in queries.chunks(BATCH) {
                gradient.fill(0.0);
                batch.iter().for_each(|query| backward(&weights, query, &mut units, &mut gradient));
                let rate = LEARNING_RATE * (1.0 - step as f32 / (epochs * batches) as f32);
                step += 1;
                let rate = rate * (1.0 - BETA_2.powi(step)).sqrt() / (1.0 - BETA_1.powi(step));
                for (at, weight) in weights.iter_mut().enumerate() {
                    let slope = gradient[at] / (mean_weight * BATCH as f32)
                        + penalties[at] * (*weight - prior[at]);
                    let (mean, square) = &mut moments[at];
                    *mean += (1.0 - BETA_1) * (slope - *mean);
                    *square += (1.0 - BETA_2) * (slope * slope - *square);
                    *weight -= rate * *mean / (square.sqrt() + 1e-6);
                    // A dead unit's weights would shrink into subnormal numbers, which are slow.
                    *weight = (*weight + 1.0) - 1.0;
                }
            }
        }
        for at in 0..N * width {
            weights[at] /= spreads[at / width];
            weights[N * width + at % width] -= weights[at] * means[at / width];
        }
        Self::new(weights)
    }
}

/// Centres and scales every feature, and returns how.
fn standardise<const N: usize>(queries: &mut [TrainingQuery<N>]) -> ([f32; N], [f32; N]) {
    let (mut sums, mut count) = ([(0.0f64, 0.0f64); N], 0.0);
    for row in queries.iter().flat_map(|query| query.rows.iter().step_by(8)) {
        count += 1.0;
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum = (sum.0 + f64::from(value), sum.1 + f64::from(value * value));
        }
    }
    let means = sums.map(|sum| (sum.0 / count) as f32);
    let spreads =
        sums.map(|sum| (sum.1 / count - (sum.0 / count).powi(2) + MIN_VARIANCE).sqrt() as f32);
    for row in queries.iter_mut().flat_map(|query| &mut query.rows) {
        (0..N).for_each(|at| row[at] = (row[at] - means[at]) / spreads[at]);
    }
    (means, spreads)
}

/// Adds the gradient of one query's loss.
fn backward<const N: usize>(
    weights: &[f32],
    query: &TrainingQuery<N>,
    units: &mut Vec<f32>,
    gradient: &mut [f32],
) {
    let width = weights.len() / (N + 2);
    let mut odds = forward(weights, &query.rows, units);
    odds.iter_mut().for_each(|score| *score = score.clamp(-30.0, 30.0).exp());
    let total: f32 = odds.iter().zip(&query.multiples).map(|(odds, times)| odds * times).sum();
    let scale = query.positives as f32 / total;
    let calibration = if query.is_calibrated { CALIBRATION } else { 0.0 };
    let outputs = &weights[(N + 1) * width..];
    let (to_inputs, rest) = gradient.split_at_mut(N * width);
    let (to_biases, to_outputs) = rest.split_at_mut(width);
    for (row, units) in units.chunks_exact_mut(width).enumerate() {
        let (truth, times) = (f32::from(u8::from(row < query.positives)), query.multiples[row]);
        let (share, chance) = (odds[row] * scale, odds[row] / (1.0 + odds[row]));
        let slope = query.weight * times * (share - truth + calibration * (chance - truth));
        pass_back(slope, outputs, units, to_outputs, to_biases);
        units[0] = slope;
    }
    add_product(to_inputs, matrix(query.rows.as_flattened(), N).t(), matrix(units, width));
}

/// Turns one row's rectified `units` into their slopes, and adds to those of the weights.
// On its own the loop is vectorised. Inlined, it branches on each unit, which cannot be predicted.
#[inline(never)]
fn pass_back(
    slope: f32,
    outputs: &[f32],
    units: &mut [f32],
    to_outputs: &mut [f32],
    to_biases: &mut [f32],
) {
    // The first unit's bias is the sum's.
    to_biases[0] += slope;
    let sums = to_outputs.iter_mut().zip(to_biases);
    for ((unit, &output), (to_output, to_bias)) in units.iter_mut().zip(outputs).zip(sums) {
        *to_output += slope * *unit;
        *unit = f32::from(u8::from(*unit > 0.0)) * (slope * output);
        *to_bias += *unit;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FEATURES: usize = 5;
    const STEP: f32 = 0.001;

    fn random_case(seed: u64) -> (Vec<f32>, Vec<[f32; FEATURES]>) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let weights = (0..(FEATURES + 2) * 4).map(|_| random.random_range(-0.5..0.5)).collect();
        let rows = (0..6).map(|_| std::array::from_fn(|_| random.random_range(0.0..2.0)));
        (weights, rows.collect())
    }

    #[test]
    fn slopes_are_those_of_the_score() {
        let (weights, rows) = random_case(1);
        let network = Network::new(weights);
        for (feature, slope) in network.slopes(&rows)[0].into_iter().enumerate() {
            let mut moved = rows[0];
            moved[feature] += STEP;
            let scores = network.scores(&[rows[0], moved]);
            assert!(((scores[1] - scores[0]) / STEP - slope).abs() < 0.01, "feature {feature}");
        }
    }

    /// The loss, from its definition.
    fn loss(weights: &[f32], query: &TrainingQuery<FEATURES>) -> f64 {
        let scores = forward(weights, &query.rows, &mut Vec::new()).into_iter().map(f64::from);
        let rows = scores.zip(query.multiples.iter().map(|&times| f64::from(times)));
        let total: f64 = rows.clone().map(|(score, times)| times * score.exp()).sum();
        let of_row = |(row, (score, times)): (usize, (f64, f64))| {
            let truth = f64::from(u8::from(row < query.positives));
            let pointwise = score.exp().ln_1p() - truth * score;
            times * (truth * (total.ln() - score) + f64::from(CALIBRATION) * pointwise)
        };
        f64::from(query.weight) * rows.enumerate().map(of_row).sum::<f64>()
    }

    #[test]
    fn the_gradient_is_that_of_the_loss() {
        for seed in 0..5 {
            let (weights, rows) = random_case(seed);
            let query = TrainingQuery {
                rows,
                positives: 2,
                weight: 0.7,
                multiples: vec![1.0, 1.0, 2.0, 2.0, 5.0, 5.0],
                is_calibrated: true,
                is_first: true,
            };
            let mut gradient = vec![0.0; weights.len()];
            backward(&weights, &query, &mut Vec::new(), &mut gradient);
            for (at, &slope) in gradient.iter().enumerate() {
                let moved = |by: f32| {
                    let mut moved = weights.clone();
                    moved[at] += by;
                    loss(&moved, &query)
                };
                let measured = (moved(STEP) - moved(-STEP)) / f64::from(2.0 * STEP);
                assert!((measured - f64::from(slope)).abs() < 0.01, "seed {seed}, weight {at}");
            }
        }
    }
}
