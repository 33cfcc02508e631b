//! CSV and its kin.

use std::io::{self, Read};

use csv::ErrorKind;

use super::quotes::{dialect, is_sound, reread, standardised, swallows_rows};
use super::{Hints, Record, SAMPLE, Visit};
use crate::data::number::Number;
use crate::ingest::import::content::{newlines, not_utf8};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

/// How far a cell with quotes that are not standard may run.
const MAX_CELL_LINES: u32 = 1000;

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

/// The `csv` crate reads the rows. It never fails on quotes, so each row that has any is checked
/// against its text, and read again if they are not used as RFC 4180 says.
pub fn scan(text: impl Read, separator: u8, visit: Visit) -> Result<()> {
    let recorded = Recorded { text, bytes: Vec::new(), start: 0, used: 0 };
    let mut reader = dialect(separator).buffer_capacity(64 << 10).from_reader(recorded);
    let (mut record, mut place) =
        (Record::default(), Place { line: 1, row: 1, after_return: false });
    // The text of a row that the reader ended inside a quoted cell, with its line and row.
    let mut unfinished: Option<(String, u32, u32)> = None;
    let mut width = 0;
    loop {
        let outcome = reader.read_record(&mut record.cells);
        let end = reader.position().byte();
        let more = outcome.map_err(|error| match error.kind() {
            ErrorKind::Io(_) if reader.get_ref().is_full() => {
                too_long(reader.get_ref().unused(), place.line)
            }
            ErrorKind::Io(error) => Fault::from(error),
            _ => not_utf8(
                place.line
                    + u32::from(
                        !place.after_return && reader.get_ref().unused().starts_with(b"\n"),
                    ),
            ),
        })?;
        if !more {
            return unfinished.map_or(Ok(()), |(_, line, _)| Err(unclosed(line)));
        }
        let text = place.pass(reader.get_mut().take_to(end), &mut record);
        if text.len() > limits::RECORD {
            return Err(too_long(text, record.line));
        }
        let is_plain = separator == b' ' || memchr::memchr(b'"', text).is_none();
        let is_feed = !is_plain && separator == b'\t' && swallows_rows(text, width);
        if unfinished.is_none()
            && (is_plain || !is_feed && is_sound(text, &record.cells, separator))
        {
            width = record.width();
            if separator == b' ' {
                record.cells = record.filled().collect();
            }
            let is_hint = record.line == 1 && record.get(0).starts_with("sep=");
            if !is_hint && !visit(&record)? {
                return Ok(());
            }
            continue;
        }
        let (mut whole, line, row) =
            unfinished.take().unwrap_or((String::new(), record.line, record.row));
        whole.push_str(&String::from_utf8_lossy(text));
        let Some(rows) = reread(&whole, &record.cells, separator) else {
            if standardised(&whole, separator).is_none() || record.line - line > MAX_CELL_LINES {
                return Err(unclosed(line));
            }
            unfinished = Some((whole + "\n", line, row));
            continue;
        };
        (record.line, record.row) = (line, row);
        for cells in rows {
            record.cells = cells;
            if !visit(&record)? {
                return Ok(());
            }
            record.line += 1 + newlines(record.cells.as_slice().as_bytes());
            record.row += 1;
        }
        place.row = record.row;
    }
}

/// The line and the spreadsheet's row at which the reader stands.
struct Place {
    line: u32,
    row: u32,
    after_return: bool,
}

impl Place {
    /// Moves past a row and any empty ones before it, numbers it, and returns its own text.
    fn pass<'a>(&mut self, read: &'a [u8], record: &mut Record) -> &'a [u8] {
        let is_text = |byte: &u8| !b"\r\n".contains(byte);
        let start = read.iter().position(is_text).unwrap_or(read.len());
        let end = read.iter().rposition(is_text).map_or(start, |last| last + 1);
        let empty = self.breaks(&read[..start]);
        (record.line, record.row) = (self.line + empty, self.row + empty);
        self.after_return = false;
        (self.line, self.row) = (record.line + self.breaks(&read[start..]), record.row + 1);
        &read[start..end]
    }

    /// How many lines end in `text`, with CR, LF or both.
    fn breaks(&mut self, text: &[u8]) -> u32 {
        let is_second = |at: usize| {
            text[at] == b'\n' && if at == 0 { self.after_return } else { text[at - 1] == b'\r' }
        };
        let breaks = memchr::memchr2_iter(b'\r', b'\n', text).filter(|&at| !is_second(at)).count();
        self.after_return = text.ends_with(b"\r");
        breaks as u32
    }
}

/// A reader that keeps what it has passed on, until that is taken.
struct Recorded<R> {
    text: R,
    bytes: Vec<u8>,
    /// The offset of `bytes` in the text.
    start: u64,
    used: usize,
}

impl<R> Recorded<R> {
    fn unused(&self) -> &[u8] {
        &self.bytes[self.used..]
    }

    fn is_full(&self) -> bool {
        self.unused().len() > limits::RECORD
    }

    fn take_to(&mut self, offset: u64) -> &[u8] {
        let start = std::mem::replace(&mut self.used, (offset - self.start) as usize);
        &self.bytes[start..self.used]
    }
}

impl<R: Read> Read for Recorded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_full() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.drain(..self.used);
        self.start += std::mem::take(&mut self.used) as u64;
        let count = self.text.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

fn too_long(text: &[u8], line: u32) -> Fault {
    match memchr::memchr_iter(b'"', text).count() % 2 {
        0 => Fault::too_large(line, "the row", limits::RECORD),
        _ => unclosed(line),
    }
}

fn unclosed(line: u32) -> Fault {
    Fault::at(line, "a quote opens here and is not closed; inside a quoted cell, double each quote")
}
