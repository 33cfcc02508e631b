//! A partial build, and what adding a part does to it.

use super::Search;
use crate::algorithms::configure::problem::Pick;

#[derive(Clone)]
pub struct Open {
    pub need: u32,
    /// The parts for it that fit with the picks.
    pub options: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct State {
    pub picks: Vec<Pick>,
    /// The needs that have arisen or are sure to.
    pub active: Vec<u32>,
    /// Those of them that nothing meets yet.
    pub open: Vec<Open>,
    /// Those of them that are left for a later part to stand in for.
    pub waiting: Vec<u32>,
}

impl Search<'_> {
    /// The state with only the fixed parts.
    pub fn root(&mut self) -> Option<State> {
        let (problem, judge) = (self.problem, self.judge);
        let fits: Vec<_> = problem.fixed.iter().map(|pick| &problem.part(pick.part).fit).collect();
        let clashes = |at: usize| {
            fits[..at]
                .iter()
                .chain([&judge.constants])
                .any(|other| judge.clash(fits[at], other).is_some())
        };
        if (0..fits.len()).any(clashes) {
            return None;
        }
        let raised = problem
            .fixed
            .iter()
            .flat_map(|pick| &problem.part(pick.part).raises)
            .chain(&problem.wanted);
        let mut root = State { picks: problem.fixed.clone(), ..State::default() };
        self.raise(&mut root, raised.copied().collect())?;
        self.drop_unsupported(&mut root);
        Some(root)
    }

    /// `state` with one more part, unless that rules out every way to finish.
    pub fn with(&self, state: &State, part: u32) -> Option<State> {
        let picks = [&state.picks[..], &[Pick { part, quantity: 1 }]].concat();
        let mut next = State {
            picks,
            active: state.active.clone(),
            open: Vec::new(),
            waiting: state.waiting.clone(),
        };
        let added = self.problem.part(part);
        self.raise(&mut next, added.raises.clone())?;
        for open in state.open.iter().filter(|open| !added.meets(open.need)) {
            next.open.push(self.open(open.need, &open.options, &next.picks, state.picks.len())?);
        }
        Some(next)
    }

    /// Adds needs, and raises each part's quantity to the most that an active need asks of it.
    fn raise(&self, state: &mut State, mut pending: Vec<u32>) -> Option<()> {
        let (problem, known) = (self.problem, state.active.len());
        while let Some(need) = pending.pop() {
            if !state.active.contains(&need) {
                state.active.push(need);
                pending.extend(&self.options.implies[need as usize]);
            }
        }
        for (at, pick) in state.picks.iter_mut().enumerate() {
            let part = problem.part(pick.part);
            let asked = part
                .under
                .iter()
                .filter(|need| state.active.contains(need))
                .map(|&need| problem.need(need).detail.quantity);
            pick.quantity = asked.fold(pick.quantity, u32::max);
            (at < problem.fixed.len() || pick.quantity <= part.stock).then_some(())?;
        }
        (0..state.picks.len())
            .all(|at| !self.overloads(state.picks[at], &state.picks[..at], None))
            .then_some(())?;
        for &need in &state.active[known..] {
            if !state.picks.iter().any(|pick| problem.part(pick.part).meets(need)) {
                state.open.push(self.open(
                    need,
                    &self.options.parts[need as usize],
                    &state.picks,
                    0,
                )?);
            }
        }
        Some(())
    }

    /// `options` are known to fit with the first `checked` of the picks.
    fn open(&self, need: u32, options: &[u32], picks: &[Pick], checked: usize) -> Option<Open> {
        let fits = |&part: &u32| {
            !picks[checked..].iter().any(|pick| self.clashes(part, pick.part))
                && !self.overloads(self.pick(need, part), picks, None)
        };
        let options: Vec<_> = options.iter().copied().filter(fits).collect();
        (!options.is_empty() || !self.options.suppliers[need as usize].is_empty())
            .then_some(Open { need, options })
    }

    pub fn pick(&self, need: u32, part: u32) -> Pick {
        Pick { part, quantity: self.problem.need(need).detail.quantity }
    }

    fn clashes(&self, a: u32, b: u32) -> bool {
        self.judge.clash(&self.problem.part(a).fit, &self.problem.part(b).fit).is_some()
    }

    fn overloads(&self, pick: Pick, others: &[Pick], also: Option<Pick>) -> bool {
        let load = |pick: &Pick| (&self.problem.part(pick.part).fit, pick.quantity);
        self.judge.overload(load(&pick), others.iter().chain(&also).map(load)).is_some()
    }

    /// Drops the options that go with no option of some other need (arc consistency).
    fn drop_unsupported(&mut self, state: &mut State) {
        let mut has_dropped = true;
        while std::mem::take(&mut has_dropped) {
            for at in 0..state.open.len() {
                let (need, mut options) =
                    (state.open[at].need, std::mem::take(&mut state.open[at].options));
                let before = options.len();
                options.retain(|&part| {
                    let is_over = self.is_over();
                    let mut others = state.open.iter().filter(|other| {
                        other.need != need && self.options.suppliers[other.need as usize].is_empty()
                    });
                    is_over
                        || others.all(|other| {
                            let goes_with = |&partner: &u32| {
                                !self.clashes(part, partner)
                                    && !self.overloads(
                                        self.pick(need, part),
                                        &state.picks,
                                        Some(self.pick(other.need, partner)),
                                    )
                            };
                            self.problem.part(part).meets(other.need)
                                || other.options.iter().any(goes_with)
                        })
                });
                has_dropped |= options.len() < before;
                state.open[at].options = options;
            }
        }
    }

    /// Whether the waiting needs are met, and no smaller set of the picks is a build.
    pub fn is_whole_and_lean(&self, state: &State) -> bool {
        let problem = self.problem;
        let are_met = |needs: &[u32], parts: &[u32]| {
            needs.iter().all(|&need| parts.iter().any(|&part| problem.part(part).meets(need)))
        };
        let all: Vec<_> = state.picks.iter().map(|pick| pick.part).collect();
        let (fixed, free) = all.split_at(problem.fixed.len());
        let is_spare = |&spare: &u32| {
            let mut rest: Vec<_> = all.iter().copied().filter(|&part| part != spare).collect();
            while are_met(&problem.wanted, &rest) {
                match rest.iter().position(|&part| !are_met(&problem.part(part).raises, &rest)) {
                    Some(at) if at < fixed.len() => return false,
                    Some(at) => _ = rest.remove(at),
                    None => return true,
                }
            }
            false
        };
        are_met(&state.waiting, &all) && !free.iter().any(is_spare)
    }
}
