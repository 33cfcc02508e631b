//! The chances of one request's candidates, and what decided them.

use super::features::{COUNT, Features, SOURCES, STANDING, Source};
use super::gather::{Gathered, Knowledge};
use crate::algorithms::listwise::{Network, chance};
use crate::algorithms::reason::Reason;
use crate::data::catalogue::Node;
use crate::data::history::CustomerId;

/// What a forecast is asked.
pub struct Question<'a> {
    /// Products, never variants or classes.
    pub basket: &'a [Node],
    pub customer: Option<CustomerId>,
    pub is_eligible: &'a dyn Fn(Node) -> bool,
    /// The fewest candidates, if so many are eligible.
    pub least: usize,
    /// Products to score whether or not anything points at them.
    pub also: &'a [Node],
}

/// Candidates, which are known by their place in `products`.
pub struct Forecast<'a> {
    pub products: Vec<Node>,
    /// The chance of each being bought with this basket, or in the customer's next order.
    pub chances: Vec<f32>,
    gathered: Gathered<'a>,
    network: &'a Network,
    rows: Vec<Features>,
}

/// What each source adds to a candidate's log-odds.
type Parts = [(Source, f32); Source::Request as usize];

impl<'a> Forecast<'a> {
    pub(super) fn new(known: Knowledge<'a>, network: &'a Network, question: &Question) -> Self {
        let past = question.customer.map_or(&[][..], |customer| known.history.orders_of(customer));
        let mut gathered = Gathered::new(known, question.basket, past);
        let mut products = gathered.candidates(question.least, question.is_eligible);
        for &product in question.also {
            if !products.contains(&product) {
                products.push(product);
            }
        }
        let rows = gathered.features(&products);
        let mut chances = network.scores::<COUNT>(bytemuck::cast_slice(&rows));
        chances.iter_mut().for_each(|score| *score = chance(*score));
        Self { products, chances, gathered, network, rows }
    }

    /// For each of these candidates, the fact behind the source that raised its score most.
    pub fn reasons(&self, places: &[usize]) -> Vec<Reason> {
        let reason = |(parts, &place): (Parts, &usize)| {
            let (product, helpful) =
                (self.products[place], parts.iter().take_while(|part| part.1 > 0.0));
            let fact = helpful.into_iter().find_map(|part| self.gathered.reason(part.0, product));
            fact.or_else(|| self.gathered.reason(Source::Sales, product))
                .expect("sales are always known")
        };
        self.parts(places).into_iter().zip(places).map(reason).collect()
    }

    /// Every source that moves a candidate's odds, with its factor and its fact.
    pub fn breakdown(&self, place: usize) -> String {
        let product = self.products[place];
        let mut facts: Vec<(String, f32)> = Vec::new();
        for (source, part) in self.parts(&[place])[0] {
            let Some(fact) = self.gathered.fact(source, product) else { continue };
            match facts.iter_mut().find(|known| known.0 == fact) {
                Some(known) => known.1 += part,
                None => facts.push((fact, part)),
            }
        }
        let notable = facts.iter().filter(|fact| fact.1.abs() >= 0.05);
        Vec::from_iter(notable.map(|(fact, part)| format!("×{:.2} for \"{fact}\"", part.exp())))
            .join(", ")
    }

    /// Greatest first. Sales count against those of the average candidate, and the rest against none.
    fn parts(&self, places: &[usize]) -> Vec<Parts> {
        let mut baseline = Features::default();
        for row in &self.rows {
            baseline.0[..STANDING].iter_mut().zip(&row.0).for_each(|(sum, value)| *sum += value);
        }
        baseline.0[..STANDING].iter_mut().for_each(|sum| *sum /= self.rows.len() as f32);
        let rows: Vec<_> = places.iter().map(|&place| self.rows[place]).collect();
        let parts = |(slopes, row): (&Features, &Features)| {
            let mut parts: Parts = [(Source::Request, 0.0); _];
            for (feature, &source) in SOURCES.iter().enumerate() {
                if let Some(part) = parts.get_mut(source as usize) {
                    *part = (
                        source,
                        part.1 + slopes.0[feature] * (row.0[feature] - baseline.0[feature]),
                    );
                }
            }
            parts.sort_by(|a, b| b.1.total_cmp(&a.1));
            parts
        };
        let slopes = self.network.slopes::<COUNT>(bytemuck::cast_slice(&rows));
        bytemuck::cast_slice(&slopes).iter().zip(&rows).map(parts).collect()
    }
}
