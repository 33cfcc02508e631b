//! Checks on prices, literals and attribute values.

use oxigraph::model::TermRef;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::algorithms::encode::{Quantity, Value};
use crate::data::catalogue::{Attribute, Node};
use crate::data::money::Money;
use crate::data::rdf::TermId;
use crate::data::rdf::vocab::xsd;
use crate::ingest::reasoner::{datatype, term_text};
use crate::semantic::validate::code;
use crate::semantic::validate::collect::Findings;

pub fn negative_prices(findings: &mut Findings) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    for node in catalogue.nodes() {
        let Some(price) = catalogue.price(node).filter(|&price| price < Money::default()) else {
            continue;
        };
        if catalogue.variants(node).iter().all(|&variant| catalogue.price(variant) != Some(price)) {
            let mut positions =
                graph.positions(catalogue.term(node)).iter().map(|&position| position as usize);
            let stating = positions.rfind(|&position| {
                catalogue.text(graph.statement(position).object).parse().ok() == Some(price)
            });
            findings.on_node(
                code::NEGATIVE_PRICE,
                node,
                stating,
                format!("{} has the price {price}", findings.called(node)),
            );
        }
    }
}

pub fn literals(findings: &mut Findings) {
    let graph = findings.graph;
    let is_invalid = |&term: &TermId| {
        matches!(graph.terms.get(term), TermRef::Literal(literal)
        if literal.datatype().as_str() != xsd::STRING && datatype::Value::of(literal).is_none())
    };
    let invalid: FxHashSet<_> =
        (0..graph.terms.len() as u32).into_par_iter().map(TermId).filter(is_invalid).collect();
    if invalid.is_empty() {
        return;
    }
    for (position, said) in
        graph.statements().iter().enumerate().filter(|(_, said)| invalid.contains(&said.object))
    {
        let TermRef::Literal(literal) = graph.terms.get(said.object) else { continue };
        let datatype = literal.datatype().as_str().trim_start_matches(xsd::NS);
        let [subject, property] = [said.subject, said.predicate].map(|term| term_text(graph, term));
        let message =
            format!("{subject}: {property} {:?} is not a valid xsd:{datatype}", literal.value());
        findings.on_term(code::INVALID_LITERAL, said.subject, Some(position), message);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Missing,
    Text,
    /// With its base unit, so that GB and MB are one form.
    Number(&'static str),
}

/// The values of one form in one attribute, and the first of them.
struct Tally {
    form: Form,
    count: usize,
    product: Node,
    value: TermId,
}

/// In an attribute of mostly numbers, one finding for each other form of value.
pub fn mixed(findings: &mut Findings) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    let mut forms = rustc_hash::FxHashMap::default();
    let mut tallies: Vec<Vec<Tally>> =
        (0..catalogue.attribute_count()).map(|_| Vec::new()).collect();
    for product in catalogue.products() {
        for fact in catalogue.facts(product) {
            let form =
                *forms.entry(fact.value).or_insert_with(|| match catalogue.text(fact.value) {
                    text if Value::is_missing(text) => Form::Missing,
                    text => Quantity::parse(text)
                        .map_or(Form::Text, |quantity| Form::Number(quantity.unit)),
                });
            let own = &mut tallies[fact.attribute.0 as usize];
            match own.iter_mut().find(|tally| tally.form == form) {
                Some(tally) => tally.count += 1,
                None if form == Form::Missing => {}
                None => own.push(Tally { form, count: 1, product, value: fact.value }),
            }
        }
    }
    for (attribute, mut own) in (0..).map(Attribute).zip(tallies) {
        own.sort_by_key(|tally| (tally.form == Form::Text, std::cmp::Reverse(tally.count)));
        let texts: usize =
            own.iter().filter(|tally| tally.form == Form::Text).map(|tally| tally.count).sum();
        if 2 * texts > own.iter().map(|tally| tally.count).sum() {
            continue;
        }
        let Some((usual, others)) = own.split_first() else { continue };
        for Tally { form, count, product, value } in others {
            let (code, problem) = if *form == Form::Text {
                (code::MIXED_TYPES, "is not a number")
            } else {
                (code::MIXED_UNITS, "is not in the same kind of unit")
            };
            let (name, text, like) = (
                catalogue.attribute_name(attribute),
                catalogue.text(*value),
                catalogue.text(usual.value),
            );
            let message = format!(
                "{}: {name} {text:?} {problem} as others are, such as {like:?} ({count} like the first, {} like the second)",
                findings.called(*product),
                usual.count
            );
            let mut positions =
                graph.positions(catalogue.term(*product)).iter().map(|&position| position as usize);
            let stating = positions.find(|&position| graph.statement(position).object == *value);
            findings.on_node(code, *product, stating, message);
        }
    }
}
