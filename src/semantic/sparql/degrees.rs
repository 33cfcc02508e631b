//! Degrees by the standard queries of `queries/`, deepened past their four moves where needed.

use oxigraph::model::{Term, Variable};
use rustc_hash::FxHashMap;
use spareval::QueryResults;

use super::{Endpoint, QueryError, built_in, parse, with_deep_stack};
use crate::algorithms::degree::Walk;
use crate::data::catalogue::Node;

/// The depth that the files state.
const DEPTH: u32 = 4;

/// The fewest moves to each node.
pub type Moves = FxHashMap<Node, u32>;

impl Endpoint<'_> {
    /// The `(node, moves)` of each row of a built-in query; either may be absent.
    fn rows(
        &self,
        name: &str,
        bindings: &[(&str, Node)],
        column: &str,
    ) -> Result<Vec<(Option<Node>, u32)>, QueryError> {
        let (catalogue, text) = (self.catalogue, built_in(name).expect("the query is built in"));
        let terms = &catalogue.graph().terms;
        let bindings: Vec<_> = (bindings.iter())
            .map(|&(name, node)| {
                (Variable::new_unchecked(name), terms.get(catalogue.term(node)).into_owned())
            })
            .collect();
        with_deep_stack(text.len(), || {
            let QueryResults::Solutions(solutions) = self.run(parse(text)?, &bindings)? else {
                unreachable!("the built-in queries select")
            };
            let read = |row: spareval::QuerySolution| {
                let node =
                    row.get(column).and_then(|term| catalogue.node_of(terms.find(term.as_ref())?));
                let moves = if let Some(Term::Literal(moves)) = row.get("moves") {
                    moves.value().parse().ok()
                } else {
                    None
                };
                (node.map(|node| catalogue.group(node)), moves.unwrap_or(0))
            };
            solutions.map(|row| Ok(read(row?))).collect()
        })
    }

    /// Everything within `most_moves` of `start`, or as much as it takes to reach one of `ends`.
    fn reach(&self, start: Node, most_moves: u32, ends: &[Node]) -> Result<Moves, QueryError> {
        let rows = self.rows("complements", &[("a", start)], "b")?;
        let mut reached: Moves =
            rows.into_iter().filter_map(|(node, moves)| Some((node?, moves))).collect();
        reached.retain(|_, moves| *moves <= most_moves);
        // The query never lists the start, though a route may pass through it. So the last two
        // levels are walked again, which finds it if it lies on the frontier.
        let at = |reached: &Moves, level| {
            Vec::from_iter(reached.iter().filter(|found| *found.1 == level).map(|found| *found.0))
        };
        let mut frontier = if most_moves > DEPTH { at(&reached, DEPTH - 1) } else { Vec::new() };
        for moves in DEPTH..=most_moves {
            if (moves > DEPTH && frontier.is_empty())
                || ends.iter().any(|end| reached.contains_key(end))
            {
                break;
            }
            for node in frontier {
                for next in
                    self.rows("move", &[("a", node)], "b")?.into_iter().filter_map(|row| row.0)
                {
                    reached.entry(next).or_insert(moves);
                }
            }
            frontier = at(&reached, moves);
        }
        reached.remove(&start);
        Ok(reached)
    }

    pub fn complements(&self, start: Node, most_moves: u32) -> Result<Moves, QueryError> {
        let reached = self.reach(start, most_moves, &[])?;
        let best = |node| {
            Walk::ends(self.catalogue, start, node)
                .iter()
                .filter_map(|end| reached.get(end))
                .min()
                .copied()
        };
        Ok(reached.keys().filter_map(|&node| Some((node, best(node)?))).collect())
    }

    /// The moves on the shortest route from `a` to `b`.
    pub fn moves(&self, a: Node, b: Node) -> Result<Option<u32>, QueryError> {
        if let Some(&(_, moves)) = self.rows("degree", &[("a", a), ("b", b)], "b")?.first() {
            return Ok(Some(moves));
        }
        let ends = Walk::ends(self.catalogue, a, b);
        let reached = self.reach(a, u32::MAX, &ends)?;
        Ok(ends.iter().filter_map(|end| reached.get(end)).min().copied())
    }

    /// The available products that complement one basket item.
    pub fn products(&self, item: Node, most_moves: u32) -> Result<Moves, QueryError> {
        let rows = self.rows("recommend", &[("basket", item)], "product")?;
        let mut products: Moves =
            rows.into_iter().filter_map(|(node, moves)| Some((node?, moves))).collect();
        if most_moves > DEPTH {
            for (node, moves) in self.complements(item, most_moves)? {
                for &product in self.catalogue.members(node).iter().chain([&node]) {
                    products
                        .entry(product)
                        .and_modify(|held| *held = moves.min(*held))
                        .or_insert(moves);
                }
            }
        }
        Ok(products)
    }
}
