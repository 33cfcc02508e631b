//! Picks the few products worth scoring, and reads their features off the tallies.

use super::embeddings::fit;
use super::features::{Feature, Features, compress};
use super::gather::{Gathered, Tally};
use super::groups::{CLASS, FAMILY, LINE, MAKER, NO_GROUP, RANGE};
use super::profiles::STEP;
use crate::algorithms::sparse::Accumulator;
use crate::algorithms::sparse::{ranked, strongest, unranked};
use crate::data::catalogue::Node;

/// How many candidates come from the products' own tallies, and from the best sellers.
const TALLIED: usize = 100;
const BEST_SELLERS: usize = 20;
/// How far down the best sellers a narrow filter is followed, once there are candidates enough.
const SELLERS_SEARCHED: usize = 100_000;
/// How many of the most promising groups give candidates, and how many each.
const GROUPS: usize = 24;
const PER_GROUP: usize = 3;

/// What likeness is worth beside a share of orders.
const LIKENESS_PROMISE: f32 = 0.3;

/// A rough worth, which only decides who is scored properly.
fn promise(tally: &Tally) -> f32 {
    let bought = tally.confidence
        + tally.affinity
        + tally.borrowed
        + tally.rate
        + tally.like_orders
        + 10.0 * tally.shoppers;
    let alike = LIKENESS_PROMISE * (tally.likeness + tally.adjacent)
        + 0.05 * tally.nearness
        + 0.03 * tally.echo;
    bought + alike + 0.2 * (tally.past_affinity + tally.past_likeness)
}

/// Candidates so far. Each product is tested once.
struct Pool<'a> {
    products: Vec<Node>,
    verdicts: &'a mut Accumulator<f32>,
    is_eligible: &'a dyn Fn(Node) -> bool,
}

impl Pool<'_> {
    /// Whether the product is in the pool now.
    #[inline]
    fn offer(&mut self, product: Node) -> bool {
        let verdict = self.verdicts.entry(product.0);
        if *verdict == 0.0 {
            *verdict = -1.0;
            if (self.is_eligible)(product) {
                *verdict = 1.0;
                self.products.push(product);
            }
        }
        *verdict > 0.0
    }

    fn take(&mut self, products: impl Iterator<Item = Node>, most: usize) {
        products.filter(|&product| self.offer(product)).take(most).count();
    }
}

impl Gathered<'_> {
    /// Eligible products, at least `least` of them if the catalogue has so many.
    pub fn candidates(&mut self, least: usize, is_eligible: &dyn Fn(Node) -> bool) -> Vec<Node> {
        /// How far down a group's members the search for eligible ones goes.
        const DEPTH: usize = 400;
        let (catalogue, members) = (self.known.catalogue, &self.known.statistics.profiles.members);
        self.sums.reset(catalogue.len());
        let mut pool =
            Pool { products: Vec::with_capacity(256), verdicts: &mut self.sums, is_eligible };

        let wanted = least.max(TALLIED);
        let mut keys: Vec<_> =
            self.products.iter().map(|(id, tally)| ranked(promise(tally), id)).collect();
        let (mut rest, mut step) = (&mut keys[..], wanted);
        while !rest.is_empty() && pool.products.len() * 4 < wanted * 3 {
            let cut = step.min(rest.len());
            if cut < rest.len() {
                rest.select_nth_unstable(cut);
            }
            let (best, others) = rest.split_at_mut(cut);
            let room = wanted - pool.products.len();
            if cut > room {
                best.sort_unstable();
            }
            pool.take(best.iter().map(|&key| Node(unranked(key).number)), room);
            // A narrow filter passes few, so each step looks further than the last.
            (rest, step) = (others, 3 * step);
        }

        keys.clear();
        let narrow = self.groups.iter().filter(|(_, tally)| tally.level <= CLASS);
        keys.extend(narrow.map(|(group, tally)| {
            let worth =
                0.3 * tally.in_basket + tally.confidence * 0.3 + tally.affinity + 0.5 * tally.rate;
            ranked(worth, group)
        }));
        let widen = if pool.products.len() * 2 < wanted { 2 } else { 1 };
        for group in strongest(&mut keys, widen * GROUPS) {
            let range = members.range(group.number as usize);
            let members = members.values().slice(range.start..range.end.min(range.start + DEPTH));
            pool.take(members.iter().copied(), widen * PER_GROUP);
        }

        // Products that live writes added are in no table, so the latest are all tried.
        let added = catalogue.added_products();
        let is_wanted = |product: &Node| {
            let class = self.known.profile(*product).groups[CLASS];
            class == NO_GROUP || self.groups.get(class).is_some()
        };
        pool.take(added.clone().rev().take(DEPTH).filter(is_wanted), wanted);

        let sellers = members.range(NO_GROUP as usize).map(|at| members.values().get(at));
        let mut sellers = sellers.chain(added);
        // The less the basket says, the more the best sellers do.
        let says_little = widen > 1 || self.anchors.len() < 2;
        pool.take(
            sellers.by_ref().take(SELLERS_SEARCHED),
            if says_little { 5 * BEST_SELLERS / 2 } else { BEST_SELLERS },
        );
        while pool.products.len() < least
            && let Some(product) = sellers.next()
        {
            pool.offer(product);
        }
        pool.products
    }

    /// The features of each product.
    pub fn features(&self, products: &[Node]) -> Vec<Features> {
        let mut shared = Features::default();
        let size = self.anchors.len().max(1) as f32;
        for &anchor in &self.anchors {
            let is_habit = self.products.get(anchor.0).is_some_and(|tally| tally.times > 0.0);
            shared[Feature::BasketSize] += 1.0;
            shared[Feature::BasketSales] += self.known.profile(anchor).orders as f32 / size;
            shared[Feature::BasketHabit] += f32::from(u8::from(is_habit)) / size;
        }
        shared[Feature::Visits] = self.visits;
        shared[Feature::Appetite] = self.lines / self.visits.max(1.0);
        // Read first, so that the cache misses overlap.
        let profiles: Vec<_> =
            products.iter().map(|&product| self.known.profile(product)).collect();
        let embeddings = &self.known.statistics.embeddings;
        let mut rows = vec![shared; products.len()];
        for (features, product) in rows.iter_mut().zip(products) {
            let vector = embeddings.of(product.0);
            features[Feature::BasketFit] = fit(&vector, &self.basket_embedding);
            features[Feature::CustomerFit] = fit(&vector, &self.customer_embedding);
        }
        for ((features, product), profile) in rows.iter_mut().zip(products).zip(&profiles) {
            if let Some(tally) = self.products.get(product.0) {
                self.fill(features, tally);
            }
            for (level, same, rate) in [
                (RANGE, Feature::SameRange, Feature::RangeRate),
                (LINE, Feature::SameLine, Feature::LineRate),
                (CLASS, Feature::SameClass, Feature::ClassRate),
                (FAMILY, Feature::SameFamily, Feature::FamilyRate),
                (MAKER, Feature::SameMaker, Feature::MakerRate),
            ] {
                let Some(group) = self.groups.get(profile.groups[level]) else { continue };
                (features[same], features[rate]) = (group.in_basket, group.rate);
                if level == LINE {
                    features[Feature::LineAffinity] = group.affinity;
                    features[Feature::LineVariety] = group.variety;
                } else if level == CLASS {
                    features[Feature::ClassAffinity] = group.affinity;
                    features[Feature::BestClassAffinity] = group.best_link.weight;
                    features[Feature::ClassConfidence] = group.confidence;
                    features[Feature::ClassChance] = group.confidence * profile.share;
                    features[Feature::ClassGain] = group.gain;
                    features[Feature::ColdClassGain] = group.cold_gain;
                    features[Feature::ClassLately] = group.lately;
                    features[Feature::ClassVariety] = group.variety;
                }
            }
            compress(&mut features.0);
            for (feature, &steps) in features.0.iter_mut().zip(&profile.standing) {
                *feature = f32::from(steps) * STEP;
            }
        }
        rows
    }

    #[inline]
    fn fill(&self, features: &mut Features, tally: &Tally) {
        features[Feature::Confidence] = tally.confidence;
        features[Feature::BestConfidence] = tally.best_confidence;
        features[Feature::Affinity] = tally.affinity;
        features[Feature::BestAffinity] = tally.best_link.weight;
        features[Feature::Anchors] = tally.anchors;
        features[Feature::Gain] = tally.gain;
        features[Feature::Borrowed] = tally.borrowed;
        features[Feature::Likeness] = tally.likeness;
        features[Feature::BestLikeness] = tally.most_alike.weight;
        features[Feature::Nearness] = tally.nearness;
        features[Feature::Rate] = tally.rate;
        features[Feature::LongRate] = tally.times / (self.visits + 1.0);
        features[Feature::Times] = tally.times;
        features[Feature::Lately] = tally.lately;
        features[Feature::LikeOrders] = tally.like_orders;
        features[Feature::Adopted] = tally.adopted;
        features[Feature::LastOrders] = tally.last_orders;
        features[Feature::PastLikeness] = tally.past_likeness;
        features[Feature::PastAffinity] = tally.past_affinity;
        features[Feature::Echo] = tally.echo;
        features[Feature::Shoppers] = tally.shoppers;
        features[Feature::Adjacent] = tally.adjacent;
    }
}
