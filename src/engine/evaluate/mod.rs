//! `evaluate`: every strategy beside the baselines, on purchases that they have not seen.

mod fit;
mod keep;
mod request;
mod ties;
mod trial;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::fit::{TieCase, TieWeights};
pub use self::request::{EvaluateRequest, Protocol};
pub use self::ties::TieScore;
use self::trial::Trial;
use super::{Engine, Error};
use crate::algorithms::evaluate::{Estimate, Tally, Task, random_split, summarise, time_splits};
use crate::algorithms::plot::{Bar, BarGroup, bar_chart};
use crate::algorithms::recommend::Strategy;
use crate::data::field::FieldProblem;
use crate::engine::view::View;

/// The result of an evaluation.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Evaluation {
    /// How purchases were hidden.
    pub protocol: Protocol,
    /// The length of the lists.
    pub n: usize,
    /// What was learned from and tested on, in words.
    pub split: String,
    /// The task `ties`: the list on one product's page.
    pub ties: Vec<TieScore>,
    /// The other tasks: by task, and then by strategy.
    pub results: Vec<Score>,
    /// What could not be measured, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// How one strategy did on one task.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Score {
    /// The task.
    pub task: Task,
    /// The strategy.
    pub strategy: Strategy,
    /// Whether the strategy is `rules` or `popular`.
    pub baseline: bool,
    /// How many requests were made.
    pub requests: usize,
    /// Hits over the length asked for.
    pub precision: Estimate,
    /// Hits over the hidden products.
    pub recall: Estimate,
    /// The harmonic mean of the two, taken for each request.
    pub f1: Estimate,
    /// Hits discounted by their place, over the best possible.
    pub ndcg: Estimate,
    /// The share of the catalogue that some list held.
    pub coverage: f64,
    /// Wall time over requests, with all cores at work.
    pub seconds_per_request: f64,
}

const BASELINES: [Strategy; 2] = [Strategy::Rules, Strategy::Popular];

impl Engine {
    /// Measures the strategies on the shop's own orders. The store is not changed.
    pub fn evaluate(&self, request: &EvaluateRequest) -> Result<Evaluation, Error> {
        request.check()?;
        self.read(|view| evaluate(view, request))
    }
}

fn evaluate(view: &View, request: &EvaluateRequest) -> Result<Evaluation, Error> {
    let (catalogue, history) = (&*view.catalogue, view.history());
    if history.order_count() < 2 {
        let cause = "evaluating takes orders; load a table with order_id and product_id";
        return Err(FieldProblem::Invalid(cause.into()).of("task").into());
    }
    let (n, seed, limit) =
        (request.n.unwrap_or(10), request.seed.unwrap_or(1), request.limit.unwrap_or(3000));
    let (protocol, tasks) = (request.protocol(), request.tasks(history));
    let (mut tallies, mut ties) = (BTreeMap::new(), Vec::new());
    let trial = Trial { view, request, n };
    let split = if protocol == Protocol::Time {
        let (cut, words) = request.cut(history)?;
        if tasks.contains(&Task::Ties) {
            ties = ties::scores(view, cut, n, seed, limit);
        }
        for split in time_splits(catalogue, history, cut, &tasks, seed, limit) {
            trial.run(split, "", &mut tallies)?;
        }
        words
    } else {
        let repeats = request.repeats.unwrap_or(10);
        for (repeat, &task) in
            (1..=repeats).flat_map(|repeat| tasks.iter().map(move |task| (repeat, task)))
        {
            let seed = seed.wrapping_mul(1000).wrapping_add(repeat as u64);
            let split = random_split(
                catalogue,
                history,
                task,
                request.level,
                seed,
                limit.div_ceil(repeats),
            );
            trial.run(split, &format!("-{repeat}"), &mut tallies)?;
        }
        let things = request
            .level
            .map_or("products".to_owned(), |level| format!("classes at level {level}"));
        format!(
            "hid a random 20% of the {things}, {repeats} times over, in {} orders",
            history.order_count()
        )
    };
    let results: Vec<_> = tallies
        .into_iter()
        .flat_map(|(task, tallies)| tallies.into_iter().map(move |tally| score(task, tally)))
        .collect();
    let missing: Vec<_> = tasks
        .iter()
        .filter(|&&task| {
            if task == Task::Ties {
                ties.is_empty()
            } else {
                results.iter().all(|score| score.task != task)
            }
        })
        .map(|task| task.name())
        .collect();
    let cause = "a task needs orders of several products, and some need classes, returning customers or more orders";
    if results.is_empty() && ties.is_empty() {
        return Err(FieldProblem::Invalid(format!("nothing can be measured: {cause}"))
            .of("task")
            .into());
    }
    let mut notes = Vec::from_iter(
        (!missing.is_empty()).then(|| format!("no requests for {}: {cause}", missing.join(", "))),
    );
    if catalogue.counts().needs == 0 && request.strategy.is_empty() {
        notes.push("cspopt is left out, since the catalogue states no needs".into());
    }
    Ok(Evaluation { protocol, n, split, ties, results, notes })
}

fn score(task: Task, tally: Tally) -> Score {
    let requests = tally.measures.len();
    let [precision, recall, f1, ndcg] = summarise(tally.measures);
    Score {
        task,
        strategy: tally.strategy,
        baseline: BASELINES.contains(&tally.strategy),
        requests,
        precision,
        recall,
        f1,
        ndcg,
        coverage: tally.listed.len() as f64 / tally.listable.max(1) as f64,
        seconds_per_request: tally.seconds / requests as f64,
    }
}

impl Evaluation {
    /// An SVG chart with margins, a panel for each task: recall for `ties`, and F1 for the rest.
    pub fn plot(&self) -> String {
        let bar = |score: &Score| Bar {
            label: score.strategy.to_string(),
            value: score.f1.mean,
            margin: score.f1.margin,
            is_muted: score.baseline,
        };
        let group = |scores: &[Score]| BarGroup {
            heading: format!("{} ({} requests)", scores[0].task.name(), scores[0].requests),
            bars: scores.iter().map(bar).collect(),
        };
        let tie_bar = |score: &TieScore| Bar {
            label: score.label(),
            value: score.recall.mean,
            margin: score.recall.margin,
            is_muted: score.baseline,
        };
        let ties = self.ties.first().map(|first| BarGroup {
            heading: format!("ties, by recall ({} requests)", first.requests),
            bars: self.ties.iter().map(tie_bar).collect(),
        });
        let others = self.results.chunk_by(|a, b| a.task == b.task).map(group);
        let groups: Vec<_> = ties.into_iter().chain(others).collect();
        bar_chart(
            "Strategies beside the baselines, with 95% margins",
            &format!("F1 at {}", self.n),
            &groups,
        )
    }
}
