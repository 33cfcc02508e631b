//! Who bought what and when, over the catalogue's nodes.

use rustc_hash::FxHashMap;

use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Dictionary, Interner, Lists, ListsBuilder, persisted};
use crate::data::money::Money;
use crate::data::source::{Customer, Orders, pseudonym, whole_id};

/// The number of a customer in a [`History`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CustomerId(pub u32);

/// The number of a segment in a [`History`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentId(pub u32);

const ABSENT: u32 = u32::MAX;
const UNKNOWN: i64 = i64::MIN;

persisted! {
    /// Orders numbered from the oldest. Undated ones come first, in the order of their ids.
    #[derive(Clone, Default)]
    pub struct History {
        baskets: Lists<Node>,
        /// Parallel to the values of `baskets`.
        paid: Column<i64>,
        times: Column<i64>,
        buyers: Column<u32>,
        customers: Dictionary,
        orders_by_customer: Lists<u32>,
        customer_segments: Column<u32>,
        segments: Dictionary,
        sales: Column<u32>,
        /// Products by falling number of orders, for the shop and then for each segment.
        best_sellers: Lists<Node>,
    }
}

/// One order, as [`History::from_purchases`] takes it.
pub struct Purchase<'a> {
    pub customer: Option<&'a str>,
    pub time: Option<i64>,
    /// Products, never variants, with the price paid for one.
    pub items: Vec<(Node, Option<Money>)>,
}

impl History {
    pub fn new(catalogue: &Catalogue, orders: &Orders, customers: &[Customer]) -> Self {
        let nodes: Vec<Option<Node>> = (orders.products.iter())
            .map(|product| Some(catalogue.group(catalogue.ordered_product(&product.key)?)))
            .collect();
        let mut sorted: Vec<_> = orders.orders.iter().filter(|o| !o.lines.is_empty()).collect();
        // Shorter ids first, so that numbered orders keep their sequence.
        sorted.sort_unstable_by_key(|order| (order.time, order.id.len(), order.id.as_str()));
        let purchases = sorted.into_iter().map(|order| Purchase {
            customer: order.customer.as_deref(),
            time: order.time,
            items: (order.lines.iter())
                .filter_map(|line| Some((nodes[line.product as usize]?, line.price)))
                .collect(),
        });
        let members = customers.iter().map(|c| (c.id.as_str(), c.segment.as_deref()));
        Self::from_purchases(catalogue, purchases, members)
    }

    /// A history of `purchases`, oldest first, and of customers with their segments.
    pub fn from_purchases<'a>(
        catalogue: &Catalogue,
        purchases: impl Iterator<Item = Purchase<'a>>,
        members: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Self {
        let (mut customers, mut segments) = (Interner::default(), Interner::default());
        let mut baskets = ListsBuilder::default();
        let (mut paid, mut times, mut buyers) = (Vec::new(), Vec::new(), Vec::new());
        let mut sales = vec![0; catalogue.len()];
        for mut purchase in purchases {
            purchase.items.sort_unstable();
            purchase.items.dedup_by_key(|item| item.0);
            baskets.push(purchase.items.iter().map(|item| item.0));
            for &(product, price) in &purchase.items {
                sales[product.index()] += 1;
                paid.push(price.map_or(UNKNOWN, Money::units));
            }
            times.push(purchase.time.unwrap_or(UNKNOWN));
            buyers.push(purchase.customer.map_or(ABSENT, |id| customers.intern(id)));
        }
        let mut spellings = FxHashMap::default();
        let mut customer_segments = vec![ABSENT; customers.len()];
        for (id, segment) in members {
            let customer = customers.intern(id) as usize;
            customer_segments.resize(customers.len(), ABSENT);
            customer_segments[customer] = segment.map_or(ABSENT, |name| {
                *spellings.entry(name.to_lowercase()).or_insert_with(|| segments.intern(name))
            });
        }
        let known = buyers.iter().zip(0..).filter(|&(&buyer, _)| buyer != ABSENT);
        let by_customer = known.map(|(&buyer, order)| (buyer as usize, order));
        let mut history = Self {
            baskets: baskets.finish(),
            paid: paid.into(),
            times: times.into(),
            orders_by_customer: Lists::from_pairs(customers.len(), by_customer),
            buyers: buyers.into(),
            customers: customers.finish(),
            customer_segments: customer_segments.into(),
            segments: segments.finish(),
            sales: sales.into(),
            best_sellers: Lists::default(),
        };
        history.best_sellers = history.rank_sellers(catalogue);
        history
    }

    fn rank_sellers(&self, catalogue: &Catalogue) -> Lists<Node> {
        let mut counts = vec![FxHashMap::<Node, u32>::default(); self.segments.len() + 1];
        let sold = catalogue.nodes().map(|node| (node, self.sales(node)));
        counts[0].extend(sold.filter(|&(_, orders)| orders > 0));
        for (order, basket) in self.baskets.iter().enumerate() {
            if let Some(segment) = self.buyer(order).and_then(|buyer| self.segment_of(buyer)) {
                let counts = &mut counts[segment.0 as usize + 1];
                basket.iter().for_each(|&product| *counts.entry(product).or_default() += 1);
            }
        }
        let ranked = |counts: FxHashMap<Node, u32>| {
            let mut sellers: Vec<_> = counts.into_iter().collect();
            sellers
                .sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| catalogue.tie_break(a.0, b.0)));
            sellers.into_iter().map(|seller| seller.0)
        };
        counts.into_iter().map(ranked).collect()
    }

    /// The distinct products of each order, sorted.
    pub fn baskets(&self) -> &Lists<Node> {
        &self.baskets
    }

    pub fn order_count(&self) -> usize {
        self.baskets.len()
    }

    /// The products of an order, with the price paid for one.
    pub fn lines(&self, order: usize) -> impl Iterator<Item = (Node, Option<Money>)> {
        let paid = self.paid.slice(self.baskets.range(order)).iter();
        let prices = paid.map(|&units| (units != UNKNOWN).then_some(Money::from_units(units)));
        self.baskets.row(order).iter().copied().zip(prices)
    }

    /// Seconds since 1970.
    pub fn time(&self, order: usize) -> Option<i64> {
        Some(self.times.get(order)).filter(|&time| time != UNKNOWN)
    }

    pub fn buyer(&self, order: usize) -> Option<CustomerId> {
        Some(self.buyers.get(order)).filter(|&buyer| buyer != ABSENT).map(CustomerId)
    }

    pub fn customer_count(&self) -> usize {
        self.customers.len()
    }

    pub fn find_customer(&self, id: &str) -> Option<CustomerId> {
        let find = |id: &str| self.customers.find(id);
        find(id).or_else(|| find(whole_id(id))).or_else(|| find(&pseudonym(id))).map(CustomerId)
    }

    pub fn customer_name(&self, customer: CustomerId) -> &str {
        self.customers.get(customer.0)
    }

    /// A customer's orders, oldest first.
    pub fn orders_of(&self, customer: CustomerId) -> &[u32] {
        self.orders_by_customer.row(customer.0 as usize)
    }

    /// The distinct products that a customer has bought, latest first.
    pub fn purchases(&self, customer: CustomerId) -> Vec<Node> {
        let mut seen = rustc_hash::FxHashSet::default();
        let orders = self.orders_of(customer).iter().rev();
        let products = orders.flat_map(|&order| self.baskets.row(order as usize));
        products.copied().filter(|&product| seen.insert(product)).collect()
    }

    pub fn segment_of(&self, customer: CustomerId) -> Option<SegmentId> {
        let segment = self.customer_segments.get(customer.0 as usize);
        (segment != ABSENT).then_some(SegmentId(segment))
    }

    pub fn segments(&self) -> impl Iterator<Item = (SegmentId, &str)> {
        (0..).map(SegmentId).zip(self.segments.iter())
    }

    pub fn segment_name(&self, segment: SegmentId) -> &str {
        self.segments.get(segment.0)
    }

    /// The number of orders that hold a product.
    pub fn sales(&self, product: Node) -> u32 {
        if product.index() < self.sales.len() { self.sales.get(product.index()) } else { 0 }
    }

    /// Every product that the shop, or a segment's members, have sold; best seller first.
    pub fn best_sellers(&self, segment: Option<SegmentId>) -> &[Node] {
        self.best_sellers.row(segment.map_or(0, |segment| segment.0 as usize + 1))
    }
}
