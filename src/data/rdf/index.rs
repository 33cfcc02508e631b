//! Sorted indexes that answer any triple pattern with one slice.

use super::TermId;
use crate::data::columns::{Column, Lists, persisted};

/// Subject, predicate and object.
pub type Triple = [TermId; 3];

type Pair = [TermId; 2];

persisted! {
    /// A set of triples (the union of all graphs), and which named graphs hold each.
    #[derive(Clone)]
    pub struct Index {
        /// Predicate and object, by subject.
        by_subject: Lists<Pair>,
        /// Predicate and subject, by object.
        by_object: Lists<Pair>,
        /// Subject and object, by predicate.
        by_predicate: Lists<Pair>,
        /// Subject, predicate, object and graph, sorted.
        named: Column<[TermId; 4]>,
        graphs: Column<TermId>,
    }
}

/// The rows of a sorted slice that start with `prefix`.
#[inline]
fn starting<'a, const N: usize>(rows: &'a [[TermId; N]], prefix: &[TermId]) -> &'a [[TermId; N]] {
    let rest = &rows[rows.partition_point(|row| &row[..prefix.len()] < prefix)..];
    &rest[..rest.partition_point(|row| &row[..prefix.len()] == prefix)]
}

impl Index {
    /// Indexes triples, each with its graph or [`TermId::NONE`], over terms below `term_count`.
    pub fn new(term_count: usize, quads: impl Iterator<Item = (Triple, TermId)> + Clone) -> Self {
        let mut named: Vec<_> = (quads.clone())
            .filter_map(|([s, p, o], graph)| Some([s, p, o, graph.present()?]))
            .collect();
        named.sort_unstable();
        named.dedup();
        let mut graphs: Vec<_> = named.iter().map(|quad| quad[3]).collect();
        graphs.sort_unstable();
        graphs.dedup();
        // Each counting sort is stable, so it leaves the next index sorted too.
        let by_subject =
            Lists::from_sets(term_count, quads.map(|([s, p, o], _)| (s.index(), [p, o])));
        let turn = |(key, [a, b]): (usize, Pair)| (a.index(), [TermId(key as u32), b]);
        let by_predicate = Lists::from_pairs(term_count, by_subject.pairs().map(turn));
        let flip = |(key, [a, b]): (usize, Pair)| (b.index(), [TermId(key as u32), a]);
        let by_object = Lists::from_pairs(term_count, by_predicate.pairs().map(flip));
        Self { by_subject, by_object, by_predicate, named: named.into(), graphs: graphs.into() }
    }

    /// The number of distinct triples.
    pub fn len(&self) -> usize {
        self.by_subject.values().len()
    }

    /// Every `[predicate, object]` of a subject, sorted.
    pub fn outgoing(&self, subject: TermId) -> &[Pair] {
        self.by_subject.row(subject.index())
    }

    /// Every `[predicate, subject]` of an object, sorted.
    pub fn incoming(&self, object: TermId) -> &[Pair] {
        self.by_object.row(object.index())
    }

    /// Every `[subject, object]` of a predicate, sorted.
    pub fn pairs(&self, predicate: TermId) -> &[Pair] {
        self.by_predicate.row(predicate.index())
    }

    pub fn objects(
        &self,
        subject: TermId,
        predicate: TermId,
    ) -> impl ExactSizeIterator<Item = TermId> + Clone {
        starting(self.outgoing(subject), &[predicate]).iter().map(|pair| pair[1])
    }

    pub fn subjects(
        &self,
        predicate: TermId,
        object: TermId,
    ) -> impl ExactSizeIterator<Item = TermId> + Clone {
        starting(self.incoming(object), &[predicate]).iter().map(|pair| pair[1])
    }

    pub fn contains(&self, [subject, predicate, object]: Triple) -> bool {
        self.outgoing(subject).binary_search(&[predicate, object]).is_ok()
    }

    /// The triples that match a pattern in which `None` is any term.
    pub fn matching(&self, pattern: [Option<TermId>; 3]) -> Matches<'_> {
        let (key, order, pairs) = match pattern {
            [Some(s), Some(p), Some(o)] => (s, Order::Subject, starting(self.outgoing(s), &[p, o])),
            [Some(s), Some(p), None] => (s, Order::Subject, starting(self.outgoing(s), &[p])),
            [Some(s), None, _] => (s, Order::Subject, self.outgoing(s)),
            [None, Some(p), Some(o)] => (o, Order::Object, starting(self.incoming(o), &[p])),
            [None, None, Some(o)] => (o, Order::Object, self.incoming(o)),
            [None, Some(p), None] => (p, Order::Predicate, self.pairs(p)),
            [None, None, None] => (TermId(0), Order::EverySubject, self.outgoing(TermId(0))),
        };
        Matches { index: self, key, order, pairs: pairs.iter(), object: pattern[2] }
    }

    /// The named graphs that hold a triple.
    pub fn graphs_of(&self, triple: Triple) -> impl Iterator<Item = TermId> + use<'_> {
        starting(self.named.all(), &triple).iter().map(|quad| quad[3])
    }

    /// The names of the graphs, sorted.
    pub fn graphs(&self) -> &[TermId] {
        self.graphs.all()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Subject,
    EverySubject,
    Predicate,
    Object,
}

/// The iterator of [`Index::matching`].
#[derive(Clone)]
pub struct Matches<'a> {
    index: &'a Index,
    key: TermId,
    order: Order,
    pairs: std::slice::Iter<'a, Pair>,
    /// No index starts with subject and object, so that pattern is filtered.
    object: Option<TermId>,
}

impl Iterator for Matches<'_> {
    type Item = Triple;

    #[inline]
    fn next(&mut self) -> Option<Triple> {
        loop {
            let Some(&[a, b]) = self.pairs.next() else {
                let last = self.key.index() + 1 >= self.index.by_subject.len();
                if self.order != Order::EverySubject || last {
                    return None;
                }
                self.key.0 += 1;
                self.pairs = self.index.outgoing(self.key).iter();
                continue;
            };
            let triple = match self.order {
                Order::Subject | Order::EverySubject => [self.key, a, b],
                Order::Predicate => [a, self.key, b],
                Order::Object => [b, a, self.key],
            };
            if self.object.is_none_or(|object| object == triple[2]) {
                return Some(triple);
            }
        }
    }
}
