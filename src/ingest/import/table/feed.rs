//! The items of an RSS or Atom product feed.

use super::keyed::VisitFields;
use crate::ingest::import::content::Content;
use crate::ingest::import::error::Result;
use crate::ingest::import::xml::{self, Element};

/// An element inside an item is named by its path without prefixes: `shipping.price`.
pub fn records(content: &Content, visit: VisitFields) -> Result<()> {
    xml::elements(content, &["item", "entry"], &mut |item| {
        let mut fields = Vec::new();
        flatten(item.children, "", &mut fields);
        visit(Ok(&fields), item.line)
    })
}

fn flatten(elements: Vec<Element>, path: &str, fields: &mut Vec<(String, String)>) {
    for mut element in elements {
        if element.text.is_empty() {
            element.text = element.attribute("href").into();
        }
        let name = match element.name.as_str() {
            // Atom's own id is an address; the product's is g:id.
            "id" if !element.has_prefix => "guid".into(),
            _ if path.is_empty() => element.name,
            name => format!("{path}.{name}"),
        };
        flatten(element.children, &name, fields);
        // A feed may give both RSS's title and Google's.
        let field = (name, element.text);
        if fields.last() != Some(&field) {
            fields.push(field);
        }
    }
}
