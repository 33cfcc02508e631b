//! What a table's layout leaves unread that the user may have meant to be read.

use super::{Field, Format, Holds, Layout, MAIN_FIELDS, suits};
use crate::ingest::import::ImportOptions;
use crate::ingest::import::error::quote;
use crate::ingest::import::table::Table;

impl Layout {
    /// Repeated headers, and columns that look like a field that has none.
    pub fn warnings(&self, table: &Table, options: &ImportOptions) -> Vec<String> {
        let repeat = |&at: &usize| {
            let (number, name) = (at + 1, quote(&self.names[at]));
            format!(
                "column {number} repeats the header {name}, and is not read; rename it, or add `map=FIELD={number}`"
            )
        };
        let is_missing = |field: &Field| {
            let stand_ins: &[_] = match field {
                Field::Category => &[Field::Level, Field::ProductType],
                Field::Stock => &[Field::Availability],
                _ => &[],
            };
            self.format.holds == Holds::Products
                && !(self.has(*field) || self.has_any(stand_ins) || self.mapped.contains(field))
                && (*field != Field::Category || options.class.is_empty())
        };
        let missing = |field: Field| {
            let name = field.name();
            // A file that has nothing but what is read, such as one of links, lacks the field on purpose.
            let is_fuller =
                self.has(Field::Price) || field == Field::Price && self.fields.contains(&None);
            if let Some(advice) = self.format.without.get(&field).filter(|_| is_fuller) {
                return Some(format!("the {name} is unknown: {advice}"));
            }
            let resembles = &Format::named("products").resembles[&field];
            let may_hold = |&at: &usize| {
                self.fields[at].is_none()
                    && suits::may_hold(table, field, at, resembles.has(&self.keys[at]))
            };
            let alike =
                (0..self.names.len()).filter(may_hold).take(5).map(|at| quote(&self.names[at]));
            let alike =
                Some(alike.collect::<Vec<_>>().join(" or ")).filter(|list| !list.is_empty())?;
            Some(format!(
                "no column is read as the {name}; if {alike} gives it, add `map={name}=COLUMN`"
            ))
        };
        let missing = MAIN_FIELDS.into_iter().filter(is_missing).filter_map(missing);
        self.repeats.iter().map(repeat).chain(missing).collect()
    }
}
