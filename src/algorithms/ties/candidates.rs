//! The few products that are worth judging beside an anchor. The work is bounded, whatever the
//! size of the catalogue.

use std::cell::Cell;

use super::anchor::{Anchor, Knowledge, Pool};
use crate::algorithms::sparse::{Accumulator, Weighted, ranked, spread, strongest, unranked};
use crate::data::catalogue::Node;

/// The postings and the order lines that are read.
const POSTINGS: usize = 1500;
const ORDER_LINES: usize = 40_000;
/// How many candidates come from words and from orders, and how many of one class from each.
const BY_WORDS: usize = 40;
const BY_ORDERS: usize = 56;
const PER_CLASS: u8 = 4;
/// For each guessed need: how many products are looked at, and how many of those are judged.
const MAX_WANTS: usize = 10;
const LOOKED_AT: usize = 24;
const PER_WANT: usize = 3;
/// How many of the products that live writes have added are judged, the latest first.
const NEWCOMERS: usize = 32;

#[derive(Default)]
struct Scratch {
    cosines: Accumulator<f32>,
    /// By product, whether it has been offered; by class, how many one source has given.
    counts: Accumulator<u8>,
}

thread_local!(static SPARE: Cell<Scratch> = Cell::default());

struct Picker<'a> {
    anchor: &'a Anchor<'a>,
    is_eligible: &'a dyn Fn(Node) -> bool,
    counts: &'a mut Accumulator<u8>,
    products: Vec<Node>,
}

impl Picker<'_> {
    /// Whether the product has become a candidate.
    fn offer(&mut self, product: Node) -> bool {
        let is_taken = std::mem::replace(self.counts.entry(product.0), 1) == 0
            && self.anchor.may_suit(product)
            && (self.is_eligible)(product);
        self.products.extend(is_taken.then_some(product));
        is_taken
    }

    /// Offers the heaviest of `keys` until `wanted` are taken.
    fn offer_best(&mut self, mut keys: &mut [u64], wanted: usize) {
        let (labels, end) = (&self.anchor.known.content.labels, self.products.len() + wanted);
        let (mut step, mut classes) = (2 * wanted, Vec::new());
        while !keys.is_empty() && self.products.len() < end {
            let cut = step.min(keys.len());
            for Weighted { number, .. } in strongest(keys, cut) {
                let class = labels.class(Node(number)).present();
                let has_room = class.is_none_or(|class| *self.counts.entry(class.0) < PER_CLASS);
                if self.products.len() < end && has_room && self.offer(Node(number)) {
                    class.into_iter().for_each(|class| *self.counts.entry(class.0) += 1);
                    classes.extend(class);
                }
            }
            // A narrow filter passes few, so each step looks further than the last.
            (keys, step) = (&mut keys[cut..], 3 * step);
        }
        classes.into_iter().for_each(|class| *self.counts.entry(class.0) = 0);
    }

    /// Offers the products of some lists that suit the anchor best, out of a sample.
    fn offer_fittest(&mut self, lists: &[&[Node]], looked_at: usize) {
        /// How far a narrow filter is followed, as a multiple of the sample.
        const PATIENCE: usize = 50;
        let (anchor, each) = (self.anchor, looked_at.div_ceil(lists.len().max(1)));
        let mut keys = Vec::new();
        for list in lists {
            let sample =
                spread(list.len(), each, anchor.node.0).take(PATIENCE * each).map(|at| list[at]);
            let sample =
                sample.filter(|&product| anchor.may_suit(product) && (self.is_eligible)(product));
            keys.extend(
                sample.take(each).map(|product| ranked(anchor.fit(product).exp(), product.0)),
            );
        }
        strongest(&mut keys, PER_WANT).for_each(|best| _ = self.offer(Node(best.number)));
    }
}

impl<'a> Anchor<'a> {
    pub(super) fn pool(
        &self,
        needed: &[Node],
        is_eligible: &dyn Fn(Node) -> bool,
        effort: f32,
    ) -> Pool<'a> {
        let Knowledge { catalogue, history, content, model, .. } = self.known;
        let part = |whole: usize| (whole as f32 * effort).ceil() as usize;
        let mut scratch = SPARE.take();
        let Scratch { cosines, counts } = &mut scratch;
        counts.reset(catalogue.len());
        needed.iter().for_each(|product| *counts.entry(product.0) = 1);
        let mut picker = Picker { anchor: self, is_eligible, counts, products: needed.to_vec() };
        let is_other = |found: &Weighted| {
            let class = content.labels.class(Node(found.number));
            (class != self.label.class || class == Node::NONE)
                && Some(Node(found.number)) != self.seller
        };
        let key = |found: Weighted| ranked(found.weight, found.number);

        let companions = (self.seller.filter(|_| model.has_orders())).map(|seller| {
            model.companions(
                catalogue,
                history,
                &content.terms,
                seller,
                part(ORDER_LINES).min(ORDER_LINES),
            )
        });
        let mut best_excess = 0.0;
        if let Some(companions) = &companions {
            let mut keys: Vec<_> = companions.bought_with().filter(is_other).map(key).collect();
            let best = keys.iter().min().map(|&key| companions.pair(Node(unranked(key).number)));
            best_excess = best.map_or(0.0, |best| best.weighted.excess().max(0.0));
            picker.offer_best(&mut keys, part(BY_ORDERS));
            companions
                .linked_sellers(effort)
                .into_iter()
                .for_each(|product| _ = picker.offer(product));
        }

        content.terms.search(catalogue, (self.node, &self.document), part(POSTINGS), cosines);
        let found = cosines.iter().map(|(number, &weight)| Weighted { number, weight });
        let mut keys: Vec<_> = found.filter(is_other).map(key).collect();
        let best = keys
            .iter()
            .min()
            .map(|&key| content.terms.document(catalogue, Node(unranked(key).number)));
        let best_cosine = best.map_or(0.0, |best| self.probe.overlap(&best).cosine);
        picker.offer_best(&mut keys, part(BY_WORDS));

        for want in self.wants.iter().take(MAX_WANTS) {
            // What words or orders have found suits better than a sample would.
            let meets =
                |&&product: &&Node| self.meets(want, &content.labels.stored(product)).is_some();
            if picker.products.iter().filter(meets).nth(PER_WANT - 1).is_none() {
                picker.offer_fittest(
                    &content.guesses.offers(catalogue, want),
                    part(LOOKED_AT).max(PER_WANT),
                );
            }
        }
        catalogue
            .added_products()
            .rev()
            .take(NEWCOMERS)
            .for_each(|product| _ = picker.offer(product));
        let products = picker.products;
        SPARE.set(scratch);
        Pool { products, companions, best_cosine, best_excess }
    }
}
