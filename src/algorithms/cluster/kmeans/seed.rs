//! Greedy k-means++: new centres are the best of a few points drawn by squared distance.

use rand::RngExt;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::lloyd::{Fit, Nearest, tiles_per_task, total};
use crate::algorithms::cluster::centres::{Centre, Probes};
use crate::algorithms::encode::{Lanes, TILE, lesser, vectorised};

const CANDIDATES: usize = 8;

impl Fit<'_> {
    /// Adds `count` centres. Labels are out of date until the next [`Fit::assign`].
    pub fn grow(&mut self, count: usize, random: &mut Pcg64) {
        for _ in 0..count {
            let (centre, gain) = self.best_candidate(random);
            let probes = Probes::new(self.points, std::slice::from_ref(&centre));
            let mut distances = [Lanes::ZERO];
            vectorised(
                #[inline(always)]
                || {
                    for (at, tile) in self.tiles.iter_mut().enumerate() {
                        probes.measure(at, &mut distances);
                        for lane in 0..TILE {
                            tile.first.0[lane] = lesser(distances[0].0[lane], tile.first.0[lane]);
                        }
                    }
                },
            );
            self.centres.push(centre);
            self.inertia -= gain;
        }
    }

    /// A place for one more centre, and by how much it would lower the inertia.
    pub fn best_candidate(&self, random: &mut Pcg64) -> (Centre, f64) {
        self.points.stop_if_asked();
        let mut candidates = self.draw(random);
        let probes = Probes::new(self.points, &candidates);
        let span = tiles_per_task(self.points, CANDIDATES);
        let task = |(task, tiles): (usize, &[Nearest])| {
            let (mut distances, mut gains) = ([Lanes::ZERO; CANDIDATES], [Lanes::ZERO; CANDIDATES]);
            vectorised(
                #[inline(always)]
                || {
                    for (at, tile) in (task * span..).zip(tiles) {
                        probes.measure(at, &mut distances);
                        for (gains, distances) in gains.iter_mut().zip(&distances) {
                            for lane in 0..TILE {
                                let first = tile.first.0[lane];
                                gains.0[lane] += first - lesser(distances.0[lane], first);
                            }
                        }
                    }
                },
            );
            gains.map(|gains| total(&gains))
        };
        let parts: Vec<_> = self.tiles.par_chunks(span).enumerate().map(task).collect();
        let gains = (0..CANDIDATES).map(|at| (at, parts.iter().map(|part| part[at]).sum::<f64>()));
        let (best, gain) = gains.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a candidate");
        (candidates.swap_remove(best), gain)
    }

    fn draw(&self, random: &mut Pcg64) -> Vec<Centre> {
        let mut sum = 0.0;
        let running = self.tiles.iter().map(|tile| {
            sum += total(&tile.first);
            sum
        });
        let running: Vec<_> = running.collect();
        let draw = |_| {
            let target = random.random::<f64>() * sum;
            let tile = running.partition_point(|&upto| upto <= target).min(running.len() - 1);
            let mut left = target - tile.checked_sub(1).map_or(0.0, |before| running[before]);
            let rows = self.points.rows_of(tile);
            let row = rows.clone().find(|row| {
                left -= f64::from(self.tiles[tile].first.0[row % TILE]);
                left < 0.0
            });
            Centre::at(self.points, row.unwrap_or(rows.end - 1))
        };
        (0..CANDIDATES).map(draw).collect()
    }
}
