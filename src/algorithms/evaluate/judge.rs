//! Turns a strategy's lists into the terms of a task's truth, and adds up their metrics.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::metrics::measure;
use super::random::at_level;
use super::split::{Case, shares_a_class};
use super::task::Task;
use crate::algorithms::recommend::Strategy;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

/// What one strategy has scored on one task so far.
pub struct Tally {
    pub strategy: Strategy,
    /// For each request: its subject, and its metrics.
    pub measures: Vec<(usize, [f64; 4])>,
    pub listed: FxHashSet<Node>,
    pub listable: usize,
    pub seconds: f64,
}

/// The rules of one split's tasks.
pub struct Judge<'a> {
    catalogue: &'a Catalogue,
    whole: &'a History,
    training: &'a History,
    level: Option<usize>,
    n: usize,
    /// The products, or their classes at the level. Sorted.
    listable: Vec<Node>,
}

impl<'a> Judge<'a> {
    /// Lists of `n` are judged, by their products or by their classes at `level`.
    pub fn new(
        catalogue: &'a Catalogue,
        [whole, training]: [&'a History; 2],
        level: Option<usize>,
        n: usize,
    ) -> Self {
        let listable = catalogue.products().map(|product| at_level(catalogue, product, level));
        Self {
            catalogue,
            whole,
            training,
            level,
            n,
            listable: Vec::from_iter(BTreeSet::from_iter(listable)),
        }
    }

    pub fn tally(&self, strategy: Strategy) -> Tally {
        let (measures, listed, seconds) = Default::default();
        Tally { strategy, measures, listed, listable: self.listable.len(), seconds }
    }

    /// How long a list to ask for. At a level, many products count as one class.
    pub fn length(&self) -> usize {
        self.n * if self.level.is_some() { 20 } else { 1 }
    }

    /// What a case shows, in the terms of the truth. Past purchases count only at a level.
    fn given(&self, case: &Case) -> FxHashSet<Node> {
        let name = case
            .customer
            .filter(|_| self.level.is_some())
            .map(|customer| self.whole.customer_name(customer));
        let bought = name
            .and_then(|name| self.training.find_customer(name))
            .map(|customer| self.training.purchases(customer));
        let given = case.basket.iter().chain(bought.iter().flatten());
        given.map(|&product| at_level(self.catalogue, product, self.level)).collect()
    }

    /// At a level, the classes that a case does not show: a list of the others would find nothing.
    pub fn classes_left(&self, case: &Case) -> Vec<Node> {
        if self.level.is_none() || !self.listable.iter().all(|&node| self.catalogue.is_class(node))
        {
            return Vec::new();
        }
        let given = self.given(case);
        self.listable.iter().copied().filter(|class| !given.contains(class)).collect()
    }

    /// Adds a list to the tally, and gives it in the terms of the truth.
    pub fn count(
        &self,
        tally: &mut Tally,
        task: Task,
        case: &Case,
        list: impl Iterator<Item = Node>,
    ) -> Vec<Node> {
        let mut seen = self.given(case);
        let allowed = list.filter(|&product| {
            task != Task::Complement || !shares_a_class(self.catalogue, &case.basket, product)
        });
        let nodes = allowed.map(|product| at_level(self.catalogue, product, self.level));
        let answer: Vec<_> = nodes.filter(|&node| seen.insert(node)).take(self.n).collect();
        tally.measures.push((case.subject, measure(&case.truth, &answer, self.n)));
        tally.listed.extend(&answer);
        answer
    }
}
