//! What a file says once it is read: the common language of the importers and the store.

use std::collections::BTreeMap;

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

/// Orders and the products they mention.
#[derive(Clone, Default)]
pub struct Orders {
    pub products: Vec<OrderedProduct>,
    /// One with no lines is cancelled. An id repeats only where it names different orders.
    pub orders: Vec<Order>,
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

/// An id without the `.0` that pandas gives the whole numbers of a column with gaps.
pub fn whole_id(id: &str) -> &str {
    let is_whole = |rest: &&str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
    id.strip_suffix(".0").filter(is_whole).unwrap_or(id)
}
