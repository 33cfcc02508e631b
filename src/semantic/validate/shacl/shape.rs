//! Shapes as they are run.

use std::cmp::Ordering;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::Path;
use super::sparql::Query;
use crate::data::rdf::TermId;

/// The place of a shape among all that were compiled.
pub type ShapeId = usize;

pub struct Shape {
    pub node: TermId,
    /// `None` for a node shape.
    pub path: Option<Path>,
    /// The focus nodes, sorted; `None` for a shape that only others call.
    pub targets: Option<Vec<TermId>>,
    pub severity: Option<TermId>,
    pub messages: Vec<TermId>,
    pub constraints: Vec<Constraint>,
}

pub struct Constraint {
    pub test: Test,
    /// The IRI of the constraint component.
    pub component: String,
    /// What it asks for, as the end of a sentence about a value or a path.
    pub demand: String,
    /// The `sh:sparql` node that it was read from.
    pub source: Option<TermId>,
}

pub enum Test {
    Each(ValueTest),
    /// The least and the most values.
    Count(usize, usize),
    UniqueLang,
    HasValue(TermId),
    Equals(TermId),
    Disjoint(TermId),
    /// Each value is ordered thus against each value of another property.
    Before(TermId, fn(Ordering) -> bool),
    /// The properties that are allowed.
    Closed(FxHashSet<TermId>),
    Qualified {
        shape: ShapeId,
        siblings: Vec<ShapeId>,
        least: usize,
        most: usize,
    },
    Property(ShapeId),
    Sparql(Box<Query>),
}

/// What each value must pass by itself.
pub enum ValueTest {
    /// A class and all below it.
    Class(FxHashSet<TermId>),
    Datatype(TermId),
    Kind {
        blank: bool,
        iri: bool,
        literal: bool,
    },
    Bound(TermId, fn(Ordering) -> bool),
    /// The least and the most characters.
    Length(usize, usize),
    Pattern(Regex),
    /// Ranges in lower case.
    Language(Vec<String>),
    In(FxHashSet<TermId>),
    /// The value conforms to at least and at most so many of the shapes.
    Shapes {
        shapes: Vec<ShapeId>,
        least: usize,
        most: usize,
    },
}
