//! Many vectors as a narrow dense matrix and a sparse tail.
//!
//! The few dimensions that many products have are dense, where SIMD is quickest. All others stay
//! sparse, so 50,000 brands cost one entry for each product. The division bears on speed alone,
//! never on a distance.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dimension, Feature};
use crate::data::catalogue::Node;
use crate::data::columns::Lists;

/// A value of a sparse row or column, with its place along it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Entry {
    /// The column within a row, or the row within a column.
    pub index: u32,
    /// Never 0.
    pub value: f32,
}

/// The vectors of some products, a row for each.
pub struct Matrix<T> {
    /// The dimension of each dense column, sorted.
    pub dense_dimensions: Vec<Dimension>,
    /// Row after row.
    pub dense: Vec<T>,
    /// The dimension of each column of the tail, sorted.
    pub tail_dimensions: Vec<Dimension>,
    /// By row, sorted by column.
    pub tail: Lists<Entry>,
}

/// The dense columns are chosen from about this many products.
const SAMPLE: usize = 1024;
/// A dimension is dense when one product in this many has it.
const DENSE_ONE_IN: usize = 8;
/// Up to this width, a tail costs more than it saves.
const NARROW: usize = 48;

impl<T: Pod + Send> Matrix<T> {
    /// Encodes `products`. `store` gives a dense value its type.
    pub fn new(
        products: &[Node],
        encode: impl Fn(Node) -> Vec<Feature> + Sync,
        store: impl Fn(f64) -> T + Sync,
    ) -> Self {
        let dense_dimensions = frequent(products, &encode);
        let width = dense_dimensions.len();
        // One spare value for each row, if there is no column, keeps the rows apart.
        let mut dense = bytemuck::zeroed_vec(products.len() * width.max(1));
        let fill = |(&product, row): (&Node, &mut [T])| {
            split(&dense_dimensions, &encode(product), |column, value| row[column] = store(value))
        };
        let rows = products.par_iter().zip(dense.par_chunks_mut(width.max(1)));
        let tails: Vec<_> = rows.with_min_len(256).map(fill).collect();
        dense.truncate(products.len() * width);

        let distinct: FxHashSet<_> = tails.iter().flatten().map(|held| held.dimension).collect();
        let mut tail_dimensions = Vec::from_iter(distinct);
        tail_dimensions.par_sort_unstable();
        let columns: FxHashMap<_, _> = tail_dimensions.iter().copied().zip(0..).collect();
        let entry = |f: Feature| Entry { index: columns[&f.dimension], value: f.value as f32 };
        let tail = tails.into_iter().map(|tail| tail.into_iter().map(entry)).collect();
        Self { dense_dimensions, dense, tail_dimensions, tail }
    }
}

fn frequent(products: &[Node], encode: impl Fn(Node) -> Vec<Feature>) -> Vec<Dimension> {
    let sample = products.iter().step_by(products.len() / SAMPLE + 1);
    let (size, mut counts) = (sample.len(), FxHashMap::<Dimension, usize>::default());
    for feature in sample.flat_map(|&product| encode(product)) {
        *counts.entry(feature.dimension).or_default() += 1;
    }
    if counts.len() > NARROW {
        counts.retain(|_, count| *count * DENSE_ONE_IN >= size);
    }
    let mut dense: Vec<_> = counts.into_keys().collect();
    dense.sort_unstable();
    dense
}

/// Hands each value of `vector` in one of the `dense` dimensions to `set` with its column, and
/// returns the rest.
pub fn split(
    dense: &[Dimension],
    vector: &[Feature],
    mut set: impl FnMut(usize, f64),
) -> Vec<Feature> {
    let (mut tail, mut column) = (Vec::new(), 0);
    for &feature in vector {
        column += dense[column..].iter().take_while(|&&held| held < feature.dimension).count();
        if dense.get(column) == Some(&feature.dimension) {
            set(column, feature.value);
        } else if feature.value != 0.0 {
            tail.push(feature);
        }
    }
    tail
}
