//! DIANA, as in R's `cluster` package: the point least like the rest starts a splinter group,
//! and the others cross over, the keenest first, while they are nearer to it on average.
//!
//! No matrix is kept. Each point carries the sum of its distances within its cluster and its
//! farthest companion down the tree, so a split costs one scan for each point that crosses.

use rayon::prelude::*;

use super::pool::Pool;
use super::{Merge, Tree};
use crate::algorithms::cluster::Points;
use crate::algorithms::encode::vectorised;

/// Sums that differ by less than this share are a tie, which the first point wins.
const TIE: f64 = 1e-11;

/// A cluster still to be split. Its vectors run in parallel, by rising row.
#[derive(Default)]
struct Cluster {
    rows: Vec<u32>,
    sums: Vec<f64>,
    /// The distance and row of each point's farthest companion, who may since have left.
    farthest: Vec<(f64, u32)>,
    /// The largest sum when the sums were last added up afresh.
    fresh: f64,
}

/// The tree that splitting clusters builds. A split's height is the diameter of what it splits.
pub fn diana(points: &Points) -> Tree {
    let mut waiting =
        vec![Cluster { rows: (0..points.len() as u32).collect(), ..Cluster::default() }];
    let mut merges = Vec::new();
    while !waiting.is_empty() {
        waiting.retain(|cluster| cluster.rows.len() > 1);
        let splits: Vec<_> = waiting.into_par_iter().map(|cluster| cluster.split(points)).collect();
        waiting = Vec::new();
        for (made, parts) in splits {
            merges.extend(made);
            waiting.extend(parts);
        }
    }
    merges.reverse();
    Tree::new(merges)
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

/// The sum of the distances from one member, and its farthest companion.
fn survey(pool: &Pool, from: usize, distances: &mut Vec<f64>) -> (f64, (f64, u32)) {
    pool.distances(from, distances);
    vectorised(
        #[inline(always)]
        || {
            let (eights, rest) = distances.as_chunks::<8>();
            let mut sums = [0.0; 8];
            eights.iter().for_each(|eight| (0..8).for_each(|at| sums[at] += eight[at]));
            let most = distances.iter().fold(0, |most, distance| distance.to_bits().max(most));
            let at = distances.iter().position(|distance| distance.to_bits() == most).unwrap_or(0);
            (sums.iter().chain(rest).sum(), (distances[at], pool.rows[at]))
        },
    )
}

impl Cluster {
    fn split(mut self, points: &Points) -> (Vec<Merge>, Vec<Self>) {
        let pool = Pool::new(points, self.rows.clone());
        // Subtraction leaves the rounding of the larger sums behind.
        if largest(&self.sums) * 64.0 <= self.fresh {
            let members = (0..pool.len()).into_par_iter().with_min_len(256);
            (self.sums, self.farthest) =
                members.map_init(Vec::new, |distances, at| survey(&pool, at, distances)).unzip();
            self.fresh = largest(&self.sums);
        }
        let height = self.diameter(&pool);
        let merge = |a: u32, b: u32| Merge { points: [a as usize, b as usize], height };
        if height == 0.0 {
            return (
                self.rows.windows(2).map(|pair| merge(pair[0], pair[1])).collect(),
                Vec::new(),
            );
        }
        let (has_crossed, to_splinter) = self.splinter(&pool);
        let part = || Self { fresh: self.fresh, ..Self::default() };
        let mut parts = vec![part(), part()];
        for (at, (crossed, sum)) in has_crossed.into_iter().zip(to_splinter).enumerate() {
            let part = &mut parts[usize::from(crossed)];
            part.rows.push(self.rows[at]);
            part.sums.push(if crossed { sum } else { self.sums[at] - sum });
            part.farthest.push(self.farthest[at]);
        }
        (vec![merge(parts[0].rows[0], parts[1].rows[0])], parts)
    }

    /// The distance to a companion who has left is an upper bound, so few are looked for again.
    fn diameter(&mut self, pool: &Pool) -> f64 {
        let is_here = |row: u32| self.rows.binary_search(&row).is_ok();
        let known = self.farthest.iter().filter(|far| is_here(far.1)).map(|far| far.0);
        let (mut diameter, mut distances) = (known.fold(0.0, f64::max), Vec::new());
        for (at, farthest) in self.farthest.iter_mut().enumerate() {
            if farthest.0 > diameter {
                *farthest = survey(pool, at, &mut distances).1;
                diameter = diameter.max(farthest.0);
            }
        }
        diameter
    }

    /// Who is in the splinter group, and each point's sum of distances to it.
    fn splinter(&self, pool: &Pool) -> (Vec<bool>, Vec<f64>) {
        let (size, most) = (pool.len(), largest(&self.sums));
        let tie = TIE * most / size as f64;
        let (mut has_crossed, mut to_splinter) = (vec![false; size], vec![0.0; size]);
        let (mut distances, mut pulls) = (Vec::new(), vec![0.0; size]);
        let mut next = self.sums.iter().position(|&sum| sum >= most * (1.0 - TIE));
        for crossed in 1..size {
            let Some(at) = next else { break };
            has_crossed[at] = true;
            pool.distances(at, &mut distances);
            let (stay, go) = (1.0 / (size - crossed - 1).max(1) as f64, 1.0 / crossed as f64);
            let keenest = vectorised(
                #[inline(always)]
                || {
                    let (sums, distances) = (&self.sums[..size], &distances[..size]);
                    for at in 0..size {
                        to_splinter[at] += distances[at];
                        let pull = (sums[at] - to_splinter[at]) * stay - to_splinter[at] * go;
                        pulls[at] = if has_crossed[at] || pull <= tie { 0.0 } else { pull };
                    }
                    f64::from_bits(pulls.iter().fold(0, |most, pull| pull.to_bits().max(most)))
                },
            );
            next = pulls.iter().position(|&pull| pull > 0.0 && pull >= keenest - tie);
        }
        (has_crossed, to_splinter)
    }
}
