//! RDF and OWL in all their syntaxes.

mod jsonld;
#[cfg(feature = "owl-syntaxes")]
mod owl;
pub mod sink;
mod turtle;

use oxigraph::model::GraphName;
use oxrdfxml::RdfXmlParser;

use super::content::Content;
use super::error::{Fault, Result};
use super::output::Output;
use super::syntax::RdfSyntax;
use super::{ImportOptions, xml};
use crate::data::rdf::vocab::{gw, rdf};
use crate::data::rdf::{Document, iri};

/// The stack of a parser that descends by recursion, ample for the deepest input allowed.
const STACK: usize = 64 << 20;

/// Reads the statements, and returns the name of the syntax.
pub fn read(
    content: &Content,
    syntax: RdfSyntax,
    base: &str,
    out: &mut Output,
) -> Result<&'static str> {
    let (name, document) = match syntax {
        RdfSyntax::Turtle => turtle::read(content, base)?,
        RdfSyntax::RdfXml => ("RDF/XML", read_xml(content, base)?),
        RdfSyntax::JsonLd => ("JSON-LD", on_own_stack(|| jsonld::read(content, base))?),
        #[cfg(feature = "owl-syntaxes")]
        _ => on_own_stack(|| owl::read(content, syntax, base))?,
        #[cfg(not(feature = "owl-syntaxes"))]
        _ => {
            return Err(Fault::unrecognised(
                "this build lacks the owl-syntaxes feature; save the ontology as RDF/XML or Turtle",
            ));
        }
    };
    out.count("statement/statements", document.statements.len());
    if document.escaped_iris > 0 {
        out.warnings
            .push("some IRIs hold brackets or a lone %, which are now percent-encoded".into());
    }
    out.source.document = document;
    Ok(name)
}

/// States what `class` says: that the instances of these classes are products.
pub fn mark_product_classes(options: &ImportOptions, out: &mut Output) {
    for class in &options.class {
        let class = out.mint(iri::REFERENCE, class);
        out.state_constant(class, rdf::TYPE, gw::PRODUCT_CLASS);
    }
}

fn read_xml(content: &Content, base: &str) -> Result<Document> {
    let (position, mut document) = (xml::Position::default(), Document::default());
    let parser = RdfXmlParser::new().lenient().with_base_iri(base).map_err(bad_base)?;
    for triple in parser.for_reader(xml::plain(content, &position)?) {
        let triple = triple.map_err(|error| position.explain(error))?;
        sink::push(&mut document, triple.in_graph(GraphName::DefaultGraph), position.line())?;
    }
    Ok(document)
}

fn bad_base(error: oxiri::IriParseError) -> Fault {
    Fault::at(0, format!("`base` is not an absolute IRI: {error}"))
}

fn on_own_stack<T: Send>(parse: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, parse)?;
        let cause = "the parser cannot handle this file; save it as RDF/XML or Turtle";
        parser.join().unwrap_or_else(|_| Err(Fault::at(0, cause)))
    })
}

/// Refuses brackets that nest deeper than `limit`, outside strings and IRIs.
fn check_nesting(text: &str, brackets: &[u8], limit: usize) -> Result<()> {
    let (mut depth, mut line, mut closer) = (0usize, 1, None);
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        line += u32::from(byte == b'\n');
        match (closer, byte) {
            (Some(b'"'), b'\\') => drop(bytes.next()),
            (Some(end), _) => closer = (byte != end).then_some(end),
            (None, b'"') => closer = Some(b'"'),
            (None, b'#') => closer = Some(b'\n'),
            // Manchester syntax also has "<" and "<=" as facets.
            (None, b'<') if bytes.peek().is_some_and(|c| c.is_ascii_alphabetic() || *c == b'#') => {
                closer = Some(b'>');
            }
            _ => match brackets.iter().position(|&bracket| bracket == byte) {
                Some(at) if at % 2 == 1 => depth = depth.saturating_sub(1),
                Some(_) if depth == limit => return Err(Fault::too_deep(line, limit)),
                Some(_) => depth += 1,
                None => {}
            },
        }
    }
    Ok(())
}
