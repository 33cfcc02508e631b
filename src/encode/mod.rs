//! Attribute vectors.

use crate::catalogue::{Catalogue, Node};
use crate::columns::{Column, persisted};

persisted! {
    /// The scales of a catalogue's attributes, fitted during every load.
    pub struct Encoder {
        scales: Column<f32>,
    }
}

impl Encoder {
    pub fn fit(_catalogue: &Catalogue) -> Self {
        Self { scales: Column::default() }
    }

    /// What `products` (a basket, or a customer's purchases) have in common.
    pub fn taste<'a>(&'a self, catalogue: &'a Catalogue, _products: &[Node]) -> Taste<'a> {
        Taste { catalogue }
    }
}

pub struct Taste<'a> {
    catalogue: &'a Catalogue,
}

impl Taste<'_> {
    /// In [0, 1], from attributes (colour, brand, size…) and not from classes.
    pub fn similarity(&self, _product: Node) -> f32 {
        0.0
    }

    /// What `product` shares with the taste, such as "brand Acme", for a reason.
    pub fn shared(&self, _product: Node) -> Vec<String> {
        Vec::new()
    }
}

/// A value as it is compared: "8GB" equals "8192 MB", and "LGA1700" equals "lga 1700".
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// In the base unit of its dimension; the unit is empty for a plain number.
    Number {
        amount: f64,
        unit: &'static str,
    },
    Text(String),
}

impl Value {
    pub fn parse(text: &str) -> Self {
        Self::Text(text.to_lowercase())
    }
}
