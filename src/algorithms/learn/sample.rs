//! A stretch of orders, with what is known of their products.

use super::groups::Membership;
use super::neighbours::Neighbours;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

/// What statistics are drawn from.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub catalogue: &'a Catalogue,
    pub history: &'a History,
    pub memberships: &'a [Membership],
    pub neighbours: &'a Neighbours,
    pub group_count: usize,
    /// The days of the orders to use, which are the earliest.
    pub days: &'a [f32],
    /// By node: products to treat as never sold. Empty for none.
    pub hidden: &'a [bool],
}

impl Sample<'_> {
    pub fn basket(&self, order: usize) -> impl Iterator<Item = Node> {
        let shown = |product: &Node| self.hidden.get(product.index()) != Some(&true);
        self.history.baskets().row(order).iter().copied().filter(shown)
    }

    pub fn today(&self) -> f32 {
        self.days.last().copied().unwrap_or(0.0)
    }
}
