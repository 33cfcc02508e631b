//! Runs the user's shapes and the built-in ones, and words their results as findings.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use oxigraph::model::{GraphNameRef, Term, TermRef};

use super::collect::{self, Findings};
use super::finding::ShaclResult;
use super::shacl::{self, Outcome, Path, ShapeError, ShapesGraph, Violation, short};
use super::spelling::misspelling;
use super::{Checked, Finding, Severity, code};
use crate::data::rdf::vocab::gw;
use crate::data::rdf::{Document, Index, TermId, iri};
use crate::ingest::normalise;

const BUILT_IN: &str = include_str!("../../../ontology/shapes.ttl");

/// Far above what sound shapes take on data of this size.
fn default_limit(data: &Index) -> Duration {
    Duration::from_secs(20 + data.len() as u64 / 100_000)
}

/// Runs the shapes of `files` or, with no files, those that the catalogue's own sources hold.
pub fn check(
    findings: &mut Findings,
    checked: &mut Checked,
    files: &[(&str, &Document)],
    are_expected: bool,
    time_limit: Option<Duration>,
) -> Result<(), ShapeError> {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    let shapes = Arc::new(if files.is_empty() {
        ShapesGraph::within(graph.clone())
    } else {
        ShapesGraph::beside(&graph.terms, files)
    });
    let on_shapes = |code, term: TermId, position: Option<usize>, message| {
        let (file, line) = collect::place(&shapes.graph, position);
        Finding {
            file,
            line,
            severity: Severity::Warning,
            ..collect::about(code, shapes.terms(), Some(term), message)
        }
    };
    if !files.is_empty() {
        let mut seen = rustc_hash::FxHashSet::default();
        for (position, said) in shapes.graph.statements().iter().enumerate() {
            for term in said.triple().into_iter().filter(|&term| seen.insert(term)) {
                let slip = shapes.terms().as_iri(term).and_then(misspelling);
                findings.list.extend(
                    slip.map(|message| {
                        on_shapes(code::UNKNOWN_TERM, term, Some(position), message)
                    }),
                );
            }
        }
    }
    if !shapes.is_empty() {
        // RDF is checked as written, like any SHACL processor would. Tables have only the edges
        // that loading derives.
        let quads = normalise::quads_deriving(catalogue, |subject| {
            iri::is_minted(graph.terms.text(subject))
        });
        let data = Index::new(graph.terms.len(), quads.iter().copied());
        drop(quads);
        let time_limit = time_limit.unwrap_or(default_limit(&data));
        let outcome = shacl::validate(&shapes, data, time_limit)?;
        (checked.shapes, checked.nodes) = (outcome.shapes.len(), outcome.nodes);
        for violation in &outcome.violations {
            word(findings, &shapes, &outcome, violation);
        }
        for (shape, has_target) in outcome.idle {
            let problem =
                if has_target { "matches no node" } else { "has no target, and no shape calls it" };
            let position = shapes.graph.positions(shape).first().map(|&position| position as usize);
            let message = format!("the shape {} {problem}", shapes.name_of(shape));
            findings.list.push(on_shapes(code::UNUSED_SHAPE, shape, position, message));
        }
    }
    if are_expected && checked.shapes == 0 {
        findings.push(
            collect::about(code::NO_SHAPES, &graph.terms, None, "no SHACL shape was run".into()),
            None,
        );
    }
    Ok(())
}

/// Checks the use of the `gw:` terms against `ontology/shapes.ttl`.
pub fn check_vocabulary(findings: &mut Findings) {
    let graph = findings.graph;
    let described = [gw::NEED, gw::RULE, gw::BOOST, gw::PINNED, gw::BLOCKED]
        .map(|iri| graph.terms.find_iri(iri));
    if described.iter().all(Option::is_none) {
        return;
    }
    let uses = graph.statements().iter().filter(|said| {
        [said.predicate, said.object].iter().any(|&term| described.contains(&Some(term)))
    });
    let subjects: std::collections::BTreeSet<_> = uses.map(|said| said.subject).collect();
    let superseded = findings.catalogue.superseded.all();
    let positions = subjects.iter().flat_map(|&subject| graph.positions(subject));
    let current = positions.filter(|position| superseded.binary_search(position).is_err());
    let data = Index::new(
        graph.terms.len(),
        current.map(|&at| (graph.statement(at as usize).triple(), TermId::NONE)),
    );

    let mut document = Document::default();
    for triple in oxttl::TurtleParser::new().for_slice(BUILT_IN) {
        document.push_quad(
            triple
                .expect("the built-in shapes are Turtle")
                .as_ref()
                .in_graph(GraphNameRef::DefaultGraph),
            0,
        );
    }
    let shapes = Arc::new(ShapesGraph::beside(&graph.terms, &[("shapes.ttl", &document)]));
    let outcome = shacl::validate(&shapes, data, Duration::from_secs(3600))
        .expect("the built-in shapes are sound");
    for violation in &outcome.violations {
        let finding = word(findings, &shapes, &outcome, violation);
        (finding.code, finding.component, finding.result) = (code::MISUSED_TERM.name, None, None);
    }
}

fn word<'a>(
    findings: &'a mut Findings,
    graph: &ShapesGraph,
    outcome: &Outcome,
    violation: &Violation,
) -> &'a mut Finding {
    let (terms, shape) = (graph.terms(), &outcome.shapes[violation.shape]);
    let constraint = &shape.constraints[violation.constraint];
    let messages: Vec<TermRef> = match &violation.messages[..] {
        [] => shape.messages.iter().map(|&message| terms.get(message)).collect(),
        own => own.iter().map(TermRef::from).collect(),
    };
    let texts = messages.iter().filter_map(|&message| {
        if let TermRef::Literal(text) = message { Some(text) } else { None }
    });
    let stated = texts.min_by_key(|text| text.language().is_some_and(|tag| !tag.starts_with("en")));

    let own_path = violation.property.as_ref();
    let path = own_path
        .map(|path| short(path.as_ref()))
        .or_else(|| Some(shape.path.as_ref()?.sparql(&|term| graph.short(term))));
    let value = violation
        .value
        .as_ref()
        .map(Term::as_ref)
        .filter(|&value| path.is_some() || value != terms.get(violation.focus));
    let subject: Vec<_> = [Some(graph.short(violation.focus)), path, value.map(short)]
        .into_iter()
        .flatten()
        .collect();
    let message = match stated {
        Some(text) => format!("{}: {}", subject.join(" "), text.value()),
        None if subject.len() == 1 => format!("{} {}", subject[0], constraint.demand),
        None => format!("{}: {} {}", subject[0], subject[1..].join(" "), constraint.demand),
    };

    let mut properties = format!(
        "sh:sourceShape {} ;\n    sh:sourceConstraintComponent <{}>",
        terms.get(shape.node),
        constraint.component
    );
    let path = own_path.map(Term::to_string).or_else(|| Some(shape.path.as_ref()?.turtle(terms)));
    let value = violation.value.as_ref().map(Term::to_string);
    let source = constraint.source.map(|source| terms.get(source).to_string());
    let said = messages.iter().map(|message| ("resultMessage", Some(message.to_string())));
    for (property, object) in [("resultPath", path), ("value", value), ("sourceConstraint", source)]
        .into_iter()
        .chain(said)
    {
        if let Some(object) = object {
            let _ = write!(properties, " ;\n    sh:{property} {object}");
        }
    }
    let (severity, own_severity) =
        match shape.severity.map(|term| (term, terms.text(term).strip_prefix(shacl::NS))) {
            None | Some((_, Some("Violation"))) => (Severity::Error, None),
            Some((_, Some("Warning"))) => (Severity::Warning, None),
            Some((_, Some("Info"))) => (Severity::Info, None),
            Some((own, _)) => (Severity::Error, Some(terms.get(own).to_string())),
        };

    let is_core = constraint.source.is_none() && constraint.component.starts_with(shacl::NS);
    let finding = Finding {
        severity,
        component: Some(constraint.component.clone()),
        result: Some(ShaclResult { properties, has_message: !messages.is_empty(), own_severity }),
        ..collect::about(
            if is_core { code::SHACL_CORE } else { code::SHACL_SPARQL },
            terms,
            Some(violation.focus),
            message,
        )
    };
    let property = match (own_path, &shape.path) {
        (Some(own), _) => terms.find(own.as_ref()),
        (None, &Some(Path::Property(property))) => Some(property),
        _ => None,
    };
    let value = violation.value.as_ref().and_then(|value| terms.find(value.as_ref()));
    let data = findings.graph;
    let stating = data.positions(violation.focus).iter().map(|&position| position as usize).rfind(
        |&position| {
            let said = data.statement(position);
            Some(said.predicate) == property && value.is_none_or(|value| value == said.object)
        },
    );
    let position = stating.or_else(|| findings.position(violation.focus));
    findings.push(finding, position)
}
