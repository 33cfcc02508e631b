//! The reasoner's contradictions as findings.

use super::collect::{self, Findings};
use super::{Cause, Checked, code};
use crate::ingest::normalise::is_reference;
use crate::ingest::reasoner;

pub fn check(findings: &mut Findings, checked: &mut Checked) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    let resolve = |term| {
        let node = catalogue.node_of(term).filter(|_| is_reference(graph, term));
        node.map_or(term, |node| catalogue.term(node))
    };
    let audit = reasoner::audit(graph, &resolve, reasoner::allowance(graph));
    checked.axioms = audit.axioms;
    checked.not_reasoned_over = audit.skipped.into_iter().map(String::from).collect();
    for found in audit.contradictions {
        let name =
            found.focus.map_or("everything".into(), |focus| reasoner::term_text(graph, focus));
        let (code, message) = match found.is_class {
            true => (
                code::UNSATISFIABLE_CLASS,
                format!("{name} is unsatisfiable: any member {}", found.problem),
            ),
            false => (
                code::INCONSISTENT,
                format!("the ontology is inconsistent: {name} {}", found.problem),
            ),
        };
        let cause = |&position: &usize| {
            let (file, line) = collect::place(graph, Some(position));
            Cause { axiom: reasoner::axiom_text(graph, position), file, line }
        };
        let own = found
            .causes
            .iter()
            .copied()
            .find(|&at| Some(graph.statement(at).subject) == found.focus);
        let finding = match found.focus {
            Some(focus) => findings.on_term(code, focus, own, message),
            None => findings.push(
                collect::about(code, &graph.terms, None, message),
                found.causes.first().copied(),
            ),
        };
        finding.causes = found.causes.iter().map(cause).collect();
    }
    if audit.cut_short {
        let message =
            "reasoning stopped at its limit of steps, so there may be more contradictions".into();
        findings
            .push(collect::about(code::UNFINISHED_REASONING, &graph.terms, None, message), None);
    }
}
