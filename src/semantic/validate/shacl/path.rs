//! Property paths: reading, following and writing them.

use rustc_hash::FxHashSet;

use super::{ShapeError, ShapesGraph};
use crate::data::rdf::vocab::rdf;
use crate::data::rdf::{Index, TermId, Terms};

/// A path that contains itself runs into this too.
const MAX_STEPS: usize = 200;

#[derive(Clone, Debug)]
pub enum Path {
    Property(TermId),
    Inverse(Box<Path>),
    Sequence(Vec<Path>),
    Alternative(Vec<Path>),
    /// With SPARQL's sign for it: `*`, `+` or `?`.
    Repeated(Box<Path>, char),
}

const REPETITIONS: [(&str, char); 3] =
    [("zeroOrMorePath", '*'), ("oneOrMorePath", '+'), ("zeroOrOnePath", '?')];

impl Path {
    pub(super) fn read(
        graph: &ShapesGraph,
        shape: TermId,
        node: TermId,
    ) -> Result<Self, ShapeError> {
        Self::read_within(graph, shape, node, &mut { MAX_STEPS })
    }

    fn read_within(
        graph: &ShapesGraph,
        shape: TermId,
        node: TermId,
        steps: &mut usize,
    ) -> Result<Self, ShapeError> {
        let endless = || {
            graph.fault(
                shape,
                format!("has a path that contains itself, or has over {MAX_STEPS} steps"),
            )
        };
        *steps = steps.checked_sub(1).ok_or_else(endless)?;
        let mut inner = |node| Self::read_within(graph, shape, node, steps);
        if graph.terms().as_iri(node).is_some_and(|iri| iri != rdf::NIL) {
            return Ok(Self::Property(node));
        } else if graph.graph.objects(node, rdf::FIRST).next().is_some() {
            return graph
                .list(shape, node)?
                .into_iter()
                .map(inner)
                .collect::<Result<_, _>>()
                .map(Self::Sequence);
        } else if let Some(list) = graph.one(node, "alternativePath")? {
            return graph
                .list(shape, list)?
                .into_iter()
                .map(inner)
                .collect::<Result<_, _>>()
                .map(Self::Alternative);
        } else if let Some(path) = graph.one(node, "inversePath")? {
            return Ok(Self::Inverse(inner(path)?.into()));
        }
        for (word, sign) in REPETITIONS {
            if let Some(path) = graph.one(node, word)? {
                return Ok(Self::Repeated(inner(path)?.into(), sign));
            }
        }
        Err(graph.fault(
            shape,
            format!(
                "has {} as a path; write a property, a list or a SHACL path",
                graph.short(node)
            ),
        ))
    }

    /// The nodes that the path leads to from `start`, sorted and distinct.
    pub(super) fn values(&self, data: &Index, start: TermId) -> Vec<TermId> {
        match *self {
            Self::Property(property) => data.objects(start, property).collect(),
            _ => self.follow(data, &[start], false),
        }
    }

    fn follow(&self, data: &Index, from: &[TermId], backwards: bool) -> Vec<TermId> {
        let mut reached: Vec<TermId> = match self {
            &Self::Property(p) if backwards => {
                from.iter().flat_map(|&node| data.subjects(p, node)).collect()
            }
            &Self::Property(p) => from.iter().flat_map(|&node| data.objects(node, p)).collect(),
            Self::Inverse(path) => path.follow(data, from, !backwards),
            Self::Sequence(steps) => {
                let take = |at: Vec<TermId>, step: &Self| step.follow(data, &at, backwards);
                if backwards {
                    steps.iter().rfold(from.to_vec(), take)
                } else {
                    steps.iter().fold(from.to_vec(), take)
                }
            }
            Self::Alternative(paths) => {
                paths.iter().flat_map(|path| path.follow(data, from, backwards)).collect()
            }
            Self::Repeated(path, '?') => [from, &path.follow(data, from, backwards)].concat(),
            Self::Repeated(path, sign) => {
                let mut seen: FxHashSet<_> =
                    from.iter().copied().filter(|_| *sign == '*').collect();
                let mut frontier = from.to_vec();
                while !frontier.is_empty() {
                    frontier = path.follow(data, &frontier, backwards);
                    frontier.retain(|&node| seen.insert(node));
                }
                seen.into_iter().collect()
            }
        };
        reached.sort_unstable();
        reached.dedup();
        reached
    }

    /// In SPARQL's syntax, with each property as `name` spells it.
    pub fn sparql(&self, name: &dyn Fn(TermId) -> String) -> String {
        let joined = |paths: &[Self], sign| {
            Vec::from_iter(paths.iter().map(|path| path.sparql(name))).join(sign)
        };
        match self {
            &Self::Property(property) => name(property),
            Self::Inverse(path) => format!("(^{})", path.sparql(name)),
            Self::Sequence(paths) => format!("({})", joined(paths, "/")),
            Self::Alternative(paths) => format!("({})", joined(paths, "|")),
            Self::Repeated(path, sign) => format!("({}{sign})", path.sparql(name)),
        }
    }

    pub fn turtle(&self, terms: &Terms) -> String {
        let list =
            |paths: &[Self]| Vec::from_iter(paths.iter().map(|path| path.turtle(terms))).join(" ");
        match self {
            &Self::Property(property) => terms.get(property).to_string(),
            Self::Inverse(path) => format!("[ sh:inversePath {} ]", path.turtle(terms)),
            Self::Sequence(paths) => format!("( {} )", list(paths)),
            Self::Alternative(paths) => format!("[ sh:alternativePath ( {} ) ]", list(paths)),
            Self::Repeated(path, sign) => {
                let word =
                    REPETITIONS.iter().find(|known| known.1 == *sign).map_or("", |known| known.0);
                format!("[ sh:{word} {} ]", path.turtle(terms))
            }
        }
    }
}
