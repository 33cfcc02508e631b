//! What `evaluate` is asked, and the tasks, strategies and cut that follow from it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::algorithms::evaluate::{Task, default_cut};
use crate::algorithms::recommend::Strategy;
use crate::data::field::{FieldError, FieldProblem};
use crate::data::history::History;
use crate::engine::Error;
use crate::engine::view::View;
use crate::engine::write::parse_time;

/// How purchases are hidden.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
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

impl EvaluateRequest {
    pub(super) fn protocol(&self) -> Protocol {
        let is_random = self.level.is_some()
            || self.repeats.is_some()
            || self.task.iter().any(|task| task.is_random());
        self.protocol.unwrap_or(if is_random { Protocol::Random } else { Protocol::Time })
    }

    pub(super) fn check(&self) -> Result<(), FieldError> {
        let is_random = self.protocol() == Protocol::Random;
        let counts = [
            ("n", self.n, 1000),
            ("level", self.level, 100),
            ("repeats", self.repeats, 100),
            ("limit", self.limit, 1_000_000),
        ];
        for (field, count, max) in counts {
            if count.is_some_and(|count| !(1..=max).contains(&count)) {
                return Err(FieldProblem::OutOfRange { min: 1, max: max as u64 }.of(field));
            }
        }
        let only_with =
            |values, field| Err(FieldProblem::OnlyWith { field: "protocol", values }.of(field));
        match self.task.iter().find(|task| task.is_random() != is_random) {
            Some(task) => {
                Err(FieldProblem::Invalid(format!("{task} belongs to the other protocol"))
                    .of("task"))
            }
            None if is_random && self.cut.is_some() => only_with("time", "cut"),
            None if !is_random && self.level.is_some() => only_with("random", "level"),
            None if !is_random && self.repeats.is_some() => only_with("random", "repeats"),
            None => Ok(()),
        }
    }

    pub(super) fn tasks(&self, history: &History) -> Vec<Task> {
        let is_wanted = |task: &Task| match self.task.is_empty() {
            true => {
                task.is_random() == (self.protocol() == Protocol::Random)
                    && (*task != Task::BasketKnown || history.customer_count() > 0)
            }
            false => self.task.contains(task),
        };
        Task::VARIANTS.iter().copied().filter(is_wanted).collect()
    }

    /// The strategies that can answer a task, the baselines last.
    pub(super) fn strategies(&self, view: &View, task: Task) -> Vec<Strategy> {
        let is_wanted = |strategy: &Strategy| match strategy {
            Strategy::Rules | Strategy::Popular => true,
            Strategy::Complete | Strategy::Cspopt if !task.has_basket() => false,
            Strategy::Cspapt | Strategy::Kcrs if task.has_basket() => false,
            _ if !self.strategy.is_empty() => self.strategy.contains(strategy),
            Strategy::Auto => false,
            Strategy::Cspopt => view.catalogue.counts().needs > 0,
            _ => true,
        };
        Strategy::VARIANTS.iter().copied().filter(is_wanted).collect()
    }

    /// How many orders are learned from, and that in words.
    pub(super) fn cut(&self, history: &History) -> Result<(usize, String), Error> {
        let count = history.order_count();
        let cut = match self.cut.as_deref().map(|cut| parse_time("cut", cut)).transpose()? {
            Some(_) if history.time(count - 1).is_none() => {
                return Err(FieldProblem::Invalid("the orders have no dates".into())
                    .of("cut")
                    .into());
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
            let cause =
                format!("it must have orders on both sides; they run from {first} to {last}");
            return Err(FieldProblem::Invalid(cause).of("cut").into());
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
