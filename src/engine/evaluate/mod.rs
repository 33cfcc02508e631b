//! `evaluate`: every strategy beside the baselines, on purchases that they have not seen.

mod keep;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::trial::{Tally, Trial};
use super::write::parse_time;
use super::{Engine, Error};
use crate::algorithms::evaluate::{
    Estimate, Task, default_cut, random_split, summarise, time_splits,
};
use crate::algorithms::plot::{Bar, BarGroup, bar_chart};
use crate::algorithms::recommend::Strategy;
use crate::data::history::History;
use crate::engine::view::View;

/// How purchases are hidden.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Learn from the orders before a date, and test on those after it
    #[default]
    Time,
    /// Hide a random 20% of each customer's products, or of each day's basket
    Random,
}

/// What should be measured, and how?
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct EvaluateRequest {
    /// How purchases are hidden [default: time]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub protocol: Option<Protocol>,
    /// The tasks (repeatable) [default: all of the protocol's that the orders allow]
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', ignore_case = true))]
    pub task: Vec<Task>,
    /// The strategies to set beside `rules` and `popular` (repeatable) [default: all that fit]
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', ignore_case = true))]
    pub strategy: Vec<Strategy>,
    /// The length of the lists [default: 10]
    #[cfg_attr(feature = "cli", arg(short))]
    pub n: Option<usize>,
    /// Time protocol: the first day to test on [default: eight weeks before the last order]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub cut: Option<String>,
    /// Random protocol: count classes at this depth, 1 being the top, and not products
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEPTH"))]
    pub level: Option<usize>,
    /// Random protocol: how many times over [default: 10]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT"))]
    pub repeats: Option<usize>,
    /// The most requests for each task, over all repeats [default: 3000]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT"))]
    pub limit: Option<usize>,
    /// The seed of every random choice [default: 1]
    #[cfg_attr(feature = "cli", arg(long))]
    pub seed: Option<u64>,
    /// Write the training orders, requests, truths and answers to this folder
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(skip)]
    pub keep: Option<PathBuf>,
}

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
    /// By task, and then by strategy.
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

impl EvaluateRequest {
    fn protocol(&self) -> Protocol {
        let is_random = self.level.is_some()
            || self.repeats.is_some()
            || self.task.iter().any(|task| task.is_random());
        self.protocol.unwrap_or(if is_random { Protocol::Random } else { Protocol::Time })
    }

    fn check(&self) -> Result<(), Error> {
        let is_random = self.protocol() == Protocol::Random;
        let counts = [
            ("-n", self.n, 1000),
            ("--level", self.level, 100),
            ("--repeats", self.repeats, 100),
            ("--limit", self.limit, 1_000_000),
        ];
        for (option, count, most) in counts {
            if count.is_some_and(|count| !(1..=most).contains(&count)) {
                return Err(Error::Refused(format!("{option} must be from 1 to {most}")));
            }
        }
        match self.task.iter().find(|task| task.is_random() != is_random) {
            Some(task) => Err(Error::Refused(format!(
                "the task {} belongs to the other protocol",
                task.name()
            ))),
            None if is_random && self.cut.is_some() => {
                Err(Error::refused("--cut goes with the time protocol"))
            }
            None if !is_random && self.level.or(self.repeats).is_some() => {
                Err(Error::refused("--level and --repeats go with the random protocol"))
            }
            None => Ok(()),
        }
    }

    fn tasks(&self, history: &History) -> Vec<Task> {
        let is_wanted = |task: &Task| match self.task.is_empty() {
            true => {
                task.is_random() == (self.protocol() == Protocol::Random)
                    && (*task != Task::BasketKnown || history.customer_count() > 0)
            }
            false => self.task.contains(task),
        };
        Task::value_variants().iter().copied().filter(is_wanted).collect()
    }

    /// The strategies that can answer a task, the baselines last.
    fn strategies(&self, view: &View, task: Task) -> Vec<Strategy> {
        let is_wanted = |strategy: &Strategy| match strategy {
            Strategy::Rules | Strategy::Popular => true,
            Strategy::Complete | Strategy::Cspopt if !task.has_basket() => false,
            Strategy::Cspapt | Strategy::Kcrs if task.has_basket() => false,
            _ if !self.strategy.is_empty() => self.strategy.contains(strategy),
            Strategy::Auto => false,
            Strategy::Cspopt => view.catalogue.counts().needs > 0,
            _ => true,
        };
        Strategy::value_variants().iter().copied().filter(is_wanted).collect()
    }

    /// How many orders are learned from, and that in words.
    fn cut(&self, history: &History) -> Result<(usize, String), Error> {
        let count = history.order_count();
        let cut = match self.cut.as_deref().map(|cut| parse_time("cut", cut)).transpose()? {
            Some(_) if history.time(count - 1).is_none() => {
                return Err(Error::refused("--cut needs orders with dates"));
            }
            Some(cut) => {
                (0..count).take_while(|&order| history.time(order) < Some(cut.as_second())).count()
            }
            None => default_cut(history),
        };
        let day = |order| {
            Some(
                jiff::Timestamp::from_second(history.time(order)?).ok()?.strftime("%F").to_string(),
            )
        };
        if cut == 0 || cut == count {
            let [first, last] =
                [0, count - 1].map(|order| day(order).unwrap_or_else(|| "no date".into()));
            return Err(Error::Refused(format!(
                "the cut must have orders on both sides; they run from {first} to {last}"
            )));
        }
        let from = day(cut).map(|day| format!(", from {day} on")).unwrap_or_default();
        Ok((
            cut,
            format!(
                "learned from the first {cut} orders and tested on the other {}{from}",
                count - cut
            ),
        ))
    }
}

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
        return Err(Error::refused(
            "evaluating takes orders; load a table with order_id and product_id",
        ));
    }
    let (n, seed, limit) =
        (request.n.unwrap_or(10), request.seed.unwrap_or(1), request.limit.unwrap_or(3000));
    let (protocol, tasks) = (request.protocol(), request.tasks(history));
    let mut tallies = BTreeMap::new();
    let trial = Trial { view, request, n };
    let split = if protocol == Protocol::Time {
        let (cut, words) = request.cut(history)?;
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
        .filter(|&&task| results.iter().all(|score| score.task != task))
        .map(|task| task.name())
        .collect();
    let cause = "a task needs orders of several products, and some need classes, returning customers or more orders";
    if results.is_empty() {
        return Err(Error::Refused(format!("nothing can be measured: {cause}")));
    }
    let mut notes = Vec::from_iter(
        (!missing.is_empty()).then(|| format!("no requests for {}: {cause}", missing.join(", "))),
    );
    if catalogue.counts().needs == 0 && request.strategy.is_empty() {
        notes.push("cspopt is left out, since the catalogue states no needs".into());
    }
    Ok(Evaluation { protocol, n, split, results, notes })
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
    /// An SVG chart of F1 with its margins, a panel for each task.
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
        let groups: Vec<_> = self.results.chunk_by(|a, b| a.task == b.task).map(group).collect();
        bar_chart(
            "Strategies beside the baselines, with 95% margins",
            &format!("F1 at {}", self.n),
            &groups,
        )
    }
}
