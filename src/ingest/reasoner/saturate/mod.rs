//! Applies the rules until nothing new follows.
//!
//! One procedure serves individuals and classes. For individuals it covers the OWL 2 RL rules.
//! A class is tested on a *sample*, an imagined member about which nothing else is known, and an
//! existential restriction gives a thing a sample as its neighbour, as in consequence-based
//! reasoning for Horn ontologies (Kazakov, 2009). Samples are shared, so conclusions flow out of
//! them and never in. It is sound for all of OWL, and never reasons by cases.

mod links;
mod samples;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use oxigraph::model::TermRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::datatype;
use super::ontology::{Axiom, Concept, Concepts, Expression, Role, Stated};
use super::proof::{Proof, Proofs};
use super::rules::{Limit, Rule, Rules};
use crate::data::rdf::TermId;

/// An individual or literal by its term, or a sample by a number above all terms.
pub type Thing = TermId;

/// Why something cannot be.
#[derive(Clone, Copy, Debug)]
pub enum Clash {
    Nothing,
    Disjoint(Concept, Concept),
    /// A literal lies outside what the property allows.
    BadValue(Role, TermId),
    TwoValues(TermId, TermId),
    Irreflexive(Role),
    DisjointRoles(Role, Role, Thing),
    /// It must have a neighbour along this role, and none can exist.
    NoNeighbour(Role),
}

enum Step {
    Member(Thing, Concept, Proof),
    Link(Thing, Role, Thing, Proof),
}

/// What is known of one thing along one role.
#[derive(Default)]
struct Side {
    links: Vec<(Thing, Proof)>,
    limits: Vec<(Limit, Proof)>,
}

pub struct Saturation<'a> {
    concepts: &'a Concepts<'a>,
    rules: &'a Rules,
    pub proofs: Proofs,
    steps: VecDeque<Step>,
    /// How many more steps may be taken.
    allowance: usize,
    pub members: FxHashMap<(Thing, Concept), Proof>,
    /// The memberships of named classes that no stated edge gave.
    pub derived: Vec<(Thing, Concept)>,
    /// The first clash of each thing.
    pub clashes: FxHashMap<Thing, (Clash, Proof)>,
    exclusive: FxHashMap<(Thing, u32), (u32, Concept, Proof)>,
    /// The literal that stands for all of its value.
    values: FxHashMap<String, TermId>,
    entered: FxHashMap<TermId, Thing>,
    links: FxHashMap<(Thing, Role, Thing), Proof>,
    sides: FxHashMap<(Thing, Role), Side>,
    /// The first neighbour met of those that must be one.
    only: FxHashMap<(Thing, Role, Concept), (Thing, Proof)>,
    equality: links::Equality,
    samples: samples::Samples,
}

impl<'a> Saturation<'a> {
    pub fn new(
        concepts: &'a Concepts<'a>,
        rules: &'a Rules,
        proofs: Proofs,
        allowance: usize,
    ) -> Self {
        Self {
            concepts,
            rules,
            proofs,
            steps: VecDeque::new(),
            allowance,
            members: FxHashMap::default(),
            derived: Vec::new(),
            clashes: FxHashMap::default(),
            exclusive: FxHashMap::default(),
            values: FxHashMap::default(),
            entered: FxHashMap::default(),
            links: FxHashMap::default(),
            sides: FxHashMap::default(),
            only: FxHashMap::default(),
            equality: links::Equality::default(),
            samples: samples::Samples::default(),
        }
    }

    /// Draws every conclusion from the facts among `axioms`, and about the samples made so far.
    /// False if the allowance ran out first.
    pub fn run(&mut self, axioms: &[Stated]) -> bool {
        for &concept in &self.rules.tested {
            if let Some(term) = self.concepts.single(concept) {
                let thing = self.enter(term);
                self.state(thing, concept, Proof::NONE);
            }
        }
        for (at, (axiom, _)) in axioms.iter().enumerate() {
            let proof = Proof::axiom(at);
            match *axiom {
                Axiom::Member(term, class) => {
                    let thing = self.enter(term);
                    self.state(thing, class, proof);
                }
                Axiom::Related(subject, role, object) => {
                    let (subject, object) = (self.enter(subject), self.enter(object));
                    self.relate(subject, role, object, proof);
                }
                Axiom::Same(a, b) => {
                    let (a, b) = (self.enter(a), self.enter(b));
                    self.equate(a, [a, b], proof);
                }
                _ => {}
            }
        }
        loop {
            while let Some(step) = self.steps.pop_front() {
                if self.allowance == 0 {
                    return false;
                }
                match step {
                    Step::Member(thing, concept, proof) => self.follow(thing, concept, proof),
                    Step::Link(from, role, to, proof) => self.follow_link(from, role, to, proof),
                }
            }
            if !self.give_neighbours() && !self.share_between_equals() && !self.match_keys() {
                return self.allowance > 0;
            }
        }
    }

    /// Takes one step from the allowance, if any is left.
    fn spend(&mut self) -> bool {
        self.allowance = self.allowance.saturating_sub(1);
        self.allowance > 0
    }

    pub fn is_sample(&self, thing: Thing) -> bool {
        thing.0 >= self.concepts.thing.0
    }

    fn is_literal(&self, thing: Thing) -> bool {
        !self.is_sample(thing) && self.concepts.terms.is_literal(thing)
    }

    /// The thing that a term stands for.
    fn enter(&mut self, term: TermId) -> Thing {
        if let Some(&thing) = self.entered.get(&term) {
            return thing;
        }
        let mut thing = term;
        if let TermRef::Literal(literal) = self.concepts.terms.get(term) {
            if let Some(value) = datatype::identity(literal) {
                thing = *self.values.entry(value).or_insert(term);
            }
            for &range in &self.rules.tested {
                if self.concepts.holds(range, term) == Some(true) {
                    self.state(thing, range, Proof::NONE);
                }
            }
        } else {
            self.state(thing, self.concepts.thing, Proof::NONE);
        }
        self.entered.insert(term, thing);
        thing
    }

    /// Records a membership; true if it is new.
    fn state(&mut self, thing: Thing, concept: Concept, proof: Proof) -> bool {
        if !self.rules.tracked.contains(&concept) || !self.spend() {
            return false;
        }
        let Entry::Vacant(entry) = self.members.entry((thing, concept)) else { return false };
        entry.insert(proof);
        self.steps.push_back(Step::Member(thing, concept, proof));
        true
    }

    fn derive(&mut self, thing: Thing, concept: Concept, proof: Proof) {
        if self.state(thing, concept, proof) && self.concepts.name(concept).is_some() {
            self.derived.push((thing, concept));
        }
    }

    fn membership(&self, thing: Thing, concept: Concept) -> Option<Proof> {
        let is_trivial = concept == self.concepts.thing;
        if is_trivial { Some(Proof::NONE) } else { self.members.get(&(thing, concept)).copied() }
    }

    fn follow(&mut self, thing: Thing, concept: Concept, proof: Proof) {
        let concepts = self.concepts;
        if concept == concepts.nothing {
            self.clash(thing, Clash::Nothing, proof);
        } else if let Some(term) = concepts.single(concept).filter(|_| !self.is_sample(thing)) {
            let other = self.enter(term);
            self.equate(thing, [thing, other], proof);
        }
        for rule in self.rules.of(concept) {
            match *rule {
                Rule::Implies(next, axiom) if self.rules.tracked.contains(&next) => {
                    let proof = self.proofs.both(proof, axiom);
                    match concepts.name(concept) {
                        Some(_) => _ = self.state(thing, next, proof),
                        None => self.derive(thing, next, proof),
                    }
                }
                Rule::Implies(..) => {}
                Rule::PartOf(whole) => {
                    let Some(Expression::And(parts)) = concepts.expression(whole) else { continue };
                    let held = parts.iter().map(|&part| self.membership(thing, part));
                    if let Some(held) = held.collect::<Option<Vec<_>>>() {
                        let proof = self.proofs.all(held);
                        self.derive(thing, whole, proof);
                    }
                }
                Rule::Exists(role, class) => self.require(thing, role, class, proof),
                Rule::Restricts(role, limit) => self.restrict(thing, role, limit, proof),
                Rule::Counts(role) => self.recount(thing, role),
                Rule::Excludes { group, member, proof: axiom } => {
                    let first =
                        *self.exclusive.entry((thing, group)).or_insert((member, concept, proof));
                    // A literal is tested by its value, where it is used.
                    if first.0 != member && !self.is_literal(thing) {
                        let proof = self.proofs.all([first.2, proof, axiom]);
                        self.clash(thing, Clash::Disjoint(first.1, concept), proof);
                    }
                }
            }
        }
    }

    /// Records a clash, and that whatever needs this thing as a neighbour fails too.
    fn clash(&mut self, thing: Thing, clash: Clash, proof: Proof) {
        let mut pending = vec![(thing, clash, proof)];
        while let Some((thing, clash, proof)) = pending.pop() {
            let Entry::Vacant(entry) = self.clashes.entry(thing) else { continue };
            entry.insert((clash, proof));
            for &(owner, role, need) in self.samples.owners(thing) {
                pending.push((owner, Clash::NoNeighbour(role), self.proofs.both(proof, need)));
            }
        }
    }
}
