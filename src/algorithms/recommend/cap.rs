//! A cap on the products of one class, for the lists that have none of their own.

use rustc_hash::FxHashMap;

use super::ask::Ranking;
use crate::algorithms::filter::{Eligibility, narrowest_classes};
use crate::data::catalogue::{Catalogue, Node};

/// The list that `rank` gives, under the request's cap. Each round leaves out the classes that
/// have filled up, and so reaches further ones.
pub fn capped<E>(
    catalogue: &Catalogue,
    eligible: &Eligibility,
    n: usize,
    rank: impl Fn(&Eligibility) -> Result<Ranking, E>,
) -> Result<Ranking, E> {
    let Some(cap) = eligible.max_per_class() else { return rank(eligible) };
    let (mut list, mut counts) = (Ranking::default(), FxHashMap::<Node, usize>::default());
    let mut eligible = eligible.clone();
    loop {
        let Ranking { picks, notes } = rank(&eligible)?;
        let (before, is_all) = (list.picks.len(), picks.len() < n);
        for pick in picks {
            let classes: Vec<_> = narrowest_classes(catalogue, pick.node).collect();
            if list.picks.len() < n
                && classes.iter().all(|class| counts.get(class).unwrap_or(&0) < &cap)
            {
                classes.into_iter().for_each(|class| *counts.entry(class).or_default() += 1);
                list.picks.push(pick);
            }
        }
        if is_all || list.picks.len() == n || list.picks.len() == before {
            return Ok(Ranking { notes, ..list });
        }
        let full = counts.iter().filter(|count| *count.1 == cap).map(|count| *count.0);
        eligible.bar(full.chain(list.picks.iter().map(|pick| pick.node)));
    }
}
