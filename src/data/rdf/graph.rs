//! Every source's statements over one dictionary, reachable by subject.

use super::{Document, Statement, TermId, Terms};
use crate::data::columns::{Column, Json, Lists, persisted};

persisted! {
    /// The statements as loaded: source after source from the oldest, each in file order.
    #[derive(Clone)]
    pub struct Graph {
        pub terms: Terms,
        statements: Column<Statement>,
        by_subject: Lists<u32>,
        /// The name of each source, and the position after its last statement.
        sources: Json<Vec<(String, usize)>>,
    }
}

impl Graph {
    pub fn statements(&self) -> &[Statement] {
        self.statements.all()
    }

    pub fn statement(&self, position: usize) -> Statement {
        self.statements.get(position)
    }

    /// The positions of a subject's statements, oldest first.
    pub fn positions(&self, subject: TermId) -> &[u32] {
        self.by_subject.row(subject.index())
    }

    /// A subject's statements, oldest first.
    pub fn about(&self, subject: TermId) -> impl DoubleEndedIterator<Item = Statement> + Clone {
        self.positions(subject).iter().map(|&position| self.statement(position as usize))
    }

    /// The objects of a subject and predicate, oldest first, with repeats.
    pub fn objects(
        &self,
        subject: TermId,
        predicate: &str,
    ) -> impl DoubleEndedIterator<Item = TermId> + Clone + use<'_> {
        let predicate = self.terms.find_iri(predicate);
        self.about(subject).filter(move |s| Some(s.predicate) == predicate).map(|s| s.object)
    }

    /// The members of the RDF list that starts at `head`. A list that loops or breaks off ends there.
    pub fn list(&self, head: TermId) -> Vec<TermId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let next = |&cell: &TermId| self.objects(cell, super::vocab::rdf::REST).next();
        std::iter::successors(Some(head), next)
            .take_while(|&cell| seen.insert(cell))
            .map_while(|cell| self.objects(cell, super::vocab::rdf::FIRST).next())
            .collect()
    }

    /// The number of the source that holds the statement at `position`; later loads are higher.
    pub fn source_of(&self, position: usize) -> usize {
        self.sources.partition_point(|&(_, end)| end <= position)
    }

    /// The statements of the source of this name, if it has any.
    pub fn statements_of(&self, name: &str) -> Option<&[Statement]> {
        let source = self.sources.iter().position(|source| source.0 == name)?;
        let start = source.checked_sub(1).map_or(0, |before| self.sources[before].1);
        Some(self.statements.slice(start..self.sources[source].1))
    }

    pub fn source_name(&self, source: usize) -> &str {
        &self.sources[source].0
    }
}

/// Merges documents into a [`Graph`].
#[derive(Default)]
pub struct GraphBuilder {
    pub terms: Terms,
    pub statements: Vec<Statement>,
    sources: Vec<(String, usize)>,
}

impl GraphBuilder {
    /// Appends a source. Its blank nodes stay apart from those of the others.
    pub fn add(&mut self, name: &str, document: Document) {
        if self.terms.is_empty() {
            (self.terms, self.statements) = (document.terms, document.statements);
            self.sources.push((name.into(), self.statements.len()));
        } else {
            self.merge(name, &document, &format!("s{}", self.sources.len()));
        }
    }

    /// Appends a copy of a source, with `prefix` before the labels of its blank nodes.
    pub fn merge(&mut self, name: &str, document: &Document, prefix: &str) {
        let theirs = &document.terms;
        let merged: Vec<TermId> = (theirs.ids())
            .map(|id| match theirs.is_blank(id) {
                true => self.terms.blank(&format!("{prefix}{}", theirs.text(id))),
                false => self.terms.intern_encoded(theirs.encoded(id)),
            })
            .collect();
        self.statements.extend(document.statements.iter().map(|s| s.renumbered(&merged)));
        self.sources.push((name.into(), self.statements.len()));
    }

    /// The graph, whose terms can still grow until [`Terms::freeze`].
    pub fn finish(self) -> Graph {
        let subjects = self.statements.iter().map(|statement| statement.subject.index());
        Graph {
            by_subject: Lists::from_pairs(self.terms.len(), subjects.zip(0..)),
            terms: self.terms,
            statements: self.statements.into(),
            sources: Json(self.sources),
        }
    }
}
