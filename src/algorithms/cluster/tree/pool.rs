//! A shrinking set of points or centroids, with the distances from one of them to all.

use bytemuck::{Pod, Zeroable};

use crate::algorithms::cluster::Points;
use crate::algorithms::encode::vectorised;

const BLOCK: usize = 64;
const ABSENT: u32 = u32::MAX;

#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Block([f64; BLOCK]);

/// Members have positions from 0 up; when one is removed, the last takes its place.
pub(super) struct Pool<'a> {
    points: &'a Points,
    /// The row of each member; for a centroid, one of its rows.
    pub rows: Vec<u32>,
    /// For every 64 members, a block for each dense column.
    blocks: Vec<Block>,
    /// The position of each row, kept only where there is a tail.
    positions: Vec<u32>,
    tail_norms: Vec<f64>,
}

impl<'a> Pool<'a> {
    pub fn new(points: &'a Points, rows: Vec<u32>) -> Self {
        let blocks = vec![Block::zeroed(); rows.len().div_ceil(BLOCK) * points.width()];
        let (positions, tail_norms) = Default::default();
        let mut pool = Self { points, rows, blocks, positions, tail_norms };
        for at in 0..pool.len() {
            for (column, &value) in points.row(pool.rows[at] as usize).iter().enumerate() {
                *pool.value(at, column) = value;
            }
        }
        if points.has_tail() {
            pool.positions = vec![ABSENT; points.len()];
            pool.rows.iter().zip(0..).for_each(|(&row, at)| pool.positions[row as usize] = at);
            pool.tail_norms = pool.rows.iter().map(|&row| points.tail_norm(row as usize)).collect();
        }
        pool
    }

    pub fn of_all(points: &'a Points) -> Self {
        Self::new(points, (0..points.len() as u32).collect())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn value(&mut self, at: usize, column: usize) -> &mut f64 {
        &mut self.blocks[at / BLOCK * self.points.width() + column].0[at % BLOCK]
    }

    pub fn remove(&mut self, at: usize) {
        let last = self.len() - 1;
        for column in 0..self.points.width() {
            *self.value(at, column) = *self.value(last, column);
        }
        if self.points.has_tail() {
            self.positions[self.rows[last] as usize] = at as u32;
            self.positions[self.rows[at] as usize] = ABSENT;
            self.tail_norms.swap_remove(at);
        }
        self.rows.swap_remove(at);
    }

    /// Removes `gone`, and names `kept` by the higher of their rows.
    pub fn absorb(&mut self, kept: usize, gone: usize) {
        if self.rows[gone] > self.rows[kept] {
            self.rows.swap(kept, gone);
            if let Some(position) = self.positions.get_mut(self.rows[kept] as usize) {
                *position = kept as u32;
            }
        }
        self.remove(gone);
    }

    /// Sets `out` to the squared distances from the member at `from`, over the dense columns.
    pub fn dense_squares(&self, from: usize, out: &mut Vec<f64>) {
        self.points.stop_if_asked();
        let width = self.points.width();
        let own = &self.blocks[from / BLOCK * width..][..width];
        let probe: Vec<_> = own.iter().map(|block| block.0[from % BLOCK]).collect();
        out.resize(self.len().next_multiple_of(BLOCK), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (at, out) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                    let mut sums = [0.0; BLOCK];
                    for (block, value) in self.blocks[at * width..][..width].iter().zip(&probe) {
                        for (sum, held) in sums.iter_mut().zip(&block.0) {
                            *sum += (held - value) * (held - value);
                        }
                    }
                    *out = sums;
                }
            },
        );
        out.truncate(self.len());
    }

    /// As [`Pool::dense_squares`], tails included. The members must be points.
    pub fn squares(&self, from: usize, out: &mut Vec<f64>) {
        self.dense_squares(from, out);
        if !self.points.has_tail() {
            return;
        }
        let mut dots = vec![0.0; self.len()];
        self.points.each_overlap(self.points.tail_values(self.rows[from] as usize), |row, term| {
            if let Some(dot) = dots.get_mut(self.positions[row] as usize) {
                *dot += term;
            }
        });
        let own = self.tail_norms[from];
        for ((out, norm), dot) in out.iter_mut().zip(&self.tail_norms).zip(dots) {
            *out += (own + norm - 2.0 * dot).max(0.0);
        }
    }

    /// Sets `out` to the distances from the point at `from`.
    pub fn distances(&self, from: usize, out: &mut Vec<f64>) {
        self.squares(from, out);
        vectorised(
            #[inline(always)]
            || out.iter_mut().for_each(|square| *square = square.sqrt()),
        );
    }

    /// The position of the least of `values`, none of them negative; of equals, the lowest row.
    pub fn least(&self, values: &[f64]) -> usize {
        vectorised(
            #[inline(always)]
            || {
                // Such doubles sort as their bits do, and a minimum of integers vectorises.
                let least = values.iter().fold(u64::MAX, |least, value| least.min(value.to_bits()));
                let mut best = (u32::MAX, 0);
                for (first, values) in (0..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
                    if values.iter().fold(false, |any, value| any | (value.to_bits() == least)) {
                        for (at, value) in (first..).zip(values) {
                            if value.to_bits() == least {
                                best = best.min((self.rows[at], at));
                            }
                        }
                    }
                }
                best.1
            },
        )
    }
}
