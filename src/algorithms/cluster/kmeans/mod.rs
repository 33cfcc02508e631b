//! k-means and mini-batch k-means.
//!
//! Lloyd's iteration stops at the nearest local minimum, typically with two centres in one group
//! and one across two. So a start is improved by adding centres where the error is and taking
//! away the least useful. This search runs on a sample when there are many points.
//!
//! Both methods look for round groups of like spread; chains and rings need single linkage.

mod lloyd;
mod seed;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use self::lloyd::Fit;
use super::centres::{Centre, Sums};
use super::{Points, sample};

/// Up to this many points, iteration goes on until none moves.
const EXACT: usize = 20_000;
/// Beyond, until a round gains less than this share of the inertia.
const SETTLED: f64 = 1e-4;
/// While searching, a rough minimum tells a good set of centres from a bad one.
const ROUGH: f64 = 2e-3;
const MAX_ROUNDS: usize = 500;
/// Starts are repeated while one pass of each takes no more multiplications than this in all.
const RESTART_BUDGET: usize = 1_500_000;
const MAX_STARTS: usize = 10;
const BATCH: usize = 1024;

/// The cluster of each point. `k` is at least 1 and at most the number of points.
pub fn kmeans(points: &Points, k: usize, seed: u64) -> Vec<u32> {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut fit = start(points, k, &mut random);
    fit.converge(if points.len() <= EXACT { 0.0 } else { SETTLED }, MAX_ROUNDS);
    fit.labels()
}

/// As [`kmeans`], with centres that follow random batches. Each is the mean of all the points
/// that it has received, which is a learning rate of one over their number.
pub fn minibatch(points: &Points, k: usize, seed: u64) -> Vec<u32> {
    let mut random = Pcg64::seed_from_u64(seed);
    let Fit { mut centres, .. } = start(points, k, &mut random);
    let (mut received, size) = (Sums::new(points, k), BATCH.max(16 * k).min(points.len()));
    // By then a centre has 500 points on average, and chance adds 0.2% to its error.
    for _ in 0..(500 * k).div_ceil(size).max(10) {
        let some =
            (size < points.len()).then(|| points.select(&sample(points.len(), size, &mut random)));
        let batch = some.as_ref().unwrap_or(points);
        let fit = Fit::new(batch, centres);
        for (row, label) in fit.labels().into_iter().enumerate() {
            received.add(batch, row, label, 1.0);
        }
        let moved = |(cluster, centre)| received.mean(cluster).unwrap_or(centre);
        centres = fit.centres.into_iter().enumerate().map(moved).collect();
    }
    Fit::new(points, centres).labels()
}

/// Good centres to go on from.
fn start<'a>(points: &'a Points, k: usize, random: &mut Pcg64) -> Fit<'a> {
    let size = (80 * k).max(4096);
    if points.len() <= 2 * size {
        return search(points, k, random);
    }
    let some = points.select(&sample(points.len(), size, random));
    let mut fit = Fit::new(points, search(&some, k, random).centres);
    // A sample can miss a small group that lies far away.
    for _ in 0..4 * k {
        let ((spare, loss), (centre, gain)) = (fit.least_useful(), fit.best_candidate(random));
        if gain - loss <= ROUGH * fit.inertia {
            break;
        }
        fit.centres[spare] = centre;
        fit.assign(None);
    }
    fit
}

fn search<'a>(points: &'a Points, k: usize, random: &mut Pcg64) -> Fit<'a> {
    let starts = (RESTART_BUDGET / (points.len() * k * points.cost())).clamp(1, MAX_STARTS);
    let attempt = |_| {
        let first = Centre::at(points, random.random_range(0..points.len()));
        let mut fit = Fit::new(points, vec![first]);
        fit.grow(k - 1, random);
        fit.assign(None);
        fit.converge(ROUGH, MAX_ROUNDS);
        swap_centres(fit, random)
    };
    (0..starts).map(attempt).min_by(|a, b| a.inertia.total_cmp(&b.inertia)).expect("a start")
}

/// Moves several centres at a time, and fewer each time that it does not help.
fn swap_centres<'a>(mut best: Fit<'a>, random: &mut Pcg64) -> Fit<'a> {
    let mut count = (best.centres.len() / 2).min(4);
    while count > 0 && best.inertia > 0.0 {
        let mut trial = best.clone();
        trial.grow(count, random);
        trial.assign(None);
        trial.converge(ROUGH, 3);
        for _ in 0..count {
            trial.centres.swap_remove(trial.least_useful().0);
            trial.assign(None);
        }
        trial.converge(ROUGH, MAX_ROUNDS);
        if trial.inertia > best.inertia * (1.0 - 2.0 * ROUGH) {
            count /= 2;
        }
        if trial.inertia < best.inertia {
            best = trial;
        }
    }
    best
}
