//! Exact search for the best build, by depth-first branch and bound.
//!
//! Parts that another beats in every respect are dropped first, which leaves a few hundred of tens
//! of thousands. Each choice then filters the options of the open needs (forward checking). A
//! branch ends when the best option of each open need cannot add up to an improvement, by price,
//! by score, or by the Lagrangian mix of the two that a budget calls for.

mod bounds;
mod options;
mod state;

use super::fit::Judge;
use super::prefer::FULL_SCORE;
use super::problem::{Pick, Problem};
use crate::data::money::Money;
use bounds::{LOSS, MIXED, Measures, Scales};
use options::Options;
use state::State;

/// The search recurses once for each part of a build.
const MAX_PARTS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The highest score, and of those the cheapest.
    Best,
    Cheapest,
    Any,
}

#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub aim: Aim,
    pub budget: Option<Money>,
    /// A part that may not be chosen.
    pub without: Option<u32>,
    /// The rules that are set aside.
    pub waived: &'a [usize],
    /// Whether the time is up.
    pub is_late: &'a dyn Fn() -> bool,
}

pub struct Build {
    /// The fixed parts first.
    pub picks: Vec<Pick>,
    pub total: Money,
    pub score: i64,
    /// How much better a build might be; `None` if this one is proved the best.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy)]
pub enum Gap {
    Price(Money),
    /// One point is what the best part scores on one preference.
    Points(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    Impossible,
    Cut,
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    goal: Goal<'a>,
    judge: Judge<'a>,
    options: Options,
    scales: Scales,
    /// The most that each need can lower a measure by, should it arise.
    hopes: Vec<Measures>,
    all_hopes: Measures,
    /// The loss of the best build so far, and its parts.
    best: Option<(i128, Vec<Pick>)>,
    is_cut: bool,
}

fn money(units: i128) -> Money {
    Money::from_units(units.try_into().unwrap_or(i64::MAX))
}

pub fn run(problem: &Problem, goal: Goal) -> Result<Build, Miss> {
    let judge = Judge { rules: problem.rules, constants: &problem.constants, waived: goal.waived };
    let options = Options::new(problem, &goal, &judge);
    let scales = Scales::new(problem, &goal, &options);
    let mut search = Search {
        problem,
        goal,
        judge,
        options,
        scales,
        hopes: Vec::new(),
        all_hopes: [0; 3],
        best: None,
        is_cut: false,
    };
    let mut root = search.root().ok_or(Miss::Impossible)?;
    search.tune(&mut root);
    let floor = search.estimate(&root).map(|estimate| estimate.total);
    search.explore(root);
    let (loss, picks) =
        search.best.ok_or(if search.is_cut { Miss::Cut } else { Miss::Impossible })?;
    let Scales { worth, multiplier, budget, .. } = search.scales;
    let gap = floor.filter(|_| search.is_cut).map(|floor| {
        let gap = loss - floor[LOSS].max(floor[MIXED] - multiplier * budget);
        if worth == 0 {
            Gap::Price(money(gap))
        } else {
            Gap::Points(gap as f64 / worth as f64 / FULL_SCORE as f64)
        }
    });
    let costs = picks
        .iter()
        .map(|pick| i128::from(problem.part(pick.part).price.units()) * i128::from(pick.quantity));
    let score = picks.iter().map(|pick| problem.part(pick.part).score).sum();
    Ok(Build { total: money(costs.sum()), score, gap, picks })
}

impl Search<'_> {
    fn is_over(&mut self) -> bool {
        self.is_cut |= (self.goal.is_late)();
        self.is_cut || self.goal.aim == Aim::Any && self.best.is_some()
    }

    fn explore(&mut self, mut state: State) {
        let Some(estimate) = self.narrow(&mut state) else { return };
        let Some(at) = self.most_urgent(&state, &estimate.is_firm) else {
            let spent = self.spent(&state);
            if self.is_within_limits(spent) && self.is_whole_and_lean(&state) {
                self.best = Some((spent[LOSS], state.picks));
            }
            return;
        };
        self.is_cut |=
            state.picks.len() + state.waiting.len() >= self.problem.fixed.len() + MAX_PARTS;
        let open = state.open.swap_remove(at);
        if !estimate.is_firm[at] && !self.is_cut {
            let mut waiting = state.clone();
            waiting.waiting.push(open.need);
            self.explore(waiting);
        }
        for &part in &open.options {
            if self.may_improve(&estimate, at, open.need, part) {
                if self.is_over() {
                    return;
                } else if let Some(next) = self.with(&state, part) {
                    self.explore(next);
                }
            }
        }
    }

    /// The open need to decide next. Those that sway the score come first, which leaves only the
    /// cheapest way to complete them; then those with the fewest options.
    fn most_urgent(&self, state: &State, is_firm: &[bool]) -> Option<usize> {
        (0..state.open.len()).min_by_key(|&at| {
            let options = &state.open[at].options;
            let scores = options
                .iter()
                .filter(|_| self.scales.worth > 0)
                .map(|&part| self.problem.part(part).score);
            let sway = scores.clone().max().unwrap_or(0) - scores.min().unwrap_or(0);
            (!is_firm[at], options.len() > 1, -sway, options.len())
        })
    }
}
