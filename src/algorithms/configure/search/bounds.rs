//! The three measures of a build, and the least that a partial one can end with.

use super::options::Options;
use super::state::State;
use super::{Aim, Goal, Search};
use crate::algorithms::configure::problem::{Pick, Problem};

/// By [`COST`], [`LOSS`] and [`MIXED`]. Each is a sum over the parts.
pub type Measures = [i128; 3];

pub const COST: usize = 0;
/// The cost, less the worth of the score. This is what the search minimises.
pub const LOSS: usize = 1;
/// The loss plus a multiple of the cost, which bounds the loss of builds within a budget.
pub const MIXED: usize = 2;

/// Above any real measure, with room to add to it.
const UNLIMITED: i128 = 1 << 125;

#[derive(Clone, Copy)]
pub struct Scales {
    /// What one unit of score is worth: more than any build costs, or 0 if scores don't count.
    pub worth: i128,
    pub multiplier: i128,
    pub budget: i128,
}

impl Scales {
    pub fn new(problem: &Problem, goal: &Goal, options: &Options) -> Self {
        let price = |part: u32| i128::from(problem.part(part).price.units());
        let quantities = problem
            .needs
            .iter()
            .map(|need| need.detail.quantity)
            .chain(problem.fixed.iter().map(|pick| pick.quantity));
        let dearest = options
            .parts
            .iter()
            .filter_map(|parts| parts.last().copied())
            .chain(problem.fixed.iter().map(|pick| pick.part));
        let most = dearest.map(price).sum::<i128>() * i128::from(quantities.max().unwrap_or(1));
        let budget = goal.budget.map_or(most, |budget| most.min(budget.units().into()));
        let has_scores = goal.aim == Aim::Best && problem.parts.iter().any(|part| part.score != 0);
        Self { worth: if has_scores { budget.max(0) + 1 } else { 0 }, multiplier: 0, budget }
    }
}

/// A lower bound on every way to finish a state.
pub struct Estimate {
    pub total: Measures,
    /// By open need: its share of the total, if it is sure to take a part of its own.
    shares: Vec<Option<Measures>>,
    /// By open need: whether it is too late for another part to stand in for it.
    pub is_firm: Vec<bool>,
}

fn combine(a: Measures, b: Measures, with: impl Fn(i128, i128) -> i128) -> Measures {
    std::array::from_fn(|measure| with(a[measure], b[measure]))
}

fn sum(measures: impl IntoIterator<Item = Measures>) -> Measures {
    measures.into_iter().fold([0; 3], |total, more| combine(total, more, |a, b| a + b))
}

impl Search<'_> {
    fn measure(&self, pick: Pick) -> Measures {
        let part = self.problem.part(pick.part);
        let cost = i128::from(part.price.units()) * i128::from(pick.quantity);
        let loss = cost - i128::from(part.score) * self.scales.worth;
        [cost, loss, loss + self.scales.multiplier * cost]
    }

    pub fn spent(&self, state: &State) -> Measures {
        sum(state.picks.iter().map(|&pick| self.measure(pick)))
    }

    fn least(&self, need: u32, options: &[u32]) -> Option<Measures> {
        options
            .iter()
            .map(|&part| self.measure(self.pick(need, part)))
            .reduce(|a, b| combine(a, b, i128::min))
    }

    pub fn is_within_limits(&self, measures: Measures) -> bool {
        let loss = self.best.as_ref().map_or(UNLIMITED, |best| best.0 - 1);
        let Scales { multiplier, budget, .. } = self.scales;
        measures[COST] <= budget
            && measures[LOSS] <= loss
            && measures[MIXED] <= loss + multiplier * budget
    }

    /// `None` if the state cannot be finished.
    pub fn estimate(&self, state: &State) -> Option<Estimate> {
        let unraised = combine(
            self.all_hopes,
            sum(state.active.iter().map(|&need| self.hopes[need as usize])),
            |a, b| a - b,
        );
        let mut estimate = Estimate {
            total: sum([self.spent(state), unraised]),
            shares: Vec::new(),
            is_firm: Vec::new(),
        };
        let mut counted = Vec::new();
        for open in &state.open {
            let may_supply = |need: &u32| {
                !state.active.contains(need) || state.open.iter().any(|other| other.need == *need)
            };
            let is_firm = !self.options.suppliers[open.need as usize].iter().any(may_supply);
            let least = self.least(open.need, &open.options).or((!is_firm).then_some([0; 3]))?;
            let is_own = is_firm
                && !self.options.overlaps[open.need as usize]
                    .iter()
                    .any(|other| counted.contains(other));
            counted.extend(is_own.then_some(open.need));
            estimate.total = sum([
                estimate.total,
                if is_own { least } else { least.map(|measure| measure.min(0)) },
            ]);
            estimate.shares.push(is_own.then_some(least));
            estimate.is_firm.push(is_firm);
        }
        Some(estimate)
    }

    /// Whether taking `part` for `need`, which is open at `at`, may lead to a better build.
    pub fn may_improve(&self, estimate: &Estimate, at: usize, need: u32, part: u32) -> bool {
        let extra = estimate.shares[at].map_or([0; 3], |share| {
            combine(self.measure(self.pick(need, part)), share, |a, b| a - b)
        });
        self.is_within_limits(sum([estimate.total, extra]))
    }

    /// Drops the options that cannot lead to a better build. `None` if the state itself cannot.
    pub fn narrow(&self, state: &mut State) -> Option<Estimate> {
        let estimate =
            self.estimate(state).filter(|estimate| self.is_within_limits(estimate.total))?;
        for (at, open) in state.open.iter_mut().enumerate() {
            open.options.retain(|&part| self.may_improve(&estimate, at, open.need, part));
        }
        self.estimate(state).filter(|estimate| self.is_within_limits(estimate.total))
    }

    fn set_multiplier(&mut self, multiplier: i128) {
        self.scales.multiplier = multiplier;
        let hope = |(need, parts): (u32, &Vec<u32>)| {
            self.least(need, parts).unwrap_or_default().map(|measure| measure.min(0))
        };
        self.hopes = (0..).zip(&self.options.parts).map(hope).collect();
        self.all_hopes = sum(self.hopes.iter().copied());
    }

    /// Finds the multiplier that gives the tightest bound, and puts the likeliest options first.
    pub fn tune(&mut self, root: &mut State) {
        let (mut best, mut highest) = (0, None);
        // The bound is concave in the multiplier, so it is climbed: by powers of 16, then finely.
        if self.scales.worth > 0 && self.goal.budget.is_some() {
            let ceiling = (1 << 100) / self.scales.worth;
            let mut attempt = |best: &mut i128, multiplier: i128| {
                self.set_multiplier(multiplier);
                let bound = self
                    .estimate(root)
                    .map(|estimate| estimate.total[MIXED] - multiplier * self.scales.budget);
                if bound > highest {
                    (*best, highest) = (multiplier, bound);
                }
            };
            for multiplier in std::iter::successors(Some(1), |power| Some(power * 16))
                .take_while(|&power| power < ceiling)
            {
                attempt(&mut best, multiplier);
            }
            for step in std::iter::successors(Some(4.0f64), |step| Some(step.sqrt())).take(10) {
                for multiplier in [best as f64 * step, best as f64 / step] {
                    attempt(&mut best, ceiling.min(multiplier as i128));
                }
            }
        }
        self.set_multiplier(best);
        let mut parts = std::mem::take(&mut self.options.parts);
        let open = root.open.iter_mut().map(|open| (open.need, &mut open.options));
        for (need, options) in open.chain((0..).zip(&mut parts)) {
            options.sort_by_key(|&part| self.measure(self.pick(need, part))[MIXED]);
        }
        self.options.parts = parts;
    }
}
