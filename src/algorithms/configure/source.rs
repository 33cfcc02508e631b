//! Where one side of a rule, or a preference, takes its values from.

use serde::{Deserialize, Serialize};

use crate::algorithms::encode::{Quantity, Value};
use crate::data::catalogue::{Attribute, Catalogue, Kind, LookupError, Node, Prefer, fold};
use crate::data::rdf::TermId;

/// The base units of power and length. No part has none of these, so data sets write 0 for unknown.
const MEASURE_UNITS: [&str; 2] = ["W", "mm"];
/// How the names of such attributes end.
const MEASURE_NAMES: [&str; 11] = [
    "power",
    "draw",
    "consumption",
    "tdp",
    "wattage",
    "watts",
    "length",
    "width",
    "height",
    "depth",
    "diameter",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Attribute(u32),
    Price,
    Year,
    Constant(Vec<String>),
    /// The properties, by term, and the attribute that join a product to others.
    Links(Vec<u32>, Option<u32>),
    /// An attribute that no product has.
    Unknown,
}

impl Source {
    pub fn find(catalogue: &Catalogue, name: &str) -> Result<Self, LookupError> {
        match (
            catalogue.find_attribute(name),
            fold(&crate::data::rdf::iri::local_name(name)).as_str(),
        ) {
            (Ok(attribute), _) => Ok(Self::Attribute(attribute.0)),
            (_, "price") => Ok(Self::Price),
            (_, "year") => Ok(Self::Year),
            (Err(unknown), _) => Err(unknown),
        }
    }

    /// Visits the values of a product. A variant takes from its group what it lacks.
    pub fn each(&self, catalogue: &Catalogue, product: Node, mut visit: impl FnMut(&str)) {
        let group = || catalogue.group(product);
        let mut number =
            |number: Option<f64>| number.into_iter().for_each(|number| visit(&number.to_string()));
        match *self {
            Self::Price => number(
                catalogue
                    .comparable_price(product)
                    .or_else(|| {
                        catalogue
                            .comparable_price(group())
                            .filter(|_| catalogue.price(product).is_none())
                    })
                    .map(|price| price.to_f64()),
            ),
            Self::Year => {
                number(catalogue.year(product).or_else(|| catalogue.year(group())).map(f64::from))
            }
            Self::Attribute(attribute) | Self::Links(_, Some(attribute)) => {
                let values = |holder| {
                    catalogue
                        .values(holder, Attribute(attribute))
                        .filter(|text| !Value::is_missing(text))
                };
                values(if values(product).next().is_some() { product } else { group() })
                    .for_each(visit);
            }
            Self::Constant(ref values) => values.iter().for_each(|value| visit(value)),
            Self::Links(_, None) | Self::Unknown => {}
        }
    }

    /// Whether its plain numbers are powers or lengths, by an attribute's name or a constant's unit.
    pub fn is_measure(&self, catalogue: &Catalogue) -> bool {
        let has_unit =
            |text: &str| Quantity::parse(text).is_some_and(|it| MEASURE_UNITS.contains(&it.unit));
        match self {
            Self::Attribute(attribute) => {
                let name = catalogue.attribute_name(Attribute(*attribute)).to_lowercase();
                let mut words = name.rsplit(|c: char| !c.is_alphabetic());
                words.find(|word| !word.is_empty()).is_some_and(|last| {
                    MEASURE_NAMES.iter().any(|end| last.ends_with(end))
                        || (last != name && last != "in" && has_unit(&format!("1 {last}")))
                })
            }
            Self::Constant(values) => values.iter().any(|value| has_unit(value)),
            _ => false,
        }
    }

    /// The largest of a product's numbers, in its base unit, with that unit. A power or length of 0
    /// is no value; `is_measure` says whether a plain number is one.
    pub fn amount(
        &self,
        catalogue: &Catalogue,
        product: Node,
        is_measure: bool,
    ) -> Option<(f64, &'static str)> {
        let is_stated = |&(amount, unit): &(f64, &str)| {
            amount != 0.0 || !(MEASURE_UNITS.contains(&unit) || is_measure && unit.is_empty())
        };
        let mut largest = None;
        self.each(catalogue, product, |text| {
            let amount = Quantity::parse(text).map(|quantity| (quantity.amount(), quantity.unit));
            let amount = amount.filter(is_stated);
            largest = if amount > largest { amount } else { largest };
        });
        largest
    }

    /// The classes and products that a product is joined to, by an IRI or by an id or name as text.
    pub fn links(&self, catalogue: &Catalogue, product: Node) -> Vec<Node> {
        let Self::Links(properties, _) = self else { return Vec::new() };
        let terms = [product, catalogue.group(product)].map(|holder| catalogue.term(holder));
        let said = terms.into_iter().flat_map(|term| catalogue.graph().about(term));
        let objects =
            said.filter(|said| properties.contains(&said.predicate.0)).map(|said| said.object);
        let mut ends: Vec<_> = objects.filter_map(|object| catalogue.node_of(object)).collect();
        if ends.is_empty() {
            self.each(catalogue, product, |text| {
                ends.extend(catalogue.candidates(text, Prefer::Product))
            });
        }
        ends
    }
}

/// The class or product that a statement names, by a term of its own or in words.
pub fn named(catalogue: &Catalogue, term: TermId) -> Option<Node> {
    let by_words = || {
        catalogue
            .try_find(&crate::data::rdf::iri::local_name(catalogue.text(term)), Prefer::Class)
            .ok()?
    };
    let by_text = || catalogue.try_find(catalogue.text(term), Prefer::Class).ok()?;
    match catalogue.graph().terms.as_iri(term) {
        Some(iri) => catalogue
            .node_of(term)
            .or_else(|| crate::data::rdf::iri::is_minted(iri).then(by_words)?),
        None => by_text(),
    }
}

/// As [`named`], if the catalogue describes it.
pub fn described(catalogue: &Catalogue, term: TermId) -> Option<Node> {
    named(catalogue, term).filter(|&node| catalogue.kind(node) != Kind::Undescribed)
}

/// The position of each statement that makes something an instance of `class`, with that thing.
pub fn instances(catalogue: &Catalogue, class: &str) -> Vec<(usize, TermId)> {
    let graph = catalogue.graph();
    let Some(wanted) =
        graph.terms.find_iri(crate::data::rdf::vocab::rdf::TYPE).zip(graph.terms.find_iri(class))
    else {
        return Vec::new();
    };
    let mut seen = rustc_hash::FxHashSet::default();
    let typing = graph
        .statements()
        .iter()
        .enumerate()
        .filter(|(_, said)| (said.predicate, said.object) == wanted);
    typing
        .map(|(position, said)| (position, said.subject))
        .filter(|found| seen.insert(found.1))
        .collect()
}

/// A rule, or a need's details, that cannot be used as meant.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Fault {
    /// Of the statement that declares it.
    pub position: usize,
    /// The name or id that is at fault.
    pub name: String,
    pub message: String,
    /// Whether it had to be left out, so that a build could break it unnoticed.
    pub is_fatal: bool,
}
