//! CSV and its kin.

use std::io::BufRead;

use csv::{ErrorKind, ReaderBuilder, StringRecord, Terminator};

use super::{Hints, Record, SAMPLE, Visit};
use crate::data::number::Number;
use crate::ingest::import::content::{Pieces, newlines, not_utf8};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

/// The separator that gives the most known column names, or else the most rows of one width.
pub fn separator(head: &str, hints: &Hints) -> u8 {
    if let Some(separator) = declared(head.lines().next().unwrap_or_default()) {
        return separator;
    }
    let rows = |separator| {
        let mut rows = Vec::new();
        // The head may end inside a cell, and a wrong separator upsets the quotes.
        let _ = scan(head.as_bytes(), separator, &mut |record| {
            rows.push(record.clone());
            Ok(rows.len() < SAMPLE)
        });
        rows
    };
    let merit = |separator: u8| {
        let rows = rows(separator);
        let mut widths: Vec<_> =
            rows.iter().map(Record::width).filter(|&width| width > 1).collect();
        widths.sort_unstable();
        let alike = widths.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
        let names = rows.iter().take(20).map(|row| hints.names_in(row)).max().unwrap_or(0);
        ((if names > 1 { names } else { 0 }, widths.len() + alike), separator)
    };
    // Among equals the last wins, and commas are the likeliest to be inside cells.
    let merits = [b',', b'|', b';', b'\t'].map(merit);
    match merits.into_iter().max_by_key(|merit| merit.0) {
        Some(((_, split), separator)) if split > 0 => separator,
        _ => {
            let rows = rows(b' ');
            let numbers = |row: &Record| row.iter().filter(|c| Number::parse(c).is_some()).count();
            let numeric = rows.iter().filter(|row| numbers(row) * 2 >= row.width().max(3)).count();
            if numeric * 2 > rows.len() { b' ' } else { b',' }
        }
    }
}

/// The separator of a first line such as `sep=;`, which Excel reads.
fn declared(line: &str) -> Option<u8> {
    match line.trim_start_matches('"').strip_prefix("sep=")?.as_bytes() {
        [separator, ..] if b",;\t|".contains(separator) => Some(*separator),
        _ => None,
    }
}

pub fn scan(mut text: impl BufRead, separator: u8, visit: Visit) -> Result<()> {
    let mut tidy = Tidy { separator, line: 1, previous: b'\n', ..Tidy::default() };
    let pieces = Pieces::new(|out: &mut Vec<u8>| tidy.next(&mut text, out));
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .terminator(Terminator::Any(b'\n'))
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(64 << 10)
        .from_reader(pieces);
    let mut record = Record::default();
    loop {
        let start = reader.position().line();
        let more = reader.read_record(&mut record.cells).map_err(|error| match error.kind() {
            ErrorKind::Io(error) => Fault::from(error),
            _ => not_utf8(reader.position().line() as u32 - 1),
        })?;
        if !more {
            return Ok(());
        }
        // The reader's own line for a record is that of any empty lines before it.
        let end = reader.position().line();
        let inner = if end == start + 1 { 0 } else { newlines(record.cells.as_slice().as_bytes()) };
        record.line = end as u32 - 1 - inner;
        if separator == b' ' {
            record.cells = record.filled().collect::<StringRecord>();
        }
        let is_hint = record.line == 1 && record.get(0).starts_with("sep=");
        if !is_hint && !visit(&record)? {
            return Ok(());
        }
    }
}

/// Supplies what the `csv` crate leaves out: it ends every line with a line feed, drops the spaces
/// before an opening quote, and refuses an unclosed quote, which would swallow rows unnoticed.
#[derive(Default)]
struct Tidy {
    separator: u8,
    line: u32,
    /// The last byte that was not a space.
    previous: u8,
    /// The line on which the open quote stands.
    quoted: Option<u32>,
    /// The same for a quote that has just closed, unless another quote follows.
    closed: Option<u32>,
    row_size: usize,
    /// Waits until the rows before it have been read.
    fault: Option<Fault>,
}

impl Tidy {
    fn next(&mut self, text: &mut impl BufRead, out: &mut Vec<u8>) -> Result<()> {
        while out.is_empty() {
            if let Some(fault) = self.fault.take() {
                return Err(fault);
            }
            let chunk = text.fill_buf()?;
            if chunk.is_empty() {
                if let Some(line) = self.quoted {
                    return Err(unclosed(line));
                }
                out.extend((std::mem::take(&mut self.row_size) > 0).then_some(b'\n'));
                return Ok(());
            }
            // Spaces at the end stay, since a quote may follow them.
            let size =
                chunk.iter().rposition(|&byte| byte != b' ').map_or(chunk.len(), |at| at + 1);
            self.fault = self.copy(&chunk[..size], out).err();
            text.consume(size);
        }
        Ok(())
    }

    fn copy(&mut self, mut rest: &[u8], out: &mut Vec<u8>) -> Result<()> {
        while !rest.is_empty() {
            let at = memchr::memchr3(b'"', b'\n', b'\r', rest).unwrap_or(rest.len());
            self.copy_plain(&rest[..at], out)?;
            let Some(&byte) = rest.get(at) else { break };
            rest = &rest[at + 1..];
            let previous = std::mem::replace(&mut self.previous, byte);
            let closed = self.closed.take();
            if byte == b'"' {
                if self.quoted.is_some() {
                    self.closed = self.quoted.take();
                } else if closed.is_some() {
                    self.quoted = closed;
                } else if [self.separator, b'\n', b'\r'].contains(&previous)
                    || self.separator == b' '
                {
                    while self.separator != b' ' && out.pop_if(|last| *last == b' ').is_some() {}
                    self.quoted = Some(self.line);
                }
                self.row_size += 1;
                out.push(byte);
            } else if byte == b'\r' || previous != b'\r' {
                self.line += 1;
                self.row_size = if self.quoted.is_some() { self.row_size + 1 } else { 0 };
                out.push(b'\n');
            }
        }
        self.copy_plain(&[], out)
    }

    fn copy_plain(&mut self, run: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.row_size += run.len();
        if self.row_size > limits::RECORD {
            let too_large = || Fault::too_large(self.line, "the row", limits::RECORD);
            return Err(self.quoted.map_or_else(too_large, unclosed));
        }
        if let Some(&last) = run.iter().rfind(|&&byte| byte != b' ') {
            self.previous = last;
        }
        if !run.is_empty()
            && let Some(opened) = self.closed.take()
            && opened < self.line
            && run.iter().find(|&&byte| byte != b' ').is_some_and(|&next| next != self.separator)
        {
            return Err(unclosed(opened));
        }
        out.extend_from_slice(run);
        Ok(())
    }
}

fn unclosed(line: u32) -> Fault {
    Fault::at(line, "a quote opens here and is not closed; inside a quoted cell, double each quote")
}
