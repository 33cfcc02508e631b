//! CSPOPT and CSPAPT (Khalaji, Mansouri and Mirabedini, 2012): lists from declared needs alone.
//!
//! The paper sorts by degree. Here the needs take turns, so that ten buns never crowd out the
//! sauce, and a need that is already met is dropped.

use rustc_hash::FxHashSet;

use super::queues::{Candidate, Queues, order};
use super::variety::Variety;
use super::{Ask, Pick, Ranking, keep_best};
use crate::catalogue::Node;
use crate::degree::{explain, spell};
use crate::encode::Taste;

/// The complements of the basket.
pub fn cspopt(ask: &Ask) -> Ranking {
    let taste = ask.encoder.taste(ask.catalogue, ask.basket);
    let mut queues = Queues::new(ask, &taste, ask.basket);
    let picks = in_turns(ask, &mut queues, ALL_TURNS);
    let notes =
        Vec::from_iter((picks.len() < ask.n).then(|| why_short(ask, &queues, "in the basket")));
    Ranking { picks, notes }
}

/// The best product for each unmet direct need of the basket.
pub fn leaders(ask: &Ask) -> Vec<Pick> {
    if ask.catalogue.counts().needs == 0 {
        return Vec::new();
    }
    let taste = ask.encoder.taste(ask.catalogue, ask.basket);
    in_turns(
        ask,
        &mut Queues::new(ask, &taste, ask.basket),
        Turns { tiers: 1, rounds_a_tier: 1, optional_last: true },
    )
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
        "bought before",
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
    let reason = format!("{route}: degree {}{}", spell(degree), likeness(queues.taste, node));
    Pick { node, score: degree * ask.boost(node), reason }
}

fn likeness(taste: &Taste, node: Node) -> String {
    let shared = taste.shared(node);
    if shared.is_empty() {
        String::new()
    } else {
        format!("; shares {}", shared[..shared.len().min(2)].join(", "))
    }
}

/// Fills `picks` up to `n` with the products most like the `owned` ones, nearest classes first.
/// `held` says how those are owned, such as "in the basket".
pub(super) fn add_lookalikes(
    ask: &Ask,
    owned: &[Node],
    held: &str,
    variety: &mut Variety,
    picks: &mut Vec<Pick>,
) {
    let catalogue = ask.catalogue;
    if picks.len() >= ask.n || owned.is_empty() {
        return;
    }
    let taste = ask.encoder.taste(catalogue, owned);
    let groups = owned.iter().map(|&item| catalogue.group(item));
    let mut seen: FxHashSet<Node> =
        picks.iter().map(|pick| pick.node).chain(groups.clone()).collect();
    // Each class of the ring, with the owned product that lies under it.
    let own_classes =
        |item| if catalogue.is_class(item) { vec![item] } else { catalogue.parents(item).to_vec() };
    let mut ring: Vec<_> = groups
        .flat_map(|item| own_classes(item).into_iter().map(move |class| (class, item)))
        .collect();
    let mut visited = FxHashSet::default();
    let mut ceiling = picks.iter().map(|pick| pick.score).fold(1.0, f64::min);
    while picks.len() < ask.n {
        ring.retain(|&(class, _)| visited.insert(class));
        let under = |&(class, item): &(Node, Node)| {
            catalogue
                .products_under(class)
                .into_iter()
                .map(move |product| (product, Some((class, item))))
        };
        let pool: Vec<_> = match ring.is_empty() {
            true => catalogue.products().map(|product| (product, None)).collect(),
            false => ring.iter().flat_map(under).collect(),
        };
        let fresh = pool.into_iter().filter(|&(node, _)| {
            seen.insert(node) && variety.has_room_for(node) && ask.eligible.allows(node)
        });
        let scored = fresh.map(|(node, kin)| {
            let similarity = taste.similarity(node);
            let score = ceiling * (1.0 + f64::from(similarity)) / 4.0 * ask.boost(node);
            (Candidate { node, score, similarity }, kin)
        });
        let mut best: Vec<_> =
            scored.filter(|(candidate, kin)| kin.is_some() || candidate.similarity > 0.0).collect();
        let (room, mut chosen) = (ask.n - picks.len(), Vec::new());
        while chosen.len() < room && !best.is_empty() {
            let mut leading = best.clone();
            keep_best(&mut leading, 4 * room, |a, b| order(ask, &a.0, &b.0));
            let last = leading[leading.len() - 1].0;
            let admitted = leading.into_iter().filter(|found| variety.admit(found.0.node));
            chosen.extend(admitted.take(room - chosen.len()));
            best.retain(|found| {
                order(ask, &found.0, &last).is_gt() && variety.has_room_for(found.0.node)
            });
        }
        picks.extend(chosen.into_iter().map(|(Candidate { node, score, .. }, kin)| {
            let kin = kin.map_or_else(
                || format!("like what is {held}"),
                |(class, item)| {
                    format!("in {} like {}, {held}", catalogue.name(class), catalogue.name(item))
                },
            );
            Pick { node, score, reason: kin + &likeness(&taste, node) }
        }));
        if ring.is_empty() {
            break;
        }
        ring = ring
            .iter()
            .flat_map(|&(class, item)| catalogue.parents(class).iter().map(move |&up| (up, item)))
            .collect();
        ceiling /= 2.0;
    }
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
