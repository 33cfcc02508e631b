//! Products like those that a customer holds, for when needs and orders have no more to say.

use rustc_hash::FxHashSet;

use super::ask::{Ask, Pick};
use super::queues::{Candidate, order};
use crate::algorithms::encode::Taste;
use crate::algorithms::reason::Because;
use crate::data::catalogue::{Catalogue, Node};

/// At least this many eligible products are compared at once. In a large catalogue the list is full
/// before the rest are reached, so its cost does not grow with the catalogue.
const COMPARED: usize = 1000;

/// A class to look in, and the owned product that lies under it.
type Kin = (Node, Node);

/// What a product shares with the taste, for the details of a reason.
pub fn likeness(taste: &Taste, node: Node) -> String {
    let shared = taste.shared(node);
    if shared.is_empty() {
        String::new()
    } else {
        format!("shares {}", shared[..shared.len().min(2)].join(", "))
    }
}

/// The products under a ring's classes; for an empty ring, all that follow or precede `start`.
fn pool<'a>(
    catalogue: &'a Catalogue,
    ring: &'a [Kin],
    start: Node,
) -> impl Iterator<Item = (Node, Option<Kin>)> {
    let under = move |&kin: &Kin| {
        let members =
            catalogue.subtree(kin.0).into_iter().flat_map(|class| catalogue.members(class));
        members.map(move |&product| (product, Some(kin)))
    };
    let count = catalogue.len() as u32;
    let everything = (0..if ring.is_empty() { count } else { 0 })
        .map(move |step| Node((start.0 + step) % count));
    ring.iter()
        .flat_map(under)
        .chain(everything.filter(|&node| catalogue.is_product(node)).map(|node| (node, None)))
}

/// Fills `picks` up to `n` with the products most like the `owned` ones, nearest classes first.
/// `held` says how those are owned, such as "in the basket".
pub fn add_lookalikes(ask: &Ask, owned: &[Node], held: &str, picks: &mut Vec<Pick>) {
    let catalogue = ask.catalogue;
    let Some(&start) = owned.iter().min().filter(|_| picks.len() < ask.n) else { return };
    let taste = ask.parts.encoder().taste(catalogue, owned);
    let groups = owned.iter().map(|&item| catalogue.group(item));
    let mut seen: FxHashSet<Node> =
        picks.iter().map(|pick| pick.node).chain(groups.clone()).collect();
    let own_classes =
        |item| if catalogue.is_class(item) { vec![item] } else { catalogue.parents(item).to_vec() };
    let mut ring: Vec<Kin> = groups
        .flat_map(|item| own_classes(item).into_iter().map(move |class| (class, item)))
        .collect();
    // The answer must not depend on the order of the basket.
    ring.sort_unstable();
    let mut visited = FxHashSet::default();
    let mut ceiling = picks.iter().map(|pick| pick.score).fold(1.0, f64::min);
    while picks.len() < ask.n {
        ring.retain(|&(class, _)| visited.insert(class));
        let mut pool = pool(catalogue, &ring, start).peekable();
        while picks.len() < ask.n && pool.peek().is_some() {
            let is_fresh = |&(node, _): &(Node, _)| {
                seen.insert(node) && ask.eligible.allows(node) && !ask.is_fee(node)
            };
            let scored =
                pool.by_ref().filter(is_fresh).take(COMPARED.max(ask.n)).map(|(node, kin)| {
                    let similarity = taste.similarity(node);
                    let score = ceiling * (1.0 + f64::from(similarity)) / 4.0 * ask.boost(node);
                    (Candidate { node, score, fit: similarity }, kin)
                });
            let mut best: Vec<_> =
                scored.filter(|(found, kin)| kin.is_some() || found.fit > 0.0).collect();
            best.sort_unstable_by(|a, b| order(ask, &a.0, &b.0));
            let admitted = best.into_iter().take(ask.n - picks.len());
            picks.extend(admitted.map(|(Candidate { node, score, .. }, kin)| {
                let class = kin.map(|(class, _)| {
                    format!("both in {}, and that is {held}", catalogue.name(class))
                });
                let product = catalogue.name(kin.map_or(start, |kin| kin.1)).into();
                let mut reason = Because::Like { product }.with(class.unwrap_or_default());
                reason.add_details(&likeness(&taste, node));
                Pick { node, score, reason }
            }));
        }
        drop(pool);
        if ring.is_empty() {
            break;
        }
        let above = |&(class, item): &Kin| {
            catalogue.parents(class).iter().map(move |&parent| (parent, item))
        };
        ring = ring.iter().flat_map(above).collect();
        ceiling /= 2.0;
    }
}
