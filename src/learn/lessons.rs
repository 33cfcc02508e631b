//! Practice requests, made from a shop's latest orders and answered from the earlier ones.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::gather::{Gathered, Knowledge};
use super::signals::{PRIOR, Signals};
use super::statistics::{Sample, Statistics};
use super::top::{ranked, unranked};
use crate::catalogue::Node;

/// The most orders that are practised on.
const MOST_ORDERS: usize = 4000;
/// A shop with fewer than this, and fewer than it has products, practises on each order several
/// times, split anew.
const WANTED_ORDERS: usize = 3000;
const MOST_PASSES: usize = 6;
/// The share of the orders that one round holds out, and the most rounds.
const HELD_OUT: f32 = 0.12;
const ROUNDS: usize = 6;
/// With more lines than this, one round teaches enough.
const ONE_ROUND_LINES: usize = 200_000;
/// The share of products whose sales are hidden, to learn how to treat new ones.
const HIDDEN: f64 = 0.08;
/// The most rows of a lesson that were bought. Of the others, those that look likeliest are all
/// kept, and the rest are sampled.
const MOST_BOUGHT: usize = 16;
const LIKELIEST_PASSED: usize = 16;
const SAMPLED_PASSED: usize = 24;

/// The candidates of one practice request: those that were bought, the likeliest of the others,
/// and a sample of the rest.
pub struct Lesson {
    pub rows: Vec<Signals>,
    pub bought: usize,
    /// What one hit is worth, as in F1 at 10.
    pub weight: f32,
    /// How many candidates each row stands for, beside one that was bought.
    pub times: Vec<f32>,
    /// Whether the share of rows that were bought is true to life, and not only their order.
    pub is_lifelike: bool,
    /// Whether it is the first use of its order.
    pub is_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exercise {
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

/// Holds out one stretch of orders after another, latest first, until there are lessons enough.
pub fn lessons(known: Knowledge, whole: Sample) -> Vec<Lesson> {
    let stretch = (whole.days.len() as f32 * HELD_OUT).ceil() as usize;
    let wanted = WANTED_ORDERS.min(whole.catalogue.len());
    let passes = (wanted / (stretch * ROUNDS)).clamp(1, MOST_PASSES);
    let (mut lessons, mut used) = (Vec::new(), 0);
    for round in 1..=ROUNDS {
        let Some(start @ 1..) = whole.days.len().checked_sub(round * stretch) else { break };
        if used * 2 >= MOST_ORDERS
            || (round > 1 && whole.history.baskets().values().len() > ONE_ROUND_LINES)
        {
            break;
        }
        for pass in 0..passes {
            let mut random = Pcg64Mcg::seed_from_u64((round + ROUNDS * pass) as u64);
            let hidden: Vec<_> =
                whole.memberships.iter().map(|_| random.random_bool(HIDDEN)).collect();
            let statistics = Statistics::count(
                Sample { days: &whole.days[..start], hidden: &hidden, ..whole },
                0,
            );
            let teacher = Teacher {
                known: Knowledge { statistics: &statistics, ..known },
                hidden: &hidden,
                start,
                pass,
            };
            let count = stretch.min(MOST_ORDERS);
            let orders = (0..stretch).into_par_iter();
            lessons.par_extend(
                orders.flat_map_iter(|at| {
                    teacher.lessons_of(start + at, at * count % stretch < count)
                }),
            );
        }
        used += stretch;
    }
    lessons
}

struct Teacher<'a> {
    known: Knowledge<'a>,
    hidden: &'a [bool],
    /// The first order that the statistics have not seen.
    start: usize,
    pass: usize,
}

impl Teacher<'_> {
    /// A customer's first order after the cut is rare and telling, so it is used even if not sampled.
    fn lessons_of(&self, order: usize, sampled: bool) -> Vec<Lesson> {
        use Exercise::*;
        let history = self.known.history;
        let mut random = Pcg64Mcg::seed_from_u64((order * MOST_PASSES + self.pass) as u64);
        let mut items = history.baskets().row(order).to_vec();
        let past = history.buyer(order).map_or(&[][..], |buyer| history.orders_of(buyer));
        let past = &past[..past.partition_point(|&earlier| (earlier as usize) < self.start)];
        let is_next = history
            .buyer(order)
            .is_some_and(|buyer| history.orders_of(buyer)[past.len()] as usize == order);
        let mut lessons = Vec::new();
        for exercise in [Basket, KnownBasket, Customer, Explore, ColdAnchor, ColdTarget] {
            if !sampled && !(is_next && matches!(exercise, Customer | Explore)) {
                continue;
            }
            items.shuffle(&mut random);
            let (cold, warm): (Vec<_>, Vec<_>) =
                items.iter().partition(|item| self.hidden[item.index()]);
            let shown = if random.random_bool(0.2) { 1 } else { warm.len() / 2 };
            let (given, rest) = warm.split_at(shown.min(warm.len()));
            let (basket, past, truth) = match exercise {
                Basket if !given.is_empty() => (given, &[][..], rest),
                KnownBasket if !given.is_empty() && !past.is_empty() => (given, past, rest),
                Customer | Explore
                    if !past.is_empty()
                        && (is_next || (sampled && (order % 2 == 0) == (exercise == Customer))) =>
                {
                    (&[][..], past, &warm[..])
                }
                ColdAnchor if !cold.is_empty() => (&cold[..1], &[][..], &warm[..]),
                ColdTarget if !warm.is_empty() => (&warm[..], past, &cold[..]),
                _ => continue,
            };
            if !truth.is_empty() {
                lessons.extend(self.lesson(exercise, basket, past, truth, &mut random));
            }
        }
        lessons
    }

    fn lesson(
        &self,
        exercise: Exercise,
        basket: &[Node],
        past: &[u32],
        truth: &[Node],
        random: &mut Pcg64Mcg,
    ) -> Option<Lesson> {
        let sorted = |mut products: Vec<Node>| {
            products.sort_unstable();
            products
        };
        let mut gathered = Gathered::new(self.known, basket, past);
        let mut barred = basket.to_vec();
        if exercise == Exercise::Explore {
            barred.extend(
                past.iter().flat_map(|&order| self.known.history.baskets().row(order as usize)),
            );
        }
        let (barred, truth) = (sorted(barred), sorted(truth.to_vec()));
        let is_eligible = |product: Node| {
            self.hidden[product.index()] == (exercise == Exercise::ColdTarget)
                && barred.binary_search(&product).is_err()
        };
        let candidates = gathered.candidates(0, &is_eligible).into_iter();
        let (mut bought, passed): (Vec<_>, Vec<_>) =
            candidates.partition(|product| truth.binary_search(product).is_ok());
        if bought.is_empty() || passed.is_empty() {
            return None;
        }
        let hits = bought.len() as f32;
        let mut rows = gathered.signals(bought.partial_shuffle(random, MOST_BOUGHT).0);
        let (kept, others) = (rows.len(), gathered.signals(&passed));
        let look = |(row, place): (&Signals, u32)| {
            ranked(ndarray::aview1(&row.0).dot(&ndarray::aview1(&PRIOR)).exp(), place)
        };
        let mut keys: Vec<_> = others.iter().zip(0..).map(look).collect();
        keys.sort_unstable();
        let (likeliest, rest) = keys.split_at_mut(LIKELIEST_PASSED.min(others.len()));
        let (each, unsampled) = (kept as f32 / hits, rest.len() as f32);
        let sampled = rest.partial_shuffle(random, SAMPLED_PASSED).0;
        rows.reserve_exact(likeliest.len() + sampled.len());
        rows.extend(
            likeliest.iter().chain(&*sampled).map(|&key| others[unranked(key).number as usize]),
        );
        let mut times = vec![1.0; kept];
        times.resize(kept + likeliest.len(), each);
        times.resize(rows.len(), each * unsampled / sampled.len() as f32);
        Some(Lesson {
            rows,
            bought: kept,
            weight: 1.0 / each / (10 + truth.len()) as f32,
            times,
            is_lifelike: exercise != Exercise::ColdTarget,
            is_first: self.pass == 0,
        })
    }
}
