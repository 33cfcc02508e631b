//! AGNES under each linkage. None of them fills a matrix of all the distances.

use rustc_hash::FxHashMap;

use super::chain::{Clusters, agglomerate};
use super::pool::Pool;
use super::{Merge, Tree};
use crate::algorithms::cluster::{Linkage, Points};
use crate::algorithms::encode::vectorised;

/// The tree that merging the two closest clusters builds.
pub fn agnes(points: &Points, linkage: Linkage) -> Tree {
    let (pool, sizes) = (Pool::of_all(points), vec![1.0; points.len()]);
    Tree::new(match linkage {
        Linkage::Single => spanning_tree(pool),
        Linkage::Ward => {
            let tails = points.has_tail().then(|| Tails::new(points));
            let mut merges =
                agglomerate(&mut Ward { points, pool, halves: vec![0.5; points.len()], tails });
            merges.iter_mut().for_each(|merge| merge.height = merge.height.sqrt());
            merges
        }
        Linkage::Average | Linkage::Complete => {
            agglomerate(&mut Pairwise { pool, linkage, sizes, reached: Vec::new() })
        }
    })
}

/// Single linkage merges along the minimum spanning tree, found here by Prim's method.
fn spanning_tree(mut pool: Pool) -> Vec<Merge> {
    let (mut gaps, mut ends) = (vec![f64::INFINITY; pool.len()], vec![0; pool.len()]);
    let (mut merges, mut squares, mut newest) = (Vec::new(), Vec::new(), 0);
    while pool.len() > 1 {
        pool.squares(newest, &mut squares);
        let row = pool.rows[newest];
        vectorised(
            #[inline(always)]
            || {
                for ((gap, end), &square) in gaps.iter_mut().zip(&mut ends).zip(&squares) {
                    (*gap, *end) = if square < *gap { (square, row) } else { (*gap, *end) };
                }
            },
        );
        pool.remove(newest);
        gaps.swap_remove(newest);
        ends.swap_remove(newest);
        newest = pool.least(&gaps);
        let points = [ends[newest] as usize, pool.rows[newest] as usize];
        merges.push(Merge { points, height: gaps[newest].sqrt() });
    }
    merges
}

/// Ward's linkage from centroids: the squared height is 2ab / (a + b) times their squared distance.
struct Ward<'a> {
    points: &'a Points,
    pool: Pool<'a>,
    /// 1 / (2 × size) of each cluster.
    halves: Vec<f64>,
    tails: Option<Tails>,
}

impl Clusters for Ward<'_> {
    fn pool(&self) -> &Pool<'_> {
        &self.pool
    }

    fn measure(&mut self, from: usize, out: &mut Vec<f64>) {
        self.pool.dense_squares(from, out);
        if let Some(tails) = &self.tails {
            tails.add_squares(self.points, &self.halves, from, out);
        }
        let own = self.halves[from];
        vectorised(
            #[inline(always)]
            || out.iter_mut().zip(&self.halves).for_each(|(square, half)| *square /= own + half),
        );
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        let [kept_size, gone_size] = [kept, gone].map(|at| (0.5 / self.halves[at]).round());
        let size = kept_size + gone_size;
        for column in 0..self.points.width() {
            let gap = *self.pool.value(gone, column) - *self.pool.value(kept, column);
            *self.pool.value(kept, column) += gap * gone_size / size;
        }
        self.halves[kept] = 0.5 / size;
        self.halves.swap_remove(gone);
        if let Some(tails) = &mut self.tails {
            tails.merge(kept, gone);
        }
        self.pool.absorb(kept, gone);
    }
}

/// The sums of the clusters' tails, by position.
struct Tails {
    sums: Vec<FxHashMap<u32, f64>>,
    norms: Vec<f64>,
    members: Vec<Vec<u32>>,
    /// By row.
    positions: Vec<u32>,
}

impl Tails {
    fn new(points: &Points) -> Self {
        let rows = 0..points.len();
        Self {
            sums: rows.clone().map(|row| points.tail_values(row).collect()).collect(),
            norms: rows.clone().map(|row| points.tail_norm(row)).collect(),
            members: rows.clone().map(|row| vec![row as u32]).collect(),
            positions: rows.map(|row| row as u32).collect(),
        }
    }

    fn add_squares(&self, points: &Points, halves: &[f64], from: usize, out: &mut [f64]) {
        let mut dots = vec![0.0; out.len()];
        let own = self.sums[from].iter().map(|(&column, &sum)| (column, sum));
        points.each_overlap(own, |row, term| dots[self.positions[row] as usize] += term);
        let (half, own) = (halves[from], self.norms[from] * halves[from] * halves[from]);
        for (((out, norm), other), dot) in out.iter_mut().zip(&self.norms).zip(halves).zip(dots) {
            *out += 4.0 * (own + norm * other * other - 2.0 * dot * half * other).max(0.0);
        }
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        for (column, sum) in std::mem::take(&mut self.sums[gone]) {
            *self.sums[kept].entry(column).or_default() += sum;
        }
        self.norms[kept] = self.sums[kept].values().map(|sum| sum * sum).sum();
        let joining = std::mem::take(&mut self.members[gone]);
        joining.iter().for_each(|&row| self.positions[row as usize] = kept as u32);
        self.members[kept].extend(joining);
        self.sums.swap_remove(gone);
        self.norms.swap_remove(gone);
        self.members.swap_remove(gone);
        let moved = self.members.get(gone).into_iter().flatten();
        moved.for_each(|&row| self.positions[row as usize] = gone as u32);
    }
}

/// Average and complete linkage. Only a cluster that the chain has reached keeps its distances to
/// the others, so most of a full matrix never exists.
struct Pairwise<'a> {
    pool: Pool<'a>,
    linkage: Linkage,
    sizes: Vec<f64>,
    /// The position of each such cluster, and its distance to every position.
    reached: Vec<(usize, Vec<f64>)>,
}

impl Pairwise<'_> {
    fn place_of(&self, position: usize) -> Option<usize> {
        self.reached.iter().rposition(|held| held.0 == position)
    }
}

impl Clusters for Pairwise<'_> {
    fn pool(&self) -> &Pool<'_> {
        &self.pool
    }

    fn measure(&mut self, from: usize, out: &mut Vec<f64>) {
        if let Some(place) = self.place_of(from) {
            return out.clone_from(&self.reached[place].1);
        }
        self.pool.distances(from, out);
        self.reached.iter().for_each(|(at, distances)| out[*at] = distances[from]);
        self.reached.push((from, out.clone()));
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        let [mut union, from_gone] = [kept, gone].map(|position| {
            let place = self.place_of(position).expect("the chain has reached both");
            self.reached.swap_remove(place).1
        });
        let (a, b, is_average) =
            (self.sizes[kept], self.sizes[gone], self.linkage == Linkage::Average);
        vectorised(
            #[inline(always)]
            || {
                for (x, &y) in union.iter_mut().zip(&from_gone) {
                    *x = if is_average { (a * *x + b * y) / (a + b) } else { x.max(y) };
                }
            },
        );
        let last = union.len() - 1;
        let moved = |at: usize| if at == last { gone } else { at };
        for (at, distances) in &mut self.reached {
            distances[kept] = union[*at];
            distances.swap_remove(gone);
            *at = moved(*at);
        }
        union.swap_remove(gone);
        self.reached.push((moved(kept), union));
        self.sizes[kept] += b;
        self.sizes.swap_remove(gone);
        self.pool.absorb(kept, gone);
    }
}
