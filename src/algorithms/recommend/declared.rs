//! CSPOPT and CSPAPT (Khalaji, Mansouri and Mirabedini, 2012): lists from declared needs alone.
//!
//! The paper sorts by degree. Here the needs take turns, so that ten buns never crowd out the
//! sauce, and a need that is already met is dropped.

use super::ask::{Ask, Pick, Ranking};
use super::lookalikes::{add_lookalikes, likeness};
use super::queues::{Queues, order};
use crate::algorithms::degree::spell;
use crate::algorithms::encode::Taste;

/// The complements of the basket.
pub fn cspopt(ask: &Ask) -> Ranking {
    let taste = ask.parts.encoder().taste(ask.catalogue, ask.basket);
    let fit = |product| taste.similarity(product);
    let mut queues = Queues::new(ask, &fit, ask.basket);
    let picks = in_turns(ask, &mut queues, &taste);
    let notes =
        Vec::from_iter((picks.len() < ask.n).then(|| why_short(ask, &queues, "in the basket")));
    Ranking { picks, notes }
}

/// The complements of all that the customer has bought or holds, then products like those.
pub fn cspapt(ask: &Ask) -> Ranking {
    let owned = [ask.basket, &ask.purchases()].concat();
    let taste = ask.parts.encoder().taste(ask.catalogue, &owned);
    let fit = |product| taste.similarity(product);
    let mut queues = Queues::new(ask, &fit, &owned);
    queues.taken.extend(&owned);
    let mut picks = in_turns(ask, &mut queues, &taste);
    add_lookalikes(
        ask,
        &owned,
        if ask.basket.is_empty() { "bought before" } else { "in the basket or bought before" },
        &mut picks,
    );
    let note = || match owned.is_empty() {
        true => "the customer has no purchases yet; `strategy=auto` gives best sellers".to_owned(),
        false => why_short(ask, &queues, "that the customer has bought"),
    };
    Ranking { notes: Vec::from_iter((picks.len() < ask.n).then(note)), picks }
}

/// Gives each need a turn in each round, the direct needs until they run out and then further ones.
fn in_turns(ask: &Ask, queues: &mut Queues, taste: &Taste) -> Vec<Pick> {
    let mut picks = Vec::new();
    for tier in 0.. {
        let Some(mut places) = queues.tier(tier) else { break };
        while !places.is_empty() && picks.len() < ask.n {
            let mut heads: Vec<_> =
                places.iter().filter_map(|&place| Some((queues.head(place)?, place))).collect();
            heads.sort_by(|a, b| order(ask, &a.0, &b.0));
            places = heads.into_iter().map(|head| head.1).collect();
            for &place in &places {
                // Asked again, since one product may head two queues.
                if picks.len() < ask.n
                    && let Some((node, need)) = queues.take_head(place)
                {
                    let mut reason = queues.reason(node);
                    reason.add_details(&likeness(taste, node));
                    picks.push(Pick { node, score: need.degree * ask.boost(node), reason });
                }
            }
        }
        if picks.len() >= ask.n || queues.is_empty() {
            break;
        }
    }
    picks
}

fn why_short(ask: &Ask, queues: &Queues, owned: &str) -> String {
    if ask.catalogue.counts().needs == 0 {
        return "the catalogue states no needs; load a needs table, or let `needs suggest` draft one".into();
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
