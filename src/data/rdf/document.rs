//! The statements of one source, in file order.

use bytemuck::{Pod, Zeroable};
use oxigraph::model::{GraphNameRef, QuadRef, TermRef};

use super::{TermId, Terms, Triple};
use crate::data::columns::Interner;

/// A triple with its graph and its place in the file.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Statement {
    pub subject: TermId,
    pub predicate: TermId,
    pub object: TermId,
    /// [`TermId::NONE`] in the default graph.
    pub graph: TermId,
    /// Counted from 1; 0 when the syntax gives none.
    pub line: u32,
}

impl Statement {
    /// The same statement over another dictionary, in which `ids` gives the number of each term.
    pub fn renumbered(&self, ids: &[TermId]) -> Self {
        let [subject, predicate, object] = self.triple().map(|term| ids[term.index()]);
        let graph = self.graph.present().map_or(TermId::NONE, |graph| ids[graph.index()]);
        Self { subject, predicate, object, graph, line: self.line }
    }

    pub fn triple(&self) -> Triple {
        [self.subject, self.predicate, self.object]
    }
}

/// What one source says, repeats included.
#[derive(Clone, Default)]
pub struct Document {
    pub terms: Terms,
    pub statements: Vec<Statement>,
    /// How many mentions of an IRI had characters that had to be escaped. It is not stored.
    pub escaped_iris: usize,
    /// Parsers invent random labels, so blank nodes are renumbered by first appearance.
    blank_labels: Interner,
}

impl Document {
    /// Adds a triple to the default graph.
    pub fn push(&mut self, subject: TermId, predicate: TermId, object: TermId, line: u32) {
        self.statements.push(Statement { subject, predicate, object, graph: TermId::NONE, line });
    }

    pub fn push_quad(&mut self, quad: QuadRef<'_>, line: u32) {
        let subject = TermRef::from(quad.subject);
        // Most syntaxes group by subject, and a comparison is cheaper than a look-up.
        let subject = match self.statements.last() {
            Some(last) if subject.is_named_node() && self.terms.get(last.subject) == subject => {
                last.subject
            }
            _ => self.term(subject),
        };
        let statement = Statement {
            subject,
            predicate: self.term(quad.predicate.into()),
            object: self.term(quad.object),
            graph: match quad.graph_name {
                GraphNameRef::NamedNode(name) => self.term(name.into()),
                GraphNameRef::BlankNode(name) => self.term(name.into()),
                GraphNameRef::DefaultGraph => TermId::NONE,
            },
            line,
        };
        self.statements.push(statement);
    }

    /// Adds the statements of another file. Its blank nodes stay apart.
    pub fn append(&mut self, other: &Self) {
        let adopt = |id| match other.terms.is_blank(id) {
            true => self.new_blank(),
            false => self.terms.intern_encoded(other.terms.encoded(id)),
        };
        let ids: Vec<_> = other.terms.ids().map(adopt).collect();
        self.statements.extend(other.statements.iter().map(|statement| statement.renumbered(&ids)));
    }

    pub fn term(&mut self, term: TermRef<'_>) -> TermId {
        match term {
            TermRef::BlankNode(node) => self.blank(node.as_str()),
            _ => self.terms.intern(term),
        }
    }

    /// A blank node that nothing has used yet.
    pub fn new_blank(&mut self) -> TermId {
        // No syntax allows a space in a label.
        self.blank(&format!(" {}", self.blank_labels.len()))
    }

    fn blank(&mut self, label: &str) -> TermId {
        let number = self.blank_labels.intern(label);
        self.terms.blank(&format!("n{number}"))
    }
}
