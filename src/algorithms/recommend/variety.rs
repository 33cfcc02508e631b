//! The rules that keep a list one of complements, and not of variants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ask::Ask;
use crate::algorithms::content::Labels;
use crate::algorithms::filter::narrowest_classes;
use crate::data::catalogue::{Catalogue, Node};

/// The products of one class that `complete` lists, unless the request says otherwise.
const MAX_PER_CLASS: usize = 2;
const IN_BASKET: usize = usize::MAX;

/// The classes and titles that a list holds.
pub struct Variety<'a> {
    catalogue: &'a Catalogue,
    labels: &'a Labels,
    max_per_class: usize,
    counts: FxHashMap<Node, usize>,
    titles: FxHashSet<u32>,
}

impl<'a> Variety<'a> {
    /// A few products of a class and one of a title, and none of a class in the basket.
    pub fn new(ask: &Ask<'a>) -> Self {
        let Ask { catalogue, basket, .. } = *ask;
        let barred = |&item: &Node| match catalogue.is_class(item) {
            true => catalogue.subtree(item),
            // A gaming laptop is a laptop. What is filed under a whole department could be anything.
            false => {
                let own = catalogue.parents(catalogue.group(item)).iter();
                own.clone()
                    .chain(own.flat_map(|&class| catalogue.parents(class)))
                    .copied()
                    .collect()
            }
        };
        Self {
            catalogue,
            labels: &ask.content.labels,
            max_per_class: ask.eligible.max_per_class().unwrap_or(MAX_PER_CLASS),
            counts: basket.iter().flat_map(barred).map(|class| (class, IN_BASKET)).collect(),
            titles: FxHashSet::default(),
        }
    }

    fn full_class(&self, product: Node) -> Option<(Node, usize)> {
        let counted = |class| Some((class, *self.counts.get(&class)?));
        narrowest_classes(self.catalogue, product)
            .filter_map(counted)
            .find(|class| class.1 >= self.max_per_class)
    }

    pub fn has_room_for(&self, product: Node) -> bool {
        self.full_class(product).is_none()
    }

    /// Counts a product that a need calls for, whatever its class, unless its title is listed.
    pub fn admit_needed(&mut self, product: Node) -> bool {
        let is_new = self.titles.insert(self.labels.of(self.catalogue, product).title);
        for class in narrowest_classes(self.catalogue, product).filter(|_| is_new) {
            let count = self.counts.entry(class).or_default();
            *count = count.saturating_add(1);
        }
        is_new
    }

    /// Counts a product if there is room for it.
    pub fn admit(&mut self, product: Node) -> bool {
        self.has_room_for(product) && self.admit_needed(product)
    }

    /// Why there is no room for a product.
    pub fn objection(&self, product: Node) -> Option<String> {
        let is_repeat = self.titles.contains(&self.labels.of(self.catalogue, product).title);
        match self.full_class(product).map(|(class, count)| (self.catalogue.name(class), count)) {
            Some((class, IN_BASKET)) => Some(format!(
                "complete leaves out {class}, a class that is in the basket; `strategy=likely` does not"
            )),
            Some((class, count)) => {
                Some(format!("the list has {count} of {class}; `max_per_class` allows more"))
            }
            None => is_repeat.then(|| "the list has a product of the same title".into()),
        }
    }
}
