//! Reads axioms from statements, by the W3C mapping of OWL 2 to RDF.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ontology::{Axiom, Concept, Concepts, Expression, Role, Stated};
use crate::data::rdf::vocab::{owl, rdf, rdfs};
use crate::data::rdf::{Graph, Statement, TermId};

/// Deeper expressions, which includes those that contain themselves, are not reasoned over.
const MAX_DEPTH: usize = 64;

const RDFS_WORDS: &str = "subClassOf subPropertyOf domain range";
const OWL_WORDS: &str = "Thing Nothing equivalentClass disjointWith disjointUnionOf \
    intersectionOf unionOf complementOf datatypeComplementOf oneOf onDatatype withRestrictions \
    onProperty someValuesFrom allValuesFrom hasValue hasSelf onClass onDataRange cardinality \
    minCardinality maxCardinality qualifiedCardinality minQualifiedCardinality \
    maxQualifiedCardinality equivalentProperty inverseOf propertyChainAxiom propertyDisjointWith \
    hasKey sameAs differentFrom members distinctMembers sourceIndividual assertionProperty \
    targetIndividual targetValue FunctionalProperty InverseFunctionalProperty TransitiveProperty \
    SymmetricProperty AsymmetricProperty IrreflexiveProperty ReflexiveProperty AllDifferent \
    AllDisjointClasses AllDisjointProperties AnnotationProperty bottomObjectProperty \
    bottomDataProperty topObjectProperty topDataProperty";

pub struct Reader<'a> {
    graph: &'a Graph,
    /// The local names of the built-in terms that the graph uses.
    words: FxHashMap<TermId, &'static str>,
    known: FxHashMap<TermId, Concept>,
    /// Gives the class that a table's cell refers to.
    resolve: &'a dyn Fn(TermId) -> TermId,
    /// The last number given to a step inside a property chain.
    last_property: u32,
    pub concepts: Concepts<'a>,
    pub axioms: Vec<Stated>,
    pub skipped: BTreeSet<&'static str>,
}

impl<'a> Reader<'a> {
    /// Reads all but the facts about individuals, which [`Reader::read_facts`] adds.
    pub fn new(graph: &'a Graph, resolve: &'a dyn Fn(TermId) -> TermId) -> Self {
        let vocabularies = [
            (rdf::NS, "type"),
            (rdfs::NS, RDFS_WORDS),
            (owl::NS, OWL_WORDS),
            ("http://www.w3.org/2003/11/swrl#", "Imp"),
        ];
        let words = vocabularies.into_iter().flat_map(|(namespace, words)| {
            let find =
                move |word| Some((graph.terms.find_iri(&format!("{namespace}{word}"))?, word));
            words.split(' ').filter_map(find)
        });
        let mut reader = Self {
            graph,
            words: words.collect(),
            known: FxHashMap::default(),
            resolve,
            last_property: graph.terms.len() as u32,
            concepts: Concepts::new(&graph.terms),
            axioms: Vec::new(),
            skipped: BTreeSet::new(),
        };
        if reader.words.values().any(|&word| word != "type") {
            for (position, statement) in (0..).zip(graph.statements()) {
                if let Some(&word) = reader.words.get(&statement.predicate) {
                    let axioms = reader.axioms_of(word, statement);
                    reader.axioms.extend(axioms.into_iter().map(|axiom| (axiom, position)));
                }
            }
        }
        reader
    }

    /// Adds the types and property values that some axiom has a use for.
    pub fn read_facts(&mut self, class: impl Fn(Concept) -> bool, role: impl Fn(TermId) -> bool) {
        let is_a = self.graph.terms.find_iri(rdf::TYPE);
        for (position, statement) in (0..).zip(self.graph.statements()) {
            let Statement { subject, predicate, object, .. } = *statement;
            if Some(predicate) == is_a {
                let concept = self.concept(object, 0);
                if class(concept) {
                    self.axioms.push((Axiom::Member(subject, concept), position));
                }
            } else if role(predicate) {
                self.axioms.push((Axiom::Related(subject, Role::new(predicate), object), position));
            }
        }
    }

    fn word(&self, term: TermId) -> &'static str {
        self.words.get(&term).copied().unwrap_or_default()
    }

    fn value(&self, subject: TermId, words: &[&str]) -> Option<TermId> {
        let mut about = self.graph.about(subject);
        about.find(|said| words.contains(&self.word(said.predicate))).map(|said| said.object)
    }

    fn has_type(&self, subject: TermId, word: &str) -> bool {
        let mut about = self.graph.about(subject);
        about.any(|said| self.word(said.predicate) == "type" && self.word(said.object) == word)
    }

    fn role(&mut self, term: TermId) -> Role {
        if self.word(term).ends_with("Property") {
            self.skipped.insert("the top and bottom properties");
        }
        let inverse = self.graph.terms.is_blank(term).then(|| self.value(term, &["inverseOf"]));
        inverse.flatten().map_or(Role::new(term), |property| Role::new(property).inverse())
    }

    fn roles(&mut self, list: TermId) -> Vec<Role> {
        self.graph.list(list).into_iter().map(|term| self.role(term)).collect()
    }

    fn concepts_in(&mut self, list: TermId, depth: usize) -> Vec<Concept> {
        self.graph.list(list).into_iter().map(|term| self.concept(term, depth)).collect()
    }

    fn singles(&mut self, members: Vec<TermId>) -> Vec<Concept> {
        members.into_iter().map(|member| self.concepts.intern(Expression::Just(member))).collect()
    }

    fn everything_is(&mut self, expression: Expression) -> Vec<Axiom> {
        vec![Axiom::SubClass(self.concepts.thing, self.concepts.intern(expression))]
    }

    fn axioms_of(&mut self, word: &str, statement: &Statement) -> Vec<Axiom> {
        let Statement { subject, object, .. } = *statement;
        let equivalent = |a, b| vec![Axiom::SubClass(a, b), Axiom::SubClass(b, a)];
        let alike = |a, b| vec![Axiom::SubRole(a, b), Axiom::SubRole(b, a)];
        let is_named = || !self.graph.terms.is_blank(subject);
        match word {
            "type" => self.characteristic(subject, object),
            "subClassOf" => {
                vec![Axiom::SubClass(self.concept(subject, 0), self.concept(object, 0))]
            }
            "equivalentClass" => equivalent(self.concept(subject, 0), self.concept(object, 0)),
            "disjointWith" => {
                vec![Axiom::Disjoint(vec![self.concept(subject, 0), self.concept(object, 0)])]
            }
            "disjointUnionOf" => {
                let parts = self.concepts_in(object, 0);
                let union = self.concepts.intern(Expression::Or(parts.clone()));
                let mut axioms = equivalent(self.concept(subject, 0), union);
                axioms.push(Axiom::Disjoint(parts));
                axioms
            }
            // OWL 1 lets a named class be defined in place.
            "intersectionOf"
            | "unionOf"
            | "complementOf"
            | "oneOf"
            | "someValuesFrom"
            | "allValuesFrom"
            | "hasValue"
            | "cardinality"
            | "minCardinality"
            | "maxCardinality"
            | "qualifiedCardinality"
            | "minQualifiedCardinality"
            | "maxQualifiedCardinality"
                if is_named() =>
            {
                let definition = self.expression(word, statement, 0);
                definition.map_or_else(Vec::new, |is| equivalent(self.concept(subject, 0), is))
            }
            "domain" | "range" if !self.has_type(subject, "AnnotationProperty") => {
                let (role, class) = (self.role(subject), self.concept(object, 0));
                let role = if word == "domain" { role.inverse() } else { role };
                self.everything_is(Expression::All(role, class))
            }
            "subPropertyOf" if self.word(object).starts_with("top") => Vec::new(),
            "subPropertyOf" => vec![Axiom::SubRole(self.role(subject), self.role(object))],
            "equivalentProperty" => alike(self.role(subject), self.role(object)),
            "inverseOf" if is_named() => alike(self.role(subject), self.role(object).inverse()),
            "propertyDisjointWith" => {
                vec![Axiom::DisjointRoles(self.role(subject), self.role(object))]
            }
            "propertyChainAxiom" => self.chain(subject, object),
            "hasKey" => vec![Axiom::Key(self.concept(subject, 0), self.roles(object))],
            "sameAs" => vec![Axiom::Same(subject, object)],
            "differentFrom" => vec![Axiom::Disjoint(self.singles(vec![subject, object]))],
            "members" if self.has_type(subject, "AllDisjointClasses") => {
                vec![Axiom::Disjoint(self.concepts_in(object, 0))]
            }
            "members" if self.has_type(subject, "AllDisjointProperties") => {
                let roles = &self.roles(object);
                let before =
                    |at| roles[..at].iter().map(move |&r| Axiom::DisjointRoles(r, roles[at]));
                (0..roles.len()).flat_map(before).collect()
            }
            "members" | "distinctMembers" if self.has_type(subject, "AllDifferent") => {
                vec![Axiom::Disjoint(self.singles(self.graph.list(object)))]
            }
            "sourceIndividual" => self.denial(subject, object).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn characteristic(&mut self, subject: TermId, class: TermId) -> Vec<Axiom> {
        let (word, thing) = (self.word(class), self.concepts.thing);
        if word == "Nothing" || word.is_empty() && self.is_expression(class) {
            // Stated as a subclass, so that the expression gets its rules.
            let single = self.concepts.intern(Expression::Just(subject));
            return vec![Axiom::SubClass(single, self.concept(class, 0))];
        } else if word.is_empty() {
            return Vec::new();
        }
        let role = self.role(subject);
        match word {
            "FunctionalProperty" => self.everything_is(Expression::AtMostOne(role, thing)),
            "InverseFunctionalProperty" => {
                self.everything_is(Expression::AtMostOne(role.inverse(), thing))
            }
            "TransitiveProperty" => vec![Axiom::Chain([role; 3])],
            "SymmetricProperty" => vec![Axiom::SubRole(role, role.inverse())],
            "AsymmetricProperty" => vec![Axiom::DisjointRoles(role, role.inverse())],
            "IrreflexiveProperty" => vec![Axiom::Irreflexive(role)],
            "ReflexiveProperty" | "Imp" => {
                self.skipped.insert(if word == "Imp" {
                    "SWRL rules"
                } else {
                    "reflexive properties"
                });
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn is_expression(&self, class: TermId) -> bool {
        self.graph.terms.is_blank(class)
    }

    fn chain(&mut self, implied: TermId, list: TermId) -> Vec<Axiom> {
        let (implied, steps) = (self.role(implied), self.roles(list));
        let Some((&(mut so_far), rest)) = steps.split_first() else { return Vec::new() };
        let mut axioms = Vec::new();
        for &step in rest {
            self.last_property += 1;
            let longer = Role::new(TermId(self.last_property));
            axioms.push(Axiom::Chain([so_far, step, longer]));
            so_far = longer;
        }
        axioms.push(Axiom::SubRole(so_far, implied));
        axioms
    }

    /// A negative property assertion: all of the source's values are other than the target.
    fn denial(&mut self, assertion: TermId, source: TermId) -> Option<Axiom> {
        let role = self.role(self.value(assertion, &["assertionProperty"])?);
        let target = self.value(assertion, &["targetIndividual", "targetValue"])?;
        let ends = self.singles(vec![source, target]);
        let others = self.concepts.intern(Expression::Not(ends[1]));
        Some(Axiom::SubClass(ends[0], self.concepts.intern(Expression::All(role, others))))
    }

    fn concept(&mut self, term: TermId, depth: usize) -> Concept {
        match self.word(term) {
            "Thing" => return self.concepts.thing,
            "Nothing" => return self.concepts.nothing,
            _ if !self.is_expression(term) => return Concept((self.resolve)(term).0),
            _ => {}
        }
        if let Some(&known) = self.known.get(&term) {
            return known;
        }
        // An expression that contains itself meets this stand-in there.
        self.known.insert(term, Concept(term.0));
        if depth > MAX_DEPTH {
            self.skipped.insert("expressions nested more than 64 deep");
            return Concept(term.0);
        }
        let mut about = self.graph.about(term);
        let found =
            about.find_map(|said| self.expression(self.word(said.predicate), &said, depth + 1));
        let concept = found.unwrap_or(Concept(term.0));
        self.known.insert(term, concept);
        concept
    }

    /// The class that a statement builds, if it is the defining one of an expression.
    fn expression(&mut self, word: &str, statement: &Statement, depth: usize) -> Option<Concept> {
        let Statement { subject, object, .. } = *statement;
        let sorted = |mut parts: Vec<Concept>| {
            parts.sort_unstable();
            parts.dedup();
            parts
        };
        let expression = match word {
            "intersectionOf" => Expression::And(sorted(self.concepts_in(object, depth))),
            "unionOf" => Expression::Or(sorted(self.concepts_in(object, depth))),
            "complementOf" | "datatypeComplementOf" => Expression::Not(self.concept(object, depth)),
            "oneOf" => Expression::Or(sorted(self.singles(self.graph.list(object)))),
            "onDatatype" => {
                let graph = self.graph;
                let facets = graph.list(self.value(subject, &["withRestrictions"])?);
                let facets = facets.into_iter().flat_map(|facet| graph.about(facet));
                let mut parts = vec![self.concept(object, depth)];
                parts.extend(
                    facets.map(|f| self.concepts.intern(Expression::Facet(f.predicate, f.object))),
                );
                Expression::And(parts)
            }
            "" | "type" | "onProperty" => return None,
            _ => self.restriction(word, subject, object, depth)?,
        };
        Some(match expression {
            Expression::And(parts) | Expression::Or(parts) if parts.len() == 1 => parts[0],
            expression => self.concepts.intern(expression),
        })
    }

    fn restriction(
        &mut self,
        word: &str,
        node: TermId,
        object: TermId,
        depth: usize,
    ) -> Option<Expression> {
        let role = self.role(self.value(node, &["onProperty"])?);
        let thing = self.concepts.thing;
        match word {
            "someValuesFrom" => return Some(Expression::Some(role, self.concept(object, depth))),
            "allValuesFrom" => return Some(Expression::All(role, self.concept(object, depth))),
            "hasValue" => return Some(Expression::Some(role, self.singles(vec![object])[0])),
            "hasSelf" => return Some(Expression::Opaque("self restrictions", 0, role, thing)),
            _ if !word.ends_with("ardinality") => return None,
            _ => {}
        }
        let count: u64 = self.graph.terms.text(object).trim().parse().ok()?;
        let class = self.value(node, &["onClass", "onDataRange"]);
        let class = class.map_or(thing, |class| self.concept(class, depth));
        let mut parts = Vec::new();
        if !word.starts_with("max") && count > 0 {
            parts.push(Expression::Some(role, class));
            if count > 1 {
                parts.push(Expression::Opaque("minimum cardinalities above 1", count, role, class));
            }
        }
        if !word.starts_with("min") {
            parts.push(match count {
                0 if class == thing => Expression::All(role, self.concepts.nothing),
                0 => Expression::All(role, self.concepts.intern(Expression::Not(class))),
                1 => Expression::AtMostOne(role, class),
                _ => Expression::Opaque("maximum cardinalities above 1", count, role, class),
            });
        }
        Some(Expression::And(parts.into_iter().map(|part| self.concepts.intern(part)).collect()))
    }
}
