//! A computer shop drawn from weighted patterns, as in the KCRS paper (Monticelli and others, 2021).

mod patterns;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub use patterns::{BUILT_IN, Patterns};

use crate::data::catalogue::fold;
use crate::semantic::export::spreadsheet_text;

/// Products are made, and sold, in these years. A fixed end keeps the clock out of the result.
const YEARS: std::ops::RangeInclusive<i16> = 2022..=2026;
/// What each step up a list of choices adds to the price, and what each year of age takes off.
const STEP: f64 = 1.1;
const SOLD_OUT: f64 = 0.1;
/// The share of customers who have bought nothing yet.
const NEWCOMERS: f64 = 0.1;
/// How often a customer buys from their favourite pattern, when they could draw afresh.
const LOYALTY: f64 = 0.7;

struct Product {
    price: f64,
    year: i16,
}

/// The shop being drawn.
pub struct Simulator<'a> {
    patterns: &'a Patterns,
    random: Pcg64,
    products: Vec<Product>,
    /// The products of each pattern. Earlier ones sell more.
    ranges: Vec<Vec<usize>>,
    /// Of each customer who buys: the number, the segment, and the favourite pattern.
    buyers: Vec<(usize, usize, usize)>,
    /// The patterns of each segment, with a way to draw one.
    tastes: Vec<(Vec<usize>, WeightedIndex<f64>)>,
}

/// CSV text, with cells that a spreadsheet takes for no formula.
fn table<R: AsRef<[String]>>(header: &[&str], rows: impl Iterator<Item = R>) -> String {
    let mut out = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: &mut dyn Iterator<Item = &str>| {
        let cells = cells.map(|cell| spreadsheet_text(cell).into_owned());
        out.write_record(cells).expect("rows of one width go to memory");
    };
    write(&mut header.iter().copied());
    rows.for_each(|row| write(&mut row.as_ref().iter().map(String::as_str)));
    String::from_utf8(out.into_inner().expect("memory takes it")).expect("made of strings")
}

fn by_weight(weights: impl Iterator<Item = f64>) -> WeightedIndex<f64> {
    WeightedIndex::new(weights).expect("patterns have weights above 0")
}

fn product_id(product: usize) -> String {
    format!("PC-{:03}", product + 1)
}

fn customer_id(customer: usize) -> String {
    format!("C{:03}", customer + 1)
}

/// A price as shops write it: whole from 100 up.
fn price_tag(price: f64) -> String {
    format!("{:.2}", if price < 100.0 { price } else { (price / 10.0).round() * 10.0 - 1.0 })
}

impl<'a> Simulator<'a> {
    /// Draw the products, then the customers, then the orders, and at least one of the first two.
    pub fn new(patterns: &'a Patterns, seed: u64) -> Self {
        let (products, buyers, tastes) = Default::default();
        let ranges = vec![Vec::new(); patterns.patterns.len()];
        Self { patterns, random: Pcg64::seed_from_u64(seed), products, ranges, buyers, tastes }
    }

    /// Each pattern gets one product, and the rest go by weight.
    pub fn products(&mut self, count: usize) -> String {
        let Patterns { attributes, patterns } = self.patterns;
        let weights = by_weight(patterns.iter().map(|pattern| pattern.weight));
        let rows = (0..count).map(|at| {
            let pattern = if at < patterns.len() { at } else { weights.sample(&mut self.random) };
            self.product(pattern)
        });
        let columns = ["id", "name", "category", "price", "stock", "year"].into_iter();
        table(&Vec::from_iter(columns.chain(attributes.iter().map(String::as_str))), rows)
    }

    fn product(&mut self, number: usize) -> Vec<String> {
        let (pattern, random) = (&self.patterns.patterns[number], &mut self.random);
        let year = random.random_range(YEARS).max(random.random_range(YEARS));
        let (mut steps, mut brand, mut values) = (i32::from(year - YEARS.end()), "", Vec::new());
        for (attribute, choices) in self.patterns.attributes.iter().zip(&pattern.choices) {
            let choice = random.random_range(0..choices.len().max(1));
            let value = choices.get(choice).map_or("", String::as_str);
            match fold(attribute) == "brand" {
                true => brand = value,
                false => steps += choice.min(10) as i32,
            }
            values.push(value.to_owned());
        }
        let price = (pattern.price * STEP.powi(steps) * random.random_range(0.95..1.05)).min(1e10);
        let stock = if random.random_bool(SOLD_OUT) { 0 } else { random.random_range(1..=40) };
        let kind = pattern.category.rsplit('>').next().filter(|kind| !kind.is_empty());
        let (id, kind) = (self.products.len(), kind.unwrap_or("Computer").trim());
        let name = format!("{brand} {kind} {}", 101 + id).trim().into();
        self.ranges[number].push(id);
        self.products.push(Product { price, year });
        let (category, stock, year) =
            (pattern.category.clone(), stock.to_string(), year.to_string());
        [vec![product_id(id), name, category, price_tag(price), stock, year], values].concat()
    }

    /// A segment's share of the customers follows the weights of its patterns.
    pub fn customers(&mut self, count: usize) -> String {
        let patterns = &self.patterns.patterns;
        let mut segments = Vec::<(&String, Vec<usize>)>::new();
        for (number, pattern) in patterns.iter().enumerate().take(self.products.len()) {
            for name in &pattern.segments {
                match segments.iter_mut().find(|held| fold(held.0) == fold(name)) {
                    Some(held) => held.1.push(number),
                    None => segments.push((name, vec![number])),
                }
            }
        }
        let weight = |&at: &usize| patterns[at].weight / patterns[at].segments.len() as f64;
        let shares = by_weight(segments.iter().map(|held| held.1.iter().map(weight).sum()));
        let taste = |own: &Vec<usize>| (own.clone(), by_weight(own.iter().map(weight)));
        self.tastes = segments.iter().map(|held| taste(&held.1)).collect();
        let rows = (0..count).map(|customer| {
            let segment = shares.sample(&mut self.random);
            if customer == 0 || !self.random.random_bool(NEWCOMERS) {
                let favourite = self.pattern_of(segment);
                self.buyers.push((customer, segment, favourite));
            }
            [customer_id(customer), segments[segment].0.clone()]
        });
        table(&["id", "segment"], rows)
    }

    fn pattern_of(&mut self, segment: usize) -> usize {
        let (patterns, weights) = &self.tastes[segment];
        patterns[weights.sample(&mut self.random)]
    }

    /// One product in each, never sold before its year of production.
    pub fn orders(&mut self, count: usize) -> String {
        let mut sales: Vec<_> = (0..count).map(|_| self.sale()).collect();
        sales.sort_unstable();
        let rows =
            sales.into_iter().zip(1001..).map(|((day, customer, product), order): (_, u64)| {
                let age = i32::from(YEARS.end() - day.year());
                let paid = price_tag(self.products[product].price * STEP.powi(age));
                let (customer, product) = (customer_id(customer), product_id(product));
                [order.to_string(), customer, product, "1".into(), paid, day.to_string()]
            });
        table(&["order_id", "customer_id", "product_id", "quantity", "price", "date"], rows)
    }

    /// The day, the customer and the product.
    fn sale(&mut self) -> (Date, usize, usize) {
        let buyer = self.buyers.choose(&mut self.random);
        let &(customer, segment, favourite) = buyer.expect("the first customer buys");
        let is_loyal = self.random.random_bool(LOYALTY);
        let pattern = if is_loyal { favourite } else { self.pattern_of(segment) };
        let range = &self.ranges[pattern];
        let product = range[(self.random.random::<f64>().powi(2) * range.len() as f64) as usize];
        let year = self.random.random_range(self.products[product].year..=*YEARS.end());
        (date(year, 1, 1) + self.random.random_range(0..365).days(), customer, product)
    }
}
