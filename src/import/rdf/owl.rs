//! OWL/XML, functional and Manchester syntax, mapped to RDF by horned-owl.

use std::io::BufReader;

use horned_owl::error::{HornedError, Location};
use horned_owl::io::{ParserConfiguration, ofn, omn, owx, rdf};
use horned_owl::model::{Build, RcStr};
use horned_owl::ontology::component_mapped::RcComponentMappedOntology;

use super::{check_nesting, turtle};
use crate::import::content::{Content, newlines};
use crate::import::error::{Fault, Result};
use crate::import::syntax::RdfSyntax;
use crate::import::{limits, xml};
use crate::rdf::Document;

pub fn read(content: &Content, syntax: RdfSyntax, base: &str) -> Result<(&'static str, Document)> {
    let configuration = ParserConfiguration::<RcStr, _>::new(Build::new_rc());
    let (name, ontology): (_, RcComponentMappedOntology) = if syntax == RdfSyntax::OwlXml {
        let position = xml::Position::default();
        let mut text = BufReader::new(xml::plain(content, &position)?);
        let parsed = owx::reader::read(&mut text, configuration);
        ("OWL/XML", parsed.map_err(|error| position.explain(describe(error).0))?.0)
    } else {
        let text = content.whole_text()?;
        check_nesting(&text, b"()", limits::EXPRESSION_NESTING)?;
        let (name, parsed) = match syntax {
            RdfSyntax::Manchester => {
                ("OWL Manchester syntax", omn::reader::read(text.as_bytes(), configuration))
            }
            _ => ("OWL functional syntax", ofn::reader::read(&mut text.as_bytes(), configuration)),
        };
        (name, parsed.map_err(|error| locate(error, &text))?.0)
    };
    let triples = rdf::writer::write_to_rdf_format(Vec::new(), &ontology, "nt");
    let triples = triples.map_err(|error| Fault::at(0, describe(error).0))?;
    Ok((name, turtle::reread(&triples, base)?))
}

fn describe(error: HornedError) -> (String, Location) {
    match error {
        // The grammar's message draws the place, and ends with what it expected there.
        HornedError::ParserError(cause, location) => {
            let cause = cause.to_string();
            (cause.rsplit_once("  = ").map_or(&*cause, |parts| parts.1).into(), location)
        }
        HornedError::ValidityError(cause, location) => (cause, location),
        other => (other.to_string(), Location::Unknown),
    }
}

fn locate(error: HornedError, text: &str) -> Fault {
    let (cause, location) = describe(error);
    let offset = match location {
        Location::BytePosition(offset) => offset,
        Location::ByteSpan(span) => span.start,
        Location::Unknown => return Fault::at(0, cause),
    };
    // The parsers count from the first character that is not a space.
    let offset = offset as usize + text.len() - text.trim_start().len();
    Fault::at(1 + newlines(&text.as_bytes()[..offset.min(text.len())]), cause)
}
