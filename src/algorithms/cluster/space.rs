//! Products as points to be clustered.

use ndarray::Array2;

use super::Points;
use crate::algorithms::encode::{Encoder, Feature, Field, Matrix, Profile, Weights};
use crate::data::catalogue::{Catalogue, Node};

/// The vectors that a clustering works on.
pub struct Space<'a> {
    catalogue: &'a Catalogue,
    encoder: &'a Encoder,
    pub weights: Weights,
    is_scaled: bool,
}

impl<'a> Space<'a> {
    /// Names tell products apart but say little about groups, so they count only where there is
    /// little else, or where they are given a weight.
    pub fn new(
        catalogue: &'a Catalogue,
        encoder: &'a Encoder,
        mut weights: Weights,
        is_scaled: bool,
    ) -> Self {
        let others = encoder.breadth() - encoder.coverage(Field::NAME).round();
        if others >= if is_scaled { 2.0 } else { 1.0 } {
            weights.leave_out(Field::NAME);
        }
        Self { catalogue, encoder, weights, is_scaled }
    }

    pub fn vector(&self, product: Node) -> Vec<Feature> {
        self.weights.apply(match self.is_scaled {
            true => self.encoder.encode(self.catalogue, product),
            false => self.encoder.encode_unscaled(self.catalogue, product),
        })
    }

    pub fn matrix(&self, products: &[Node]) -> Matrix<f64> {
        Matrix::new(products, |product| self.vector(product), |value| value)
    }

    /// For describing clusters of `products`.
    pub fn profile(&self, products: &[Node]) -> Profile<'_> {
        Profile::new(self.encoder, self.catalogue, &self.weights, products)
    }

    /// What the two columns of a matrix measure, if it has no more and both are numbers.
    pub fn axes(&self, matrix: &Matrix<f64>) -> Option<[String; 2]> {
        let dimensions = <[_; 2]>::try_from(&matrix.dense_dimensions[..]).ok()?;
        let is_plane =
            matrix.tail_dimensions.is_empty() && dimensions.iter().all(|d| d.is_number());
        let scale = if self.is_scaled { " (standard score)" } else { "" };
        is_plane.then(|| dimensions.map(|d| format!("{}{scale}", d.field().name(self.catalogue))))
    }
}

impl From<Matrix<f64>> for Points {
    fn from(matrix: Matrix<f64>) -> Self {
        let shape = (matrix.tail.len(), matrix.dense_dimensions.len());
        Self::new(Array2::from_shape_vec(shape, matrix.dense).expect("whole rows"), matrix.tail)
    }
}
