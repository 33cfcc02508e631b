//! Reads numbers, availability and text out of literals and the small nodes that wrap them.

use oxigraph::model::TermRef;

use super::outline::Roles;
use super::roles::Role;
use crate::data::catalogue::attribute_key;
use crate::data::currency;
use crate::data::money::Money;
use crate::data::number::{DecimalMark, Number};
use crate::data::rdf::vocab::rdfs;
use crate::data::rdf::{Graph, TermId, iri};
use crate::ingest::import::{Moment, units};

/// How deep a value may be wrapped: offer, price specification, number.
const WRAPPINGS: usize = 3;

/// The first object of `node` under a predicate with one of these names, in their order.
pub fn field(graph: &Graph, node: TermId, keys: &[&str]) -> Option<TermId> {
    let place = |predicate| {
        let key = attribute_key(&iri::local_name(graph.terms.text(predicate)));
        keys.iter().position(|wanted| *wanted == key)
    };
    graph
        .about(node)
        .filter_map(|s| Some((place(s.predicate)?, s.object)))
        .min()
        .map(|found| found.1)
}

/// A column's header as written, or else the last part of the property's IRI.
pub fn attribute_name(graph: &Graph, property: TermId) -> String {
    let iri = graph.terms.text(property);
    let header = graph.objects(property, rdfs::LABEL).next();
    let header = header.filter(|_| iri.starts_with(iri::ATTRIBUTE));
    header.map_or_else(|| iri::local_name(iri).into(), |header| graph.terms.text(header).into())
}

/// The literal itself, or the one that a price or quantity node holds.
fn unwrapped(graph: &Graph, mut term: TermId) -> Option<TermId> {
    const VALUES: [&str; 13] = [
        "price",
        "currencyvalue",
        "value",
        "valuefloat",
        "valueinteger",
        "amount",
        "pricevalue",
        "ratingvalue",
        "minprice",
        "mincurrencyvalue",
        "minvalue",
        "minvaluefloat",
        "minvalueinteger",
    ];
    for _ in 0..WRAPPINGS {
        if graph.terms.is_literal(term) {
            return Some(term);
        }
        term = field(graph, term, &VALUES)?;
    }
    None
}

/// Where `1,299` has two readings, the point is the decimal mark, as in XML Schema.
pub fn number(graph: &Graph, term: TermId) -> Option<f64> {
    let text = graph.terms.text(unwrapped(graph, term)?).trim();
    Some(Number::parse(text)?.by(DecimalMark::Point))
}

pub fn money(graph: &Graph, term: TermId) -> Option<Money> {
    Money::from_f64(number(graph, term)?)
}

/// The currency that a price node states, or that stands beside the number.
pub fn currency_of_price(graph: &Graph, price: TermId) -> Option<&str> {
    if let Some(stated) = field(graph, price, &["pricecurrency", "currency"]) {
        return currency(graph, stated);
    }
    let text = graph.terms.text(unwrapped(graph, price)?);
    text.contains(|c: char| !c.is_ascii_digit() && c != '.').then(|| currency::named_in(text))?
}

pub fn currency(graph: &Graph, term: TermId) -> Option<&str> {
    let text = graph.terms.text(term).trim().rsplit(['#', '/']).next()?;
    if currency::is_code(text) { Some(text) } else { currency::of_word(text) }
}

pub fn moment(graph: &Graph, term: TermId) -> Option<Moment> {
    Moment::parse(graph.terms.text(term).trim())
}

pub fn year(graph: &Graph, term: TermId) -> Option<i32> {
    let text = graph.terms.text(unwrapped(graph, term)?);
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4)?.parse().ok()
}

pub fn is_true(graph: &Graph, term: TermId) -> bool {
    matches!(graph.terms.text(term).trim(), "true" | "1")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    InStock,
    BackOrder,
    SoldOut,
}

pub fn availability(graph: &Graph, term: TermId) -> Option<Availability> {
    match attribute_key(&iri::local_name(graph.terms.text(term))).as_str() {
        "instock"
        | "limitedavailability"
        | "onlineonly"
        | "instoreonly"
        | "available"
        | "true"
        | "yes"
        | "1" => Some(Availability::InStock),
        "backorder" | "preorder" | "presale" | "madetoorder" => Some(Availability::BackOrder),
        "outofstock" | "soldout" | "discontinued" | "reserved" | "unavailable" | "false" | "no"
        | "0" => Some(Availability::SoldOut),
        _ => None,
    }
}

/// The language tag of a literal, or an empty string.
pub fn language(graph: &Graph, term: TermId) -> &str {
    match graph.terms.get(term) {
        TermRef::Literal(literal) => literal.language().unwrap_or_default(),
        _ => "",
    }
}

/// Orders the names of one source: English or untagged first, then by the rank of the predicate.
pub fn name_rank(graph: &Graph, name: TermId, rank: u8) -> u8 {
    let language = language(graph, name);
    rank + if language.is_empty() || language.split('-').next() == Some("en") { 0 } else { 8 }
}

/// What an individual or a quantity node says when it is the value of an attribute.
pub fn wording(graph: &Graph, roles: &Roles, node: TermId) -> Option<String> {
    if let Some(quantity) = quantity(graph, node) {
        return Some(quantity);
    }
    let names = graph.about(node).filter_map(|s| match roles.of(graph, s.predicate) {
        Role::Name(rank) => Some((name_rank(graph, s.object, rank), s.object)),
        _ => None,
    });
    let name = names.min().map(|name| graph.terms.text(name.1).to_owned());
    name.or_else(|| Some(iri::local_name(graph.terms.as_iri(node)?).into_owned()))
}

/// The value of a node with its unit, such as "280 g".
pub fn quantity(graph: &Graph, node: TermId) -> Option<String> {
    // A thing that has a price, such as another product, is no quantity.
    field(graph, node, &["price"]).is_none().then_some(())?;
    let value = graph.terms.text(unwrapped(graph, node)?);
    let unit = field(graph, node, &["unitcode", "unitofmeasurement", "unittext", "unit"]);
    let unit = unit.map(|unit| iri::local_name(graph.terms.text(unit))).unwrap_or_default();
    let symbol = units::symbol(&unit);
    Some(format!("{value} {symbol}").trim_end().to_owned())
}
