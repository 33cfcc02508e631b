//! Each product's nearest neighbours by its terms, and by its id. They stand in for sales where a
//! product has none, and for classes where a shop has none.
//!
//! Unlike `similar`, this may be rough but must take microseconds: only a product's rarest terms
//! are followed.

use rayon::prelude::*;

use crate::algorithms::content::TermIndex;
use crate::algorithms::sparse::{Accumulator, Weighted, ranked, strongest};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Lists, persisted};
use crate::data::history::History;

/// How many postings a search reads.
const REACH: usize = 1000;
/// The best sellers have their neighbours stored; the rest are searched for when asked.
const STORED: usize = 100_000;
const NEIGHBOURS: usize = 48;

persisted! {
    /// See the [module](self).
    #[derive(Default)]
    pub struct Neighbours {
        /// By node.
        neighbours: Lists<Weighted>,
        /// The products in the order of their ids, and by node the place of each.
        sequence: Column<Node>,
        places: Column<u32>,
    }
}

/// The neighbours of any product, nearest first.
pub fn search(
    catalogue: &Catalogue,
    terms: &TermIndex,
    product: Node,
    cosines: &mut Accumulator<f32>,
) -> Vec<Weighted> {
    terms.search(catalogue, (product, &terms.document(catalogue, product)), REACH, cosines);
    let others = cosines.iter().filter(|&(other, _)| other != product.0);
    let mut found: Vec<_> = others.map(|(other, &cosine)| ranked(cosine, other)).collect();
    strongest(&mut found, NEIGHBOURS).collect()
}

impl Neighbours {
    pub fn fit(catalogue: &Catalogue, history: &History, terms: &TermIndex) -> Self {
        let products: Vec<_> = catalogue.products().collect();
        let unsold = products.iter().filter(|&&product| history.sales(product) == 0);
        let sellers: Vec<_> =
            history.best_sellers(None).iter().chain(unsold).copied().take(STORED).collect();
        let search = |cosines: &mut _, &product| search(catalogue, terms, product, cosines);
        let found: Vec<_> = sellers.par_iter().map_init(Accumulator::default, search).collect();
        let pairs = (sellers.iter().zip(&found))
            .flat_map(|(product, found)| found.iter().map(|&alike| (product.index(), alike)));
        let mut sequence: Vec<_> =
            products.par_iter().map(|&product| (catalogue.id(product), product)).collect();
        // Ids with no digit are names, whose alphabetical order says nothing.
        sequence.retain(|(id, _)| id.contains(|c: char| c.is_ascii_digit()));
        sequence.par_sort_unstable();
        let mut places = vec![u32::MAX; catalogue.len()];
        sequence.iter().zip(0..).for_each(|((_, product), place)| places[product.index()] = place);
        Self {
            sequence: sequence.iter().map(|held| held.1).collect(),
            places: places.into(),
            neighbours: Lists::from_pairs(catalogue.len(), pairs),
        }
    }

    fn place(&self, product: Node) -> Option<usize> {
        let place =
            (product.index() < self.places.len()).then(|| self.places.get(product.index()))?;
        (place != u32::MAX).then_some(place as usize)
    }

    /// The products whose ids sort within `reach` of this one's, each with 1 / its distance.
    /// Shops number a range in one go, so this finds siblings whose names share nothing.
    pub fn adjacent(&self, product: Node, reach: usize) -> impl Iterator<Item = Weighted> {
        let (known, place) = self.place(product).map_or((false, 0), |place| (true, place));
        let start = place.saturating_sub(reach);
        let end = if known { self.sequence.len().min(place + reach + 1) } else { 0 };
        let others =
            (start..).zip(self.sequence.slice(start..end)).filter(move |other| other.0 != place);
        others.map(move |(at, &other)| Weighted {
            number: other.0,
            weight: 1.0 / at.abs_diff(place) as f32,
        })
    }

    /// How many places apart two products' ids sort; `usize::MAX` if one has no place.
    pub fn ids_apart(&self, a: Node, b: Node) -> usize {
        self.place(a).zip(self.place(b)).map_or(usize::MAX, |(a, b)| a.abs_diff(b))
    }

    /// The stored neighbours of a product, nearest first; in a large catalogue, only best sellers have any.
    pub fn stored(&self, product: Node) -> &[Weighted] {
        self.neighbours.row(product.index())
    }

    /// The stored neighbours, if every product has its own. Otherwise to have any would give away
    /// that a product which is hidden for training sells well.
    pub fn impartial(&self, product: Node) -> &[Weighted] {
        if self.neighbours.len() <= STORED { self.stored(product) } else { &[] }
    }
}
