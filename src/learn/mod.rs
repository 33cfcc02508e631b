//! What orders teach.

use crate::catalogue::Catalogue;
use crate::columns::{Column, persisted};
use crate::history::History;

persisted! {
    /// Statistics and weights, fitted during every load.
    pub struct Model {
        weights: Column<f32>,
    }
}

impl Model {
    pub fn fit(_catalogue: &Catalogue, _history: &History) -> Self {
        Self { weights: Column::default() }
    }
}
