//! How much each field counts towards a distance.

use std::collections::BTreeMap;

use super::{Encoder, Feature, Field};
use crate::data::catalogue::{Catalogue, LookupError};

/// Factors on the squared distance of some fields; the others have 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(BTreeMap<Field, f64>);

/// Larger weights would drown every other field in rounding.
const HEAVIEST: f64 = 1e4;

/// A weight that cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
pub enum WeightError {
    /// No attribute has the name.
    #[error(transparent)]
    Unknown(#[from] LookupError),
    /// The weight is negative, too large or no number.
    #[error("the weight of {0:?} must be a number from 0 to {HEAVIEST}")]
    OutOfRange(String),
}

impl Weights {
    /// Weights by the names of attributes, or `class`, `name`, `price` and `year`.
    pub fn named(catalogue: &Catalogue, named: &[(String, f64)]) -> Result<Self, WeightError> {
        let resolve = |(name, weight): &(String, f64)| match (0.0..=HEAVIEST).contains(weight) {
            true => Ok((Field::find(catalogue, name)?, *weight)),
            false => Err(WeightError::OutOfRange(name.clone())),
        };
        named.iter().map(resolve).collect::<Result<_, _>>().map(Self)
    }

    /// The weight of a field.
    pub fn of(&self, field: Field) -> f64 {
        self.0.get(&field).copied().unwrap_or(1.0)
    }

    /// The fields that were given a weight.
    pub fn given(&self) -> impl Iterator<Item = (Field, f64)> {
        self.0.iter().map(|(&field, &weight)| (field, weight))
    }

    /// Leaves a field out, unless it was given a weight.
    pub fn leave_out(&mut self, field: Field) {
        self.0.entry(field).or_insert(0.0);
    }

    /// Multiplies the weight of a field.
    pub fn multiply(&mut self, field: Field, factor: f64) {
        *self.0.entry(field).or_insert(1.0) *= factor;
    }

    /// Stretches a vector, so that plain distances between stretched vectors are weighted ones.
    pub fn apply(&self, mut vector: Vec<Feature>) -> Vec<Feature> {
        for (field, weight) in self.given() {
            let start = vector.partition_point(|feature| feature.dimension.field() < field);
            let end = vector.partition_point(|feature| feature.dimension.field() <= field);
            if weight == 0.0 {
                vector.drain(start..end);
            } else {
                vector[start..end].iter_mut().for_each(|feature| feature.value *= weight.sqrt());
            }
        }
        vector
    }

    /// About half the squared distance of two unrelated products.
    pub fn total(&self, encoder: &Encoder) -> f64 {
        let change = |(field, weight): (Field, f64)| (weight - 1.0) * encoder.coverage(field);
        let changes: f64 = self.given().map(change).sum();
        (encoder.breadth() + encoder.coverage(Field::CLASS) + changes).max(1.0)
    }
}
