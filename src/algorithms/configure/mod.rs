//! Compatibility rules, and whole builds that obey them.
//!
//! A build is a set of products in which every need, of the thing being configured and of each
//! product in the set, is met, and from which nothing could be left out.

mod details;
mod failure;
mod fit;
mod prefer;
mod problem;
mod restriction;
mod rules;
mod search;
mod source;
#[cfg(test)]
mod tests;

pub use details::Details;
pub use prefer::Preference;
pub use problem::{Problem, Wish};
pub use restriction::need_restrictions;
pub use rules::Rules;
pub use search::{Build, Gap};
pub use source::Source;

use crate::data::catalogue::Catalogue;
use crate::data::money::Money;
use search::{Aim, Goal};

/// The best build that was found, and others that each do without one of its parts.
pub struct Solution {
    pub best: Build,
    /// The part that is done without, and the best build then.
    pub alternatives: Vec<(u32, Build)>,
}

/// The best build within `budget`, or the reason why there is none.
pub fn solve(
    catalogue: &Catalogue,
    problem: &Problem,
    budget: Option<Money>,
    alternatives: usize,
    is_late: &dyn Fn() -> bool,
) -> Result<Solution, String> {
    let goal = Goal { aim: Aim::Best, budget, without: None, waived: &[], is_late };
    let best = search::run(problem, goal)
        .map_err(|miss| failure::explain(catalogue, problem, goal, miss))?;
    // Doing without a dear part changes a build most.
    let mut dearest: Vec<_> =
        best.picks[problem.fixed.len()..].iter().map(|pick| pick.part).collect();
    dearest.sort_by_key(|&part| std::cmp::Reverse(problem.part(part).price));
    let parts = |build: &Build| {
        std::collections::BTreeSet::from_iter(build.picks.iter().map(|pick| pick.part))
    };
    let mut found: Vec<(u32, Build)> = Vec::new();
    for part in dearest {
        if found.len() < alternatives
            && let Ok(build) = search::run(problem, Goal { without: Some(part), ..goal })
            && build.gap.is_none()
            && found.iter().all(|other| parts(&other.1) != parts(&build))
        {
            found.push((part, build));
        }
    }
    found.sort_by_key(|(_, build)| (-build.score, build.total));
    Ok(Solution { best, alternatives: found })
}
