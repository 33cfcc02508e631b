//! Reads the compatibility rules, and keeps what is wrong with them.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::source::{Fault, described, instances};
use super::{Details, Source};
use crate::algorithms::encode::Quantity;
use crate::data::catalogue::{Catalogue, LookupError, Node, Prefer, attribute_key};
use crate::data::columns::{Json, persisted};
use crate::data::rdf::vocab::{gw, rdfs};
use crate::data::rdf::{TermId, iri};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    Equals,
    In,
    AtMost,
    Linked,
    SumAtMost,
}

const TESTS: [(&str, Test); 5] = [
    ("equals", Test::Equals),
    ("in", Test::In),
    ("at_most", Test::AtMost),
    ("linked", Test::Linked),
    ("sum_at_most", Test::SumAtMost),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub test: Test,
    pub class: u32,
    pub left: Source,
    /// `None` where a constant holds for every build.
    pub other_class: Option<u32>,
    pub right: Source,
    /// Whether either side says that the plain numbers of both are powers or lengths.
    pub is_measure: bool,
    pub factor: f64,
    /// The first rule of a pool has that of all its rules.
    pub plus: f64,
    /// The first of the sums that share this one's right side; for any other rule, itself.
    pub pool: usize,
    /// The two halves of the rule in words. The first rule of a pool has the whole sum.
    words: [String; 2],
}

impl Rule {
    pub fn text(&self) -> String {
        self.words.join(" ")
    }
}

persisted! {
    /// The catalogue's compatibility rules.
    pub struct Rules {
        rules: Json<Vec<Rule>>,
        faults: Json<Vec<Fault>>,
        stand_ins: Json<Vec<[u32; 3]>>,
    }
}

impl Rules {
    pub fn read(catalogue: &Catalogue) -> Self {
        let details = Details::read(catalogue);
        let stand_ins = Json(details.stand_ins());
        let (mut rules, mut faults) = (Vec::<Rule>::new(), details.faults);
        for (position, node) in instances(catalogue, gw::RULE) {
            let mut reader = Reader { catalogue, node, position, faults: &mut faults };
            let Some(mut rule) = reader.rule() else { continue };
            let adds_to = |first: &Rule| {
                [first.test, rule.test] == [Test::SumAtMost; 2]
                    && (first.other_class, &first.right) == (rule.other_class, &rule.right)
            };
            rule.pool = rules.iter().position(adds_to).unwrap_or(rules.len());
            if let Some(first) = rules.get_mut(rule.pool) {
                first.plus += rule.plus;
                first.words[0] += &format!(" + {}", rule.words[0]);
            }
            rules.push(rule);
        }
        Self { rules: Json(rules), faults: Json(faults), stand_ins }
    }

    pub fn all(&self) -> &[Rule] {
        &self.rules
    }

    /// The owner and the end of each need whose `gw:metBy` names one of `items`, or a class above it.
    pub fn spared(&self, catalogue: &Catalogue, items: &[Node]) -> Vec<(Node, Node)> {
        if self.stand_ins.is_empty() {
            return Vec::new();
        }
        let held: FxHashSet<_> = items.iter().flat_map(|&item| catalogue.lineage(item)).collect();
        let present = self.stand_ins.iter().filter(|[part, ..]| held.contains(&Node(*part)));
        present.map(|&[_, from, to]| (Node(from), Node(to))).collect()
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }
}

struct Reader<'a> {
    catalogue: &'a Catalogue,
    node: TermId,
    position: usize,
    faults: &'a mut Vec<Fault>,
}

impl<'a> Reader<'a> {
    fn term(&self, property: &str) -> Option<TermId> {
        self.catalogue.graph().objects(self.node, property).next()
    }

    fn word(&self, property: &str) -> Option<String> {
        self.term(property).map(|term| self.spelt(term))
    }

    fn spelt(&self, term: TermId) -> String {
        match self.catalogue.graph().terms.as_iri(term) {
            Some(iri) => iri::local_name(iri).into(),
            None => self.catalogue.text(term).trim().into(),
        }
    }

    fn fault(&mut self, name: String, problem: impl std::fmt::Display, is_fatal: bool) {
        let parts =
            [gw::CLASS, gw::ATTRIBUTE, gw::TEST, gw::OTHER_CLASS, gw::OTHER_ATTRIBUTE, gw::VALUE];
        let words: Vec<_> = parts.into_iter().filter_map(|part| self.word(part)).collect();
        let message = format!("in the rule \"{}\", {problem}", words.join(" "));
        self.faults.push(Fault { position: self.position, name, message, is_fatal });
    }

    fn required(&mut self, property: &str) -> Option<TermId> {
        let (term, name) = (self.term(property), property.trim_start_matches(gw::NS));
        if term.is_none() {
            self.fault(self.spelt(self.node), format!("gw:{name} is missing"), true);
        }
        term
    }

    fn class(&mut self, property: &str) -> Option<(u32, String)> {
        let (catalogue, term) = (self.catalogue, self.required(property)?);
        let class = described(catalogue, term);
        if class.is_none() {
            let name = self.spelt(term);
            let problem = catalogue.find(&name, Prefer::Class).map_or_else(
                |error| error.to_string(),
                |_| format!("nothing describes the class {}", catalogue.text(term)),
            );
            self.fault(name, problem, true);
        }
        class.map(|class| (class.0, catalogue.name(class).into()))
    }

    fn attribute(&mut self, property: &str, class: Option<u32>) -> Option<(Source, String)> {
        let (catalogue, name) =
            (self.catalogue, self.required(property).map(|term| self.spelt(term))?);
        let source = Source::find(catalogue, &name).unwrap_or_else(|unknown| {
            self.fault(name.clone(), unknown, false);
            Source::Unknown
        });
        if let (Some(class), Source::Attribute(attribute)) = (class.map(Node), &source) {
            let products = catalogue.products_under(class);
            let has_it = |&product: &_| {
                catalogue.facts(product).iter().any(|fact| fact.attribute.0 == *attribute)
            };
            if !products.is_empty() && !products.iter().any(has_it) {
                let held = catalogue.facts(products[0]).iter();
                let hint = held
                    .map(|fact| catalogue.attribute_name(fact.attribute))
                    .find(|held| attribute_key(held).contains(&attribute_key(&name)))
                    .map(|held| format!("; did you mean {held:?}?"));
                let (class, hint) = (catalogue.name(class), hint.unwrap_or_default());
                let problem = format!("no product of {class} has the attribute {name:?}{hint}");
                self.fault(name.clone(), problem, false);
            }
        }
        Some((source, name))
    }

    /// The property is known by its name, whatever its namespace.
    fn links(&mut self, name: &str) -> Source {
        let (graph, key) = (self.catalogue.graph(), attribute_key(name));
        let used: std::collections::BTreeSet<_> =
            graph.statements().iter().map(|said| said.predicate).collect();
        let properties = Vec::from_iter(
            used.into_iter()
                .filter(|&term| attribute_key(&self.spelt(term)) == key)
                .map(|term| term.0),
        );
        let attribute = self.catalogue.find_attribute(name);
        if let (Err(unknown), []) = (&attribute, &properties[..]) {
            self.fault(name.into(), unknown, false);
        }
        Source::Links(properties, attribute.ok().map(|attribute| attribute.0))
    }

    fn number(&mut self, property: &str, default: f64, least: f64) -> Option<f64> {
        let Some(text) = self.word(property) else { return Some(default) };
        let number = Quantity::parse(&text).map(Quantity::amount).filter(|&number| number >= least);
        if number.is_none() {
            let wanted = if least == 0.0 { "a number from 0" } else { "a number" };
            self.fault(
                text.clone(),
                format!(
                    "the {} {text} is not {wanted}",
                    iri::local_name(property.trim_start_matches(gw::NS))
                ),
                true,
            );
        }
        number
    }

    fn test(&mut self) -> Option<Test> {
        let name = self.required(gw::TEST).map(|term| self.catalogue.text(term))?;
        let name = iri::local_name(name.trim_start_matches(gw::NS));
        let test = TESTS.iter().find(|known| attribute_key(known.0) == attribute_key(&name));
        if test.is_none() {
            self.fault(
                name.to_string(),
                LookupError::unknown("test", &name, TESTS.iter().map(|known| known.0)),
                true,
            );
        }
        Some(test?.1)
    }

    fn rule(&mut self) -> Option<Rule> {
        let test = self.test()?;
        let values: Vec<_> = self
            .catalogue
            .graph()
            .objects(self.node, gw::VALUE)
            .map(|value| self.spelt(value))
            .collect();
        let has_other =
            values.is_empty() || test == Test::Linked || self.term(gw::OTHER_CLASS).is_some();
        let (own, other) = (self.class(gw::CLASS), has_other.then(|| self.class(gw::OTHER_CLASS)));
        let ((class, class_name), (other_class, other_name)) =
            (own?, other.map_or(Some(None), |other| other.map(Some))?.unzip());
        let (factor, plus) =
            (self.number(gw::FACTOR, 1.0, 0.0)?, self.number(gw::PLUS, 0.0, f64::MIN)?);
        let ((left, attribute), (right, right_words)) = if test == Test::Linked {
            let name = self.required(gw::ATTRIBUTE).map(|term| self.spelt(term))?;
            let own = self.links(&name);
            let back = self
                .word(gw::OTHER_ATTRIBUTE)
                .map_or_else(|| own.clone(), |back| self.links(&back));
            ((own, name), (back, other_name.unwrap_or_default()))
        } else if values.is_empty() {
            let (own, (source, name)) = (
                self.attribute(gw::ATTRIBUTE, Some(class))?,
                self.attribute(gw::OTHER_ATTRIBUTE, other_class)?,
            );
            (own, (source, format!("{} {name}", other_name.unwrap_or_default())))
        } else {
            let words = values.join("; ")
                + &other_name.map(|name| format!(" beside {name}")).unwrap_or_default();
            (self.attribute(gw::ATTRIBUTE, Some(class))?, (Source::Constant(values), words))
        };
        let label = self.word(rdfs::LABEL).map(|label| format!("{label}: ")).unwrap_or_default();
        let times = if factor == 1.0 { String::new() } else { format!("{factor} × ") };
        let added = if plus == 0.0 { String::new() } else { format!(" + {plus}") };
        let verb = match test {
            Test::Equals => "equals",
            Test::In => "is in",
            Test::Linked => "is linked to",
            Test::AtMost | Test::SumAtMost => "is at most",
        };
        let words = [
            format!("{label}{times}{class_name} {attribute}{added}"),
            format!("{verb} {right_words}"),
        ];
        let is_measure = [&left, &right].iter().any(|side| side.is_measure(self.catalogue));
        Some(Rule {
            test,
            class,
            left,
            other_class,
            right,
            is_measure,
            factor,
            plus,
            pool: 0,
            words,
        })
    }
}
