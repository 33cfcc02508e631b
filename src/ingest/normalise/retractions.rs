//! What is taken back: products that are deleted, and fields that are cleared.

use super::draft::Draft;
use super::outline::Roles;
use super::roles::{Role, role_of};
use crate::data::catalogue::{Flags, Kind, Node, attribute_key};
use crate::data::rdf::{Graph, TermId, iri};

/// The fields of a product that its `gw:lacks` statements clear.
#[derive(Default)]
pub struct Cleared {
    roles: Vec<Role>,
    attributes: Vec<String>,
}

impl Cleared {
    /// Reads the statements at `positions`, and sets aside those that other sources make of a
    /// cleared field.
    pub fn take(draft: &mut Draft, roles: &Roles, positions: &mut Vec<u32>) -> Self {
        let (graph, mut cleared, mut by) = (&draft.graph, Self::default(), None);
        let said = |at: &u32| graph.statement(*at as usize);
        for at in positions.extract_if(.., |at| roles.of(graph, said(at).predicate) == Role::Lacks)
        {
            let property = graph.terms.text(said(&at).object);
            match role_of(property) {
                Role::Attribute => cleared.attributes.push(key(graph, said(&at).object)),
                role => cleared.roles.push(role),
            }
            by = Some(graph.source_of(at as usize));
            draft.superseded.push(at);
        }
        let is_cleared = |at: &mut u32| {
            let predicate = said(at).predicate;
            Some(graph.source_of(*at as usize)) != by
                && match roles.of(graph, predicate) {
                    Role::Attribute => cleared.attributes.contains(&key(graph, predicate)),
                    role => cleared.has(role),
                }
        };
        if by.is_some() {
            draft.superseded.extend(positions.extract_if(.., is_cleared));
        }
        cleared
    }

    /// Whether the field of this role is cleared. A sale goes with its price.
    pub fn has(&self, role: Role) -> bool {
        self.roles.iter().any(|&cleared| match role {
            Role::Price(_) => matches!(cleared, Role::Price(_)),
            Role::SalePrice | Role::SaleFrom | Role::SaleUntil => {
                matches!(cleared, Role::Price(_) | Role::SalePrice)
            }
            Role::Availability => cleared == Role::Stock,
            Role::Category | Role::Code => cleared == Role::Type,
            _ => cleared == role,
        })
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        !self.attributes.is_empty() && self.attributes.contains(&attribute_key(name))
    }
}

fn key(graph: &Graph, property: TermId) -> String {
    attribute_key(&iri::local_name(graph.terms.text(property)))
}

/// Takes back all that is said of deleted products and their variants. Their nodes stay, for the
/// orders that mention them.
pub fn drop_deleted(draft: &mut Draft) {
    let is_flagged = |node: Node| draft.rows[node.index()].flags.has(Flags::DELETED);
    let nodes = (0..draft.rows.len() as u32).map(Node);
    let deleted: Vec<_> = nodes.filter(|&node| is_flagged(draft.group(node))).collect();
    if deleted.is_empty() {
        return;
    }
    let mut positions = Vec::new();
    for &node in &deleted {
        debug_assert_ne!(draft.kind(node), Kind::Class);
        draft.rows[node.index()].delete();
        draft.positions(node, &mut positions);
        draft.superseded.append(&mut positions);
    }
    let is_kept = |node: Node| deleted.binary_search(&node).is_err();
    for edges in [&mut draft.parents, &mut draft.needs, &mut draft.optional_needs] {
        edges.retain(|edge| is_kept(edge.0));
    }
    draft.facts.retain(|fact| is_kept(fact.0));
    let mut implied = std::mem::take(&mut draft.implied);
    implied.retain(|triple| draft.node(triple[0]).is_none_or(is_kept));
    draft.implied = implied;
}
