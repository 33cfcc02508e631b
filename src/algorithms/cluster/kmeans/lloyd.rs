//! Lloyd's iteration: each point to its nearest centre, each centre to the mean of its points.

use rayon::prelude::*;

use crate::algorithms::cluster::Points;
use crate::algorithms::cluster::centres::{Centre, Probes, Sums};
use crate::algorithms::encode::{Lanes, TILE, lesser, vectorised};

/// Multiplications that are worth a task of their own.
const TASK: usize = 4_000_000;

/// The two nearest centres of the points of one tile. Lanes past the last point hold 0.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub first: Lanes,
    pub second: Lanes,
    pub labels: [u32; TILE],
}

impl Nearest {
    #[inline(always)]
    fn among(distances: &[Lanes], points: usize) -> Self {
        let far = Lanes([f32::MAX; TILE]);
        let mut found = Self { first: far, second: far, labels: [0; TILE] };
        for (label, distances) in distances.iter().enumerate() {
            for lane in 0..TILE {
                let (distance, first) = (distances.0[lane], found.first.0[lane]);
                let is_nearer = distance < first;
                found.labels[lane] = if is_nearer { label as u32 } else { found.labels[lane] };
                found.first.0[lane] = if is_nearer { distance } else { first };
                let loser = if is_nearer { first } else { distance };
                found.second.0[lane] = lesser(loser, found.second.0[lane]);
            }
        }
        found.first.0[points..].fill(0.0);
        found.second.0[points..].fill(0.0);
        found
    }
}

/// The sum of a tile's lanes, in an order that suits SIMD and never varies.
#[inline(always)]
pub(super) fn total(lanes: &Lanes) -> f64 {
    let mut sums = [0.0; 8];
    for eight in lanes.0.as_chunks::<8>().0 {
        for at in 0..8 {
            sums[at] += eight[at];
        }
    }
    f64::from(
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])),
    )
}

/// How many tiles make one task. It follows from the sizes alone, so that sums are added in the
/// same order on any number of threads.
pub(super) fn tiles_per_task(points: &Points, probes: usize) -> usize {
    (TASK / (TILE * probes.max(8) * points.cost())).max(points.tile_count() / 32).max(1)
}

/// Centres, and how some points lie to them. Distances are squared, in the scale of the tiles.
#[derive(Clone)]
pub(super) struct Fit<'a> {
    pub points: &'a Points,
    pub centres: Vec<Centre>,
    pub tiles: Vec<Nearest>,
    pub inertia: f64,
}

impl<'a> Fit<'a> {
    /// Gives each point to the nearest of `centres`.
    pub fn new(points: &'a Points, centres: Vec<Centre>) -> Self {
        let blank = Nearest { first: Lanes::ZERO, second: Lanes::ZERO, labels: [0; TILE] };
        let mut fit =
            Self { points, centres, tiles: vec![blank; points.tile_count()], inertia: 0.0 };
        fit.assign(None);
        fit
    }

    pub fn labels(&self) -> Vec<u32> {
        let mut labels =
            self.tiles.iter().map(|tile| &tile.labels[..]).collect::<Vec<_>>().concat();
        labels.truncate(self.points.len());
        labels
    }

    /// Gives each point to its nearest centre, keeps `sums` in step, and tells whether any moved.
    pub fn assign(&mut self, mut sums: Option<&mut Sums>) -> bool {
        self.points.stop_if_asked();
        let (points, k, keeps_sums) = (self.points, self.centres.len(), sums.is_some());
        let (probes, span) = (Probes::new(points, &self.centres), tiles_per_task(points, k));
        let task = |(task, tiles): (usize, &mut [Nearest])| {
            let (mut distances, mut inertia, mut changes) = (vec![Lanes::ZERO; k], 0.0, None);
            vectorised(
                #[inline(always)]
                || {
                    for (at, tile) in (task * span..).zip(tiles) {
                        probes.measure(at, &mut distances);
                        let found = Nearest::among(&distances, points.rows_of(at).len());
                        inertia += total(&found.first);
                        if keeps_sums && found.labels != tile.labels {
                            record_moves(points, at, tile, &found, &mut changes, k);
                        }
                        *tile = found;
                    }
                },
            );
            (inertia, changes)
        };
        let done: Vec<_> = self.tiles.par_chunks_mut(span).enumerate().map(task).collect();
        self.inertia = done.iter().map(|task| task.0).sum();
        let mut has_moved = false;
        for changes in done.into_iter().filter_map(|task| task.1) {
            sums.as_mut().expect("changes are recorded only for sums").absorb(changes);
            has_moved = true;
        }
        has_moved
    }

    /// Iterates until no point moves, or a round lowers the inertia by less than the share
    /// `tolerance` of it. The first round is against the centres as they are now.
    pub fn converge(&mut self, tolerance: f64, rounds: usize) {
        let mut sums = self.sums();
        for _ in 0..rounds {
            let before = self.inertia;
            self.move_centres(&sums);
            let has_moved = self.assign(Some(&mut sums));
            if !has_moved || (tolerance > 0.0 && before - self.inertia < tolerance * before) {
                break;
            }
        }
    }

    fn sums(&self) -> Sums {
        let (points, k) = (self.points, self.centres.len());
        let span = tiles_per_task(points, k).max(points.tile_count() / 8);
        let task = |(task, tiles): (usize, &[Nearest])| {
            let mut sums = Sums::new(points, k);
            vectorised(
                #[inline(always)]
                || {
                    for (at, tile) in (task * span..).zip(tiles) {
                        for (row, &label) in points.rows_of(at).zip(&tile.labels) {
                            sums.add(points, row, label, 1.0);
                        }
                    }
                },
            );
            sums
        };
        let mut parts: Vec<_> = self.tiles.par_chunks(span).enumerate().map(task).collect();
        let mut sums = parts.pop().expect("at least one point");
        parts.into_iter().for_each(|part| sums.absorb(part));
        sums
    }

    /// A centre with no points goes to the point that is worst served.
    fn move_centres(&mut self, sums: &Sums) {
        for cluster in 0..self.centres.len() {
            self.centres[cluster] = sums.mean(cluster).unwrap_or_else(|| {
                let distance = |row: usize| self.tiles[row / TILE].first.0[row % TILE];
                let rows = 0..self.points.len();
                let row = rows.max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
                self.tiles[row / TILE].first.0[row % TILE] = 0.0;
                Centre::at(self.points, row)
            });
        }
    }

    /// The centre that would be missed least, and by how much the inertia would rise without it.
    pub fn least_useful(&self) -> (usize, f64) {
        let mut losses = vec![0.0; self.centres.len()];
        for tile in &self.tiles {
            for ((&label, first), second) in tile.labels.iter().zip(tile.first.0).zip(tile.second.0)
            {
                losses[label as usize] += f64::from(second - first);
            }
        }
        losses.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a centre")
    }
}

#[inline(always)]
fn record_moves(
    points: &Points,
    tile: usize,
    before: &Nearest,
    after: &Nearest,
    changes: &mut Option<Sums>,
    k: usize,
) {
    for ((row, &from), &to) in points.rows_of(tile).zip(&before.labels).zip(&after.labels) {
        if from != to {
            let changes = changes.get_or_insert_with(|| Sums::new(points, k));
            changes.add(points, row, from, -1.0);
            changes.add(points, row, to, 1.0);
        }
    }
}
