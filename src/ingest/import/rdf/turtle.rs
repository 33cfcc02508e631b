//! Turtle, TriG, N-Triples and N-Quads, fed to their parsers by line so that statements have one.

use std::io::{BufRead, Read};

use oxigraph::model::Quad;
use oxttl::nquads::LowLevelNQuadsParser;
use oxttl::trig::LowLevelTriGParser;
use oxttl::{NQuadsParser, TriGParser, TurtleSyntaxError};

use super::{bad_base, sink};
use crate::data::rdf::{Document, TermId};
use crate::ingest::import::content::Content;
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

/// Past this many bytes without a statement, lines are fed in growing batches, because a parser
/// scans an unfinished term afresh each time.
const LONG_TERM: usize = 16 << 10;

enum Parser {
    Terse(Box<LowLevelTriGParser>),
    Lines(Box<LowLevelNQuadsParser>),
}

impl Parser {
    fn terse(base: &str, lenient: bool) -> Result<Self> {
        let parser = TriGParser::new().with_base_iri(base).map_err(bad_base)?;
        Ok(Self::Terse(Box::new(if lenient { parser.lenient() } else { parser }.low_level())))
    }

    fn lines(lenient: bool) -> Self {
        let parser = NQuadsParser::new();
        Self::Lines(Box::new(if lenient { parser.lenient() } else { parser }.low_level()))
    }

    /// No bytes mean the end.
    fn feed(&mut self, bytes: &[u8]) {
        match self {
            Self::Terse(parser) if bytes.is_empty() => parser.end(),
            Self::Lines(parser) if bytes.is_empty() => parser.end(),
            Self::Terse(parser) => parser.extend_from_slice(bytes),
            Self::Lines(parser) => parser.extend_from_slice(bytes),
        }
    }

    fn next(&mut self) -> Option<Result<Quad, TurtleSyntaxError>> {
        match self {
            Self::Terse(parser) => parser.parse_next(),
            Self::Lines(parser) => parser.parse_next(),
        }
    }

    fn run(mut self, text: &mut dyn BufRead) -> Result<Document> {
        let (mut document, mut bytes) = (Document::default(), Vec::new());
        let (mut line, mut idle, mut starts_line) = (0, 0, true);
        loop {
            bytes.clear();
            while text.take(LONG_TERM as u64).read_until(b'\n', &mut bytes)? > 0 {
                line += u32::from(starts_line);
                starts_line = bytes.ends_with(b"\n");
                if idle < LONG_TERM || bytes.len() > idle / 8 {
                    break;
                }
            }
            idle += bytes.len();
            self.feed(&bytes);
            while let Some(quad) = self.next() {
                let quad = quad.map_err(|error| {
                    Fault::at(error.location().start.line as u32 + 1, error.message())
                })?;
                sink::push(&mut document, quad, line)?;
                idle = 0;
            }
            if bytes.is_empty() {
                return Ok(document);
            }
            if idle > limits::RECORD {
                return Err(Fault::too_large(line, "a statement", limits::RECORD));
            }
        }
    }
}

pub fn read(content: &Content, base: &str) -> Result<(&'static str, Document)> {
    let run = |parser: Parser| parser.run(&mut content.text()?);
    let has_graphs = |read: &Document| read.statements.iter().any(|s| s.graph != TermId::NONE);
    // Anything but lines of whole statements stops this parser at once.
    let as_lines = match run(Parser::lines(true)) {
        Ok(read) => return Ok((if has_graphs(&read) { "N-Quads" } else { "N-Triples" }, read)),
        Err(fault) => fault,
    };
    let as_terse = match run(Parser::terse(base, true)?) {
        Ok(read) => return Ok((if has_graphs(&read) { "TriG" } else { "Turtle" }, read)),
        Err(fault) => fault,
    };
    // A lenient parser runs past an unclosed quote or bracket; the strict one names its line.
    let (lenient, strict) = match as_lines.line > as_terse.line {
        true => (as_lines, Parser::lines(false)),
        false => (as_terse, Parser::terse(base, false)?),
    };
    Err(run(strict).err().unwrap_or(lenient))
}

/// Statements that another parser wrote out, and whose lines so mean nothing to the user.
#[cfg(feature = "owl-syntaxes")]
pub fn reread(mut text: &[u8], base: &str) -> Result<Document> {
    let read = Parser::terse(base, true)?.run(&mut text);
    let mut document = read.map_err(|fault| Fault { line: 0, ..fault })?;
    document.statements.iter_mut().for_each(|statement| statement.line = 0);
    Ok(document)
}
