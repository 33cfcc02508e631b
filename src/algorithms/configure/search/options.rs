//! What is worth trying for each need, and how the needs bear on each other.

use rustc_hash::FxHashMap;

use super::{Aim, Goal};
use crate::algorithms::configure::fit::Judge;
use crate::algorithms::configure::problem::{Part, Problem};

/// A part is compared with this many of its kind, which keeps the work linear.
const RIVALS: usize = 256;

/// Each by need.
pub struct Options {
    pub parts: Vec<Vec<u32>>,
    /// The needs that arise whichever part meets it.
    pub implies: Vec<Vec<u32>>,
    /// The other needs that one of its parts is for.
    pub overlaps: Vec<Vec<u32>>,
    /// The needs whose part may stand in for it.
    pub suppliers: Vec<Vec<u32>>,
}

impl Options {
    pub fn new(problem: &Problem, goal: &Goal, judge: &Judge) -> Self {
        let empty = || vec![Vec::new(); problem.needs.len()];
        let mut options =
            Self { parts: empty(), implies: empty(), overlaps: empty(), suppliers: empty() };
        let mut kept = FxHashMap::<u128, Vec<&Part>>::default();
        let mut is_first = vec![true; problem.needs.len()];
        for (number, part) in (0..).zip(&problem.parts) {
            let is_free = number as usize >= problem.fixed.len();
            if is_free {
                let is_allowed = goal.without != Some(number)
                    && goal.budget.is_none_or(|budget| part.price <= budget);
                // Those kept so far cost no more, by the order of the parts.
                let rivals = kept.entry(part.kind).or_default();
                let beats = |rival: &&Part| {
                    (goal.aim != Aim::Best || rival.score >= part.score)
                        && rival.fit.is_as_easy_as(&part.fit)
                };
                if !is_allowed
                    || rivals.iter().rev().take(RIVALS).any(beats)
                    || judge.clash(&part.fit, judge.constants).is_some()
                {
                    continue;
                }
                rivals.push(part);
            }
            let add =
                |list: &mut Vec<u32>, need| list.extend((!list.contains(&need)).then_some(need));
            for &need in &part.under {
                let at = need as usize;
                if is_free && part.stock >= problem.need(need).detail.quantity {
                    options.parts[at].push(number);
                }
                if std::mem::take(&mut is_first[at]) && problem.need(need).detail.met_by.is_empty()
                {
                    options.implies[at].clone_from(&part.raises);
                }
                options.implies[at].retain(|implied| part.raises.contains(implied));
                part.under
                    .iter()
                    .filter(|&&other| other != need)
                    .for_each(|&other| add(&mut options.overlaps[at], other));
                part.stands_in
                    .iter()
                    .filter(|&&other| other != need)
                    .for_each(|&other| add(&mut options.suppliers[other as usize], need));
            }
        }
        options
    }
}
