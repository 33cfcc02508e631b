//! Checks on the terms and ontologies that the files cite.

use rustc_hash::FxHashSet;

use super::using;
use crate::data::rdf::vocab::{owl, rdf, xsd};
use crate::semantic::validate::code;
use crate::semantic::validate::collect::Findings;
use crate::semantic::validate::spelling::{VOCABULARIES, misspelling};

pub fn unknown_terms(findings: &mut Findings) {
    let terms = &findings.graph.terms;
    let mut datatypes = FxHashSet::default();
    for term in terms.ids() {
        let iri = match terms.get(term) {
            oxigraph::model::TermRef::NamedNode(node) => node.as_str(),
            oxigraph::model::TermRef::Literal(literal)
                if literal.datatype().as_str() != xsd::STRING
                    && datatypes.insert(literal.datatype()) =>
            {
                literal.datatype().as_str()
            }
            _ => continue,
        };
        let is_near = iri.starts_with("urn:goeswith:v")
            || iri.get(..18).is_some_and(|start| start.contains("www.w3.org"));
        if let Some(message) = is_near.then(|| misspelling(iri)).flatten() {
            let position = findings.mention(term);
            findings.on_term(code::UNKNOWN_TERM, term, position, message).focus = iri.into();
        }
    }
}

pub fn missing_imports(findings: &mut Findings) {
    let graph = findings.graph;
    let name = |term| graph.terms.text(term).trim_end_matches(['#', '/']);
    let declared = using(graph, [rdf::TYPE])
        .filter(|(_, said)| graph.terms.text(said.object) == owl::ONTOLOGY);
    let versions = using(graph, [owl::VERSION_IRI]).map(|(_, said)| said.object);
    let present = std::cell::LazyCell::new(|| {
        FxHashSet::from_iter(declared.map(|(_, said)| said.subject).chain(versions).map(name))
    });
    for (position, said) in using(graph, [owl::IMPORTS]) {
        let wanted = name(said.object);
        let is_built_in = VOCABULARIES.iter().any(|known| known.1.trim_end_matches('#') == wanted);
        let mut sources = (0..=graph.source_of(graph.statements().len() - 1))
            .map(|source| graph.source_name(source));
        let is_file = sources.any(|source| {
            wanted.starts_with("file:")
                && source.ends_with(&*crate::data::rdf::iri::local_name(wanted))
        });
        if !is_built_in && !is_file && !present.contains(wanted) {
            let message = format!("<{wanted}> is imported, but none of the files is that ontology");
            findings.on_term(code::MISSING_IMPORT, said.object, Some(position), message);
        }
    }
}
