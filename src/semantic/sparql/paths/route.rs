//! Following a path, a whole frontier at a time.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use spargebra::algebra::PropertyPathExpression as Path;

use crate::data::rdf::{Index, TermId, Terms};
use crate::semantic::sparql::Dataset;

/// A path over term numbers, with its reversals moved onto the predicates.
enum Step {
    Never,
    Forward(TermId),
    Backward(TermId),
    Then(Box<[Step; 2]>),
    Either(Box<[Step; 2]>),
    Optional(Box<Step>),
    /// Once or more.
    Repeated(Box<Step>),
}

impl Step {
    fn new(terms: &Terms, path: &Path, is_reversed: bool) -> Self {
        let step = |path| Self::new(terms, path, is_reversed);
        match path {
            Path::NamedNode(predicate) => terms
                .find_iri(predicate.as_str())
                .map_or(Self::Never, if is_reversed { Self::Backward } else { Self::Forward }),
            Path::Reverse(inner) => Self::new(terms, inner, !is_reversed),
            Path::Sequence(a, b) => {
                Self::Then(if is_reversed { [step(b), step(a)] } else { [step(a), step(b)] }.into())
            }
            Path::Alternative(a, b) => Self::Either([step(a), step(b)].into()),
            Path::ZeroOrOne(inner) => Self::Optional(step(inner).into()),
            Path::OneOrMore(inner) => Self::Repeated(step(inner).into()),
            Path::ZeroOrMore(inner) => Self::Optional(Self::Repeated(step(inner).into()).into()),
            Path::NegatedPropertySet(_) => unreachable!("these are left to the evaluator"),
        }
    }

    /// Adds all that this step reaches from any of `from` to `reached`, perhaps with repeats.
    fn follow(&self, index: &Index, from: &[TermId], reached: &mut Vec<TermId>) {
        match self {
            Self::Never => {}
            &Self::Forward(predicate) => {
                from.iter().for_each(|&node| reached.extend(index.objects(node, predicate)))
            }
            &Self::Backward(predicate) => {
                from.iter().for_each(|&node| reached.extend(index.subjects(predicate, node)))
            }
            Self::Then(steps) => {
                let mut middle = Vec::new();
                steps[0].follow_once_each(index, from, &mut middle);
                steps[1].follow(index, &middle, reached);
            }
            Self::Either(steps) => steps.iter().for_each(|step| step.follow(index, from, reached)),
            Self::Optional(step) => {
                reached.extend(from);
                step.follow(index, from, reached);
            }
            Self::Repeated(step) => {
                let (mut seen, mut next) = (FxHashSet::default(), Vec::new());
                step.follow(index, from, &mut next);
                while !next.is_empty() {
                    let known = reached.len();
                    reached.extend(next.drain(..).filter(|&node| seen.insert(node)));
                    step.follow(index, &reached[known..], &mut next);
                }
            }
        }
    }

    fn follow_once_each(&self, index: &Index, from: &[TermId], reached: &mut Vec<TermId>) {
        reached.clear();
        self.follow(index, from, reached);
        reached.sort_unstable();
        reached.dedup();
    }
}

/// Sorted ends, each with the number of ways to it: SPARQL counts those of a sequence.
type Ends = Rc<[(TermId, usize)]>;

fn ends(steps: &[Step], index: &Index, start: TermId) -> Ends {
    let is_node = !index.outgoing(start).is_empty() || !index.incoming(start).is_empty();
    let (mut frontier, mut next, mut reached) =
        (Vec::from_iter(is_node.then_some((start, 1usize))), Vec::new(), Vec::new());
    for step in steps {
        for (node, ways) in frontier.drain(..) {
            step.follow_once_each(index, &[node], &mut reached);
            next.extend(reached.iter().map(|&end| (end, ways)));
        }
        next.sort_unstable();
        let sum = |same: &[(TermId, usize)]| {
            (same[0].0, same.iter().fold(0, |sum: usize, way| sum.saturating_add(way.1)))
        };
        frontier.extend(next.chunk_by(|a, b| a.0 == b.0).map(sum));
        next.clear();
    }
    frontier.into()
}

pub struct Route {
    forward: Vec<Step>,
    backward: Vec<Step>,
    /// A join often asks about one subject and many objects in turn.
    last: RefCell<Option<(TermId, Ends)>>,
}

impl Route {
    pub fn new(terms: &Terms, steps: &[Path]) -> Self {
        Self {
            forward: steps.iter().map(|step| Step::new(terms, step, false)).collect(),
            backward: steps.iter().rev().map(|step| Step::new(terms, step, true)).collect(),
            last: RefCell::default(),
        }
    }

    /// Each subject and object that the route joins, once for each way. `None` is any term.
    pub fn pairs(
        self: Rc<Self>,
        data: Dataset<'_>,
        subject: Option<TermId>,
        object: Option<TermId>,
    ) -> impl Iterator<Item = [TermId; 2]> {
        let is_backward = subject.is_none() && object.is_some();
        let starts =
            subject.or(object).map_or(0..data.terms.len() as u32, |start| start.0..start.0 + 1);
        starts.map(TermId).flat_map(move |start| {
            let ends = if is_backward {
                ends(&self.backward, data.index, start)
            } else {
                self.ends_from(data.index, start)
            };
            let places = match object.filter(|_| !is_backward) {
                Some(end) => {
                    ends.partition_point(|found| found.0 < end)
                        ..ends.partition_point(|found| found.0 <= end)
                }
                None => 0..ends.len(),
            };
            places.flat_map(move |place| {
                let (end, ways) = ends[place];
                std::iter::repeat_n(if is_backward { [end, start] } else { [start, end] }, ways)
            })
        })
    }

    fn ends_from(&self, index: &Index, start: TermId) -> Ends {
        let mut last = self.last.borrow_mut();
        last.take_if(|last| last.0 != start);
        Rc::clone(&last.get_or_insert_with(|| (start, ends(&self.forward, index, start))).1)
    }
}
