//! The groups that a product's statistics back off to when it has few sales of its own.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::data::catalogue::{Attribute, Catalogue, Node};
use crate::data::columns::{Column, persisted};
use crate::data::history::History;

/// The same class, maker and second attribute: flavours of one yogurt.
pub const RANGE: usize = 0;
/// The same class and maker.
pub const LINE: usize = 1;
pub const CLASS: usize = 2;
/// The parent of the class.
pub const FAMILY: usize = 3;
/// The same maker, in any class.
pub const MAKER: usize = 4;
pub const LEVELS: usize = 5;

/// A product's group at each level. Groups of all levels share one numbering.
pub type Membership = [u32; LEVELS];
pub const NO_GROUP: u32 = 0;

persisted! {
    /// The numbering of groups.
    #[derive(Default)]
    pub struct Groups {
        /// The "maker" and the second attribute: those that buyers keep to most, by any name.
        attributes: Column<Attribute>,
        /// Sorted; a group's number is its place here.
        keys: Column<u64>,
        /// By node.
        memberships: Column<Membership>,
    }
}

impl Groups {
    pub fn fit(catalogue: &Catalogue, history: &History) -> Self {
        let attributes = telling_attributes(catalogue, history);
        let keys_of = |node| match catalogue.is_product(Node(node)) {
            true => keys(catalogue, &attributes, Node(node)),
            false => [0; LEVELS],
        };
        let held: Vec<_> = (0..catalogue.len() as u32).into_par_iter().map(keys_of).collect();
        let mut numbers: FxHashMap<u64, u32> = FxHashMap::from_iter([(0, NO_GROUP)]);
        numbers.extend(held.as_flattened().iter().map(|&key| (key, NO_GROUP)));
        let mut sorted: Vec<_> = numbers.keys().copied().collect();
        sorted.par_sort_unstable();
        numbers.extend(sorted.iter().copied().zip(0..));
        let memberships: Vec<_> =
            held.par_iter().map(|keys| keys.map(|key| numbers[&key])).collect();
        Self { attributes: attributes.into(), keys: sorted.into(), memberships: memberships.into() }
    }

    /// By node.
    pub fn memberships(&self) -> &[Membership] {
        self.memberships.all()
    }

    pub fn count(&self) -> usize {
        self.keys.len()
    }

    /// The attribute that lines and makers are told by.
    pub fn maker(&self) -> Option<Attribute> {
        self.attributes.all().first().copied()
    }

    /// The groups of a product that was added after the fit.
    pub fn membership(&self, catalogue: &Catalogue, product: Node) -> Membership {
        let number = |key| {
            crate::algorithms::sparse::position(&self.keys, key).map_or(NO_GROUP, |at| at as u32)
        };
        keys(catalogue, self.attributes.all(), product).map(number)
    }
}

fn keys(catalogue: &Catalogue, attributes: &[Attribute], product: Node) -> [u64; LEVELS] {
    let class = catalogue.main_class(product);
    let of_class = |class: Node| xxh3_64_with_seed(&class.0.to_le_bytes(), 0);
    let narrowed = |seed: u64, rank: usize| {
        let value = catalogue.values(product, *attributes.get(rank)?).next()?;
        Some(xxh3_64_with_seed(value.as_bytes(), seed))
    };
    let line = class.and_then(|class| narrowed(of_class(class), 0));
    let maker = narrowed(0, 0);
    let mut keys = [None; LEVELS];
    keys[RANGE] = line.or(maker).and_then(|line| narrowed(line, 1));
    keys[LINE] = line;
    keys[CLASS] = class.map(of_class);
    keys[FAMILY] = class.and_then(|class| catalogue.main_class(class)).map(of_class);
    keys[MAKER] = maker;
    // The level leads, which keeps each level's groups together in memory.
    std::array::from_fn(|level| keys[level].map_or(0, |key| (level as u64 + 1) << 60 | key >> 4))
}

/// The two attributes on which products of one class agree most within an order, beyond how
/// often they agree across orders.
fn telling_attributes(catalogue: &Catalogue, history: &History) -> Vec<Attribute> {
    const SAMPLED_LINES: usize = 60_000;
    let mut agreed = vec![[0.0f32; 2]; catalogue.attribute_count()];
    let mut values = vec![rustc_hash::FxHashSet::default(); catalogue.attribute_count()];
    // Both start above zero, so that a handful of pairs decides little.
    let mut pairs = [20.0f32; 2];
    let mut latest = FxHashMap::default();
    let orders = (0..history.order_count()).rev();
    let lines = orders.flat_map(|at| history.baskets().row(at).iter().map(move |&p| (at, p)));
    for (order, product) in lines.take(SAMPLED_LINES) {
        let before = latest.insert(catalogue.main_class(product), (order, product));
        let Some((other_order, other)) = before.filter(|before| before.1 != product) else {
            continue;
        };
        let apart = usize::from(order != other_order);
        pairs[apart] += 1.0;
        let theirs = catalogue.facts(other);
        for set in catalogue.facts(product).chunk_by(|a, b| a.attribute == b.attribute) {
            let attribute = set[0].attribute.0 as usize;
            values[attribute].insert(set[0].value);
            agreed[attribute][apart] += f32::from(u8::from(theirs.binary_search(&set[0]).is_ok()));
        }
    }
    // Agreement on one of many values says more than on one of two.
    let worth = |at: usize| {
        let excess = agreed[at][0] / pairs[0] - agreed[at][1] / pairs[1];
        excess.max(0.02 * agreed[at][0] / pairs[0]) * (values[at].len().max(1) as f32).ln()
    };
    let mut ranked: Vec<_> = (0..agreed.len()).filter(|&at| worth(at) > 0.0).collect();
    ranked.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
    ranked.into_iter().take(2).map(|at| Attribute(at as u32)).collect()
}
