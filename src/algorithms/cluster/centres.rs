//! Cluster centres, and the running sums that they are the means of.

use ndarray::Array2;
use rustc_hash::FxHashMap;

use super::Points;
use crate::algorithms::encode::{Entry, Lanes, squared_distances};
use crate::data::columns::Lists;

/// One position in the space of some [`Points`].
#[derive(Clone)]
pub struct Centre {
    /// A value for each dense column.
    pub dense: Vec<f64>,
    /// Sorted by column.
    pub tail: Vec<Entry>,
}

impl Centre {
    pub(super) fn at(points: &Points, row: usize) -> Self {
        Self { dense: points.row(row).to_vec(), tail: points.tail(row).to_vec() }
    }

    pub(super) fn tail_norm(&self) -> f64 {
        self.tail.iter().map(|entry| f64::from(entry.value).powi(2)).sum()
    }

    /// The squared distance to a row, given this centre's [`Centre::tail_norm`].
    pub(super) fn squared_distance(&self, tail_norm: f64, points: &Points, row: usize) -> f64 {
        let gaps = self.dense.iter().zip(points.row(row)).map(|(a, b)| (a - b) * (a - b));
        let term = |(column, value): (u32, f64)| {
            let at = self.tail.binary_search_by_key(&column, |entry| entry.index).ok()?;
            Some(value * f64::from(self.tail[at].value))
        };
        let dot: f64 = points.tail_values(row).filter_map(term).sum();
        gaps.sum::<f64>() + (tail_norm + points.tail_norm(row) - 2.0 * dot).max(0.0)
    }
}

/// Centres laid out for the distance kernel.
pub(super) struct Probes<'a> {
    points: &'a Points,
    dense: Vec<f32>,
    /// For each column of the tail, the centres that have it.
    tail: Lists<Entry>,
    tail_norms: Vec<f64>,
}

impl<'a> Probes<'a> {
    pub fn new(points: &'a Points, centres: &[Centre]) -> Self {
        let mut dense = Vec::with_capacity(centres.len() * points.width());
        centres.iter().for_each(|centre| dense.extend(points.framed(&centre.dense)));
        let by_column = centres.iter().zip(0..).flat_map(|(centre, index)| {
            centre.tail.iter().map(move |&e| (e.index as usize, Entry { index, ..e }))
        });
        let tail = Lists::from_pairs(points.tail_width(), by_column);
        Self { points, dense, tail, tail_norms: centres.iter().map(Centre::tail_norm).collect() }
    }

    /// Sets `out[c]` to the squared distances from centre `c` to a tile, in the tiles' scale.
    pub fn measure(&self, tile: usize, out: &mut [Lanes]) {
        let points = self.points;
        squared_distances(points.tile(tile), &self.dense, out);
        if !points.has_tail() {
            return;
        }
        let mut gaps = self.tail_norms.clone();
        for (lane, row) in points.rows_of(tile).enumerate() {
            gaps.copy_from_slice(&self.tail_norms);
            for (column, value) in points.tail_values(row) {
                for held in self.tail.row(column as usize) {
                    gaps[held.index as usize] -= 2.0 * value * f64::from(held.value);
                }
            }
            let norm = points.tail_norm(row);
            for (out, gap) in out.iter_mut().zip(&gaps) {
                out.0[lane] += ((gap + norm).max(0.0) * points.squared_scale()) as f32;
            }
        }
    }
}

/// The sum and the number of the points in each cluster.
pub(super) struct Sums {
    dense: Array2<f64>,
    /// By cluster, then column.
    tail: Vec<FxHashMap<u32, f64>>,
    pub counts: Vec<f64>,
}

impl Sums {
    pub fn new(points: &Points, k: usize) -> Self {
        let dense = Array2::zeros((k, points.width()));
        Self { dense, tail: vec![FxHashMap::default(); k], counts: vec![0.0; k] }
    }

    /// The sums of the clusters that `labels` gives.
    pub fn of(points: &Points, labels: &[u32], k: usize) -> Self {
        let mut sums = Self::new(points, k);
        labels.iter().enumerate().for_each(|(row, &label)| sums.add(points, row, label, 1.0));
        sums
    }

    /// Adds a row to a cluster, or with a `sign` of -1 takes it away.
    #[inline(always)]
    pub fn add(&mut self, points: &Points, row: usize, cluster: u32, sign: f64) {
        let (cluster, width) = (cluster as usize, points.width());
        let sums = &mut self.dense.as_slice_mut().expect("row-major")[cluster * width..][..width];
        for (sum, value) in sums.iter_mut().zip(points.row(row)) {
            *sum += sign * value;
        }
        self.counts[cluster] += sign;
        if points.has_tail() {
            for (column, value) in points.tail_values(row) {
                *self.tail[cluster].entry(column).or_default() += sign * value;
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.dense += &other.dense;
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        for (tail, more) in self.tail.iter_mut().zip(other.tail) {
            more.into_iter().for_each(|(column, sum)| *tail.entry(column).or_default() += sum);
        }
    }

    /// `None` for an empty cluster.
    pub fn mean(&self, cluster: usize) -> Option<Centre> {
        let count = Some(self.counts[cluster]).filter(|&count| count > 0.0)?;
        let held = self.tail[cluster].iter().filter(|held| held.1.abs() > 1e-12);
        let mut tail: Vec<_> =
            held.map(|(&index, sum)| Entry { index, value: (sum / count) as f32 }).collect();
        tail.sort_unstable_by_key(|entry| entry.index);
        let sums = self.dense.row(cluster).to_slice().expect("row-major");
        Some(Centre { dense: sums.iter().map(|sum| sum / count).collect(), tail })
    }
}
