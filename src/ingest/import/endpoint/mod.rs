//! Copies a catalogue out of a SPARQL service, whole or not at all.
//!
//! Services cut long answers without saying so, and promise neither one order nor the same blank
//! node labels from one answer to the next. So the triples are counted before and after, each page
//! starts with the last row of the one before, and the copy must have as many distinct triples as
//! the count.

mod service;

use oxigraph::model::{GraphName, NamedNode, Term, Triple};
use url::Url;

use super::error::{Fault, Result, quote};
use super::output::Output;
use super::rdf::{mark_product_classes, sink};
use super::{ImportError, ImportOptions, Imported};
use crate::data::progress::Progress;
use crate::data::rdf::Document;
use service::{Service, Solution, failed};

const DEFAULT_GRAPH: &str = "default-graph-uri";
const IN_DEFAULT_GRAPH: &str = "{ ?s ?p ?o }";
/// Rows asked for at a time.
const PAGE: usize = 200_000;
/// Fetched apart, so that they need only one answer wherever they fit in one.
const BLANK: &str = "(isBlank(?s) || isBlank(?o))";
/// Virtuoso keeps its own settings in these graphs.
const VIRTUOSO_GRAPHS: &str = "<http://www.openlinksw.com/schemas/virtrdf#>, \
    <http://www.w3.org/ns/ldp#>, <http://www.w3.org/2002/07/owl#>, \
    <urn:activitystreams-owl:map>, <urn:core:services:sparql>";

pub fn read(
    address: &str,
    graphs: &[String],
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Imported, ImportError> {
    let url = Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.ok_or_else(|| ImportError::Endpoint {
        url: "that address".into(),
        cause:
            "it must look like https://HOST/sparql, with any / ? # in a password percent-encoded"
                .into(),
    })?;
    // The rest of the address may hold a password or key.
    let label = format!("{}{}", url.origin().ascii_serialization(), url.path());
    let defaults = url.query_pairs().filter(|pair| pair.0 == DEFAULT_GRAPH && !pair.1.is_empty());
    let defaults: Vec<_> = defaults.map(|pair| pair.1.into_owned()).collect();
    let name = [std::slice::from_ref(&label), &defaults[..], graphs].concat().join(" ");
    let mut out = Output::new(options.source.clone().unwrap_or(name), "");
    // Once a request names its default graph, the service knows no other unless that is named too.
    let named = graphs
        .iter()
        .filter(|_| !defaults.is_empty())
        .map(|graph| ("named-graph-uri", graph.clone()));
    let dataset = defaults.iter().map(|graph| (DEFAULT_GRAPH, graph.clone())).chain(named);
    let service = Service::new(url, dataset.collect());
    let copied = pattern(&service, !defaults.is_empty(), graphs)
        .and_then(|pattern| copy(&service, &pattern, progress));
    out.source.document = copied.map_err(|fault| ImportError::Endpoint {
        url: label.clone(),
        cause: fault.printable_cause(),
    })?;
    out.source.kind = "SPARQL service".into();
    out.count("statement/statements", out.source.document.statements.len());
    mark_product_classes(options, &mut out);
    Ok(out.finish(&label, "SPARQL service"))
}

/// The triples of the graphs that the user chose, or else of all graphs but the service's own.
fn pattern(service: &Service, has_default: bool, graphs: &[String]) -> Result<String> {
    let named = |graph: &String| match NamedNode::new(graph) {
        Ok(graph) => Ok(format!("{{ GRAPH {graph} {{ ?s ?p ?o }} }}")),
        Err(error) => Err(failed(format!("the graph {} is no IRI: {error}", quote(graph)))),
    };
    if has_default || !graphs.is_empty() {
        let default = has_default.then(|| Ok(IN_DEFAULT_GRAPH.into()));
        return Ok(default
            .into_iter()
            .chain(graphs.iter().map(named))
            .collect::<Result<Vec<_>>>()?
            .join(" UNION "));
    }
    let settings =
        "SELECT ?s { GRAPH <http://www.openlinksw.com/schemas/virtrdf#> { ?s ?p ?o } } LIMIT 1";
    Ok(match service.try_select(settings)?.as_deref() {
        None => IN_DEFAULT_GRAPH.into(),
        Some([]) => "{ ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } }".into(),
        Some(_) => format!(
            "GRAPH ?g {{ ?s ?p ?o }} FILTER(?g NOT IN ({VIRTUOSO_GRAPHS})) \
             FILTER(!REGEX(STR(?g), '^https?://[^/]*/(DAV/?|sparql)$'))"
        ),
    })
}

fn count(service: &Service, triples: &str) -> Result<usize> {
    let answer = service.select(&format!("SELECT (COUNT(*) AS ?n) {{ {triples} }}"))?;
    let number = answer.first().and_then(|row| row.o.as_ref()?.value.parse().ok());
    number.ok_or_else(|| failed("it gives no count of its triples"))
}

fn copy(service: &Service, pattern: &str, progress: &Progress) -> Result<Document> {
    let parts = [format!("!{BLANK}"), BLANK.into()]
        .map(|filter| format!("SELECT DISTINCT ?s ?p ?o {{ {pattern} FILTER({filter}) }}"));
    let counts = || Ok::<_, Fault>([count(service, &parts[0])?, count(service, &parts[1])?]);
    let before = counts()?;
    if before == [0, 0] {
        return Err(failed("it holds no triples there; check the address and any `graph`"));
    }
    progress.add_to_total(before[0].saturating_add(before[1]) as u64);
    let mut document = Document::default();
    for (part, &expected) in parts.iter().zip(&before) {
        let start = document.statements.len();
        // Sorting is slow, so it is the second try. Virtuoso sorts past 10,000 rows only in a subquery.
        let sorted = format!("SELECT ?s ?p ?o {{ {{ {part} ORDER BY ?s ?p ?o }} }}");
        let mut copied = 0;
        for query in [part, &sorted] {
            if copied != expected {
                document.statements.truncate(start);
                fetch(service, query, expected, &mut document, progress)?;
                let mut triples: Vec<_> =
                    document.statements[start..].iter().map(|s| s.triple()).collect();
                triples.sort_unstable();
                triples.dedup();
                copied = triples.len();
            }
        }
        if copied != expected {
            return Err(failed(format!(
                "it counts {expected} triples, but only {copied} could be fetched for certain, as its \
                 answers are cut short or its pages do not join up; raise its row limit, or load a dump"
            )));
        }
    }
    if counts()? != before {
        return Err(failed("its triples changed while they were being fetched; load again"));
    }
    Ok(document)
}

/// Adds the rows of `query`, up to the first page that does not join up with the one before.
fn fetch(
    service: &Service,
    query: &str,
    expected: usize,
    document: &mut Document,
    progress: &Progress,
) -> Result<()> {
    let (mut fetched, mut last) = (0, None::<Solution>);
    while fetched < expected {
        let overlap = usize::from(last.is_some());
        let page = service.select(&format!("{query} LIMIT {PAGE} OFFSET {}", fetched - overlap))?;
        if page.len() <= overlap || last.is_some_and(|last| last != page[0]) {
            break;
        }
        last = page.last().cloned();
        fetched += page.len() - overlap;
        progress.advance((page.len() - overlap) as u64);
        for Solution { s, p, o } in page.into_iter().skip(overlap) {
            let triple = match [s, p, o].map(|value| value.map(Term::from)) {
                [Some(s), Some(p), Some(o)] => Triple::from_terms(s, p, o).ok(),
                _ => None,
            };
            let triple = triple.ok_or_else(|| failed("it sent a row that is no triple"))?;
            sink::push(document, triple.in_graph(GraphName::DefaultGraph), 0)?;
        }
    }
    Ok(())
}
