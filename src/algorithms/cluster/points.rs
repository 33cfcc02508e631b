//! The points to be clustered: dense columns, and a sparse tail for rare words.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use rustc_hash::{FxHashSet, FxHasher};

use crate::algorithms::encode::{Entry, Lanes, TILE};
use crate::data::columns::Lists;

/// Rows of a Euclidean space, held exactly and again as single-precision tiles.
pub struct Points {
    dense: Array2<f64>,
    /// By row, sorted by column. No rows at all when no point has a tail.
    tail: Lists<Entry>,
    tail_norms: Vec<f64>,
    tail_width: usize,
    postings: OnceLock<Lists<Entry>>,
    /// Tiles hold `(value - origin) * scale`, which single precision can square.
    origin: Vec<f64>,
    scale: f64,
    tiles: Vec<Lanes>,
    /// Once it is raised, work on the points unwinds with [`Stopped`].
    pub stop: Option<Arc<AtomicBool>>,
}

/// The payload of the unwinding that ends a clustering early.
pub struct Stopped;

impl Points {
    /// `tail` has a row for each row of `dense`, or none. Every value must be finite.
    pub fn new(dense: Array2<f64>, tail: Lists<Entry>) -> Self {
        let middle = |column: ndarray::ArrayView1<f64>| {
            let mut some: Vec<_> = column.iter().step_by(column.len() / 15 + 1).copied().collect();
            some.sort_unstable_by(f64::total_cmp);
            some.get(some.len() / 2).copied().unwrap_or(0.0)
        };
        let origin: Vec<_> = dense.columns().into_iter().map(middle).collect();
        // Sizes sort as their bits do, and a maximum of integers vectorises.
        let largest = f64::from_bits(dense.fold(0, |most, value| most.max(value.abs().to_bits())));
        let entries = tail.values().all().iter();
        let largest = entries.clone().fold(largest, |most, e| most.max(e.value.abs().into()));
        // A power of two changes no digit. 2^40 leaves room for squares, above and below.
        let scale = (40.0 - largest.max(1e-100).log2().ceil()).exp2();
        let tail_width = entries.map(|entry| entry.index as usize + 1).max().unwrap_or(0);
        Self::in_frame(dense, tail, tail_width, origin, scale)
    }

    fn in_frame(
        dense: Array2<f64>,
        tail: Lists<Entry>,
        tail_width: usize,
        origin: Vec<f64>,
        scale: f64,
    ) -> Self {
        let tail = if tail_width == 0 { Lists::default() } else { tail };
        let norm = |row: &[Entry]| row.iter().map(|entry| f64::from(entry.value).powi(2)).sum();
        let tail_norms = tail.iter().map(norm).collect();
        let (postings, tiles, stop) = Default::default();
        let mut points =
            Self { dense, tail, tail_norms, tail_width, postings, origin, scale, tiles, stop };
        let mut tiles = vec![Lanes::ZERO; points.tile_count() * points.width()];
        let fill = |(at, tile): (usize, &mut [Lanes])| {
            for (lane, row) in points.rows_of(at).enumerate() {
                let framed = points.framed(points.row(row));
                tile.iter_mut().zip(framed).for_each(|(lanes, value)| lanes.0[lane] = value);
            }
        };
        tiles.par_chunks_mut(points.width().max(1)).enumerate().with_min_len(64).for_each(fill);
        points.tiles = tiles;
        points
    }

    /// Some of the rows, in the same space.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = rows.iter().map(|&row| self.row(row)).collect::<Vec<_>>().concat();
        let dense = Array2::from_shape_vec((rows.len(), self.width()), values).expect("whole rows");
        let tail = rows.iter().map(|&row| self.tail(row).iter().copied()).collect();
        let some = Self::in_frame(dense, tail, self.tail_width, self.origin.clone(), self.scale);
        Self { stop: self.stop.clone(), ..some }
    }

    pub(super) fn stop_if_asked(&self) {
        if self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            std::panic::resume_unwind(Box::new(Stopped));
        }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.dense.nrows()
    }

    /// The number of different points, counted no further than `enough`.
    pub fn distinct(&self, enough: usize) -> usize {
        let mut seen = FxHashSet::default();
        let is_new = |&row: &usize| {
            let mut hasher = FxHasher::default();
            // Adding zero turns -0 into 0.
            self.row(row).iter().for_each(|value| (value + 0.0).to_be_bytes().hash(&mut hasher));
            bytemuck::cast_slice::<_, u8>(self.tail(row)).hash(&mut hasher);
            seen.insert(hasher.finish())
        };
        (0..self.len()).filter(is_new).take(enough).count()
    }

    pub(super) fn width(&self) -> usize {
        self.dense.len_of(Axis(1))
    }

    /// About how many multiplications one distance takes.
    pub(super) fn cost(&self) -> usize {
        4 + self.width() + 16 * self.tail.values().len() / self.len().max(1)
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.dense.as_slice().expect("row-major")[row * self.width()..][..self.width()]
    }

    #[inline]
    pub(super) fn tail(&self, row: usize) -> &[Entry] {
        self.tail.row(row)
    }

    pub(super) fn has_tail(&self) -> bool {
        self.tail_width > 0
    }

    pub(super) fn tail_width(&self) -> usize {
        self.tail_width
    }

    pub(super) fn tail_norm(&self, row: usize) -> f64 {
        self.tail_norms.get(row).copied().unwrap_or(0.0)
    }

    /// Calls `found` with a row and a term of its tail's dot product with `vector`.
    pub(super) fn each_overlap(
        &self,
        vector: impl Iterator<Item = (u32, f64)>,
        mut found: impl FnMut(usize, f64),
    ) {
        let postings = self.postings.get_or_init(|| {
            let turn =
                |(row, e): (usize, Entry)| (e.index as usize, Entry { index: row as u32, ..e });
            Lists::from_pairs(self.tail_width, self.tail.pairs().map(turn))
        });
        for (column, value) in vector {
            for posting in postings.row(column as usize) {
                found(posting.index as usize, value * f64::from(posting.value));
            }
        }
    }

    /// The tail of a row as `(column, value)`.
    pub(super) fn tail_values(&self, row: usize) -> impl Iterator<Item = (u32, f64)> {
        self.tail(row).iter().map(|entry| (entry.index, entry.value.into()))
    }

    pub(super) fn tile_count(&self) -> usize {
        self.len().div_ceil(TILE)
    }

    pub(super) fn tile(&self, at: usize) -> &[Lanes] {
        &self.tiles[at * self.width()..][..self.width()]
    }

    /// The rows in a tile.
    pub(super) fn rows_of(&self, tile: usize) -> std::ops::Range<usize> {
        tile * TILE..self.len().min((tile + 1) * TILE)
    }

    /// A dense row as tiles hold it.
    pub(super) fn framed(&self, row: &[f64]) -> impl Iterator<Item = f32> {
        row.iter().zip(&self.origin).map(|(value, origin)| ((value - origin) * self.scale) as f32)
    }

    /// The factor from a true squared distance to one between tiles.
    pub(super) fn squared_scale(&self) -> f64 {
        self.scale * self.scale
    }
}
