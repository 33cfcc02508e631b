//! Which attributes a caller with no key may see. Private is the default.

use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::outline::Outline;
use super::roles::schema_name;
use super::values;
use crate::data::catalogue::{Attribute, attribute_key};
use crate::data::edit;
use crate::data::rdf::vocab::{gr, gw};
use crate::data::rdf::{Graph, TermId};

/// The properties of schema.org and GoodRelations that a product's page shows.
const SHOWN: &str = "brand hasBrand manufacturer hasManufacturer model color size material \
    pattern width height depth weight itemCondition condition audience aggregateRating award \
    countryOfOrigin slogan";

/// A source that gives values to an attribute, and the property by which it does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub attribute: Attribute,
    pub property: TermId,
    pub source: usize,
}

/// The one attribute that is public in a source that does not say.
pub fn is_brand(name: &str) -> bool {
    attribute_key(name) == "brand"
}

/// The merchant's latest word holds. Without one, every file that gives values must show them.
pub fn settle(draft: &mut Draft, outline: &Outline, origins: &FxHashSet<Origin>) {
    let graph = &draft.graph;
    let mut shown = vec![None; draft.attributes.len()];
    // A live write sets a value, and leaves the attribute as public or private as it was.
    for origin in origins.iter().filter(|origin| graph.source_name(origin.source) != edit::SOURCE) {
        *shown[origin.attribute.0 as usize].get_or_insert(true) &= is_shown(graph, origin);
    }
    let by_files = |(shown, name): (Option<bool>, &String)| shown.unwrap_or_else(|| is_brand(name));
    draft.public = shown.into_iter().zip(&draft.attributes).map(by_files).collect();
    // An export is one source, in which one file's claim would cover the values of all.
    for origin in origins.iter().filter(|origin| !draft.public[origin.attribute.0 as usize]) {
        let is_claim = |&at: &u32| values::is_true(graph, graph.statement(at as usize).object);
        draft.superseded.extend(claims(graph, origin).filter(is_claim));
    }
    let mut latest = vec![None; draft.attributes.len()];
    for &position in &outline.publications {
        let statement = graph.statement(position);
        let name = values::attribute_name(graph, statement.subject);
        if let Some(Attribute(attribute)) = draft.find_attribute(&name) {
            draft.public[attribute as usize] = values::is_true(graph, statement.object);
            draft.superseded.extend(latest[attribute as usize].replace(position as u32));
        }
    }
}

/// The positions at which an origin's source says whether shoppers see its property.
fn claims(graph: &Graph, origin: &Origin) -> impl Iterator<Item = u32> {
    let predicate = graph.terms.find_iri(gw::SHOWN_IN_SHOP);
    graph.positions(origin.property).iter().copied().filter(move |&at| {
        Some(graph.statement(at as usize).predicate) == predicate
            && graph.source_of(at as usize) == origin.source
    })
}

fn is_shown(graph: &Graph, origin: &Origin) -> bool {
    let says_yes = |at: u32| values::is_true(graph, graph.statement(at as usize).object);
    claims(graph, origin).map(says_yes).min().unwrap_or_else(|| {
        let iri = graph.terms.text(origin.property);
        match schema_name(iri).or_else(|| iri.strip_prefix(gr::NS)) {
            Some(name) => SHOWN.split_ascii_whitespace().any(|shown| shown == name),
            None => is_brand(&values::attribute_name(graph, origin.property)),
        }
    })
}
