//! Checks what the lenient parsers yield. An IRI is checked when it is first seen, which costs far
//! less than at every mention, and stray spaces around it and stray characters in it are forgiven.

use oxigraph::model::{Literal, NamedNode, NamedOrBlankNode, Quad, Term, TermRef};
use oxiri::Iri;

use crate::data::rdf::{Document, TermId};
use crate::ingest::import::error::{Fault, Result, quote};

pub fn push(document: &mut Document, mut quad: Quad, line: u32) -> Result<()> {
    if let NamedOrBlankNode::NamedNode(subject) = &mut quad.subject {
        mend(subject, document);
    }
    mend(&mut quad.predicate, document);
    match &mut quad.object {
        Term::NamedNode(object) => mend(object, document),
        Term::Literal(literal) => {
            if let Some(tag) = literal.language() {
                // XML says "no language" with an empty tag.
                *literal = match tag {
                    "" => Literal::new_simple_literal(literal.value()),
                    _ => Literal::new_language_tagged_literal(literal.value(), tag).map_err(
                        |error| Fault::at(line, format!("{} is no language: {error}", quote(tag))),
                    )?,
                };
            } else if let Some(datatype) = trimmed(literal.datatype().as_str()) {
                *literal = Literal::new_typed_literal(literal.value(), datatype);
            }
        }
        Term::BlankNode(_) => {}
    }
    let seen = document.terms.len();
    document.push_quad(quad.as_ref(), line);
    for term in seen..document.terms.len() {
        let iri = match document.terms.get(TermId(term as u32)) {
            TermRef::NamedNode(node) => node.as_str(),
            TermRef::Literal(literal) => literal.datatype().as_str(),
            TermRef::BlankNode(_) => continue,
        };
        if !is_plainly_valid(iri) {
            let invalid = |error| Fault::at(line, format!("{} is no IRI: {error}", quote(iri)));
            Iri::parse(iri).map_err(invalid)?;
        }
    }
    Ok(())
}

/// Spares the commonest IRIs, the XML Schema datatypes, a full parse.
fn is_plainly_valid(iri: &str) -> bool {
    let name = iri.strip_prefix(crate::data::rdf::vocab::xsd::NS);
    name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn mend(node: &mut NamedNode, document: &mut Document) {
    if let Some(clean) = trimmed(node.as_str()) {
        *node = clean;
    }
    if let Some(escaped) = escaped(node.as_str()) {
        *node = NamedNode::new_unchecked(escaped);
        document.escaped_iris += 1;
    }
}

/// The IRI with the brackets and lone percent signs of its last part encoded, as in `#Cotton_100%`.
/// Every syntax of RDF lets these through, and editors write them.
fn escaped(iri: &str) -> Option<String> {
    memchr::memchr3(b'%', b'[', b']', iri.as_bytes())?;
    let (base, name) = iri.split_at(iri.rfind(['#', '/']).or_else(|| iri.rfind(':'))?);
    let is_escape =
        |rest: &str| rest.len() > 2 && rest.as_bytes()[1..3].iter().all(u8::is_ascii_hexdigit);
    let is_stray =
        |(at, c): (usize, char)| c == '[' || c == ']' || c == '%' && !is_escape(&name[at..]);
    // Brackets are in place around the address of an IPv6 host.
    (name.char_indices().any(is_stray) && Iri::parse(iri).is_err()).then_some(())?;
    let spell = |(at, c)| if is_stray((at, c)) { format!("%{:X}", c as u8) } else { c.to_string() };
    Some(base.to_owned() + &name.char_indices().map(spell).collect::<String>())
}

fn trimmed(iri: &str) -> Option<NamedNode> {
    memchr::memchr3(b' ', b'\n', b'\t', iri.as_bytes())?;
    let iri = iri.trim();
    // With a space before it, a reference was taken for a path below the base.
    let clean = match iri.split_once(char::is_whitespace) {
        Some((base, reference)) if base.ends_with('/') => {
            let reference = reference.trim_start();
            (!reference.starts_with('#')).then_some(())?;
            Iri::parse(base).ok()?.resolve(reference).ok()?.into_inner()
        }
        _ => iri.into(),
    };
    Some(NamedNode::new_unchecked(clean))
}
