//! Puts a split's requests to a shop that knows only its training orders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::keep::Keeper;
use super::{Engine, Error, EvaluateRequest};
use crate::algorithms::evaluate::{Case, Split, Task, at_level, measure, shares_a_class};
use crate::algorithms::filter::Filters;
use crate::algorithms::recommend::Strategy;
use crate::data::catalogue::{Node, Prefer};
use crate::engine::view::View;
use crate::engine::write::lasting_name;
use crate::engine::{List, Origin, RecommendRequest};

/// What one strategy has scored on one task so far.
pub struct Tally {
    pub strategy: Strategy,
    /// For each request: its subject, and its metrics.
    pub measures: Vec<(usize, [f64; 4])>,
    pub listed: FxHashSet<Node>,
    pub listable: usize,
    pub seconds: f64,
}

pub struct Trial<'a> {
    pub view: &'a View,
    pub request: &'a EvaluateRequest,
    pub n: usize,
}

impl Trial<'_> {
    /// `suffix` tells this split's files from those of other repeats.
    pub fn run(
        &self,
        split: Split,
        suffix: &str,
        tallies: &mut BTreeMap<Task, Vec<Tally>>,
    ) -> Result<(), Error> {
        let catalogue = &*self.view.catalogue;
        let keeper =
            self.request.keep.as_deref().map(|folder| Keeper { folder, suffix, view: self.view });
        keeper.iter().try_for_each(|keeper| keeper.split(&split))?;
        let trained = Arc::new(self.view.with_history(split.training));
        let shop = Engine { view: Arc::clone(&trained).into(), origin: Origin::Files(Vec::new()) };
        let ids = |products: &[Node]| {
            products.iter().map(|&product| catalogue.id(product).into_owned()).collect()
        };
        let listable =
            catalogue.products().map(|product| at_level(catalogue, product, self.request.level));
        let listable = Vec::from_iter(BTreeSet::from_iter(listable));
        for (task, cases) in split.tasks {
            let request = |case: &Case| RecommendRequest {
                basket: ids(&case.basket),
                customer: case
                    .customer
                    .map(|customer| self.view.history().customer_name(customer).into()),
                filters: Filters {
                    class: self.other_classes(&trained, case, &listable),
                    ..Filters::default()
                },
                ..RecommendRequest::default()
            };
            let requests: Vec<_> = cases.iter().map(request).collect();
            let filters = Filters {
                unseen: matches!(task, Task::NextExplore | Task::CustomerProducts),
                only: (task == Task::ColdTarget).then(|| ids(&split.cold)),
                ..Filters::default()
            };
            let tally = |strategy| Tally {
                strategy,
                measures: Vec::new(),
                listed: FxHashSet::default(),
                listable: listable.len(),
                seconds: 0.0,
            };
            let strategies =
                || self.request.strategies(self.view, task).into_iter().map(tally).collect();
            for tally in tallies.entry(task).or_insert_with(strategies) {
                let n = Some(self.n * self.surplus(task, tally.strategy));
                let defaults = RecommendRequest {
                    strategy: Some(tally.strategy),
                    n,
                    filters: filters.clone(),
                    ..RecommendRequest::default()
                };
                // The first request fits what the strategy needs, which is not timed.
                shop.recommend_each(&defaults, &requests[..1])?;
                let start = Instant::now();
                let lists = shop.recommend_each(&defaults, &requests)?;
                tally.seconds += start.elapsed().as_secs_f64();
                let answer = |(case, list): (&Case, Result<List, Error>)| {
                    Ok(self.answer(&trained, task, case, &list?))
                };
                let answers: Vec<_> =
                    cases.iter().zip(lists).map(answer).collect::<Result<_, Error>>()?;
                keeper
                    .iter()
                    .try_for_each(|keeper| keeper.answers(task, tally.strategy, &answers))?;
                for (case, answer) in cases.iter().zip(answers) {
                    tally.measures.push((case.subject, measure(&case.truth, &answer, self.n)));
                    tally.listed.extend(answer);
                }
            }
        }
        Ok(())
    }

    /// How many times longer a list is asked for, where [`Trial::answer`] strikes things from it.
    fn surplus(&self, task: Task, strategy: Strategy) -> usize {
        match (self.request.level, task, strategy) {
            (Some(_), ..) => 20,
            (None, Task::Complement, strategy) if strategy != Strategy::Complete => 5,
            _ => 1,
        }
    }

    /// What a case shows, in the terms of the truth. Past purchases count only at a level.
    fn given(&self, trained: &View, case: &Case) -> FxHashSet<Node> {
        let (history, level) = (trained.history(), self.request.level);
        let name = case
            .customer
            .filter(|_| level.is_some())
            .map(|customer| self.view.history().customer_name(customer));
        let bought = name
            .and_then(|name| history.find_customer(name))
            .map(|customer| history.purchases(customer));
        let given = case.basket.iter().chain(bought.iter().flatten());
        given.map(|&product| at_level(&trained.catalogue, product, level)).collect()
    }

    /// At a level, the classes that a case does not show: a list of the others would find nothing.
    fn other_classes(&self, trained: &View, case: &Case, listable: &[Node]) -> Vec<String> {
        let catalogue = &*trained.catalogue;
        if self.request.level.is_none() || !listable.iter().all(|&node| catalogue.is_class(node)) {
            return Vec::new();
        }
        let given = self.given(trained, case);
        listable
            .iter()
            .filter(|class| !given.contains(class))
            .map(|&class| lasting_name(catalogue, class))
            .collect()
    }

    /// A list in the terms of the truth. What the task rules out is struck from it, so that no
    /// baseline loses places to a rule that it was not told.
    fn answer(&self, trained: &View, task: Task, case: &Case, list: &List) -> Vec<Node> {
        let (catalogue, level) = (&*self.view.catalogue, self.request.level);
        let mut seen = self.given(trained, case);
        let find = |id| {
            catalogue
                .product_with_id(id)
                .or_else(|| catalogue.candidates(id, Prefer::Product).first().copied())
        };
        let products = list.items.iter().filter_map(|item| Some(catalogue.group(find(&item.id)?)));
        let allowed = products.filter(|&product| {
            task != Task::Complement || !shares_a_class(catalogue, &case.basket, product)
        });
        allowed
            .map(|product| at_level(catalogue, product, level))
            .filter(|&node| seen.insert(node))
            .take(self.n)
            .collect()
    }
}
