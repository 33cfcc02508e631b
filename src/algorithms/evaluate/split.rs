//! What the protocols share: cases, training orders, and seeded draws.

use super::task::Task;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::{CustomerId, History, Purchase};

/// One request, and the answer that was hidden.
pub struct Case {
    /// The order, day's basket or customer that it is about; the same in every repeat.
    pub subject: usize,
    pub basket: Vec<Node>,
    /// A customer of the whole history.
    pub customer: Option<CustomerId>,
    pub truth: Vec<Node>,
}

/// Orders to learn from, and the cases that they must not have seen.
pub struct Split {
    /// The stem of the file that the training orders are kept in.
    pub name: String,
    pub training: History,
    pub tasks: Vec<(Task, Vec<Case>)>,
    /// The products that count as never sold.
    pub cold: Vec<Node>,
}

/// A repeatable number in [0, 1) for each key.
pub fn draw(seed: u64, key: &[usize]) -> f64 {
    let mix = |hash, &part: &usize| {
        xxhash_rust::xxh3::xxh3_64_with_seed(&(part as u64).to_le_bytes(), hash)
    };
    (key.iter().fold(seed, mix) >> 11) as f64 / (1u64 << 53) as f64
}

/// `items` in an order that depends only on the seed, the key and the items.
pub fn shuffled<T: Copy>(
    seed: u64,
    key: usize,
    items: impl Iterator<Item = T>,
    number: fn(T) -> usize,
) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by_cached_key(|&item| draw(seed, &[key, number(item)]).to_bits());
    items
}

/// The lines of `history` that `keeps` accepts, by order and product. Orders left empty are dropped.
pub fn training(
    catalogue: &Catalogue,
    history: &History,
    keeps: impl Fn(usize, Node) -> bool,
) -> History {
    let purchases = (0..history.order_count()).map(|order| Purchase {
        customer: history.buyer(order).map(|buyer| history.customer_name(buyer)),
        time: history.time(order),
        items: history.lines(order).filter(|line| keeps(order, line.0)).collect(),
    });
    let member = |customer| {
        (
            history.customer_name(customer),
            history.segment_of(customer).map(|segment| history.segment_name(segment)),
        )
    };
    let members = (0..history.customer_count() as u32).map(CustomerId).map(member);
    History::from_purchases(
        catalogue,
        purchases.filter(|purchase| !purchase.items.is_empty()),
        members,
    )
}

/// Whether a product has an own class in common with any of the basket.
pub fn shares_a_class(catalogue: &Catalogue, basket: &[Node], product: Node) -> bool {
    let classes = catalogue.parents(product);
    basket.iter().flat_map(|&item| catalogue.parents(item)).any(|class| classes.contains(class))
}
