//! The checks that know what a catalogue is. Each is one pass over its columns or statements.

mod hierarchy;
mod identity;
mod needs;
mod values;
mod vocabulary;

pub use values::literals;

use super::collect::Findings;
use super::{Coverage, code, shapes};
use crate::algorithms::configure::Rules;
use crate::data::rdf::{Graph, Statement};

/// The checks that can find errors. Every load runs them, so they must stay cheap.
pub fn errors(findings: &mut Findings) {
    let edges = hierarchy::stated_edges(findings);
    hierarchy::cycles(findings, &edges);
    hierarchy::dangling_parents(findings);
    hierarchy::contradicting_parents(findings, &edges);
    needs::dangling(findings);
    vocabulary::unknown_terms(findings);
    identity::repeated_rows(findings);
    identity::repeated_skus(findings);
    identity::codes(findings);
    values::negative_prices(findings);
    values::literals(findings);
    shapes::check_vocabulary(findings);
    for fault in Rules::read(findings.catalogue).faults() {
        let subject = findings.graph.statement(fault.position).subject;
        findings
            .on_term(code::INVALID_RULE, subject, Some(fault.position), fault.message.clone())
            .focus = fault.name.clone();
    }
}

/// The checks that give only warnings, and the coverage if there are products.
pub fn advice(findings: &mut Findings) -> Option<Coverage> {
    vocabulary::missing_imports(findings);
    hierarchy::redundant_edges(findings, &hierarchy::stated_edges(findings));
    hierarchy::unclassified(findings);
    identity::labels(findings);
    values::mixed(findings);
    needs::needless(findings);
    needs::ignored(findings);
    needs::supply(findings)
}

/// The statements of some predicates, each with its position.
fn using<'a, const N: usize>(
    graph: &'a Graph,
    predicates: [&str; N],
) -> impl Iterator<Item = (usize, Statement)> + use<'a, N> {
    let wanted = predicates.map(|iri| graph.terms.find_iri(iri));
    let all = if wanted.iter().any(Option::is_some) { graph.statements() } else { &[] };
    all.iter().copied().enumerate().filter(move |(_, said)| wanted.contains(&Some(said.predicate)))
}
