//! Section headings and footnotes: rows of one cell that are no data.

use super::Sheet;
use crate::ingest::import::layout::{Field, Holds};
use crate::ingest::import::table::Record;

/// What tells a word or a sentence from an id, and a heading from a name.
fn shape(cell: &str, is_id: bool) -> [bool; 4] {
    let is_capitals = !cell.contains(char::is_lowercase) && cell.contains(char::is_uppercase);
    let has_digit = cell.contains(|c: char| c.is_ascii_digit());
    let is_marked = cell.ends_with([':', '.']) || cell.starts_with(['*', '-', '=', '(']);
    [is_marked, is_capitals && !has_digit, is_id && has_digit, is_id && cell.contains(' ')]
}

/// Tells a lone cell that is unlike the ids or names of the full rows.
pub struct Notes {
    key: Option<(usize, bool)>,
    shapes: Vec<[bool; 4]>,
}

impl Notes {
    pub fn new(sheet: &Sheet) -> Self {
        let layout = sheet.layout;
        let is_wide = match layout.format.holds {
            Holds::Products => layout.has_any(&[Field::Name, Field::Price, Field::Stock]),
            holds => matches!(holds, Holds::Orders | Holds::Stock | Holds::Needs),
        };
        let full = || sheet.table.sample.iter().filter(|row| row.filled().nth(1).is_some());
        let key =
            [Field::OrderId, Field::Id, Field::Sku, Field::Name].into_iter().find_map(|field| {
                let column = *layout.columns(field).first()?;
                full()
                    .any(|row| !row.get(column).is_empty())
                    .then_some((column, field != Field::Name))
            });
        let key = key.filter(|_| is_wide && !sheet.table.is_keyed());
        let shapes = key
            .into_iter()
            .flat_map(|(at, is_id)| full().map(move |row| shape(row.get(at), is_id)));
        let mut shapes: Vec<_> = shapes.collect();
        shapes.sort_unstable();
        shapes.dedup();
        Self { key, shapes }
    }

    /// The text of a row that is a heading or a note.
    #[inline]
    pub fn text<'a>(&self, record: &'a Record) -> Option<&'a str> {
        let (column, is_id) = self.key?;
        let mut cells = record.filled();
        let cell = cells.next().filter(|_| cells.next().is_none())?;
        let is_odd = record.get(column).is_empty() || !self.shapes.contains(&shape(cell, is_id));
        let is_words = cell.contains(char::is_alphabetic)
            && (cell.contains(' ') || !cell.contains(|c: char| c.is_ascii_digit()));
        (is_odd && is_words).then_some(cell)
    }
}
