//! The posted orders that wait for a checkpoint. Each counts at once for its own customer.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{CustomerId, History, UNKNOWN, node_of, sort_distinct};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::Persist;
use crate::data::columns::part::{PartReader, PartWriter};
use crate::data::customer;
use crate::data::money::Money;
use crate::data::source::{Line, Orders};

/// Each view has its own copy, and a write copies only the shard that it changes.
const SHARDS: usize = 256;

type Shard = FxHashMap<Arc<str>, Vec<Arc<Orders>>>;

/// By customer.
#[derive(Clone)]
pub struct Posted {
    shards: [Arc<Shard>; SHARDS],
    count: usize,
}

impl Default for Posted {
    fn default() -> Self {
        let empty = Arc::default();
        Self { shards: std::array::from_fn(|_| Arc::clone(&empty)), count: 0 }
    }
}

fn shard_of(customer: &str) -> usize {
    xxh3_64(customer.as_bytes()) as usize % SHARDS
}

impl Posted {
    /// Adds a list of one order.
    pub fn push(&mut self, posted: Orders) {
        self.count += 1;
        if let Some(customer) = posted.orders[0].customer.as_deref() {
            let shard = Arc::make_mut(&mut self.shards[shard_of(customer)]);
            shard.entry(customer.into()).or_default().push(posted.into());
        }
    }

    /// Guests' orders included.
    pub fn count(&self) -> usize {
        self.count
    }

    /// In the order in which they came.
    fn of(&self, customer: &str) -> &[Arc<Orders>] {
        self.shards[shard_of(customer)].get(customer).map_or(&[], Vec::as_slice)
    }
}

/// One customer's orders that wait for a checkpoint, numbered on from the others. They are in no
/// count or statistic, and are never saved.
#[derive(Clone, Default)]
pub(super) struct Waiting {
    /// The number of a new customer is the next free one.
    pub customer: Option<(CustomerId, String)>,
    /// All of the customer's orders, oldest first.
    pub orders: Vec<u32>,
    pub times: Vec<Option<i64>>,
    pub baskets: Vec<Vec<Node>>,
    pub paid: Vec<Vec<i64>>,
}

impl Persist for Waiting {
    fn write<'a>(&'a self, _: &mut PartWriter<'a>) {}

    fn read(_: &mut PartReader) -> Option<Self> {
        Some(Self::default())
    }
}

impl History {
    /// This history with the `posted` orders of the customer called `id` among their own.
    pub fn with_posted(&self, id: &str, posted: &Posted, catalogue: &Catalogue) -> Cow<'_, Self> {
        if posted.count() == 0 {
            return Cow::Borrowed(self);
        }
        let known = self.find_customer(id);
        let name = known.map(|known| self.customer_name(known).to_owned());
        let name = name.or_else(|| customer::spellings(id, self.inputs.0.1).into_iter().next());
        let Some(name) = name.filter(|name| !posted.of(name).is_empty()) else {
            return Cow::Borrowed(self);
        };
        let mut waiting = Waiting::default();
        let mut orders = known.map_or(Vec::new(), |known| self.orders_of(known).to_vec());
        for (posted, number) in posted.of(&name).iter().zip(self.order_count() as u32..) {
            let order = &posted.orders[0];
            let item = |line: &Line| {
                Some((node_of(catalogue, &posted.products[line.product as usize])?, line.price))
            };
            let mut items = order.lines.iter().filter_map(item).collect();
            sort_distinct(&mut items);
            waiting.baskets.push(items.iter().map(|item| item.0).collect());
            waiting.paid.push(items.iter().map(|it| it.1.map_or(UNKNOWN, Money::units)).collect());
            waiting.times.push(order.time);
            orders.push(number);
        }
        waiting.customer = Some((known.unwrap_or(CustomerId(self.customer_count() as u32)), name));
        let mut history = Self { waiting, ..self.clone() };
        orders.sort_by_key(|&order| history.time(order as usize));
        history.waiting.orders = orders;
        Cow::Owned(history)
    }

    /// The place of an order among those that wait.
    pub(super) fn waiting_place(&self, order: usize) -> Option<usize> {
        order.checked_sub(self.order_count())
    }

    /// The id of the customer whose orders wait, if this is that customer.
    pub(super) fn waiting_name(&self, customer: CustomerId) -> Option<&str> {
        self.waiting.customer.as_ref().filter(|held| held.0 == customer).map(|held| &*held.1)
    }
}
