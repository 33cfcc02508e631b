//! Finds the contradictions in an ontology, each with the axioms that cause it.

use rustc_hash::FxHashSet;

use super::manchester::term_text;
use super::ontology::{Concept, Concepts, Role, Stated};
use super::proof::Proofs;
use super::rules::Rules;
use super::saturate::{Clash, Saturation};
use crate::data::rdf::{Graph, TermId};

/// Cutting a cause down costs a run for each axiom in it, so it is done for only so many axioms.
const AXIOMS_TO_TRY: usize = 5_000;
const MAX_CAUSE_TO_CUT: usize = 200;
const STEPS_PER_TRY: usize = 100_000;

/// An individual that cannot exist, or a class that can have no member.
pub struct Contradiction {
    /// `None` when the axioms leave room for nothing at all.
    pub focus: Option<TermId>,
    pub is_class: bool,
    /// What is wrong, as the rest of a sentence that starts with the focus.
    pub problem: String,
    /// The positions of the statements that cause it.
    pub causes: Vec<usize>,
}

#[derive(Default)]
pub struct Audit {
    pub contradictions: Vec<Contradiction>,
    pub axioms: usize,
    /// The constructs that were met and not reasoned over.
    pub skipped: Vec<&'static str>,
    /// Whether the allowance ran out before the end.
    pub cut_short: bool,
}

/// Checks a graph in at most `allowance` steps. `resolve` gives the class that a term refers to.
pub fn audit(graph: &Graph, resolve: &dyn Fn(TermId) -> TermId, allowance: usize) -> Audit {
    let (mut reader, rules) = super::compile(graph, resolve);
    let mut positions: Vec<u32> = reader.axioms.iter().map(|axiom| axiom.1).collect();
    positions.dedup();
    let mut audit = Audit { axioms: positions.len(), ..Audit::default() };
    reader.skipped.extend(rules.iter().flat_map(|rules| &rules.0.skipped));
    audit.skipped = reader.skipped.iter().copied().collect();
    let Some((rules, proofs)) = rules else { return audit };
    reader.read_facts(|class| rules.tracked.contains(&class), |property| rules.uses(property));
    let (concepts, axioms) = (&reader.concepts, &reader.axioms);
    let mut saturation = Saturation::new(concepts, &rules, proofs, allowance);
    let anything = saturation.sample(&[concepts.thing]);
    let classes = super::sample_classes(&mut saturation, &reader, &rules);
    audit.cut_short = !saturation.run(axioms);

    // The focus, the thing that clashed, and the class that it is a sample of.
    let mut failed = vec![(None, anything, Some(concepts.thing))];
    if !saturation.clashes.contains_key(&anything) {
        let individuals = saturation.clashes.keys().filter(|&&thing| !saturation.is_sample(thing));
        failed = individuals.map(|&thing| (Some(thing), thing, None)).collect();
        failed.sort_unstable();
        failed.extend(classes.iter().map(|&(class, it)| (Some(class), it, Some(Concept(class.0)))));
    }
    let (mut tries, mut reported) = (AXIOMS_TO_TRY, FxHashSet::default());
    for (focus, thing, class) in failed {
        let Some(&(clash, proof)) = saturation.clashes.get(&thing) else { continue };
        let used = saturation.proofs.axioms(proof).into_iter();
        let mut cause: Vec<Stated> = used.map(|at| axioms[at].clone()).collect();
        if cause.len() <= tries.min(MAX_CAUSE_TO_CUT) {
            tries -= cause.len();
            cut_down(concepts, &mut cause, class);
        }
        let mut causes: Vec<usize> = cause.iter().map(|axiom| axiom.1 as usize).collect();
        causes.sort_unstable();
        causes.dedup();
        // Individuals that are equal, or are the two ends of a link, share their contradiction.
        if class.is_some() || reported.insert(causes.clone()) {
            let (is_class, problem) = (class.and(focus).is_some(), problem(graph, concepts, clash));
            audit.contradictions.push(Contradiction { focus, is_class, problem, causes });
        }
    }
    audit
}

/// Drops each statement without which `class`, or else some individual, still clashes.
fn cut_down(concepts: &Concepts, cause: &mut Vec<Stated>, class: Option<Concept>) {
    let clashes = |axioms: &[Stated]| {
        let mut proofs = Proofs::default();
        let rules = Rules::new(concepts, axioms, &mut proofs);
        let mut saturation = Saturation::new(concepts, &rules, proofs, STEPS_PER_TRY);
        let sample = class.map(|class| saturation.sample(&[class]));
        saturation.run(axioms);
        let mut failed = saturation.clashes.keys();
        failed.any(|&thing| sample.map_or(!saturation.is_sample(thing), |sample| thing == sample))
    };
    let mut positions: Vec<u32> = cause.iter().map(|axiom| axiom.1).collect();
    positions.dedup();
    for position in positions {
        let rest: Vec<Stated> = cause.iter().filter(|axiom| axiom.1 != position).cloned().collect();
        if clashes(&rest) {
            *cause = rest;
        }
    }
}

fn problem(graph: &Graph, concepts: &Concepts, clash: Clash) -> String {
    let text = |term| term_text(graph, term);
    let role = |role: Role| match role.backwards {
        true => format!("inverse {}", text(role.property)),
        false => text(role.property),
    };
    match clash {
        Clash::Nothing => "falls under owl:Nothing".into(),
        Clash::Disjoint(a, b) => {
            let names = |of: &dyn Fn(Concept) -> Option<TermId>| Some((text(of(a)?), text(of(b)?)));
            if let Some((a, b)) = names(&|class| concepts.name(class)) {
                format!("falls under both {a} and {b}, which are disjoint")
            } else if let Some((a, b)) = names(&|class| concepts.single(class)) {
                format!("makes {a} and {b} the same, though they are stated to differ")
            } else {
                "falls under two descriptions that exclude each other".into()
            }
        }
        Clash::BadValue(along, value) => {
            format!("has the value {} for {}, which is not allowed there", text(value), role(along))
        }
        Clash::TwoValues(a, b) => {
            format!("has both {} and {} where only one value is allowed", text(a), text(b))
        }
        Clash::Irreflexive(along) => {
            format!("is linked to itself by {}, which is irreflexive", role(along))
        }
        Clash::DisjointRoles(a, b, other) => {
            format!(
                "is linked to {} by both {} and {}, which exclude each other",
                text(other),
                role(a),
                role(b)
            )
        }
        Clash::NoNeighbour(along) => {
            format!("must have a value for {}, and none can exist", role(along))
        }
    }
}
