//! Training queries with sampled negatives, made from a shop's latest orders and answered from the
//! earlier ones.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::features::{COUNT, Features, PRIOR};
use super::gather::{Gathered, Knowledge};
use super::sample::Sample;
use super::statistics::Statistics;
use crate::algorithms::listwise::TrainingQuery;
use crate::algorithms::sparse::{ranked, unranked};
use crate::data::catalogue::Node;

/// The most orders that are trained on.
const MAX_ORDERS: usize = 4000;
/// A shop with fewer than this, and fewer than it has products, trains on each order several
/// times, split anew.
const WANTED_ORDERS: usize = 3000;
const MAX_PASSES: usize = 6;
/// The share of the orders that one round holds out, and the most rounds.
const HELD_OUT: f32 = 0.12;
const ROUNDS: usize = 6;
/// With more lines than this, one round is enough.
const ONE_ROUND_LINES: usize = 200_000;
/// The share of products whose sales are hidden, to learn how to treat new ones.
const HIDDEN: f64 = 0.1;
/// In a small catalogue that is too few to learn from, so slices of a stretch each hide others.
const WANTED_HIDDEN: f64 = 400.0;
const MAX_SLICES: usize = 8;
/// The most rows of a query that were bought. Of the others, those that look likeliest are all
/// kept, and the rest are sampled.
const MAX_POSITIVES: usize = 16;
const HARD_NEGATIVES: usize = 16;
const SAMPLED_NEGATIVES: usize = 24;

type Query = TrainingQuery<COUNT>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    /// Part of an order, with or without its customer.
    Basket,
    KnownBasket,
    Customer,
    /// What the customer has never bought.
    Explore,
    /// One product that has never sold.
    ColdAnchor,
    /// Among the products that have never sold.
    ColdTarget,
}

/// Holds out one stretch of orders after another, latest first, until there are queries enough.
pub fn training_queries(known: Knowledge, whole: Sample) -> Vec<Query> {
    let (orders, lines) = (whole.days.len(), whole.history.baskets().values().len());
    let stretch = (orders as f32 * HELD_OUT).ceil() as usize;
    let rounds =
        if lines > ONE_ROUND_LINES { 1 } else { ROUNDS.min((MAX_ORDERS / 2).div_ceil(stretch)) };
    let passes = WANTED_ORDERS.min(whole.catalogue.len()) / (stretch * rounds);
    let passes = passes.min(ONE_ROUND_LINES / lines).clamp(1, MAX_PASSES);
    let hidings =
        (WANTED_HIDDEN / (HIDDEN * (whole.catalogue.len() * rounds * passes) as f64)) as usize;
    let slices = hidings.min(ONE_ROUND_LINES / lines).min(stretch / 8).clamp(1, MAX_SLICES);
    let mut queries = Vec::new();
    let starts = (1..=rounds)
        .map_while(|round| orders.checked_sub(round * stretch).filter(|&start| start > 0));
    let draws = starts.flat_map(|start| {
        (0..passes * slices).map(move |draw| (start, draw / slices, draw % slices))
    });
    for ((start, pass, slice), seed) in draws.zip(1..) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let hidden: Vec<_> = whole.memberships.iter().map(|_| random.random_bool(HIDDEN)).collect();
        let earlier = Sample { days: &whole.days[..start], hidden: &hidden, ..whole };
        let statistics = &Statistics::count(earlier, 0);
        let sampler =
            Sampler { known: Knowledge { statistics, ..known }, hidden: &hidden, start, pass };
        let is_sampled = |at: usize| at * MAX_ORDERS % stretch < MAX_ORDERS;
        let places = (slice..stretch).into_par_iter().step_by(slices);
        queries
            .par_extend(places.flat_map_iter(|at| sampler.queries_of(start + at, is_sampled(at))));
    }
    queries
}

struct Sampler<'a> {
    known: Knowledge<'a>,
    hidden: &'a [bool],
    /// The first order that the statistics have not seen.
    start: usize,
    pass: usize,
}

impl Sampler<'_> {
    fn queries_of(&self, order: usize, is_sampled: bool) -> Vec<Query> {
        use Task::*;
        let history = self.known.history;
        let own = history.buyer(order).map_or(&[][..], |buyer| history.orders_of(buyer));
        let (past, later) =
            own.split_at(own.partition_point(|&other| (other as usize) < self.start));
        // A customer's first order after the cut is rare and telling, so it is used unless there are thousands.
        let firsts = history.customer_count().clamp(1, history.order_count() - self.start);
        let is_next = later.first() == Some(&(order as u32))
            && (is_sampled || order * MAX_ORDERS % firsts < MAX_ORDERS);
        let tasks: &[_] = match (is_sampled, is_next) {
            (true, true) => &[Basket, KnownBasket, Customer, Explore, ColdAnchor, ColdTarget],
            (true, false) if order.is_multiple_of(2) => {
                &[Basket, KnownBasket, Customer, ColdAnchor, ColdTarget]
            }
            (true, false) => &[Basket, KnownBasket, Explore, ColdAnchor, ColdTarget],
            (false, true) => &[Customer, Explore, ColdAnchor],
            (false, false) => &[],
        };
        let mut random = Pcg64Mcg::seed_from_u64((order * MAX_PASSES + self.pass) as u64);
        let mut items = history.baskets().row(order).to_vec();
        let query = |&task: &Task| {
            items.shuffle(&mut random);
            let (cold, warm): (Vec<_>, Vec<_>) =
                items.iter().partition(|item| self.hidden[item.index()]);
            let shown = if random.random_bool(0.2) { 1 } else { warm.len() / 2 };
            let (given, rest) = warm.split_at(shown.min(warm.len()));
            let (basket, past, truth) = match task {
                Basket if !given.is_empty() => (given, &[][..], rest),
                KnownBasket if !given.is_empty() && !past.is_empty() => (given, past, rest),
                Customer | Explore if !past.is_empty() => (&[][..], past, &warm[..]),
                ColdAnchor if !cold.is_empty() => (&cold[..1], &[][..], &warm[..]),
                ColdTarget if !warm.is_empty() => (&warm[..], past, &cold[..]),
                _ => return None,
            };
            (!truth.is_empty()).then(|| self.query(task, basket, past, truth, &mut random))?
        };
        tasks.iter().filter_map(query).collect()
    }

    fn query(
        &self,
        task: Task,
        basket: &[Node],
        past: &[u32],
        truth: &[Node],
        random: &mut Pcg64Mcg,
    ) -> Option<Query> {
        let sorted = |mut products: Vec<Node>| {
            products.sort_unstable();
            products
        };
        let mut gathered = Gathered::new(self.known, basket, past);
        let mut barred = basket.to_vec();
        if task == Task::Explore {
            barred.extend(
                past.iter().flat_map(|&order| self.known.history.baskets().row(order as usize)),
            );
        }
        let (barred, truth) = (sorted(barred), sorted(truth.to_vec()));
        let is_eligible = |product: Node| {
            self.hidden[product.index()] == (task == Task::ColdTarget)
                && barred.binary_search(&product).is_err()
        };
        let candidates = gathered.candidates(0, &is_eligible).into_iter();
        let (mut bought, passed): (Vec<_>, Vec<_>) =
            candidates.partition(|product| truth.binary_search(product).is_ok());
        if bought.is_empty() || passed.is_empty() {
            return None;
        }
        let hits = bought.len() as f32;
        let mut rows = gathered.features(bought.partial_shuffle(random, MAX_POSITIVES).0);
        let (kept, others) = (rows.len(), gathered.features(&passed));
        let look = |(row, place): (&Features, u32)| {
            ranked(ndarray::aview1(&row.0).dot(&ndarray::aview1(&PRIOR)).exp(), place)
        };
        let mut keys: Vec<_> = others.iter().zip(0..).map(look).collect();
        keys.sort_unstable();
        let (likeliest, rest) = keys.split_at_mut(HARD_NEGATIVES.min(others.len()));
        let (each, unsampled) = (kept as f32 / hits, rest.len() as f32);
        let sampled = rest.partial_shuffle(random, SAMPLED_NEGATIVES).0;
        rows.reserve_exact(likeliest.len() + sampled.len());
        rows.extend(
            likeliest.iter().chain(&*sampled).map(|&key| others[unranked(key).number as usize]),
        );
        let mut times = vec![1.0; kept];
        times.resize(kept + likeliest.len(), each);
        times.resize(rows.len(), each * unsampled / sampled.len() as f32);
        Some(Query {
            rows: bytemuck::cast_vec(rows),
            positives: kept,
            weight: 1.0 / each / (10 + truth.len()) as f32,
            multiples: times,
            is_calibrated: task != Task::ColdTarget,
            is_first: self.pass == 0,
        })
    }
}
