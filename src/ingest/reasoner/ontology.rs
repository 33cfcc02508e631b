//! Axioms and class expressions, in the few forms that the rules need.

use oxigraph::model::TermRef;
use rustc_hash::FxHashMap;

use super::datatype;
use crate::data::rdf::vocab::xsd;
use crate::data::rdf::{TermId, Terms};

/// A class or data range: the term of a named one, or a number above all terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Concept(pub u32);

/// A property, read forwards or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    pub property: TermId,
    pub backwards: bool,
}

impl Role {
    pub fn new(property: TermId) -> Self {
        Self { property, backwards: false }
    }

    pub fn inverse(self) -> Self {
        Self { backwards: !self.backwards, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Thing,
    Nothing,
    And(Vec<Concept>),
    Or(Vec<Concept>),
    Not(Concept),
    /// The class of one individual or literal.
    Just(TermId),
    Some(Role, Concept),
    All(Role, Concept),
    AtMostOne(Role, Concept),
    /// An XML Schema facet and its bound.
    Facet(TermId, TermId),
    /// A construct that no rule reads, and what tells it from others of its kind.
    Opaque(&'static str, u64, Role, Concept),
}

#[derive(Clone, Debug)]
pub enum Axiom {
    SubClass(Concept, Concept),
    Disjoint(Vec<Concept>),
    SubRole(Role, Role),
    /// The first role and then the second imply the third.
    Chain([Role; 3]),
    DisjointRoles(Role, Role),
    Irreflexive(Role),
    Key(Concept, Vec<Role>),
    Member(TermId, Concept),
    Related(TermId, Role, TermId),
    Same(TermId, TermId),
}

/// An axiom and the position of its statement in the graph.
pub type Stated = (Axiom, u32);

/// Numbers expressions, so that two written alike are one concept.
pub struct Concepts<'a> {
    pub terms: &'a Terms,
    expressions: Vec<Expression>,
    numbers: FxHashMap<Expression, Concept>,
    pub thing: Concept,
    pub nothing: Concept,
}

impl<'a> Concepts<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        let first = terms.len() as u32;
        Self {
            terms,
            expressions: vec![Expression::Thing, Expression::Nothing],
            numbers: FxHashMap::default(),
            thing: Concept(first),
            nothing: Concept(first + 1),
        }
    }

    pub fn intern(&mut self, expression: Expression) -> Concept {
        *self.numbers.entry(expression).or_insert_with_key(|expression| {
            self.expressions.push(expression.clone());
            Concept(self.thing.0 + self.expressions.len() as u32 - 1)
        })
    }

    /// `None` for a named class.
    pub fn expression(&self, concept: Concept) -> Option<&Expression> {
        concept.0.checked_sub(self.thing.0).map(|at| &self.expressions[at as usize])
    }

    pub fn name(&self, concept: Concept) -> Option<TermId> {
        (concept < self.thing).then_some(TermId(concept.0))
    }

    /// The individual or literal of a class that has just one.
    pub fn single(&self, concept: Concept) -> Option<TermId> {
        match self.expression(concept)? {
            &Expression::Just(term) => Some(term),
            _ => None,
        }
    }

    /// Whether a literal lies in a data range; `None` if that is unknown or it is a class.
    pub fn holds(&self, range: Concept, term: TermId) -> Option<bool> {
        let TermRef::Literal(literal) = self.terms.get(term) else { return None };
        let Some(expression) = self.expression(range) else {
            return datatype::contains(self.terms.text(TermId(range.0)), literal);
        };
        let any_is = |ranges: &[Concept], wanted: bool| {
            let answers: Vec<_> = ranges.iter().map(|&range| self.holds(range, term)).collect();
            let found = answers.contains(&Some(wanted));
            (found || !answers.contains(&None)).then_some(found)
        };
        match expression {
            Expression::Thing => Some(true),
            Expression::Nothing => Some(false),
            Expression::And(ranges) => any_is(ranges, false).map(|fails| !fails),
            Expression::Or(ranges) => any_is(ranges, true),
            &Expression::Not(range) => self.holds(range, term).map(|holds| !holds),
            &Expression::Just(other) if other == term => Some(true),
            &Expression::Just(other) => {
                let TermRef::Literal(other) = self.terms.get(other) else { return None };
                Some(datatype::identity(literal)? == datatype::identity(other)?)
            }
            &Expression::Facet(facet, bound) => {
                let order = || datatype::compare(literal.into(), self.terms.get(bound));
                let length = || {
                    let bound = self.terms.text(bound).parse().ok()?;
                    let is_text = datatype::contains(xsd::STRING, literal)?;
                    is_text.then(|| literal.value().chars().count().cmp(&bound))
                };
                Some(match self.terms.text(facet).strip_prefix(xsd::NS)? {
                    "minInclusive" => order()?.is_ge(),
                    "minExclusive" => order()?.is_gt(),
                    "maxInclusive" => order()?.is_le(),
                    "maxExclusive" => order()?.is_lt(),
                    "length" => length()?.is_eq(),
                    "minLength" => length()?.is_ge(),
                    "maxLength" => length()?.is_le(),
                    _ => return None,
                })
            }
            _ => None,
        }
    }
}
