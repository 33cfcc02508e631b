//! Results go to standard output and all else to standard error. Users' text never drives a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use goeswith::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::failure::{Failure, Outcome};
use super::wording::with_flags;

/// Text on one line, with nothing that a terminal would obey or that would reorder the line.
fn harmless(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// A message on standard error, such as a `note` or an `error`.
pub fn remark(kind: &str, message: &str) {
    let lines: Vec<_> = with_flags(message).lines().map(harmless).collect();
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n  "));
}

/// Says why a command failed. A reader that has stopped listening is no failure.
pub fn report(failure: Failure) -> ExitCode {
    if failure.is_closed_pipe() {
        return ExitCode::SUCCESS;
    }
    remark("error", &failure.to_string());
    ExitCode::from(2)
}

pub fn warn(message: &str) {
    remark("warning", message);
}

pub fn notes(notes: &[String]) {
    notes.iter().for_each(|note| remark("note", note));
}

/// A spinner that shows only on a terminal, and becomes a bar once it is given a length.
pub fn progress(doing: &'static str) -> ProgressBar {
    let bar = ProgressBar::no_length().with_message(doing).with_finish(ProgressFinish::AndClear);
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {elapsed}");
    bar.set_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

/// A bar for the library to move while it reads files.
pub fn reading() -> Progress {
    let bar = progress("reading");
    Progress::new(move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })
}

/// Standard output for a format of its own, such as CSV or Turtle.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Outcome {
    let stdout = io::stdout().lock();
    let mut out: Box<dyn Write> = match stdout.is_terminal() {
        true => Box::new(Screened(stdout)),
        false => Box::new(BufWriter::with_capacity(1 << 16, stdout)),
    };
    write(&mut out)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

pub fn json(answer: &impl serde::Serialize) -> Outcome {
    stream(|out| {
        serde_json::to_writer_pretty(&mut *out, answer).map_err(io::Error::from)?;
        Ok(writeln!(out)?)
    })
}

/// Keeps control codes from a terminal. Files and pipes get the bytes as they are.
struct Screened<W>(W);

impl<W: Write> Write for Screened<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let shown = |(at, &byte): (usize, &u8)| match byte {
            b'\t' | b'\n' | b'\r' => byte,
            _ if byte.is_ascii_control() => b'?',
            // The second byte of U+0080 to U+009F; with 0xBF the character is "¿".
            0x80..=0x9F if bytes[..at].last() == Some(&0xC2) => 0xBF,
            _ => byte,
        };
        self.0.write_all(&Vec::from_iter(bytes.iter().enumerate().map(shown)))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// An answer laid out for people.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn line(&mut self, line: impl Display) {
        self.0 += &harmless(&line.to_string());
        self.0.push('\n');
    }

    /// A line of the library's that may name a field.
    pub fn message(&mut self, message: &str) {
        self.line(with_flags(message));
    }

    /// Columns under `header`, which may be empty. Blank columns are left out, and those of
    /// numbers are set to the right. With no rows there is no table.
    pub fn table<R: AsRef<[String]>>(
        &mut self,
        header: &[&str],
        rows: impl IntoIterator<Item = R>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        let cells = |column: usize| {
            rows.iter()
                .filter_map(move |row| row.as_ref().get(column))
                .filter(|cell| !cell.is_empty())
        };
        let width = rows.first().map_or(0, |row| row.as_ref().len());
        let columns: Vec<_> = (0..width).filter(|&column| cells(column).next().is_some()).collect();
        if columns.is_empty() {
            return;
        }
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        if !header.is_empty() {
            table.set_header(columns.iter().map(|&column| harmless(header[column])));
        }
        for row in &rows {
            table.add_row(columns.iter().map(|&column| harmless(&row.as_ref()[column])));
        }
        for (layout, &column) in table.column_iter_mut().zip(&columns) {
            layout.set_padding((0, 2));
            let is_number = |cell: &String| cell.trim_end_matches('%').parse::<f64>().is_ok();
            if header.get(column) != Some(&"id") && cells(column).all(is_number) {
                layout.set_cell_alignment(CellAlignment::Right);
            }
        }
        self.0 += &table.trim_fmt();
        self.0.push('\n');
    }
}

/// A value for a cell, which stays blank without one.
pub fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_never_reach_a_terminal() {
        let hostile = "a\u{1b}[2Jb\u{9b}c\u{7}";
        let mut page = Page::default();
        page.table(&["name"], [[format!("{hostile}\nd")]]);
        assert_eq!(page.text(), "name\na\u{fffd}[2Jb\u{fffd}c\u{fffd} d\n");
        let mut screen = Screened(Vec::new());
        screen.write_all(hostile.as_bytes()).unwrap();
        assert_eq!(String::from_utf8(screen.0).unwrap(), "a?[2Jb¿c?");
    }
}
