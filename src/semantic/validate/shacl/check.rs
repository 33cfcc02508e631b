//! Runs compiled shapes on focus nodes.

use std::time::Instant;

use oxigraph::model::{Literal, Term, TermRef};
use rustc_hash::FxHashMap;

use super::shape::{Shape, ShapeId, Test, ValueTest};
use super::source::{ShapeError, ShapesGraph, TOO_SLOW};
use super::sparql::{Answer, Query};
use crate::data::rdf::vocab::rdf;
use crate::data::rdf::{Index, TermId};
use crate::ingest::reasoner::datatype::{self, Value};

/// One validation result.
pub struct Violation {
    pub focus: TermId,
    pub shape: ShapeId,
    /// The place of the constraint in its shape.
    pub constraint: usize,
    pub value: Option<Term>,
    /// Stands in for the shape's path.
    pub property: Option<Term>,
    /// Stand in for the shape's messages.
    pub messages: Vec<Literal>,
}

/// How one constraint failed.
enum Failure {
    Whole,
    Value(TermId),
    Statement(TermId, TermId),
    Answer(Answer),
}

pub struct Checker<'a> {
    graph: &'a ShapesGraph,
    data: &'a Index,
    shapes: &'a [Shape],
    is_a: TermId,
    deadline: Instant,
    steps: u32,
    conforming: FxHashMap<(ShapeId, TermId), bool>,
    /// The answers of SPARQL constraints for a whole batch, by shape, constraint and focus node.
    fetched: FxHashMap<(ShapeId, usize), FxHashMap<TermId, Vec<Answer>>>,
}

impl<'a> Checker<'a> {
    pub fn new(
        graph: &'a ShapesGraph,
        data: &'a Index,
        shapes: &'a [Shape],
        deadline: Instant,
    ) -> Self {
        let is_a = graph.terms().find_iri(rdf::TYPE).unwrap_or(TermId::NONE);
        let (conforming, fetched) = Default::default();
        Self { graph, data, shapes, is_a, deadline, steps: 0, conforming, fetched }
    }

    pub fn run(&mut self, shape: ShapeId, batch: &[TermId]) -> Result<Vec<Violation>, ShapeError> {
        self.fetch(shape, batch)?;
        let mut found = Vec::new();
        for &focus in batch {
            self.check(shape, focus, Some(&mut found))?;
        }
        Ok(found)
    }

    /// Planning a query costs more than running it on one node, so a batch shares one plan.
    fn fetch(&mut self, number: ShapeId, batch: &[TermId]) -> Result<(), ShapeError> {
        let shape = &self.shapes[number];
        for (place, constraint) in shape.constraints.iter().enumerate() {
            match &constraint.test {
                Test::Sparql(query) if !self.fetched.contains_key(&(number, place)) => {
                    self.fetched.insert((number, place), self.ask(shape, query, batch)?);
                }
                &Test::Property(inner) if shape.path.is_none() => self.fetch(inner, batch)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn ask(
        &self,
        shape: &Shape,
        query: &Query,
        batch: &[TermId],
    ) -> Result<FxHashMap<TermId, Vec<Answer>>, ShapeError> {
        let answers = query.run(
            self.graph,
            self.data,
            batch,
            |focus| self.values(shape, focus),
            self.deadline,
        );
        answers.map_err(|problem| self.graph.fault(shape.node, problem))
    }

    fn values(&self, shape: &Shape, focus: TermId) -> Vec<TermId> {
        shape.path.as_ref().map_or_else(|| vec![focus], |path| path.values(self.data, focus))
    }

    /// Whether `focus` conforms. With nowhere to report to, it stops at the first failure.
    fn check(
        &mut self,
        number: ShapeId,
        focus: TermId,
        mut out: Option<&mut Vec<Violation>>,
    ) -> Result<bool, ShapeError> {
        let shape = &self.shapes[number];
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(256) && Instant::now() > self.deadline {
            return Err(self.graph.fault(shape.node, TOO_SLOW));
        }
        let (values, mut conforms) = (self.values(shape, focus), true);
        for (place, constraint) in shape.constraints.iter().enumerate() {
            if let Test::Property(inner) = constraint.test {
                for &value in &values {
                    conforms &= self.check(inner, value, out.as_deref_mut())?;
                }
            } else {
                let failures = self.failures(number, place, focus, &values)?;
                conforms &= failures.is_empty();
                if let Some(out) = &mut out {
                    out.extend(
                        failures
                            .into_iter()
                            .map(|failure| self.violation(number, place, focus, failure)),
                    );
                }
            }
            if !conforms && out.is_none() {
                break;
            }
        }
        Ok(conforms)
    }

    fn violation(
        &self,
        shape: ShapeId,
        constraint: usize,
        focus: TermId,
        failure: Failure,
    ) -> Violation {
        let term = |term| Some(self.graph.terms().get(term).into_owned());
        let (value, property, messages) = match failure {
            Failure::Whole => (None, None, Vec::new()),
            Failure::Value(value) => (term(value), None, Vec::new()),
            Failure::Statement(property, value) => (term(value), term(property), Vec::new()),
            Failure::Answer(answer) => {
                let own = || term(focus).filter(|_| self.shapes[shape].path.is_none());
                (answer.value.or_else(own), answer.path, answer.messages)
            }
        };
        Violation { focus, shape, constraint, value, property, messages }
    }

    fn conforms(&mut self, shape: ShapeId, node: TermId) -> Result<bool, ShapeError> {
        if let Some(&known) = self.conforming.get(&(shape, node)) {
            return Ok(known);
        }
        let conforms = self.check(shape, node, None)?;
        self.conforming.insert((shape, node), conforms);
        Ok(conforms)
    }

    /// How many of `shapes` the node conforms to, counted no further than `enough`.
    fn count_conforming(
        &mut self,
        shapes: &[ShapeId],
        node: TermId,
        enough: usize,
    ) -> Result<usize, ShapeError> {
        let mut count = 0;
        for &shape in shapes {
            if count < enough {
                count += usize::from(self.conforms(shape, node)?);
            }
        }
        Ok(count)
    }

    fn failures(
        &mut self,
        number: ShapeId,
        place: usize,
        focus: TermId,
        values: &[TermId],
    ) -> Result<Vec<Failure>, ShapeError> {
        let (shape, terms, data) = (&self.shapes[number], self.graph.terms(), self.data);
        let unless = |holds: bool| if holds { Vec::new() } else { vec![Failure::Whole] };
        let each = values.iter().copied();
        Ok(match &shape.constraints[place].test {
            Test::Each(test) => {
                let mut failures = Vec::new();
                for value in each {
                    failures.extend((!self.passes(test, value)?).then_some(Failure::Value(value)));
                }
                failures
            }
            &Test::Count(least, most) => unless((least..=most).contains(&values.len())),
            Test::HasValue(value) => unless(values.contains(value)),
            Test::UniqueLang => {
                let mut tags: Vec<_> =
                    each.filter_map(|value| language(terms.get(value))).collect();
                tags.sort_unstable();
                tags.chunk_by(|a, b| a == b)
                    .filter(|same| same.len() > 1)
                    .map(|_| Failure::Whole)
                    .collect()
            }
            &Test::Equals(other) => {
                let lacking =
                    data.objects(focus, other).filter(|value| values.binary_search(value).is_err());
                each.filter(|&value| !data.contains([focus, other, value]))
                    .chain(lacking)
                    .map(Failure::Value)
                    .collect()
            }
            &Test::Disjoint(other) => each
                .filter(|&value| data.contains([focus, other, value]))
                .map(Failure::Value)
                .collect(),
            &Test::Before(other, holds) => {
                let pairs = each
                    .flat_map(|value| data.objects(focus, other).map(move |later| (value, later)));
                let failing = pairs.filter(|&(a, b)| {
                    !datatype::compare(terms.get(a), terms.get(b)).is_some_and(holds)
                });
                failing.map(|pair| Failure::Value(pair.0)).collect()
            }
            Test::Closed(allowed) => {
                let extra = each
                    .flat_map(|value| data.outgoing(value))
                    .filter(|pair| !allowed.contains(&pair[0]));
                extra.map(|&[property, value]| Failure::Statement(property, value)).collect()
            }
            Test::Qualified { shape, siblings, least, most } => {
                let mut count = 0;
                for value in each {
                    count += usize::from(
                        self.conforms(*shape, value)?
                            && self.count_conforming(siblings, value, 1)? == 0,
                    );
                }
                unless((*least..=*most).contains(&count))
            }
            Test::Sparql(query) => {
                let answers =
                    match self.fetched.get(&(number, place)).and_then(|batch| batch.get(&focus)) {
                        Some(answers) => answers.clone(),
                        None => {
                            self.ask(shape, query, &[focus])?.remove(&focus).unwrap_or_default()
                        }
                    };
                answers.into_iter().map(Failure::Answer).collect()
            }
            Test::Property(_) => Vec::new(),
        })
    }

    fn passes(&mut self, test: &ValueTest, value: TermId) -> Result<bool, ShapeError> {
        let terms = self.graph.terms();
        let text = || (!terms.is_blank(value)).then(|| terms.text(value));
        Ok(match test {
            ValueTest::Class(classes) => {
                self.data.objects(value, self.is_a).any(|class| classes.contains(&class))
            }
            &ValueTest::Datatype(wanted) => matches!(terms.get(value), TermRef::Literal(literal)
                if literal.datatype().as_str() == terms.text(wanted) && Value::of(literal).is_some()),
            &ValueTest::Kind { blank, iri, literal } => match terms.get(value) {
                TermRef::BlankNode(_) => blank,
                TermRef::NamedNode(_) => iri,
                TermRef::Literal(_) => literal,
            },
            &ValueTest::Bound(bound, holds) => {
                datatype::compare(terms.get(value), terms.get(bound)).is_some_and(holds)
            }
            &ValueTest::Length(least, most) => {
                text().is_some_and(|text| (least..=most).contains(&text.chars().count()))
            }
            ValueTest::Pattern(pattern) => text().is_some_and(|text| pattern.is_match(text)),
            ValueTest::Language(ranges) => language(terms.get(value)).is_some_and(|tag| {
                let is_within = |range: &str| {
                    tag.strip_prefix(range)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
                };
                ranges.iter().any(|range| range == "*" || is_within(range))
            }),
            ValueTest::In(members) => members.contains(&value),
            ValueTest::Shapes { shapes, least, most } => {
                let enough = most.checked_add(1).unwrap_or(*least);
                (*least..=*most).contains(&self.count_conforming(shapes, value, enough)?)
            }
        })
    }
}

fn language(term: TermRef<'_>) -> Option<String> {
    if let TermRef::Literal(literal) = term {
        literal.language().map(str::to_lowercase)
    } else {
        None
    }
}
