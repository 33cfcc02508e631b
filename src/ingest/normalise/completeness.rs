//! How much of each product a catalogue has understood.

use serde::Serialize;

use crate::data::catalogue::{Catalogue, Flags, Node};

/// How many of the products that files or writes describe have each of the main fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Completeness {
    /// All of them. Those that only orders mention are not counted.
    pub products: usize,
    /// Those with a name.
    pub name: usize,
    /// Those with a price.
    pub price: usize,
    /// Those in a class.
    pub class: usize,
    /// Those with a count of stock, of their own or of a variant, or known to be sold out.
    pub stock: usize,
}

impl Completeness {
    pub(crate) fn of(catalogue: &Catalogue) -> Self {
        let is_counted = |&node: &Node| catalogue.row(node).stock().is_some();
        let mut counts = Self::default();
        for product in catalogue.products() {
            let row = catalogue.row(product);
            if !row.flags.has(Flags::FROM_ORDERS) {
                let has_stock =
                    is_counted(&product) || catalogue.variants(product).iter().any(is_counted);
                counts.products += 1;
                counts.name += usize::from(row.name.present().is_some());
                counts.price += usize::from(row.price().is_some());
                counts.class += usize::from(!catalogue.parents(product).is_empty());
                counts.stock += usize::from(has_stock || row.flags.has(Flags::SOLD_OUT));
            }
        }
        counts
    }
}
