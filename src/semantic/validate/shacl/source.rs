//! The shapes graph, read by the local names of SHACL's properties.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use oxigraph::model::TermRef;
use rustc_hash::FxHashSet;

use crate::data::rdf::vocab::{self, rdf, rdfs, xsd};
use crate::data::rdf::{Document, Graph, GraphBuilder, Index, Statement, TermId, Terms, iri};

pub const NS: &str = "http://www.w3.org/ns/shacl#";

pub const TOO_SLOW: &str = "ran past the time limit; simplify it, or raise `time_limit`";

/// Shapes that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{place}: the shape {shape} {problem}")]
pub struct ShapeError {
    place: String,
    shape: String,
    problem: String,
}

/// The statements that hold the shapes, over terms that include all of the data's.
pub struct ShapesGraph {
    pub graph: Graph,
    /// What `$shapesGraph` stands for.
    pub name: TermId,
    /// The positions of the statements whose predicate is SHACL's.
    own: Vec<usize>,
    index: OnceLock<Index>,
    /// The shape that is being compiled or run, for a message from another thread.
    current: AtomicU32,
}

/// A term as messages show it.
pub fn short(term: TermRef<'_>) -> String {
    match term {
        TermRef::NamedNode(node) => {
            let text = node.as_str();
            let mut known = vocab::PREFIXES.iter().filter(|_| !iri::is_minted(text));
            let prefixed =
                known.find_map(|(p, ns)| Some(format!("{p}:{}", text.strip_prefix(ns)?)));
            prefixed
                .unwrap_or_else(|| iri::local_name(text.trim_start_matches(vocab::gw::NS)).into())
        }
        TermRef::BlankNode(_) => "an unnamed node".into(),
        TermRef::Literal(literal) => match (literal.datatype().as_str(), literal.language()) {
            (xsd::STRING, _) | (_, Some(_)) => literal.to_string(),
            (xsd::INTEGER | xsd::DECIMAL | xsd::BOOLEAN, _) => literal.value().into(),
            _ => format!("{:?}^^{}", literal.value(), short(literal.datatype().into())),
        },
    }
}

impl ShapesGraph {
    /// Shapes that are kept apart from the data.
    pub fn beside(data: &Terms, files: &[(&str, &Document)]) -> Self {
        let mut builder = GraphBuilder::default();
        builder.terms = data.clone();
        for (number, &(name, document)) in files.iter().enumerate() {
            builder.merge(name, document, &format!("shapes{number}"));
        }
        Self::within(builder.finish())
    }

    /// The shapes that a graph holds itself.
    pub fn within(mut graph: Graph) -> Self {
        let mut is_own = vec![None; graph.terms.len()];
        let positions = graph.statements().iter().enumerate().filter(|(_, said)| {
            let test = || graph.terms.text(said.predicate).starts_with(NS);
            *is_own[said.predicate.index()].get_or_insert_with(test)
        });
        let own = positions.map(|found| found.0).collect();
        let name = graph.terms.iri("urn:goeswith:shapes");
        Self { graph, name, own, index: OnceLock::new(), current: name.0.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty()
    }

    pub(super) fn current_shape(&self) -> TermId {
        TermId(self.current.load(Ordering::Relaxed))
    }

    pub(super) fn set_current_shape(&self, shape: TermId) {
        self.current.store(shape.0, Ordering::Relaxed);
    }

    pub fn terms(&self) -> &Terms {
        &self.graph.terms
    }

    pub(super) fn index(&self) -> &Index {
        let triples = || self.graph.statements().iter().map(|said| (said.triple(), TermId::NONE));
        self.index.get_or_init(|| Index::new(self.terms().len(), triples()))
    }

    pub(super) fn text(&self, term: TermId) -> &str {
        self.terms().text(term)
    }

    pub fn short(&self, term: TermId) -> String {
        short(self.terms().get(term))
    }

    /// The local name of a SHACL term; empty for any other.
    pub(super) fn word(&self, term: TermId) -> &str {
        self.terms().as_iri(term).and_then(|iri| iri.strip_prefix(NS)).unwrap_or_default()
    }

    /// The statements of one of SHACL's properties.
    pub(super) fn uses(&self, word: &str) -> impl Iterator<Item = Statement> {
        let all = self.own.iter().map(|&position| self.graph.statement(position));
        all.filter(move |said| self.word(said.predicate) == word)
    }

    /// The nodes that have any of SHACL's properties, in file order.
    pub(super) fn subjects(&self) -> Vec<TermId> {
        distinct(self.own.iter().map(|&position| self.graph.statement(position).subject))
    }

    pub(super) fn longest_query(&self) -> usize {
        let queries = self.uses("select").chain(self.uses("ask"));
        queries.map(|said| self.text(said.object).len()).max().unwrap_or(0)
    }

    pub(super) fn all(&self, node: TermId, word: &str) -> Vec<TermId> {
        let said = self.graph.about(node).filter(|said| self.word(said.predicate) == word);
        distinct(said.map(|said| said.object))
    }

    pub(super) fn one(&self, node: TermId, word: &str) -> Result<Option<TermId>, ShapeError> {
        match self.all(node, word)[..] {
            [] => Ok(None),
            [value] => Ok(Some(value)),
            _ => Err(self.fault(node, format!("has more than one sh:{word}"))),
        }
    }

    pub(super) fn is_set(&self, node: TermId, word: &str) -> Result<bool, ShapeError> {
        match self.one(node, word)?.map(|value| self.text(value)) {
            Some("true") => Ok(true),
            // The standard names the literal `true`, and its tests hold that 1 is not that.
            None | Some("false" | "0" | "1") => Ok(false),
            Some(other) => {
                Err(self.fault(node, format!("has sh:{word} {other:?}; write true or false")))
            }
        }
    }

    /// The members of a list that `shape` holds.
    pub(super) fn list(&self, shape: TermId, head: TermId) -> Result<Vec<TermId>, ShapeError> {
        let members = self.graph.list(head);
        let end =
            members.iter().try_fold(head, |cell, _| self.graph.objects(cell, rdf::REST).next());
        match end.map(|end| self.text(end)) {
            Some(rdf::NIL) => Ok(members),
            _ => Err(self.fault(
                shape,
                format!("has {} where a list belongs; write ( … )", self.short(head)),
            )),
        }
    }

    /// Whether one of the node's types, or a class above it, passes `test`.
    pub(super) fn is_instance(&self, node: TermId, test: impl Fn(&str) -> bool) -> bool {
        let (mut pending, mut seen) =
            (Vec::from_iter(self.graph.objects(node, rdf::TYPE)), FxHashSet::default());
        while let Some(class) = pending.pop() {
            if test(self.text(class)) {
                return true;
            } else if seen.insert(class) {
                pending.extend(self.graph.objects(class, rdfs::SUB_CLASS_OF));
            }
        }
        false
    }

    /// A shape's name; one that has none is called by its path.
    pub fn name_of(&self, shape: TermId) -> String {
        match (self.terms().as_iri(shape), self.all(shape, "path").first()) {
            (None, Some(&path)) if !self.terms().is_blank(path) => {
                format!("on {}", self.short(path))
            }
            (None, _) if self.terms().is_blank(shape) => "with no name".into(),
            _ => self.short(shape),
        }
    }

    pub(super) fn fault(&self, shape: TermId, problem: impl Into<String>) -> ShapeError {
        let mention = || self.graph.statements().iter().position(|said| said.object == shape);
        let position = self.graph.positions(shape).first().map(|&at| at as usize).or_else(mention);
        let place = position.map_or_else(String::new, |position| {
            let file = self.graph.source_name(self.graph.source_of(position));
            match self.graph.statement(position).line {
                0 => file.into(),
                line => format!("{file}:{line}"),
            }
        });
        ShapeError { place, shape: self.name_of(shape), problem: problem.into() }
    }
}

fn distinct(terms: impl Iterator<Item = TermId>) -> Vec<TermId> {
    let mut seen = FxHashSet::default();
    terms.filter(|&term| seen.insert(term)).collect()
}
