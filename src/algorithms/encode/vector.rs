//! Sparse vectors, whose dimensions are named by field and word and so need no vocabulary.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::Field;

/// A field in the upper bits, so that a sorted vector is grouped by field.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct Dimension(u64);

const WORD_BITS: u32 = 42;

impl Dimension {
    /// The value of a numeric field.
    pub fn number(field: Field) -> Self {
        Self(u64::from(field.0) << WORD_BITS)
    }

    /// Set on the products that lack a common field, or that have a rare one.
    pub fn exception(field: Field) -> Self {
        Self(Self::number(field).0 | 1)
    }

    pub fn word(field: Field, hash: u64) -> Self {
        Self(Self::number(field).0 | (hash >> (64 - WORD_BITS)).max(2))
    }

    pub fn field(self) -> Field {
        Field((self.0 >> WORD_BITS) as u32)
    }

    pub fn is_number(self) -> bool {
        self == Self::number(self.field())
    }

    pub fn is_exception(self) -> bool {
        self == Self::exception(self.field())
    }

    pub(super) fn bucket(self, buckets: usize) -> usize {
        (self.0 % buckets as u64) as usize
    }
}

/// One entry of a vector. A vector is a slice of these, sorted by dimension.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Feature {
    pub dimension: Dimension,
    pub value: f64,
}

/// The difference of two vectors, in the order of the dimensions that either has.
pub fn differences<'a>(
    mut a: &'a [Feature],
    mut b: &'a [Feature],
) -> impl Iterator<Item = Feature> + 'a {
    std::iter::from_fn(move || {
        let dimension = match (a.first(), b.first()) {
            (Some(a), Some(b)) => a.dimension.min(b.dimension),
            (a, b) => a.or(b)?.dimension,
        };
        let take = |vector: &mut &[Feature]| match vector.split_first() {
            Some((first, rest)) if first.dimension == dimension => {
                *vector = rest;
                first.value
            }
            _ => 0.0,
        };
        Some(Feature { dimension, value: take(&mut a) - take(&mut b) })
    })
}

pub fn squared_distance(a: &[Feature], b: &[Feature]) -> f64 {
    differences(a, b).fold(0.0, |sum, gap| sum + gap.value * gap.value)
}

/// The mean of some vectors; empty if there are none.
pub fn mean(vectors: impl ExactSizeIterator<Item = impl AsRef<[Feature]>>) -> Vec<Feature> {
    let (count, mut sums) = (vectors.len() as f64, FxHashMap::<Dimension, f64>::default());
    for vector in vectors {
        vector.as_ref().iter().for_each(|f| *sums.entry(f.dimension).or_default() += f.value);
    }
    let means = sums.into_iter().map(|(dimension, sum)| Feature { dimension, value: sum / count });
    let mut mean: Vec<_> = means.collect();
    mean.sort_unstable_by_key(|feature| feature.dimension);
    mean
}
