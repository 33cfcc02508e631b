//! Picks the few products worth scoring, and reads their signals off the tallies.

use super::gather::{Gathered, Tally};
use super::groups::{CLASS, FAMILY, LINE, MAKER, NO_GROUP, RANGE};
use super::ledger::Ledger;
use super::profiles::STEP;
use super::signals::{Signal, Signals, compress};
use super::tastes::fit;
use super::top::{ranked, strongest, unranked};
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
    verdicts: &'a mut Ledger<f32>,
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
        let added = self.known.statistics.profiles.products.len() as u32..catalogue.len() as u32;
        let is_wanted = |product: &Node| {
            let class = self.known.profile(*product).groups[CLASS];
            class == NO_GROUP || self.groups.get(class).is_some()
        };
        pool.take(added.clone().rev().take(DEPTH).map(Node).filter(is_wanted), wanted);

        let sellers = members.range(NO_GROUP as usize).map(|at| members.values().get(at));
        let mut sellers = sellers.chain(added.map(Node));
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

    /// The signals of each product.
    pub fn signals(&self, products: &[Node]) -> Vec<Signals> {
        let mut shared = Signals::default();
        let size = self.anchors.len().max(1) as f32;
        for &anchor in &self.anchors {
            let is_habit = self.products.get(anchor.0).is_some_and(|tally| tally.times > 0.0);
            shared[Signal::BasketSize] += 1.0;
            shared[Signal::BasketSales] += self.known.profile(anchor).orders as f32 / size;
            shared[Signal::BasketHabit] += f32::from(u8::from(is_habit)) / size;
        }
        shared[Signal::Visits] = self.visits;
        shared[Signal::Appetite] = self.lines / self.visits.max(1.0);
        // Read first, so that the cache misses overlap.
        let profiles: Vec<_> =
            products.iter().map(|&product| self.known.profile(product)).collect();
        let tastes = &self.known.statistics.tastes;
        let mut rows = vec![shared; products.len()];
        for (signals, product) in rows.iter_mut().zip(products) {
            let vector = tastes.of(product.0);
            signals[Signal::BasketFit] = fit(&vector, &self.basket_taste);
            signals[Signal::CustomerFit] = fit(&vector, &self.customer_taste);
        }
        for ((signals, product), profile) in rows.iter_mut().zip(products).zip(&profiles) {
            if let Some(tally) = self.products.get(product.0) {
                self.fill(signals, tally);
            }
            for (level, same, rate) in [
                (RANGE, Signal::SameRange, Signal::RangeRate),
                (LINE, Signal::SameLine, Signal::LineRate),
                (CLASS, Signal::SameClass, Signal::ClassRate),
                (FAMILY, Signal::SameFamily, Signal::FamilyRate),
                (MAKER, Signal::SameMaker, Signal::MakerRate),
            ] {
                let Some(group) = self.groups.get(profile.groups[level]) else { continue };
                (signals[same], signals[rate]) = (group.in_basket, group.rate);
                if level == LINE {
                    signals[Signal::LineAffinity] = group.affinity;
                    signals[Signal::LineVariety] = group.variety;
                } else if level == CLASS {
                    signals[Signal::ClassAffinity] = group.affinity;
                    signals[Signal::BestClassAffinity] = group.best_link.weight;
                    signals[Signal::ClassConfidence] = group.confidence;
                    signals[Signal::ClassChance] = group.confidence * profile.share;
                    signals[Signal::ClassGain] = group.gain;
                    signals[Signal::ColdClassGain] = group.cold_gain;
                    signals[Signal::ClassLately] = group.lately;
                    signals[Signal::ClassVariety] = group.variety;
                }
            }
            compress(&mut signals.0);
            for (signal, &steps) in signals.0.iter_mut().zip(&profile.standing) {
                *signal = f32::from(steps) * STEP;
            }
        }
        rows
    }

    #[inline]
    fn fill(&self, signals: &mut Signals, tally: &Tally) {
        signals[Signal::Confidence] = tally.confidence;
        signals[Signal::BestConfidence] = tally.best_confidence;
        signals[Signal::Affinity] = tally.affinity;
        signals[Signal::BestAffinity] = tally.best_link.weight;
        signals[Signal::Anchors] = tally.anchors;
        signals[Signal::Gain] = tally.gain;
        signals[Signal::Borrowed] = tally.borrowed;
        signals[Signal::Likeness] = tally.likeness;
        signals[Signal::BestLikeness] = tally.most_alike.weight;
        signals[Signal::Nearness] = tally.nearness;
        signals[Signal::Rate] = tally.rate;
        signals[Signal::LongRate] = tally.times / (self.visits + 1.0);
        signals[Signal::Times] = tally.times;
        signals[Signal::Lately] = tally.lately;
        signals[Signal::LikeOrders] = tally.like_orders;
        signals[Signal::Adopted] = tally.adopted;
        signals[Signal::LastOrders] = tally.last_orders;
        signals[Signal::PastLikeness] = tally.past_likeness;
        signals[Signal::PastAffinity] = tally.past_affinity;
        signals[Signal::Echo] = tally.echo;
        signals[Signal::Shoppers] = tally.shoppers;
        signals[Signal::Adjacent] = tally.adjacent;
    }
}
