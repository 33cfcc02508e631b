//! Checks on ids, UNSPSC codes and labels.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::using;
use crate::data::catalogue::{Flags, Kind, Node, fold};
use crate::data::edit;
use crate::data::rdf::iri;
use crate::data::rdf::vocab::{gw, owl, rdf, schema, skos};
use crate::data::unspsc::UnspscCode;
use crate::semantic::validate::code;
use crate::semantic::validate::collect::Findings;

/// A table states the type of a row once, so the same type again in one file is a second row.
pub fn repeated_rows(findings: &mut Findings) {
    let graph = findings.graph;
    let kinds = [owl::CLASS, schema::PRODUCT].map(|iri| graph.terms.find_iri(iri));
    let mut defined = vec![u32::MAX; graph.terms.len()];
    for (position, said) in
        using(graph, [rdf::TYPE]).filter(|(_, said)| kinds.contains(&Some(said.object)))
    {
        let earlier = std::mem::replace(&mut defined[said.subject.index()], position as u32);
        if earlier == u32::MAX {
            continue;
        }
        let (first, source, text) = (
            graph.statement(earlier as usize),
            graph.source_of(position),
            graph.terms.text(said.subject),
        );
        let is_again = graph.source_of(earlier as usize) == source
            && first.object == said.object
            && first.graph == said.graph;
        if is_again && iri::is_minted(text) && graph.source_name(source) != edit::SOURCE {
            let (code, what) = if text.starts_with(iri::UNSPSC) {
                (code::DUPLICATE_CODE, "code")
            } else {
                (code::DUPLICATE_ID, "id")
            };
            let message = format!(
                "the {what} {} is also on line {}; the rows are merged",
                iri::local_name(text),
                first.line
            );
            findings.on_term(code, said.subject, Some(position), message);
        }
    }
}

/// Products of RDF files that state the same SKU.
pub fn repeated_skus(findings: &mut Findings) {
    let catalogue = findings.catalogue;
    let mut holders = FxHashMap::default();
    for node in catalogue.nodes() {
        let row = catalogue.row(node);
        if row.id != row.term && row.kind() != Kind::Class {
            let first = *holders.entry(catalogue.text(row.id).trim()).or_insert(node);
            if catalogue.group(first) != catalogue.group(node) {
                let [own, other] =
                    [node, first].map(|node| findings.graph.terms.get(catalogue.term(node)));
                findings.on_node(
                    code::DUPLICATE_ID,
                    node,
                    None,
                    format!("{own} has the id {}, and so has {other}", catalogue.id(node)),
                );
            }
        }
    }
}

pub fn codes(findings: &mut Findings) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);

    let (stated, mut holders, mut held) =
        (graph.terms.find_iri(gw::UNSPSC), FxHashMap::default(), FxHashMap::default());
    let mut reported = rustc_hash::FxHashSet::default();
    for (position, said) in using(graph, [gw::UNSPSC, skos::NOTATION]) {
        let (text, class) = (graph.terms.text(said.object).trim(), catalogue.node_of(said.subject));
        let name = |term| crate::ingest::reasoner::term_text(graph, term);
        let Some(code) = UnspscCode::parse(text) else {
            if Some(said.predicate) == stated && reported.insert(said.subject) {
                findings.on_term(
                    code::MALFORMED_CODE,
                    said.subject,
                    Some(position),
                    format!(
                        "{} has the code {text:?}, which is not a UNSPSC code",
                        name(said.subject)
                    ),
                );
            }
            continue;
        };
        if class.is_none_or(|class| catalogue.row(class).code == 0) {
            continue;
        }
        let (first, own) = (
            *holders.entry(code).or_insert(said.subject),
            *held.entry(said.subject).or_insert(code),
        );
        let has_equivalent = |term| {
            graph
                .objects(term, owl::EQUIVALENT_CLASS)
                .any(|other| other != term && catalogue.node_of(other) == class)
        };
        let message = if own != code {
            format!("{} has two codes, {own} and {code}", name(said.subject))
        } else if first != said.subject && !has_equivalent(first) && !has_equivalent(said.subject) {
            format!(
                "{} has the code {code}, and so has {}; they count as one class",
                name(said.subject),
                name(first)
            )
        } else {
            continue;
        };
        findings.on_term(code::DUPLICATE_CODE, said.subject, Some(position), message);
    }

    let uses_codes = catalogue.classes().any(|class| catalogue.row(class).code != 0);
    for class in catalogue.classes().filter(|&class| catalogue.row(class).code == 0) {
        let (term, flags) = (catalogue.term(class), catalogue.row(class).flags);
        let (iri, id) = (graph.terms.text(term), iri::local_name(graph.terms.text(term)));
        let looks_like_one =
            (6..=10).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit());
        // A category cell among codes, or a class in a namespace of codes.
        let is_cell = uses_codes
            && iri::is_minted(iri)
            && graph.positions(term).is_empty()
            && !flags.has(Flags::IMPLIED);
        let is_meant = looks_like_one && (is_cell || iri.to_lowercase().contains("unspsc"));
        if is_meant && !reported.contains(&term) {
            findings.on_node(
                code::MALFORMED_CODE,
                class,
                None,
                format!("{id:?} is not a UNSPSC code"),
            );
        }
    }
}

pub fn labels(findings: &mut Findings) {
    let (catalogue, graph) = (findings.catalogue, findings.graph);
    // Whoever made a path or cited a code chose no label, and variants share their product's.
    let is_described = |&node: &Node| {
        matches!(catalogue.kind(node), Kind::Class | Kind::Product)
            && !graph.positions(catalogue.term(node)).is_empty()
    };
    let (named, unnamed): (Vec<_>, Vec<_>) = catalogue
        .nodes()
        .filter(is_described)
        .partition(|&node| catalogue.row(node).name.present().is_some());
    for node in unnamed {
        findings.on_node(
            code::MISSING_LABEL,
            node,
            None,
            format!("{} has no label", findings.called(node)),
        );
    }
    let key = |&node: &Node| {
        let first_said = graph.positions(catalogue.term(node))[0];
        (
            catalogue.is_class(node),
            xxh3_64(fold(&catalogue.name(node)).as_bytes()),
            first_said,
            node,
        )
    };
    let mut keys: Vec<_> = named.par_iter().map(key).collect();
    keys.par_sort_unstable();
    for same in keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let first = same[0].3;
        for &(.., node) in &same[1..] {
            let message = format!(
                "{} has the same label as {}",
                findings.called(node),
                findings.called(first)
            );
            findings.on_node(code::DUPLICATE_LABEL, node, None, message);
        }
    }
}
