//! The rule that keeps `complete` a list of complements and not of variants.

use rustc_hash::FxHashMap;

use crate::data::catalogue::{Catalogue, Node};

const MOST_OF_A_CLASS: u8 = 2;
const IN_BASKET: u8 = u8::MAX;

/// How many products of each class a list holds.
pub struct Variety<'a> {
    catalogue: &'a Catalogue,
    /// `None` for a list with no such limit.
    counts: Option<FxHashMap<Node, u8>>,
}

/// A product's own classes, less any that is only the parent of another. A class is its own.
fn classes(catalogue: &Catalogue, node: Node) -> impl Iterator<Item = Node> {
    let is_class = catalogue.is_class(node);
    let own = if is_class { &[] } else { catalogue.parents(node) };
    let is_narrowest = move |class: &Node| {
        own.len() == 1 || !own.iter().any(|&other| catalogue.parents(other).contains(class))
    };
    own.iter().copied().filter(is_narrowest).chain(is_class.then_some(node))
}

impl<'a> Variety<'a> {
    /// At most two products of a class, and none of a class in the basket.
    pub fn new(catalogue: &'a Catalogue, basket: &[Node]) -> Self {
        let mut counts = FxHashMap::default();
        for &item in basket {
            match catalogue.is_class(item) {
                true => counts
                    .extend(catalogue.subtree(item).into_iter().map(|class| (class, IN_BASKET))),
                false => counts.extend(
                    catalogue
                        .lineage(catalogue.group(item))
                        .into_iter()
                        .map(|class| (class, IN_BASKET)),
                ),
            }
        }
        Self { catalogue, counts: Some(counts) }
    }

    pub fn unlimited(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, counts: None }
    }

    fn full_class(&self, product: Node) -> Option<(Node, u8)> {
        let counts = self.counts.as_ref()?;
        let counted = |class| Some((class, *counts.get(&class)?));
        classes(self.catalogue, product)
            .filter_map(counted)
            .find(|class| class.1 >= MOST_OF_A_CLASS)
    }

    pub fn has_room_for(&self, product: Node) -> bool {
        self.full_class(product).is_none()
    }

    /// Counts a product that is listed whatever its class.
    pub fn count(&mut self, product: Node) {
        let Some(counts) = &mut self.counts else { return };
        for class in classes(self.catalogue, product) {
            let count = counts.entry(class).or_default();
            *count += u8::from(*count < MOST_OF_A_CLASS);
        }
    }

    /// Counts a product if there is room for it.
    pub fn admit(&mut self, product: Node) -> bool {
        let has_room = self.has_room_for(product);
        if has_room {
            self.count(product);
        }
        has_room
    }

    /// Why there is no room for a product.
    pub fn objection(&self, product: Node) -> Option<String> {
        let (class, count) = self.full_class(product)?;
        let class = self.catalogue.name(class);
        Some(match count {
            IN_BASKET => format!(
                "`complete` leaves out {class}, a class that is in the basket; `likely` does not"
            ),
            _ => {
                format!("`complete` takes two products of a class, and the list has two of {class}")
            }
        })
    }
}
