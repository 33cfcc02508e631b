//! Finds the header under any title rows, or finds that there is none.

use super::Record;
use crate::data::currency;
use crate::data::number::Number;
use crate::ingest::import::cells::commerce::{Stock, unpriced};
use crate::ingest::import::cells::{among, is_missing};

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 20;

/// What the caller knows of the table.
pub struct Hints<'a> {
    /// Whether a cell is a column name that means something.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// The first row is data, unless most of its cells are names.
    pub headless: bool,
    /// The row that the user says is the header.
    pub header_row: Option<u32>,
}

impl Hints<'_> {
    pub fn names_in(&self, record: &Record) -> usize {
        record.filled().filter(|cell| cell.len() < 80 && (self.is_name)(cell)).count()
    }
}

#[derive(Default)]
pub struct Heading {
    /// Empty where a column has no name.
    pub names: Vec<String>,
    /// Rows up to this line are not data.
    pub line: u32,
    /// Whether the file names its columns.
    pub is_given: bool,
}

impl Heading {
    pub fn given(names: Vec<String>) -> Self {
        Self { names, is_given: true, ..Self::default() }
    }

    /// With `row_names`, a header may lack the first column, as R writes tables.
    pub fn find(rows: &[Record], hints: &Hints, row_names: bool) -> Self {
        let width = rows.iter().map(Record::extent).max().unwrap_or(0);
        let unnamed = Self { names: vec![String::new(); width], ..Self::default() };
        if let Some(wanted) = hints.header_row {
            let at = rows.iter().position(|row| row.row >= wanted);
            return at.map_or(unnamed, |at| Self::given(names_of(&rows[at])).ending_at(&rows[at]));
        }
        let is_named = |row: &Record| hints.names_in(row) * 2 > row.filled().count().max(2);
        if rows.first().is_none_or(|first| hints.headless && !is_named(first)) {
            return unnamed;
        }
        let filled = |row: &Record| row.filled().count();
        let mut best = (0, hints.names_in(&rows[0]));
        for (at, row) in rows.iter().enumerate().take(TITLE_ROWS).skip(1) {
            let names = hints.names_in(row);
            let is_title = |above: &Record| filled(above) * 2 <= filled(row);
            // A row of data may hold a word or two that could be a column's name.
            let is_wordy = names * 2 >= filled(row)
                || !row.filled().any(is_number) && !is_data(row, &rows[at + 1..]);
            let outranks = names >= 2 && is_wordy && (best.1 == 0 || is_hints(&rows[best.0]));
            if names > best.1 && (outranks || rows[..at].iter().all(is_title)) {
                best = (at, names);
            }
        }
        let at = match best {
            (_, 0) => rows.iter().position(|row| filled(row) > 1).unwrap_or(0),
            (at, _) => at,
        };
        let (header, below) = (&rows[at], &rows[at + 1..]);
        let mut names = names_of(header);
        let is_one_wider = |row: &Record| row.extent() == header.width() + 1;
        if row_names && !below.is_empty() && below.iter().all(is_one_wider) {
            names.insert(0, String::new());
        } else if best.1 == 0 && is_data(header, below) || is_reused(header, below) {
            return unnamed;
        }
        // A spreadsheet saves columns of notes that have no name.
        names.resize(names.len().max(width.min(header.width())), String::new());
        match below.split_first() {
            Some((second, data)) if continues(header, second, data, hints) => {
                Self::given(joined(&names, second)).ending_at(second)
            }
            _ => Self::given(names).ending_at(header),
        }
    }

    fn ending_at(self, row: &Record) -> Self {
        Self { line: row.line, ..self }
    }
}

fn names_of(header: &Record) -> Vec<String> {
    header.iter().take(header.extent()).map(Into::into).collect()
}

fn is_number(cell: &str) -> bool {
    Number::parse(cell).is_some()
}

/// Whether a row explains the columns, as the templates of marketplaces have one do.
fn is_hints(row: &Record) -> bool {
    let is_hint = |cell: &&str| {
        let word = cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        cell.starts_with(['#', '(', '[']) || among(word, "required optional mandatory")
    };
    row.filled().filter(is_hint).count() * 2 > row.filled().count().max(2)
}

/// Whether the row under a header belongs to it: a row of hints, or one with words over numbers
/// that names no thing of its own.
fn continues(header: &Record, row: &Record, data: &[Record], hints: &Hints) -> bool {
    let is_over_numbers = |at: usize| {
        let mut cells =
            data.iter().map(|below| below.get(at)).filter(|cell| !is_missing(cell)).peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    let is_label = |cell: &str| {
        !is_missing(cell)
            && !is_number(cell)
            && unpriced(cell).is_none()
            && Stock::read(cell).is_none()
    };
    let labels =
        (0..row.width()).filter(|&at| is_label(row.get(at)) && is_over_numbers(at)).count();
    let is_section = row.extent() == 1;
    let is_nameless =
        [header.get(0), ""].contains(&row.get(0)) || hints.names_in(row) * 2 > row.filled().count();
    !row.filled().any(is_number) && (is_hints(row) || labels > 0 && is_nameless && !is_section)
}

/// The names of a header of two rows. One that spans several columns takes each's name in brackets.
fn joined(names: &[String], second: &Record) -> Vec<String> {
    let name = |at: usize| names.get(at).map_or("", String::as_str);
    let join = |at: usize| {
        let above = (0..=at).rev().map(name).find(|name| !name.is_empty()).unwrap_or_default();
        let is_spanning =
            name(at).is_empty() || name(at + 1).is_empty() && !second.get(at + 1).is_empty();
        match second.get(at) {
            below if below.is_empty() || below == above || is_hints(second) => name(at).to_owned(),
            below if above.is_empty() => below.to_owned(),
            below if is_spanning || currency::of_word(below).is_some() => {
                format!("{above} ({below})")
            }
            _ => above.to_owned(),
        }
    };
    (0..names.len().max(second.extent())).map(join).collect()
}

/// Whether a row that names no known column looks like those under it.
fn is_data(row: &Record, below: &[Record]) -> bool {
    let numbers = row.filled().filter(|cell| is_number(cell) || is_missing(cell)).count();
    let recurs = |cell: &str| below.iter().any(|other| other.filled().any(|held| held == cell));
    // pandas numbers the columns that have no names.
    let counts_up =
        row.filled().zip(0..).all(|(cell, at)| cell.parse() == Ok(at)) && row.extent() > 1;
    if counts_up && (row.get(0).is_empty() || below.iter().all(|other| other.get(0).contains('.')))
    {
        return false;
    }
    is_number(row.get(0))
        || numbers == row.filled().count()
        || row.filled().take(50).any(recurs)
        || below.iter().filter(|other| other.extent() > row.width()).count() * 10 > below.len()
}

/// Whether all of a row's cells are values in other rows, as in baskets of "item1" and "item2".
fn is_reused(row: &Record, below: &[Record]) -> bool {
    let others = || below.iter().filter(|other| !other.iter().eq(row.iter()));
    row.extent() > 1
        && row.filled().all(|cell| others().any(|other| other.filled().any(|held| held == cell)))
}
