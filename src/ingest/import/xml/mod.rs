//! The one pass that all XML takes before its parser: it expands the DOCTYPE's entities within
//! limits, caps the nesting, and keeps count of lines. External entities are never read.

mod element;

use std::cell::{Cell, RefCell};
use std::io::{BufRead, Read, Take};
use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::Event;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::content::{Content, Pieces, newlines};
use super::error::{Fault, Result, quote};
use super::limits;
pub use element::{Element, elements};

/// Where a parser that reads from [`plain`] is, and what stopped the reader under it.
#[derive(Default)]
pub struct Position {
    line: Cell<u32>,
    fault: RefCell<Option<Fault>>,
}

impl Position {
    pub fn line(&self) -> u32 {
        self.line.get()
    }

    /// The true cause of a parser's error.
    pub fn explain(&self, error: impl ToString) -> Fault {
        self.fault.take().unwrap_or_else(|| Fault::at(self.line(), error))
    }
}

/// The document in UTF-8, without declaration, DOCTYPE or comments.
pub fn plain<'a>(content: &'a Content, position: &'a Position) -> Result<impl Read + 'a> {
    edited(content, position, |_| ())
}

/// As [`plain`], after `edit` has seen each tag together with the text before it.
pub fn edited<'a>(
    content: &'a Content,
    position: &'a Position,
    mut edit: impl FnMut(&mut Vec<u8>) + 'a,
) -> Result<impl Read + 'a> {
    let mut pass = Pass::new(content.text()?);
    Ok(Pieces::new(move |piece: &mut Vec<u8>| {
        let outcome = pass.next(piece, position).map(|()| edit(piece));
        outcome.inspect_err(|fault| *position.fault.borrow_mut() = Some(fault.clone()))
    }))
}

/// The name of the root element, and whether its tag mentions the RDF namespace.
pub fn root(content: &Content) -> Result<(String, bool)> {
    let (mut pass, position) = (Pass::new(content.text()?), Position::default());
    let mut tag = Vec::new();
    pass.next(&mut tag, &position)?;
    let tag = String::from_utf8_lossy(&tag);
    let mut words = tag.split(|c: char| c.is_whitespace() || "<>/".contains(c));
    let name = words.find(|word| !word.is_empty()).unwrap_or_default();
    Ok((name.into(), tag.contains(crate::data::rdf::vocab::rdf::NS)))
}

struct Pass<R> {
    reader: Reader<Take<R>>,
    event: Vec<u8>,
    entities: Entities,
    line: u32,
    depth: usize,
}

impl<R: BufRead> Pass<R> {
    fn new(text: R) -> Self {
        let reader = Reader::from_reader(text.take(0));
        Self { reader, event: Vec::new(), entities: Entities::default(), line: 1, depth: 0 }
    }

    /// Appends the next tag, with any text before it.
    fn next(&mut self, out: &mut Vec<u8>, position: &Position) -> Result<()> {
        loop {
            let line = self.line;
            position.line.set(line);
            self.event.clear();
            self.reader.get_mut().set_limit(limits::RECORD as u64);
            let event = self.reader.read_event_into(&mut self.event);
            if self.reader.get_ref().limit() == 0 || out.len() > limits::RECORD {
                return Err(Fault::too_large(line, "a tag or text", limits::RECORD));
            }
            let event = event.map_err(|error| match error {
                quick_xml::Error::Io(error) => Fault::from(&*error),
                error => Fault::at(line, error),
            })?;
            self.line += newlines(&event);
            let (open, close) = match &event {
                Event::Start(_) if self.depth == limits::NESTING => {
                    return Err(Fault::too_deep(line, limits::NESTING));
                }
                Event::Start(_) => {
                    self.depth += 1;
                    ("<", ">")
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    ("</", ">")
                }
                Event::Empty(_) => ("<", "/>"),
                Event::Text(text) if self.depth > 0 || !text.trim_ascii().is_empty() => ("", ""),
                Event::CData(text) => {
                    out.extend([b"<![CDATA[", &**text, b"]]>"].concat());
                    continue;
                }
                Event::DocType(text) => {
                    let declared = self.entities.declare(&String::from_utf8_lossy(text));
                    declared.map_err(|cause| Fault::at(line, cause))?;
                    continue;
                }
                Event::Eof if self.depth > 0 => {
                    return Err(Fault::at(line, "the file ends before its elements are closed"));
                }
                Event::Eof => return Ok(()),
                _ => continue,
            };
            out.extend_from_slice(open.as_bytes());
            let allowed = limits::expansion(self.reader.buffer_position());
            self.entities.expand(&event, out, allowed).map_err(|cause| Fault::at(line, cause))?;
            out.extend_from_slice(close.as_bytes());
            if !close.is_empty() {
                unify_line_ends(out);
                return Ok(());
            }
        }
    }
}

/// XML reads CR LF and CR as LF, which the parser leaves to its caller.
fn unify_line_ends(text: &mut Vec<u8>) {
    if text.contains(&b'\r') {
        let mut after_return = false;
        text.retain_mut(|byte| {
            let is_second = std::mem::replace(&mut after_return, *byte == b'\r') && *byte == b'\n';
            *byte = if after_return { b'\n' } else { *byte };
            !is_second
        });
    }
}

#[derive(Default)]
struct Entities {
    /// As declared, but escaped for use in any attribute; `None` for an external entity.
    values: FxHashMap<Vec<u8>, Option<Vec<u8>>>,
    /// The bytes of entity text gone through so far.
    spent: u64,
}

impl Entities {
    fn declare(&mut self, doctype: &str) -> Result<(), String> {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s)<!--.*?-->|<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*'|SYSTEM|PUBLIC)"#)
                .expect("a valid pattern")
        });
        for found in DECLARATION.captures_iter(doctype) {
            let (Some(name), Some(value)) = (found.get(1), found.get(2)) else { continue };
            let (name, value) = (name.as_str(), value.as_str());
            let text = value.starts_with(['"', '\'']).then(|| &value[1..value.len() - 1]);
            if text.is_some_and(|text| text.contains('<')) {
                return Err(format!("the entity {} holds markup; write it in place", quote(name)));
            }
            let escaped = text.map(|text| text.replace('"', "&quot;").replace('\'', "&apos;"));
            if !["lt", "gt", "amp", "quot", "apos"].contains(&name) {
                self.values.entry(name.into()).or_insert(escaped.map(String::into_bytes));
            }
        }
        Ok(())
    }

    /// Copies `text`, replacing declared entities. Others are left to the parser.
    fn expand(&mut self, text: &[u8], out: &mut Vec<u8>, allowed: u64) -> Result<(), String> {
        if self.values.is_empty() {
            out.extend_from_slice(text);
            return Ok(());
        }
        // What is left of the text, and of each entity that is being expanded inside it.
        let (mut rest, mut outer, mut size) = (text, Vec::new(), 0);
        loop {
            let Some(at) = memchr::memchr(b'&', rest) else {
                out.extend_from_slice(rest);
                let Some(resumed) = outer.pop() else { return Ok(()) };
                rest = resumed;
                continue;
            };
            let end = rest[at..].iter().take(256).position(|&byte| byte == b';').unwrap_or(1);
            let name = &rest[at + 1..at + end];
            let Some(value) = self.values.get(name) else {
                out.extend_from_slice(&rest[..=at]);
                rest = &rest[at + 1..];
                continue;
            };
            let shown = || quote(&String::from_utf8_lossy(name));
            let external = || format!("{} is an external entity, which is never read", shown());
            let value = value.as_deref().ok_or_else(external)?;
            size = value.len() + if outer.is_empty() { 0 } else { size };
            self.spent += value.len() as u64;
            if size > limits::ENTITY || self.spent > allowed {
                return Err(format!(
                    "entities expand past the limit at {}: {} KiB each, and 8 MiB plus ten times \
                     the file in all",
                    shown(),
                    limits::ENTITY >> 10
                ));
            }
            out.extend_from_slice(&rest[..at]);
            outer.push(rest.get(at + end + 1..).unwrap_or_default());
            rest = value;
        }
    }
}
