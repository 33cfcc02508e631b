//! CSPOPT and CSPAPT (Khalaji, Mansouri and Mirabedini, 2012): lists from declared needs alone.
//!
//! The paper sorts by degree. Here the needs take turns, so that ten buns never crowd out the
//! sauce, and a need that is already met is dropped.

use rustc_hash::FxHashMap;

use super::lookalikes::{add_lookalikes, likeness};
use super::queues::{Candidate, Queues, order};
use super::variety::Variety;
use super::{Ask, Pick, Ranking};
use crate::algorithms::degree::{explain, spell};
use crate::data::catalogue::Node;

/// The complements of the basket.
pub fn cspopt(ask: &Ask) -> Ranking {
    let taste = ask.encoder.taste(ask.catalogue, ask.basket);
    let mut queues = Queues::new(ask, &taste, ask.basket);
    let picks = in_turns(ask, &mut queues, ALL_TURNS);
    let notes =
        Vec::from_iter((picks.len() < ask.n).then(|| why_short(ask, &queues, "in the basket")));
    Ranking { picks, notes }
}

/// The best product for each unmet direct need of the basket: the likeliest where there are
/// `chances`, and otherwise the one most like the basket.
pub fn leaders(ask: &Ask, chances: impl FnOnce() -> Option<FxHashMap<Node, f32>>) -> Vec<Pick> {
    if ask.catalogue.counts().needs == 0 {
        return Vec::new();
    }
    let taste = ask.encoder.taste(ask.catalogue, ask.basket);
    let mut queues = Queues::new(ask, &taste, ask.basket);
    if queues.tier(0).is_some() {
        queues.chances = chances();
    }
    in_turns(ask, &mut queues, Turns { tiers: 1, rounds_a_tier: 1, optional_last: true })
}

/// Fills `picks` up to `n` with a few products for each need, direct needs first.
pub(super) fn add_further(ask: &Ask, variety: &mut Variety, picks: &mut Vec<Pick>) {
    const ROUNDS: usize = 4;
    if ask.catalogue.counts().needs == 0 || picks.len() >= ask.n {
        return;
    }
    let taste = ask.encoder.taste(ask.catalogue, ask.basket);
    let longer = Ask { n: ROUNDS * ask.n, ..*ask };
    let mut queues = Queues::new(&longer, &taste, ask.basket);
    queues.taken.extend(picks.iter().map(|pick| pick.node));
    let further = in_turns(
        &longer,
        &mut queues,
        Turns { rounds_a_tier: ROUNDS, optional_last: true, ..ALL_TURNS },
    )
    .into_iter();
    picks.extend(further.filter(|pick| variety.admit(pick.node)).take(ask.n - picks.len()));
}

/// The complements of all that the customer has bought or holds, then products like those.
pub fn cspapt(ask: &Ask) -> Ranking {
    let owned = [ask.basket, &ask.purchases()].concat();
    let taste = ask.encoder.taste(ask.catalogue, &owned);
    let mut queues = Queues::new(ask, &taste, &owned);
    queues.taken.extend(&owned);
    let mut picks = in_turns(ask, &mut queues, ALL_TURNS);
    add_lookalikes(
        ask,
        &owned,
        if ask.basket.is_empty() { "bought before" } else { "in the basket or bought before" },
        &mut Variety::unlimited(ask.catalogue),
        &mut picks,
    );
    let note = || match owned.is_empty() {
        true => {
            "the customer has no purchases yet; `--strategy auto` gives best sellers".to_owned()
        }
        false => why_short(ask, &queues, "that the customer has bought"),
    };
    Ranking { notes: Vec::from_iter((picks.len() < ask.n).then(note)), picks }
}

/// How far the needs take turns.
#[derive(Clone, Copy)]
struct Turns {
    /// 1 for the direct needs alone.
    tiers: u32,
    rounds_a_tier: usize,
    optional_last: bool,
}

const ALL_TURNS: Turns = Turns { tiers: u32::MAX, rounds_a_tier: usize::MAX, optional_last: false };

/// Gives each need a turn in each round, the direct needs until they run out and then further ones.
fn in_turns(ask: &Ask, queues: &mut Queues, turns: Turns) -> Vec<Pick> {
    let mut picks = Vec::new();
    for tier in 0..turns.tiers {
        let mut rounds = turns.rounds_a_tier;
        let Some(mut places) = queues.tier(tier) else { break };
        while !places.is_empty() && rounds > 0 && picks.len() < ask.n {
            let mut heads: Vec<_> =
                places.iter().filter_map(|&place| Some((queues.head(place)?, place))).collect();
            let waits =
                |head: &(Candidate, usize)| turns.optional_last && queues.is_optional(head.1);
            heads.sort_by(|a, b| waits(a).cmp(&waits(b)).then_with(|| order(ask, &a.0, &b.0)));
            places = heads.into_iter().map(|head| head.1).collect();
            for &place in &places {
                // Asked again, since one product may head two queues.
                if picks.len() < ask.n
                    && let Some(candidate) = queues.head(place)
                {
                    queues.taken.insert(candidate.node);
                    picks.push(pick(ask, queues, candidate.node));
                }
            }
            rounds -= 1;
        }
        if picks.len() >= ask.n || queues.is_empty() {
            break;
        }
    }
    picks
}

fn pick(ask: &Ask, queues: &Queues, node: Node) -> Pick {
    let (walk, step) = queues.route_to(node);
    // The standard query knows nothing of needs that are met, so it may have taken a shorter route.
    let queried =
        ask.queried.filter(|_| !queues.skipped_a_need()).and_then(|queried| queried.get(&node));
    let degree = ask.decay.degree(queried.copied().unwrap_or(step.moves));
    let route = explain(ask.catalogue, &walk.route(&step, step.node));
    let is_by_orders = queues.chances.is_some() && ask.history.sales(node) > 0;
    let choice = if is_by_orders { String::new() } else { likeness(queues.taste, node) };
    let reason = format!("{route}: degree {}{choice}", spell(degree));
    Pick { node, score: degree * ask.boost(node), reason }
}

fn why_short(ask: &Ask, queues: &Queues, owned: &str) -> String {
    if ask.catalogue.counts().needs == 0 {
        return "the catalogue states no needs; load a needs table, or let `goeswith needs suggest` draft one".into();
    }
    if queues.is_empty() {
        let or_met = if queues.skipped_a_need() { " that is not yet met" } else { "" };
        return format!("nothing {owned} has a need{or_met}");
    }
    let counts = queues
        .refused
        .iter()
        .take(5)
        .map(|(refusal, products)| format!("{} {refusal}", products.len()));
    let left_out = if queues.refused.is_empty() {
        String::new()
    } else {
        format!("; left out: {}", Vec::from_iter(counts).join(", "))
    };
    format!(
        "no other product meets a need at degree {} or above{left_out}",
        spell(ask.decay.degree(ask.most_moves))
    )
}
