//! Finds the header under any title rows, or finds that there is none.

use super::Record;
use crate::data::number::Number;
use crate::ingest::import::cells::is_missing;

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 20;

/// What the caller knows of the table.
pub struct Hints<'a> {
    /// Whether a cell is a column name that means something.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// The first row is data, unless most of its cells are names.
    pub headless: bool,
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
            let outranks = best.1 == 0 && names >= 2 && names * 2 >= filled(row);
            if names > best.1 && (outranks || rows[..at].iter().all(is_title)) {
                best = (at, names);
            }
        }
        let at = match best {
            (_, 0) => rows.iter().position(|row| filled(row) > 1).unwrap_or(0),
            (at, _) => at,
        };
        let (header, below) = (&rows[at], &rows[at + 1..]);
        let mut names: Vec<String> = header.iter().take(header.extent()).map(Into::into).collect();
        let is_one_wider = |row: &Record| row.extent() == header.width() + 1;
        if row_names && !below.is_empty() && below.iter().all(is_one_wider) {
            names.insert(0, String::new());
        } else if best.1 == 0 && is_data(header, below) || is_reused(header, below) {
            return unnamed;
        }
        // A spreadsheet saves columns of notes that have no name.
        names.resize(names.len().max(width.min(header.width())), String::new());
        Self { names, line: header.line, is_given: true }
    }
}

/// Whether a row that names no known column looks like those under it.
fn is_data(row: &Record, below: &[Record]) -> bool {
    let is_number = |cell: &str| Number::parse(cell).is_some();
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
