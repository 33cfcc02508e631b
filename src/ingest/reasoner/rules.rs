//! Axioms compiled into rules, indexed by what sets each off.
//!
//! A class or property that no rule has a use for is never tracked, so a large catalogue pays
//! only for the part that its axioms speak of.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::datatype;
use super::ontology::{Axiom, Concept, Concepts, Expression, Role, Stated};
use super::proof::{Proof, Proofs};
use crate::data::rdf::TermId;

/// What follows for something that is in a class.
#[derive(Clone, Copy)]
pub enum Rule {
    Implies(Concept, Proof),
    /// It is in this intersection if it is in the other parts too.
    PartOf(Concept),
    /// It has a neighbour in this class.
    Exists(Role, Concept),
    Restricts(Role, Limit),
    /// It may be in only one member of this group of classes.
    Excludes {
        group: u32,
        member: u32,
        proof: Proof,
    },
    /// It counts towards an at-most-one restriction on this role.
    Counts(Role),
}

/// What holds of all neighbours along a role.
#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    AllAre(Concept),
    AtMostOne(Concept),
}

/// What follows from a link along a role.
#[derive(Default)]
pub struct RoleRules {
    /// The role itself and all that it implies.
    pub implied: Vec<(Role, Proof)>,
    /// Those that hold for everything: domains, ranges and functional properties.
    pub limits: Vec<(Limit, Proof)>,
    pub chains: Vec<([Role; 3], Proof)>,
    pub disjoint: Vec<(Role, Proof)>,
    pub irreflexive: Option<Proof>,
    /// Whether a rule looks links up later, so that they must be kept.
    pub kept: bool,
}

#[derive(Default)]
pub struct Rules {
    by_concept: FxHashMap<Concept, Vec<Rule>>,
    by_role: FxHashMap<Role, RoleRules>,
    pub keys: Vec<(Concept, Vec<Role>, Proof)>,
    /// The data ranges and the classes of one thing that some rule asks about.
    pub tested: Vec<Concept>,
    pub tracked: FxHashSet<Concept>,
    pub skipped: BTreeSet<&'static str>,
    groups: u32,
    /// Which concepts have their rules as conclusions (true) and as conditions (false).
    compiled: FxHashSet<(Concept, bool)>,
}

/// The group of the primitive datatypes, which share no value.
const DATATYPES: u32 = 0;

impl Rules {
    /// The proofs refer to positions in `axioms`.
    pub fn new(concepts: &Concepts, axioms: &[Stated], proofs: &mut Proofs) -> Self {
        let mut rules = Self::default();
        let mut sub_roles: FxHashMap<Role, Vec<(Role, Proof)>> = FxHashMap::default();
        for (at, (axiom, _)) in axioms.iter().enumerate() {
            let proof = Proof::axiom(at);
            match *axiom {
                Axiom::SubClass(sub, sup) => rules.subclass(concepts, sub, sup, proof),
                Axiom::Disjoint(ref classes) => rules.exclude(concepts, classes, proof),
                Axiom::SubRole(sub, sup) => {
                    for (sub, sup) in [(sub, sup), (sub.inverse(), sup.inverse())] {
                        sub_roles.entry(sub).or_default().push((sup, proof));
                    }
                }
                Axiom::Chain([a, b, c]) => {
                    for chain in [[a, b, c], [b, a, c].map(Role::inverse)] {
                        rules.keep(chain[0]).chains.push((chain, proof));
                        if a != b {
                            rules.keep(chain[1]).chains.push((chain, proof));
                        }
                    }
                }
                Axiom::DisjointRoles(a, b) => {
                    rules.keep(a).disjoint.push((b, proof));
                    rules.keep(b).disjoint.push((a, proof));
                }
                Axiom::Irreflexive(role) => rules.keep(role).irreflexive = Some(proof),
                Axiom::Key(class, ref roles) => {
                    rules.condition(concepts, class);
                    rules.tracked.insert(class);
                    roles.iter().for_each(|&role| _ = rules.keep(role));
                    rules.keys.push((class, roles.clone(), proof));
                }
                Axiom::Member(..) | Axiom::Related(..) | Axiom::Same(..) => {}
            }
        }
        rules.close_roles(&sub_roles, proofs);
        rules.track(concepts);
        rules
    }

    pub fn of(&self, concept: Concept) -> &[Rule] {
        self.by_concept.get(&concept).map_or(&[], Vec::as_slice)
    }

    /// The roles that a link along `role` implies and that have rules.
    pub fn implied(&self, role: Role) -> impl Iterator<Item = (Role, Proof, &RoleRules)> {
        let implied = self.by_role.get(&role).into_iter().flat_map(|rules| &rules.implied);
        implied.map(|&(role, proof)| (role, proof, &self.by_role[&role]))
    }

    pub fn uses(&self, property: TermId) -> bool {
        let role = Role::new(property);
        self.by_role.contains_key(&role) || self.by_role.contains_key(&role.inverse())
    }

    /// Whether any rule puts things in a named class other than by a stated edge.
    pub fn can_classify(&self, concepts: &Concepts) -> bool {
        let is_class = |concept| {
            let name = concepts.name(concept).map(|term| concepts.terms.text(term));
            name.is_some_and(|name| !super::is_built_in(name))
        };
        let mut limits = self.by_role.values().flat_map(|rules| &rules.limits);
        limits.any(|limit| matches!(limit.0, Limit::AllAre(class) if is_class(class)))
            || self.by_concept.iter().any(|(&from, rules)| {
                rules.iter().any(|rule| match *rule {
                    Rule::Implies(class, _) => concepts.name(from).is_none() && is_class(class),
                    Rule::Restricts(_, Limit::AllAre(class)) => is_class(class),
                    _ => false,
                })
            })
    }

    fn add(&mut self, concept: Concept, rule: Rule) {
        self.by_concept.entry(concept).or_default().push(rule);
    }

    /// Both directions are kept, since an equality has to find the links that end at a thing.
    fn keep(&mut self, role: Role) -> &mut RoleRules {
        self.by_role.entry(role.inverse()).or_default().kept = true;
        let rules = self.by_role.entry(role).or_default();
        rules.kept = true;
        rules
    }

    fn subclass(&mut self, concepts: &Concepts, sub: Concept, sup: Concept, proof: Proof) {
        match concepts.expression(sup) {
            Some(&Expression::All(role, class)) if sub == concepts.thing => {
                self.limit(concepts, sub, role, Limit::AllAre(class), proof);
            }
            Some(&Expression::AtMostOne(role, class)) if sub == concepts.thing => {
                self.limit(concepts, sub, role, Limit::AtMostOne(class), proof);
            }
            expression => {
                self.add(sub, Rule::Implies(sup, proof));
                if concepts.name(sub).is_none() || expression.is_some() {
                    self.condition(concepts, sub);
                    self.conclusion(concepts, sup);
                }
            }
        }
    }

    fn limit(
        &mut self,
        concepts: &Concepts,
        holder: Concept,
        role: Role,
        limit: Limit,
        proof: Proof,
    ) {
        match limit {
            Limit::AllAre(class) => {
                self.conclusion(concepts, class);
                self.tracked.insert(class);
            }
            Limit::AtMostOne(class) => {
                self.keep(role);
                if class != concepts.thing {
                    self.condition(concepts, class);
                    self.add(class, Rule::Counts(role));
                }
            }
        }
        self.restrict(concepts, holder, role, limit, proof);
    }

    fn restrict(
        &mut self,
        concepts: &Concepts,
        holder: Concept,
        role: Role,
        limit: Limit,
        proof: Proof,
    ) {
        if holder == concepts.thing {
            self.by_role.entry(role).or_default().limits.push((limit, proof));
        } else {
            self.keep(role);
            self.add(holder, Rule::Restricts(role, limit));
        }
    }

    fn exclude(&mut self, concepts: &Concepts, classes: &[Concept], proof: Proof) {
        self.groups += 1;
        for (member, &class) in (0..).zip(classes) {
            self.condition(concepts, class);
            self.add(class, Rule::Excludes { group: self.groups, member, proof });
        }
    }

    /// Adds the rules that recognise members of `concept`.
    fn condition(&mut self, concepts: &Concepts, concept: Concept) {
        if !self.compiled.insert((concept, false)) {
            return;
        }
        let Some(expression) = concepts.expression(concept) else {
            if super::is_built_in(concepts.terms.text(TermId(concept.0))) {
                self.tested.push(concept);
            }
            return;
        };
        match *expression {
            Expression::And(ref parts) if parts.is_empty() => {
                self.add(concepts.thing, Rule::Implies(concept, Proof::NONE));
            }
            Expression::And(ref parts) => parts.iter().for_each(|&part| {
                self.condition(concepts, part);
                self.add(part, Rule::PartOf(concept));
            }),
            Expression::Or(ref parts) => parts.iter().for_each(|&part| {
                self.condition(concepts, part);
                self.add(part, Rule::Implies(concept, Proof::NONE));
            }),
            Expression::Some(role, class) => {
                self.condition(concepts, class);
                self.restrict(concepts, class, role.inverse(), Limit::AllAre(concept), Proof::NONE);
            }
            Expression::Just(_) => self.tested.push(concept),
            Expression::Facet(facet, _) => {
                self.tested.push(concept);
                self.note_facet(concepts, facet);
            }
            Expression::Not(_) => _ = self.skipped.insert("complements that define a class"),
            Expression::All(..) => {
                _ = self.skipped.insert("\"only\" restrictions that define a class")
            }
            Expression::AtMostOne(..) => {
                self.skipped.insert("maximum cardinalities that define a class");
            }
            Expression::Opaque(kind, ..) => _ = self.skipped.insert(kind),
            Expression::Thing | Expression::Nothing => {}
        }
    }

    /// Adds the rules for what follows from being in `concept`.
    fn conclusion(&mut self, concepts: &Concepts, concept: Concept) {
        if !self.compiled.insert((concept, true)) {
            return;
        }
        let Some(expression) = concepts.expression(concept) else {
            if let Some(primitive) = datatype::primitive(concepts.terms.text(TermId(concept.0))) {
                let member = xxhash_rust::xxh3::xxh3_64(primitive.as_bytes()) as u32;
                self.add(concept, Rule::Excludes { group: DATATYPES, member, proof: Proof::NONE });
            }
            return;
        };
        match *expression {
            Expression::And(ref parts) => parts.iter().for_each(|&part| {
                self.conclusion(concepts, part);
                self.add(concept, Rule::Implies(part, Proof::NONE));
            }),
            Expression::Or(ref parts) if parts.is_empty() => {
                self.add(concept, Rule::Implies(concepts.nothing, Proof::NONE));
            }
            Expression::Or(ref parts) => match concepts.single(parts[0]) {
                Some(value) if concepts.terms.is_literal(value) => {}
                Some(_) => _ = self.skipped.insert("enumerations as superclasses"),
                None => _ = self.skipped.insert("unions as superclasses, domains or ranges"),
            },
            Expression::Not(class) => {
                self.compiled.insert((concept, false));
                self.exclude(concepts, &[concept, class], Proof::NONE);
            }
            Expression::Some(role, class) => {
                self.conclusion(concepts, class);
                self.add(concept, Rule::Exists(role, class));
                let is_facet = |&part: &Concept| {
                    matches!(concepts.expression(part), Some(Expression::Facet(..)))
                };
                if matches!(concepts.expression(class), Some(Expression::And(parts)) if parts.iter().any(is_facet))
                {
                    self.skipped.insert("whether a range of numbers or dates holds any value");
                }
            }
            Expression::All(role, class) => {
                self.limit(concepts, concept, role, Limit::AllAre(class), Proof::NONE);
            }
            Expression::AtMostOne(role, class) => {
                self.limit(concepts, concept, role, Limit::AtMostOne(class), Proof::NONE);
            }
            Expression::Facet(facet, _) => self.note_facet(concepts, facet),
            Expression::Opaque(kind, ..) => _ = self.skipped.insert(kind),
            Expression::Thing | Expression::Nothing | Expression::Just(_) => {}
        }
    }

    fn note_facet(&mut self, concepts: &Concepts, facet: TermId) {
        let name = concepts.terms.text(facet);
        if !name.ends_with("clusive") && !name.ends_with("ength") {
            self.skipped.insert("facets other than bounds and lengths");
        }
    }

    fn close_roles(
        &mut self,
        sub_roles: &FxHashMap<Role, Vec<(Role, Proof)>>,
        proofs: &mut Proofs,
    ) {
        let with_rules: FxHashSet<Role> = self.by_role.keys().copied().collect();
        for &role in with_rules.iter().chain(sub_roles.keys()) {
            let (mut implied, mut done) = (vec![(role, Proof::NONE)], 0);
            let mut seen = FxHashSet::from_iter([role]);
            while let Some(&(sub, so_far)) = implied.get(done) {
                let above = sub_roles.get(&sub).into_iter().flatten();
                for &(sup, step) in above.filter(|above| seen.insert(above.0)) {
                    implied.push((sup, proofs.both(so_far, step)));
                }
                done += 1;
            }
            implied.retain(|found| with_rules.contains(&found.0));
            if !implied.is_empty() {
                self.by_role.entry(role).or_default().implied = implied;
            }
        }
    }

    /// Tracks the classes that a rule tests or concludes, and all that leads to them.
    fn track(&mut self, concepts: &Concepts) {
        let mut leads_to: FxHashMap<Concept, Vec<Concept>> = FxHashMap::default();
        let mut pending: Vec<Concept> = self.tracked.drain().chain([concepts.nothing]).collect();
        for (&concept, rules) in &self.by_concept {
            for rule in rules {
                match *rule {
                    Rule::Exists(role, _) if self.uses(role.property) => pending.push(concept),
                    Rule::Exists(_, next) => leads_to.entry(next).or_default().push(concept),
                    Rule::Implies(next, _) => {
                        leads_to.entry(next).or_default().push(concept);
                        if concepts.name(concept).is_none() && concepts.name(next).is_some() {
                            pending.push(next);
                        }
                    }
                    _ => pending.push(concept),
                }
            }
        }
        while let Some(concept) = pending.pop() {
            if self.tracked.insert(concept) {
                pending.extend(leads_to.get(&concept).into_iter().flatten());
            }
        }
    }
}
