//! The scorer: a weighted sum of the signals plus, where there are lessons enough, one small hidden
//! layer. It is fitted so that what was bought takes the greatest share of a softmax over the
//! candidates.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::lessons::Lesson;
use super::signals::{COUNT, PRIOR, Signals};
use crate::data::columns::{Column, persisted};

/// The units of a network, and the lessons that it takes to afford more than the weighted sum.
const UNITS: usize = 32;
const LESSONS_FOR_UNITS: usize = 1000;
const BATCH: usize = 16;
const EPOCHS: usize = 6;
/// Few lessons get more epochs, to come near this many steps.
const WANTED_STEPS: usize = 150;
const LEARNING_RATE: f32 = 0.01;
/// How many lessons' worth of pull there is towards the prior, on the sum and on the other units.
const SUM_PULL: f32 = 40.0;
const UNIT_PULL: f32 = 3.0;
/// The weight of each row's own log-loss beside the softmax. It makes scores into log-odds.
const CALIBRATION: f32 = 0.1;
/// The log-odds of a product with no signal at all, before any fit.
const PRIOR_ODDS: f32 = -6.0;

persisted! {
    /// The weights.
    pub struct Network {
        /// A row for each signal, then the biases, then the output weights; a column for each
        /// unit. The first unit is the weighted sum, and the rest are rectified.
        weights: Column<f32>,
    }
}

impl Default for Network {
    fn default() -> Self {
        Self { weights: PRIOR.into_iter().chain([PRIOR_ODDS, 0.0]).collect() }
    }
}

/// Rows of this width, as the columns of a matrix.
fn matrix(values: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(values, width, values.len() / width)
}

fn add_product(sum: &mut [f32], left: MatRef<f32>, right: MatRef<f32>) {
    let sum = MatMut::from_column_major_slice_mut(sum, left.nrows(), right.ncols());
    matmul(sum, Accum::Add, left, right, 1.0, Par::Seq);
}

/// The score of each row; `units` is left holding their rectified units.
fn forward(weights: &[f32], rows: &[Signals], units: &mut Vec<f32>) -> Vec<f32> {
    let width = weights.len() / (COUNT + 2);
    let (inputs, rest) = weights.split_at(COUNT * width);
    let (biases, outputs) = rest.split_at(width);
    units.clear();
    rows.iter().for_each(|_| units.extend_from_slice(biases));
    let signals = matrix(bytemuck::cast_slice(rows), COUNT);
    add_product(units, matrix(inputs, width), signals);
    let score = |units: &mut [f32]| {
        let sum = std::mem::take(&mut units[0]);
        units.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        sum + ndarray::aview1(units).dot(&ndarray::aview1(outputs))
    };
    units.chunks_exact_mut(width).map(score).collect()
}

impl Network {
    /// The logarithm of each candidate's odds.
    pub fn scores(&self, rows: &[Signals]) -> Vec<f32> {
        forward(self.weights.all(), rows, &mut Vec::new())
    }

    /// By how much each signal moves the score of each row, where that row stands.
    pub fn slopes(&self, rows: &[Signals]) -> Vec<Signals> {
        let (weights, mut units) = (self.weights.all(), Vec::new());
        let width = weights.len() / (COUNT + 2);
        forward(weights, rows, &mut units);
        for units in units.chunks_exact_mut(width) {
            for (unit, &output) in units.iter_mut().zip(&weights[(COUNT + 1) * width..]) {
                *unit = if *unit > 0.0 { output } else { 0.0 };
            }
            units[0] = 1.0;
        }
        let mut slopes = vec![Signals::default(); rows.len()];
        let inputs = matrix(&weights[..COUNT * width], width);
        add_product(
            bytemuck::cast_slice_mut(&mut slopes),
            inputs.transpose(),
            matrix(&units, width),
        );
        slopes
    }

    /// Adam on batches of lessons, from a fixed seed and on one thread.
    pub fn fit(mut lessons: Vec<Lesson>) -> Self {
        let width = if lessons.len() < LESSONS_FOR_UNITS { 1 } else { UNITS };
        let distinct = lessons.iter().filter(|lesson| lesson.is_first).count().max(1) as f32;
        let (means, spreads) = standardise(&mut lessons);
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut prior = vec![0.0; (COUNT + 2) * width];
        (0..COUNT).for_each(|signal| prior[signal * width] = PRIOR[signal] * spreads[signal]);
        // The bias starts near the log-odds of any one candidate being bought.
        let rarity =
            |lesson: &Lesson| (lesson.times.iter().sum::<f32>() / lesson.bought as f32).ln();
        prior[COUNT * width] =
            -1.0 - lessons.iter().map(rarity).sum::<f32>() / lessons.len() as f32;
        let start = |(at, &prior): (usize, &f32)| match at % width {
            0 => prior,
            _ => random.random_range(-0.15..0.15),
        };
        let mut weights: Vec<f32> = prior.iter().enumerate().map(start).collect();
        let pulls: Vec<f32> = (0..weights.len())
            .map(|at| if at % width == 0 { SUM_PULL } else { UNIT_PULL } / distinct)
            .collect();
        let mean_weight =
            lessons.iter().map(|l| l.weight * l.bought as f32).sum::<f32>() / lessons.len() as f32;

        let epochs = (WANTED_STEPS / lessons.len().div_ceil(BATCH)).clamp(EPOCHS, 4 * EPOCHS);
        let steps = (epochs * lessons.len().div_ceil(BATCH)) as f32;
        let (mut gradient, mut units) = (vec![0.0; weights.len()], Vec::new());
        let (mut moments, mut step) = (vec![(0.0f32, 0.0f32); weights.len()], 0);
        for _ in 0..epochs {
            lessons.shuffle(&mut random);
            for lessons in lessons.chunks(BATCH) {
                gradient.fill(0.0);
                for lesson in lessons {
                    backward(&weights, lesson, &mut units, &mut gradient);
                }
                let rate = LEARNING_RATE * (1.0 - step as f32 / steps);
                step += 1;
                let rate = rate * (1.0 - 0.99f32.powi(step)).sqrt() / (1.0 - 0.9f32.powi(step));
                for (at, weight) in weights.iter_mut().enumerate() {
                    let slope = gradient[at] / (mean_weight * BATCH as f32)
                        + pulls[at] * (*weight - prior[at]);
                    let (mean, square) = &mut moments[at];
                    *mean += 0.1 * (slope - *mean);
                    *square += 0.01 * (slope * slope - *square);
                    *weight -= rate * *mean / (square.sqrt() + 1e-6);
                    // A dead unit's weights would shrink into subnormal numbers, which are slow.
                    *weight = (*weight + 1.0) - 1.0;
                }
            }
        }
        for at in 0..COUNT * width {
            weights[at] /= spreads[at / width];
            weights[COUNT * width + at % width] -= weights[at] * means[at / width];
        }
        Self { weights: weights.into() }
    }
}

/// Centres and scales every signal, and returns how.
fn standardise(lessons: &mut [Lesson]) -> ([f32; COUNT], [f32; COUNT]) {
    let (mut sums, mut count) = ([(0.0f64, 0.0f64); COUNT], 0.0);
    for row in lessons.iter().flat_map(|lesson| lesson.rows.iter().step_by(8)) {
        count += 1.0;
        for (sum, &value) in sums.iter_mut().zip(&row.0) {
            *sum = (sum.0 + f64::from(value), sum.1 + f64::from(value * value));
        }
    }
    let means = sums.map(|sum| (sum.0 / count) as f32);
    // The floor keeps a signal that is seldom seen from being blown up.
    let spreads = sums.map(|sum| (sum.1 / count - (sum.0 / count).powi(2) + 0.25).sqrt() as f32);
    for row in lessons.iter_mut().flat_map(|lesson| &mut lesson.rows) {
        for signal in 0..COUNT {
            row.0[signal] = (row.0[signal] - means[signal]) / spreads[signal];
        }
    }
    (means, spreads)
}

/// Adds the gradient of one lesson's loss.
fn backward(weights: &[f32], lesson: &Lesson, units: &mut Vec<f32>, gradient: &mut [f32]) {
    let width = weights.len() / (COUNT + 2);
    let mut odds = forward(weights, &lesson.rows, units);
    odds.iter_mut().for_each(|score| *score = score.clamp(-30.0, 30.0).exp());
    let total: f32 = odds.iter().zip(&lesson.times).map(|(odds, times)| odds * times).sum();
    let scale = lesson.bought as f32 / total;
    let calibration = if lesson.is_lifelike { CALIBRATION } else { 0.0 };
    let outputs = &weights[(COUNT + 1) * width..];
    let (to_inputs, rest) = gradient.split_at_mut(COUNT * width);
    let (to_biases, to_outputs) = rest.split_at_mut(width);
    for (row, units) in units.chunks_exact_mut(width).enumerate() {
        let (truth, times) = (f32::from(u8::from(row < lesson.bought)), lesson.times[row]);
        let (share, chance) = (odds[row] * scale, odds[row] / (1.0 + odds[row]));
        let slope = lesson.weight * times * (share - truth + calibration * (chance - truth));
        pass_back(slope, outputs, units, to_outputs, to_biases);
        units[0] = slope;
    }
    let signals = matrix(bytemuck::cast_slice(&lesson.rows), COUNT);
    add_product(to_inputs, matrix(units, width), signals.transpose());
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

    #[test]
    fn slopes_are_those_of_the_score() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let network = Network {
            weights: (0..(COUNT + 2) * UNITS).map(|_| random.random_range(-0.3..0.3)).collect(),
        };
        let row = Signals(std::array::from_fn(|_| random.random_range(0.0..2.0)));
        for (signal, slope) in network.slopes(&[row])[0].0.into_iter().enumerate() {
            let mut moved = row;
            moved.0[signal] += 0.002;
            let scores = network.scores(&[row, moved]);
            assert!(((scores[1] - scores[0]) / 0.002 - slope).abs() < 0.01, "signal {signal}");
        }
    }
}
