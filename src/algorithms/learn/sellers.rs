//! Recent best sellers, of the shop and of each segment.

use bytemuck::{Pod, Zeroable};

use crate::algorithms::sparse::Accumulator;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Lists, ListsBuilder, persisted};
use crate::data::history::{History, SegmentId};

/// "Recent" is this many days, or as far back as it takes to find this many orders.
const RECENT_DAYS: f32 = 28.0;
const MIN_ORDERS: usize = 1000;

/// A product with the number of recent orders that hold it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Seller {
    pub product: Node,
    pub orders: u32,
}

persisted! {
    /// A list for the shop, and then one for each segment.
    #[derive(Default)]
    pub struct Sellers {
        lists: Lists<Seller>,
        recent_orders: Column<u32>,
    }
}

impl Sellers {
    pub fn count(catalogue: &Catalogue, history: &History, days: &[f32]) -> Self {
        let places = (0..days.len()).flat_map(|order| {
            let segment = history.buyer(order).and_then(|buyer| history.segment_of(buyer));
            segment
                .map(|segment| row(Some(segment)))
                .into_iter()
                .chain([0])
                .map(move |row| (row, order as u32))
        });
        let orders = Lists::from_pairs(history.segments().count() + 1, places);
        let since = days.last().map_or(0.0, |today| today - RECENT_DAYS);
        let (mut lists, mut recent_orders) = (ListsBuilder::default(), Vec::new());
        let mut counts = Accumulator::<u32>::default();
        for orders in orders.iter() {
            let old = orders.partition_point(|&order| days[order as usize] < since);
            let recent = &orders[old.min(orders.len().saturating_sub(MIN_ORDERS))..];
            counts.reset(catalogue.len());
            for product in recent.iter().flat_map(|&order| history.baskets().row(order as usize)) {
                *counts.entry(product.0) += 1;
            }
            // The all-time list is in the order of sales and tie-breaks already.
            let segment = recent_orders.len().checked_sub(1).map(|row| SegmentId(row as u32));
            let seller = |&product: &Node| Seller {
                product,
                orders: counts.get(product.0).copied().unwrap_or(0),
            };
            let mut sellers: Vec<_> = history.best_sellers(segment).iter().map(seller).collect();
            sellers.sort_by_key(|seller| std::cmp::Reverse(seller.orders));
            lists.push(sellers);
            recent_orders.push(recent.len() as u32);
        }
        Self { lists: lists.finish(), recent_orders: recent_orders.into() }
    }

    /// All that has ever sold, by falling recent orders.
    pub fn of(&self, segment: Option<SegmentId>) -> impl Iterator<Item = Seller> {
        self.lists.range(row(segment)).map(|at| self.lists.values().get(at))
    }

    /// How many orders count as recent.
    pub fn recent_orders(&self, segment: Option<SegmentId>) -> u32 {
        self.recent_orders.all().get(row(segment)).copied().unwrap_or(0)
    }
}

fn row(segment: Option<SegmentId>) -> usize {
    segment.map_or(0, |segment| segment.0 as usize + 1)
}
