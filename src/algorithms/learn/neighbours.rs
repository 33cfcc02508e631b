//! Products described alike: the cosine of their words, values and classes, the rarer weighing
//! more. It stands in for sales where a product has none, and for classes where a shop has none.
//!
//! Unlike `similar`, this may be rough but must take microseconds: only a product's rarest terms
//! are followed.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::algorithms::encode::each_word;
use crate::algorithms::sparse::Accumulator;
use crate::algorithms::sparse::{Weighted, position, ranked, strongest};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Lists, persisted};
use crate::data::history::History;

/// How many postings of its terms a search looks at.
const REACH: usize = 1000;
/// The best sellers have their neighbours stored; the rest are searched for when asked.
const STORED: usize = 100_000;
const NEIGHBOURS: usize = 48;
const MAX_VALUES: usize = 24;
/// A longer value is a description, which no two products share.
const MAX_VALUE: usize = 60;

persisted! {
    /// An inverted index of products' terms.
    #[derive(Default)]
    pub struct Neighbours {
        /// The sorted hashes of the terms that several products hold.
        terms: Column<u64>,
        /// By term, in the order of their nodes, each with 1 / the length of its vector.
        postings: Lists<Weighted>,
        /// By node.
        neighbours: Lists<Weighted>,
        /// The products in the order of their ids, and by node the place of each.
        sequence: Column<Node>,
        places: Column<u32>,
    }
}

fn terms_of(catalogue: &Catalogue, product: Node) -> Vec<u64> {
    let mut terms = Vec::with_capacity(16);
    each_word(&catalogue.name(product), |hash, _| terms.push(hash));
    let values = catalogue.facts(product).iter().map(|f| (f.attribute, catalogue.text(f.value)));
    let short = values.filter(|(_, text)| text.len() <= MAX_VALUE).take(MAX_VALUES);
    terms.extend(short.map(|(of, text)| xxh3_64_with_seed(text.as_bytes(), u64::from(of.0) + 1)));
    let classes = catalogue.parents(product).iter();
    let above = classes.clone().flat_map(|&class| catalogue.parents(class));
    terms.extend(classes.chain(above).map(|class| xxh3_64_with_seed(&class.0.to_le_bytes(), 0)));
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The squared weight of a term.
fn idf(postings: usize, nodes: usize) -> f32 {
    (1.0 + (nodes as f32 / (postings + 1) as f32).ln().max(0.0)).powi(2)
}

impl Neighbours {
    pub fn fit(catalogue: &Catalogue, history: &History) -> Self {
        let products: Vec<_> = catalogue.products().collect();
        let held = |&product| terms_of(catalogue, product).into_iter().map(move |t| (t, product));
        let mut held: Vec<(u64, Node)> = products.par_iter().flat_map_iter(held).collect();
        held.par_sort_unstable();
        let runs = held.chunk_by(|a, b| a.0 == b.0);
        let mut lengths = vec![0.0f32; catalogue.len()];
        for run in runs.clone() {
            let idf = idf(run.len(), catalogue.len());
            run.iter().for_each(|&(_, product)| lengths[product.index()] += idf);
        }
        let holder = |&(_, product): &(u64, Node)| Weighted {
            number: product.0,
            weight: lengths[product.index()].sqrt().recip(),
        };
        let shared = runs.filter(|run| run.len() > 1);
        let mut likeness = Self {
            terms: shared.clone().map(|run| run[0].0).collect(),
            postings: shared.map(|run| run.iter().map(holder)).collect(),
            ..Self::default()
        };
        drop(held);
        let unsold = products.iter().filter(|&&product| history.sales(product) == 0);
        let sellers: Vec<_> =
            history.best_sellers(None).iter().chain(unsold).copied().take(STORED).collect();
        let search =
            |accumulator: &mut _, &product| likeness.search(catalogue, product, accumulator);

        let found: Vec<_> = sellers.par_iter().map_init(Accumulator::default, search).collect();
        let pairs = (sellers.iter().zip(&found))
            .flat_map(|(product, found)| found.iter().map(|&alike| (product.index(), alike)));
        likeness.neighbours = Lists::from_pairs(catalogue.len(), pairs);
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
            ..likeness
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

    /// The neighbours of any product, nearest first.
    pub fn search(
        &self,
        catalogue: &Catalogue,
        product: Node,
        sums: &mut Accumulator<f32>,
    ) -> Vec<Weighted> {
        let postings =
            |term| position(&self.terms, term).map_or(0..0, |at| self.postings.range(at));
        let mut lists: Vec<_> = terms_of(catalogue, product).into_iter().map(postings).collect();
        lists.sort_by_key(ExactSizeIterator::len);
        let idf = |postings: usize| idf(postings.max(1), catalogue.len());
        let length = lists.iter().map(|list| idf(list.len())).sum::<f32>().sqrt();
        sums.reset(catalogue.len());
        let mut reach = REACH;
        for list in lists {
            let weight = idf(list.len()) / length;
            if list.len() > reach && !sums.is_empty() {
                break;
            }
            // Where even the rarest term is common, products spread over its postings.
            let start = list.start + product.index() % (list.len().saturating_sub(reach) + 1);
            let postings = self.postings.values().slice(start..list.end.min(start + reach));
            reach -= postings.len();
            postings.iter().for_each(|holder| *sums.entry(holder.number) += weight * holder.weight);
        }
        let others = sums.iter().filter(|&(other, _)| other != product.0);
        let mut found: Vec<_> = others.map(|(other, &sum)| ranked(sum, other)).collect();
        strongest(&mut found, NEIGHBOURS).collect()
    }
}
