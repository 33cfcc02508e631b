//! The columns of a plain table that a header alone does not settle.

use rustc_hash::FxHashMap;

use super::suits::distinct;
use super::{Field, Holds, Layout, Names};
use crate::ingest::import::table::Table;

impl Layout {
    pub(super) fn settle_plain_columns(&mut self, table: &Table) {
        let is_open = |layout: &Self, field| !layout.has(field) && !layout.mapped.contains(&field);
        if self.format.name == "products" && is_open(self, Field::Id) {
            self.find_id(table);
        }
        if self.format.holds == Holds::Orders && is_open(self, Field::Name) {
            self.find_product_name(table);
        }
        if self.has(Field::Level) && !self.mapped.contains(&Field::Level) {
            self.order_levels(table);
        }
    }

    /// Takes a column such as `laptop_ID`, or R's row names, for the id if it can be one.
    fn find_id(&mut self, table: &Table) {
        let of_others =
            Names::new("brand* category* vendor* supplier* manufacturer* seller* store*");
        let can_be_id = |&(at, name): &(usize, &String)| {
            let says_id =
                ["_id", " id", "-id"].iter().any(|end| name.to_lowercase().ends_with(end))
                    || name.ends_with("Id")
                    || name.ends_with("ID") && name.contains(char::is_lowercase);
            // A table has its id first, but the members of a JSON object have no order.
            (at == 0 || table.is_keyed() && !name.contains('.'))
                && (says_id || name.is_empty() && !self.has(Field::Name))
                && !of_others.has(&self.keys[at])
                && self.field_of(at).is_none()
                && distinct(table, at) == table.sample.len()
        };
        let found = table.heading.names.iter().enumerate().find(can_be_id);
        if let Some((column, _)) = found.filter(|_| table.heading.is_given) {
            self.assign(Field::Id, column);
        }
    }

    /// In orders, a bare `name` may be the buyer's; not so if it differs within an order.
    fn find_product_name(&mut self, table: &Table) {
        let name = self.column_named("name title").filter(|&at| self.field_of(at).is_none());
        let Some((name, &order)) = name.zip(self.columns(Field::OrderId).first()) else { return };
        let mut first_names = FxHashMap::default();
        let mut named = table.sample.iter().filter(|row| !row.get(name).is_empty());
        if named
            .any(|row| *first_names.entry(row.get(order)).or_insert(row.get(name)) != row.get(name))
        {
            self.assign(Field::Name, name);
        }
    }

    /// Puts the broadest level first. A category beside levels is one of them.
    fn order_levels(&mut self, table: &Table) {
        let mut levels = std::mem::take(&mut self.columns[Field::Level as usize]);
        let steps = Names::new("category categoryname productcategory");
        for field in [Field::Category, Field::Path] {
            let is_step = |&mut at: &mut usize| {
                steps.has(&self.keys[at])
                    && !table.sample.iter().any(|row| row.get(at).contains(['>', ';', '|']))
            };
            levels.extend(self.columns[field as usize].extract_if(.., is_step));
        }
        let depths = Names::new(
            "department dept maincategory category categoryname productcategory aisle subcategory \
             subcategory# subsubcategory",
        );
        let depth = |&at: &usize| {
            (depths.rank(&self.keys[at]).map(|found| found.0.0), self.keys[at][0].clone())
        };
        levels.sort_by_key(depth);
        // Some number their levels from the bottom; a broad level never has the more values.
        let is_full = |&at: &usize| table.sample.iter().all(|row| !row.get(at).is_empty());
        let counts: Vec<_> = levels.iter().map(|&at| distinct(table, at)).collect();
        let is_numbered = levels.iter().all(|at| depth(at).0.is_none());
        if is_numbered && levels.iter().all(is_full) && counts.is_sorted_by(|a, b| a > b) {
            levels.reverse();
        }
        levels.iter().for_each(|&at| self.fields[at] = Some(Field::Level));
        self.columns[Field::Level as usize] = levels;
    }
}
