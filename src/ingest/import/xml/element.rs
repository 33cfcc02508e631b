//! Reads a long XML file as a series of small trees.

use std::io::BufReader;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::ingest::import::content::Content;
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

#[derive(Default)]
pub struct Element {
    /// Without its prefix.
    pub name: String,
    pub has_prefix: bool,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    pub line: u32,
}

impl Element {
    /// Empty if it has none of this name.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|held| held.0 == name).map_or("", |held| &held.1)
    }
}

/// Visits each element that has one of these names, for as long as `visit` returns `true`.
pub fn elements(
    content: &Content,
    names: &[&str],
    visit: &mut dyn FnMut(Element) -> Result<bool>,
) -> Result<()> {
    let position = super::Position::default();
    let mut reader = Reader::from_reader(BufReader::new(super::plain(content, &position)?));
    reader.config_mut().expand_empty_elements = true;
    let (mut event, mut open, mut start) = (Vec::new(), Vec::<Element>::new(), 0);
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let decoded = |bytes: &[u8]| {
        html_escape::decode_html_entities(&String::from_utf8_lossy(bytes)).into_owned()
    };
    loop {
        event.clear();
        if open.is_empty() {
            start = reader.buffer_position();
        } else if reader.buffer_position() - start > limits::RECORD as u64 {
            return Err(Fault::too_large(open[0].line, "an item", limits::RECORD));
        }
        match (
            reader.read_event_into(&mut event).map_err(|error| position.explain(error))?,
            open.last_mut(),
        ) {
            (Event::Start(tag), parent) => {
                let name = lossy(tag.local_name().as_ref());
                if parent.is_some() || names.contains(&name.as_str()) {
                    let mut attributes = tag.attributes();
                    let attributes = attributes.with_checks(false).flatten();
                    let attributes =
                        attributes.map(|a| (lossy(a.key.as_ref()), decoded(&a.value))).collect();
                    let (has_prefix, line) = (tag.name().prefix().is_some(), position.line());
                    open.push(Element { name, has_prefix, attributes, line, ..Element::default() });
                }
            }
            (Event::Text(text), Some(parent))
                if !parent.text.is_empty() || !text.trim_ascii().is_empty() =>
            {
                parent.text += &decoded(&text);
            }
            (Event::CData(text), Some(parent)) => parent.text += &lossy(&text),
            (Event::End(_), Some(_)) => {
                let mut element = open.pop().unwrap_or_default();
                element.text.truncate(element.text.trim_end().len());
                element.text.drain(..element.text.len() - element.text.trim_start().len());
                match open.last_mut() {
                    Some(parent) => parent.children.push(element),
                    None if visit(element)? => {}
                    None => return Ok(()),
                }
            }
            (Event::Eof, _) => return Ok(()),
            _ => {}
        }
    }
}
