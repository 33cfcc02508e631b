//! A division of points into clusters, and its sums of squares.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::centres::{Centre, Sums};
use super::{Points, sizes};

/// Labels for exactly `k` clusters, numbered from 0 by falling size and then by first member.
pub(super) fn canonical(points: &Points, mut labels: Vec<u32>, k: usize) -> Vec<u32> {
    let mut counts = sizes(&labels);
    counts.resize(k, 0);
    // Points that differ only beyond single precision can leave k-means a cluster short.
    while let Some(empty) = counts.iter().position(|&count| count == 0) {
        let errors = Spread::of(points, &labels, k).errors;
        let shared = (0..labels.len()).filter(|&row| counts[labels[row] as usize] > 1);
        let worst = shared.max_by(|&a, &b| errors[a].total_cmp(&errors[b])).expect("k points");
        counts[labels[worst] as usize] -= 1;
        (labels[worst], counts[empty]) = (empty as u32, 1);
    }
    let mut firsts = vec![0; k];
    labels.iter().enumerate().rev().for_each(|(row, &label)| firsts[label as usize] = row);
    let mut order: Vec<_> = (0..k).collect();
    order.sort_unstable_by_key(|&cluster| (Reverse(counts[cluster]), firsts[cluster]));
    let mut numbers = vec![0; k];
    order.into_iter().zip(0..).for_each(|(cluster, number)| numbers[cluster] = number);
    labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
    labels
}

/// How points lie around the means of their clusters, in double precision.
pub struct Spread {
    /// The mean of each cluster.
    pub centres: Vec<Centre>,
    /// The squared distance from each point to its centre.
    pub errors: Vec<f64>,
    /// The sum of `errors`.
    pub inertia: f64,
    /// The sum of squares between clusters.
    between: f64,
}

impl Spread {
    pub(super) fn of(points: &Points, labels: &[u32], k: usize) -> Self {
        let sums = Sums::of(points, labels, k);
        let mean = |cluster| sums.mean(cluster).unwrap_or_else(|| Centre::at(points, 0));
        let centres: Vec<_> = (0..k).map(mean).collect();
        let norms: Vec<_> = centres.iter().map(Centre::tail_norm).collect();
        let error = |(row, &label): (usize, &u32)| {
            centres[label as usize].squared_distance(norms[label as usize], points, row)
        };
        let errors: Vec<_> = labels.par_iter().enumerate().with_min_len(4096).map(error).collect();
        let between = between(points, &centres, &sums.counts);
        Self { inertia: errors.iter().sum(), centres, errors, between }
    }

    /// (between / (k − 1)) / (within / (n − k)). Infinite for clusters of identical points, and
    /// `None` for one cluster or one for each point.
    pub fn calinski_harabasz(&self) -> Option<f64> {
        let (n, k) = (self.errors.len(), self.centres.len());
        // The mean of equal numbers can differ from them in its last digit.
        let within = if self.inertia <= self.between * 1e-26 { 0.0 } else { self.inertia };
        let ratio = if within == 0.0 { f64::INFINITY } else { self.between / within };
        (1 < k && k < n).then(|| ratio * (n - k) as f64 / (k - 1) as f64)
    }
}

fn between(points: &Points, centres: &[Centre], counts: &[f64]) -> f64 {
    let (mut dense, mut tail) = (vec![0.0; points.width()], vec![0.0; points.tail_width()]);
    for (centre, count) in centres.iter().zip(counts) {
        let share = count / points.len() as f64;
        dense.iter_mut().zip(&centre.dense).for_each(|(mean, value)| *mean += share * value);
        centre.tail.iter().for_each(|e| tail[e.index as usize] += share * f64::from(e.value));
    }
    let of_centre = |(centre, count): (&Centre, &f64)| {
        let gaps = centre.dense.iter().zip(&dense).map(|(value, mean)| (value - mean).powi(2));
        count * (gaps.sum::<f64>() + centre.tail_norm())
    };
    let tail_norm: f64 = tail.iter().map(|mean| mean * mean).sum();
    centres.iter().zip(counts).map(of_centre).sum::<f64>() - points.len() as f64 * tail_norm
}
