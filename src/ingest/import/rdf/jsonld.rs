//! JSON-LD, with schema.org's context built in and no other ever fetched.

use oxigraph::io::{JsonLdProfileSet, LoadedDocument, RdfFormat, RdfParser};
use serde_json::json;

use super::{bad_base, check_nesting, sink};
use crate::data::rdf::Document;
use crate::data::rdf::vocab::{owl, rdf, rdfs, skos, xsd};
use crate::ingest::import::content::Content;
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

const SCHEMA: &str = "http://schema.org/";
/// The properties of products, offers and sellers whose text the published context reads as IRIs.
const LINKS: &str = "colorSwatch contentUrl downloadUrl embedUrl hasGS1DigitalLink hasMap image \
    inDefinedTermSet isBasedOn isPartOf license logo mainEntityOfPage merchantReturnLink \
    relatedLink sameAs screenshot shippingSettingsLink thumbnailUrl url";

fn format() -> RdfFormat {
    RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }
}

fn schema_context() -> Vec<u8> {
    let mut context = json!({
        "@vocab": SCHEMA, "type": "@type", "id": "@id", "schema": SCHEMA, "owl": owl::NS,
        "rdf": rdf::NS, "rdfs": rdfs::NS, "skos": skos::NS, "xsd": xsd::NS,
        "dc": "http://purl.org/dc/elements/1.1/", "dct": "http://purl.org/dc/terms/",
        "dcterms": "http://purl.org/dc/terms/", "foaf": "http://xmlns.com/foaf/0.1/",
    });
    for name in LINKS.split(' ') {
        context[name] = json!({ "@id": format!("{SCHEMA}{name}"), "@type": "@id" });
    }
    json!({ "@context": context }).to_string().into_bytes()
}

pub fn read(content: &Content, base: &str) -> Result<Document> {
    let text = content.whole_text()?;
    check_nesting(&text, b"[]{}", limits::NESTING)?;
    let parser = RdfParser::from_format(format()).with_base_iri(base).map_err(bad_base)?;
    let quads = parser.for_slice(&text).with_document_loader(|address| {
        let host = url::Url::parse(address).ok().and_then(|url| url.host_str().map(String::from));
        match host.as_deref() {
            Some("schema.org" | "www.schema.org") => Ok(LoadedDocument {
                url: address.into(),
                content: schema_context(),
                format: format(),
            }),
            _ => Err("contexts are never fetched; put this one in the file's @context".into()),
        }
    });
    let mut document = Document::default();
    for quad in quads {
        let quad = quad.map_err(|error| {
            Fault::at(error.location().map_or(0, |place| place.start.line as u32 + 1), error)
        })?;
        sink::push(&mut document, quad, 0)?;
    }
    Ok(document)
}
