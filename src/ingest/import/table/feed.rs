//! The items of an RSS or Atom product feed.

use std::io::BufReader;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::keyed::VisitFields;
use crate::ingest::import::content::Content;
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::{limits, xml};

/// An element inside an item is named by its path without prefixes: `shipping.price`.
pub fn records(content: &Content, visit: VisitFields) -> Result<()> {
    let position = xml::Position::default();
    let mut reader = Reader::from_reader(BufReader::new(xml::plain(content, &position)?));
    let (mut event, mut fields, mut text) = (Vec::new(), Vec::new(), String::new());
    let (mut item, mut path, mut size) = (None, Vec::<String>::new(), 0);
    loop {
        event.clear();
        match reader.read_event_into(&mut event).map_err(|error| position.explain(error))? {
            Event::Start(tag) => {
                let name = String::from_utf8_lossy(tag.local_name().as_ref()).into_owned();
                text.clear();
                if item.is_some() {
                    // Atom's own id is an address; the product's is g:id.
                    let is_atom_id = name == "id" && tag.name().prefix().is_none();
                    path.push(if is_atom_id { "guid".into() } else { name });
                } else if name == "item" || name == "entry" {
                    (item, size) = (Some(position.line()), 0);
                }
            }
            Event::Text(part) => text += &html_escape::decode_html_entities(&lossy(&part)),
            Event::CData(part) => text += &lossy(&part),
            Event::End(_) if !path.is_empty() => {
                let name = path.join(".");
                size += name.len() + text.len();
                // A feed may give both RSS's title and Google's.
                let field = (name, std::mem::take(&mut text).trim().to_owned());
                if fields.last() != Some(&field) {
                    fields.push(field);
                }
                path.pop();
            }
            Event::End(_) => {
                if let Some(line) = item.take()
                    && !visit(Ok(&std::mem::take(&mut fields)), line)?
                {
                    return Ok(());
                }
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
        if size + text.len() > limits::RECORD {
            return Err(Fault::too_large(position.line(), "an item", limits::RECORD));
        }
    }
}

fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
