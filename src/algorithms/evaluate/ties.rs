//! The list on one product's page, judged with no credit for best sellers: a product counts only
//! if later orders hold it with that one far more often than chance would, and its class is another.

use std::ops::Range;

use rayon::prelude::*;

use super::split::{shares_a_class, shuffled};
use crate::algorithms::content::TermIndex;
use crate::algorithms::learn::Observed;
use crate::algorithms::sparse::{Accumulator, ranked, strongest};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::Lists;
use crate::data::history::History;

/// The test orders that an anchor must be in, and what makes a tie: orders, lift and Poisson p-value.
const MIN_ANCHOR_ORDERS: usize = 10;
const MIN_PAIR_ORDERS: f32 = 3.0;
const MIN_LIFT: f32 = 3.0;
const MAX_P: f64 = 1e-3;
/// The places of a list that a page shows without scrolling.
const SHOWN: usize = 4;

/// A simple way to make the list, for `complete` to be measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Baseline {
    /// The log-likelihood ratio of the orders with both.
    Llr,
    /// Those orders over what chance gives, plus two.
    Lift,
    Cosine,
    /// The nearest products by their terms, with no orders.
    Tfidf,
}

/// Some of a shop's orders, by product.
pub struct Period<'a> {
    catalogue: &'a Catalogue,
    history: &'a History,
    orders: Lists<u32>,
}

/// The chance that a Poisson count of this mean reaches `seen`, where that is well above it.
fn poisson_tail(Observed { seen, expected }: Observed) -> f64 {
    let (seen, mean) = (seen as u32, f64::from(expected));
    let first = (1..=seen).map(|k| (mean / f64::from(k)).ln()).sum::<f64>() - mean;
    let terms = (seen + 1..seen + 40).scan(1.0, |term, k| {
        *term *= mean / f64::from(k);
        Some(*term)
    });
    first.exp() * (1.0 + terms.sum::<f64>())
}

impl<'a> Period<'a> {
    pub fn new(catalogue: &'a Catalogue, history: &'a History, orders: Range<usize>) -> Self {
        let lines = orders.flat_map(|order| {
            history.baskets().row(order).iter().map(move |p| (p.index(), order as u32))
        });
        Self { catalogue, history, orders: Lists::from_pairs(catalogue.len(), lines) }
    }

    fn sales(&self, product: Node) -> f32 {
        self.orders.range(product.index()).len() as f32
    }

    fn is_other(&self, anchor: Node, product: Node) -> bool {
        product != anchor && !shares_a_class(self.catalogue, &[anchor], product)
    }

    /// The products of other classes that share an order with the anchor.
    fn pairs(&self, anchor: Node, counts: &mut Accumulator<f32>) -> Vec<(Node, Observed)> {
        counts.reset(self.catalogue.len());
        let mut company = 0.0;
        for &order in self.orders.row(anchor.index()) {
            let basket = self.history.baskets().row(order as usize);
            company += (basket.len() - 1) as f32;
            basket.iter().for_each(|product| *counts.entry(product.0) += 1.0);
        }
        let per_sale = company / self.orders.values().len().max(1) as f32;
        let pairs = counts.iter().map(|(product, &seen)| (Node(product), seen));
        let others = pairs.filter(|pair| self.is_other(anchor, pair.0));
        others
            .map(|(product, seen)| {
                (product, Observed { seen, expected: per_sale * self.sales(product) })
            })
            .collect()
    }

    /// Up to `limit` products that sold enough, each with its ties, which may be none.
    pub fn ties(&self, seed: u64, limit: usize) -> Vec<(Node, Vec<Node>)> {
        let sold = self
            .catalogue
            .products()
            .filter(|p| self.orders.range(p.index()).len() >= MIN_ANCHOR_ORDERS);
        let mut anchors = shuffled(seed, 0, sold, Node::index);
        anchors.truncate(limit);
        let is_tie = |pair: Observed| {
            pair.seen >= MIN_PAIR_ORDERS.max(MIN_LIFT * pair.expected) && poisson_tail(pair) < MAX_P
        };
        let ties = |counts: &mut _, anchor| {
            (
                anchor,
                self.pairs(anchor, counts)
                    .into_iter()
                    .filter(|pair| is_tie(pair.1))
                    .map(|pair| pair.0)
                    .collect(),
            )
        };
        anchors.into_par_iter().map_init(Accumulator::default, ties).collect()
    }

    /// A baseline's list of `n` for each anchor.
    pub fn lists(
        &self,
        baseline: Baseline,
        terms: &TermIndex,
        anchors: &[Node],
        n: usize,
    ) -> Vec<Vec<Node>> {
        let list = |sums: &mut Accumulator<f32>, &anchor: &Node| {
            let by_orders = |sums, score: &dyn Fn(Node, Observed) -> f32| -> Vec<_> {
                self.pairs(anchor, sums)
                    .into_iter()
                    .map(|(p, pair)| ranked(score(p, pair), p.0))
                    .collect()
            };
            let mut keys = match baseline {
                Baseline::Llr => by_orders(sums, &|_, pair| pair.surprise()),
                Baseline::Lift => by_orders(sums, &|_, pair| pair.seen / (pair.expected + 2.0)),
                Baseline::Cosine => by_orders(sums, &|p, pair| {
                    pair.seen / (self.sales(anchor) * self.sales(p) + 1.0).sqrt()
                }),
                Baseline::Tfidf => {
                    let document = terms.document(self.catalogue, anchor);
                    terms.search(self.catalogue, (anchor, &document), usize::MAX / 2, sums);
                    let others = sums.iter().filter(|found| self.is_other(anchor, Node(found.0)));
                    others.map(|(product, &cosine)| ranked(cosine, product)).collect()
                }
            };
            strongest(&mut keys, n).map(|best| Node(best.number)).collect()
        };
        anchors.par_iter().map_init(Accumulator::default, list).collect()
    }
}

/// The hits of a list of `n` over the most that it could have. `ties` is not empty.
pub fn tie_recall(ties: &[Node], list: &[Node], n: usize) -> f64 {
    list.iter().take(n).filter(|product| ties.contains(product)).count() as f64
        / n.min(ties.len()) as f64
}

/// The largest share of lists that show one product in their first places.
pub fn exposure(lists: &[Vec<Node>]) -> f64 {
    let mut shown: Vec<_> = lists.iter().flat_map(|list| list.iter().take(SHOWN)).collect();
    shown.sort_unstable();
    shown.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0) as f64
        / lists.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_is_poissons() {
        // One less the terms below the count, from the definition.
        let expected = 1.0 - (-0.5f64).exp() * (1.0 + 0.5 + 0.125);
        assert!((poisson_tail(Observed { seen: 3.0, expected: 0.5 }) - expected).abs() < 1e-12);
    }

    #[test]
    fn recall_is_over_what_a_list_can_hold_and_exposure_over_its_first_places() {
        let nodes = |numbers: &[u32]| Vec::from_iter(numbers.iter().copied().map(Node));
        assert_eq!(tie_recall(&nodes(&[1, 2, 3]), &nodes(&[9, 2, 3]), 2), 0.5);
        assert_eq!(
            exposure(&[nodes(&[1, 2, 3, 4, 5]), nodes(&[5, 1]), nodes(&[5]), nodes(&[])]),
            0.5
        );
    }
}
