//! What a file says once it is read: the common language of the importers and the store.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::money::Money;
use crate::data::rdf::Document;

/// One file, read.
#[derive(Default)]
pub struct Source {
    /// Loading a source of the same name again replaces its statements.
    pub name: String,
    /// What the file was taken to be, such as "Shopify products".
    pub kind: String,
    pub document: Document,
    pub orders: Orders,
    pub customers: Vec<Customer>,
}

impl Source {
    /// Makes one source of two files.
    pub fn absorb(&mut self, later: Self) {
        if !self.kind.contains(&later.kind) {
            self.kind = format!("{}, {}", self.kind, later.kind);
        }
        self.document.append(&later.document);
        self.orders.merge(later.orders);
        self.customers.extend(later.customers);
    }
}

/// Orders and the products they mention.
#[derive(Clone, Default)]
pub struct Orders {
    pub products: Vec<OrderedProduct>,
    /// Each id once. An order replaces a stored order of the same id; with no lines, it removes it.
    pub orders: Vec<Order>,
}

impl Orders {
    /// Adds `later` orders, replacing those with the same id.
    pub fn merge(&mut self, mut later: Orders) {
        if self.orders.is_empty() {
            *self = later;
            return;
        }
        let known: FxHashMap<_, _> =
            self.products.iter().map(|product| product.key.clone()).zip(0..).collect();
        let place = |product: OrderedProduct| match known.get(&product.key) {
            Some(&place) => {
                let held: &mut OrderedProduct = &mut self.products[place as usize];
                (held.name, held.price) =
                    (product.name.or(held.name.take()), product.price.or(held.price));
                place
            }
            None => {
                self.products.push(product);
                self.products.len() as u32 - 1
            }
        };
        let places: Vec<u32> = later.products.into_iter().map(place).collect();
        let lines = later.orders.iter_mut().flat_map(|order| &mut order.lines);
        lines.for_each(|line| line.product = places[line.product as usize]);
        let replaced: FxHashSet<_> = later.orders.iter().map(|order| &order.id).collect();
        self.orders.retain(|order| !replaced.contains(&order.id));
        self.orders.append(&mut later.orders);
    }
}

/// A product as orders know it. It joins the catalogue if no id, alias or name there matches.
#[derive(Clone, Debug, PartialEq)]
pub struct OrderedProduct {
    /// The id; for lines that have none, the name.
    pub key: String,
    pub name: Option<String>,
    /// What it usually sold for.
    pub price: Option<Money>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub id: String,
    pub customer: Option<String>,
    /// Seconds since 1970, UTC.
    pub time: Option<i64>,
    /// Purchases only: returns are left out.
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// A position in [`Orders::products`].
    pub product: u32,
    pub quantity: f32,
    /// Paid for one.
    pub price: Option<Money>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Customer {
    pub id: String,
    pub segment: Option<String>,
    pub attributes: BTreeMap<String, String>,
}

/// The id of a customer whom a file knows only by e-mail address or name, which is never stored.
pub fn pseudonym(contact: &str) -> String {
    format!("c-{:016x}", xxhash_rust::xxh3::xxh3_64(contact.trim().to_lowercase().as_bytes()))
}

/// An id without the `.0` that pandas gives the whole numbers of a column with gaps.
pub fn whole_id(id: &str) -> &str {
    let is_whole = |rest: &&str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
    id.strip_suffix(".0").filter(is_whole).unwrap_or(id)
}
