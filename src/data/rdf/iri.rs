//! The IRIs given to things that come from tables, and the way back to their ids.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ROOT: &str = "urn:goeswith:";
/// A product, by its id.
pub const PRODUCT: &str = "urn:goeswith:product:";
/// A class, by its id.
pub const CLASS: &str = "urn:goeswith:class:";
/// A UNSPSC class, by its code.
pub const UNSPSC: &str = "urn:goeswith:unspsc:";
/// A column of a product table.
pub const ATTRIBUTE: &str = "urn:goeswith:attribute:";
/// A category cell: the id, code, name or `>` path of a class, which is made if nothing matches.
pub const CATEGORY: &str = "urn:goeswith:category:";
/// A cell that names a class or product, perhaps of another source, in any way a user may.
pub const REFERENCE: &str = "urn:goeswith:reference:";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The IRI of `id` in one of this module's namespaces.
pub fn mint(namespace: &str, id: &str) -> String {
    let mut iri = String::with_capacity(namespace.len() + id.len());
    mint_into(namespace, id, &mut iri);
    iri
}

/// As [`mint`], over what `iri` held.
pub fn mint_into(namespace: &str, id: &str, iri: &mut String) {
    iri.clear();
    iri.push_str(namespace);
    iri.extend(utf8_percent_encode(id, ESCAPED));
}

/// The id inside an IRI of `namespace`.
pub fn id_in<'a>(namespace: &str, iri: &'a str) -> Option<Cow<'a, str>> {
    Some(percent_decode_str(iri.strip_prefix(namespace)?).decode_utf8_lossy())
}

pub fn is_minted(iri: &str) -> bool {
    iri.starts_with(ROOT)
}

/// The id inside any IRI that [`mint`] made.
pub fn minted_id(iri: &str) -> Option<Cow<'_, str>> {
    let (_, id) = iri.strip_prefix(ROOT)?.split_once(':')?;
    id_in("", id)
}

/// The property of a column, in a form that SPARQL and RDF/XML can both abbreviate.
/// The header as written is its `rdfs:label`.
pub fn attribute(header: &str) -> String {
    let words = header.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_lowercase();
    let start = if name.starts_with(char::is_alphabetic) { "" } else { "_" };
    format!("{ATTRIBUTE}{start}{name}")
}

/// The last part of an IRI, as a person would call the thing.
pub fn local_name(iri: &str) -> Cow<'_, str> {
    minted_id(iri).unwrap_or_else(|| {
        let iri = iri.trim_end_matches(['/', '#']);
        let start = iri.rfind(['#', '/']).or_else(|| iri.rfind(':')).map_or(0, |at| at + 1);
        percent_decode_str(&iri[start..]).decode_utf8_lossy()
    })
}
