//! Many vectors as a narrow dense matrix and a sparse tail.
//!
//! The few dimensions that many products have are dense, where SIMD is quickest. All others stay
//! sparse, so 50,000 brands cost one entry for each product.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::{Dimension, Feature};
use crate::catalogue::Node;
use crate::columns::{Column, persisted};

/// A value of a sparse row or column, with its place along it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Entry {
    /// The column within a row, or the row within a column.
    pub index: u32,
    /// Never 0.
    pub value: f32,
}

persisted! {
    /// Which dimensions are dense. It bears on speed alone, never on a distance.
    pub struct Layout {
        dense: Column<Dimension>,
    }
}

/// The layout is chosen from about this many products.
const SAMPLE: usize = 1024;
/// A dimension is dense when one product in this many has it.
const DENSE_ONE_IN: usize = 8;
/// Up to this width, a tail costs more than it saves.
const NARROW: usize = 48;

impl Layout {
    /// The layout that suits `products`, whose vectors `encode` gives.
    pub fn fit(products: &[Node], encode: impl Fn(Node) -> Vec<Feature>) -> Self {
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
        Self { dense: dense.into() }
    }

    /// The dimension of each dense column, sorted.
    pub fn dense(&self) -> &[Dimension] {
        self.dense.all()
    }

    /// Hands each dense value of `vector` to `set` with its column, and leaves the tail.
    pub fn split(&self, vector: &mut Vec<Feature>, mut set: impl FnMut(usize, f64)) {
        let (dense, mut column) = (self.dense(), 0);
        vector.retain(|feature| {
            column += dense[column..].iter().take_while(|&&held| held < feature.dimension).count();
            let is_dense = dense.get(column) == Some(&feature.dimension);
            if is_dense {
                set(column, feature.value);
            }
            !is_dense && feature.value != 0.0
        });
    }
}
