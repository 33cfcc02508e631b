//! What a table holds, and what each of its columns means.

mod detect;
mod field;
mod formats;
mod names;
mod shops;

use clap::ValueEnum;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::key;
use super::error::{Fault, Result, quote};
use super::table::Table;
use super::{ImportOptions, TableKind};
use crate::data::source::whole_id;
pub use detect::{is_known_name, layout};
pub use field::Field;
use formats::{Attributes, Format};

/// A format laid over the columns of one table.
pub struct Layout {
    pub format: &'static Format,
    /// By field.
    columns: Vec<Vec<usize>>,
    pub attributes: Vec<usize>,
    /// The columns that repeat the header of a field with one value, and are not read.
    pub repeats: Vec<usize>,
    /// The columns' names, or their numbers where they have none.
    pub names: Vec<String>,
    keys: Vec<Vec<String>>,
}

impl Layout {
    /// Fails if `--map` names a field that the format lacks or a column that the table lacks.
    fn new(format: &'static Format, table: &Table, options: &ImportOptions) -> Result<Self> {
        let given = &table.heading.names;
        let shown = |(at, name): (usize, &String)| match name.is_empty() {
            true => format!("column {}", at + 1),
            false => name.clone(),
        };
        let mut layout = Self {
            format,
            columns: vec![Vec::new(); Field::COUNT],
            attributes: Vec::new(),
            repeats: Vec::new(),
            names: given.iter().enumerate().map(shown).collect(),
            keys: given.iter().map(|name| names::keys(name)).collect(),
        };
        let mut settled = Vec::new();
        for pair in &options.map {
            let (field, column) = layout.mapped(pair)?;
            layout.columns[field as usize].extend(column);
            settled.push(field);
        }
        let mut shared = Vec::new();
        for &(field, known) in format.fields.iter().filter(|field| !settled.contains(&field.0)) {
            let free = (0..given.len()).filter(|&column| layout.field_of(column).is_none());
            let ranked = free.filter_map(|at| Some((names::rank(&layout.keys[at], known)?, at)));
            let mut ranked: Vec<_> = ranked.collect();
            if field == Field::Category && (layout.has(Field::Level) || !options.class.is_empty()) {
                ranked.retain(|found| !found.0.1.starts_with('?'));
            }
            ranked.sort_unstable();
            ranked.truncate(if field.takes_many() { usize::MAX } else { 1 });
            for ((_, name), column) in ranked {
                layout.columns[field as usize].push(column);
                shared.extend(name.starts_with('?').then_some(column));
            }
        }
        if format.kind == TableKind::Products && !settled.contains(&Field::Id) {
            layout.find_id(table);
        }
        if format.kind == TableKind::Products {
            layout.judge_by_cells(table, &settled, &mut shared);
        }
        layout.order_levels(table, settled.contains(&Field::Level));
        if format.kind == TableKind::Orders && !settled.contains(&Field::Name) {
            layout.find_product_name(table);
        }
        layout.find_repeats(&shared);
        let is_attribute = |&column: &usize| {
            let keys = &layout.keys[column];
            let is_wanted = match format.attributes {
                Attributes::Only(kept) => names::is_among(keys, kept),
                Attributes::AllBut(left) => !names::is_among(keys, left),
            };
            // A first column with no name numbers the rows.
            let is_index = column == 0 && table.heading.is_given && given[0].is_empty();
            is_wanted
                && !is_index
                && !layout.repeats.contains(&column)
                && (layout.field_of(column).is_none() || shared.contains(&column))
        };
        layout.attributes = (0..given.len()).filter(is_attribute).collect();
        Ok(layout)
    }

    fn mapped(&self, pair: &str) -> Result<(Field, Option<usize>)> {
        let (name, column) = pair.split_once('=').ok_or_else(|| {
            Fault::unrecognised(format!("--map {} is not of the form FIELD=COLUMN", quote(pair)))
        })?;
        let fields = || self.format.fields.iter().map(|field| field.0);
        let by_name = fields().find(|field| key(&field.name()) == key(name));
        let mut by_synonym =
            self.format.fields.iter().filter(|f| names::is_among(&[key(name)], f.1));
        let field = by_name.or_else(|| Some(by_synonym.next()?.0)).ok_or_else(|| {
            Fault::unrecognised(format!(
                "{} is no field of {}, which has {}; --as KIND chooses another kind",
                quote(name),
                self.format.title,
                fields().map(Field::name).collect::<Vec<_>>().join(", ")
            ))
        })?;
        if column.is_empty() {
            return Ok((field, None));
        }
        let numbered = column.parse().ok().filter(|at| (1..=self.names.len()).contains(at));
        let found = (self.names.iter().position(|name| name == column))
            .or_else(|| self.names.iter().position(|name| key(name) == key(column)))
            .or(numbered.map(|at: usize| at - 1));
        let missing = || format!("there is no column {}; {}", quote(column), self.listed());
        Ok((field, Some(found.ok_or_else(|| Fault::unrecognised(missing()))?)))
    }

    /// Takes a column such as `laptop_ID`, or R's row names, for the id if it can be one.
    fn find_id(&mut self, table: &Table) {
        const OF_OTHERS: &str = "brand* category* vendor* supplier* manufacturer* seller* store*";
        let can_be_id = |&(at, name): &(usize, &String)| {
            let says_id =
                ["_id", " id", "-id"].iter().any(|end| name.to_lowercase().ends_with(end))
                    || name.ends_with("Id")
                    || name.ends_with("ID") && name.contains(char::is_lowercase);
            // A table has its id first, but the members of a JSON object have no order.
            (at == 0 || table.is_keyed() && !name.contains('.'))
                && (says_id || name.is_empty() && !self.has(Field::Name))
                && !names::is_among(&self.keys[at], OF_OTHERS)
                && self.field_of(at).is_none()
                && distinct(table, at) == table.sample.len()
        };
        if table.heading.is_given && !self.has(Field::Id) {
            let found = table.heading.names.iter().enumerate().find(can_be_id);
            self.columns[Field::Id as usize].extend(found.map(|found| found.0));
        }
    }

    /// In orders, a bare `name` may be the buyer's; not so if it differs within an order.
    fn find_product_name(&mut self, table: &Table) {
        let name = self.column_named("name title").filter(|&at| self.field_of(at).is_none());
        let Some((name, &order)) = name.zip(self.columns(Field::OrderId).first()) else { return };
        let mut first_names = FxHashMap::default();
        let mut named = table.sample.iter().filter(|row| !row.get(name).is_empty());
        if !self.has(Field::Name)
            && named.any(|row| {
                *first_names.entry(row.get(order)).or_insert(row.get(name)) != row.get(name)
            })
        {
            self.columns[Field::Name as usize].push(name);
        }
    }

    /// A second column under a field's header adds to a list, but must not shadow a single value.
    fn find_repeats(&mut self, shared: &[usize]) {
        for &field in Field::value_variants() {
            let Some(&first) = self.columns(field).first().filter(|at| !shared.contains(at)) else {
                continue;
            };
            let is_repeat = |&at: &usize| {
                self.names[at].eq_ignore_ascii_case(&self.names[first])
                    && self.field_of(at).is_none()
            };
            let repeats: Vec<_> = (0..self.names.len()).filter(is_repeat).collect();
            match field {
                Field::Category | Field::Need | Field::IsA => {
                    self.columns[field as usize].extend(repeats)
                }
                _ => self.repeats.extend(repeats),
            }
        }
    }

    /// Settles the names that mean different things in different shops.
    fn judge_by_cells(&mut self, table: &Table, settled: &[Field], shared: &mut Vec<usize>) {
        let cells = |at: usize| {
            table.sample.iter().map(move |row| row.get(at)).filter(|cell| !cell.is_empty())
        };
        // A quantity may be the stock or "6 x 33 cl".
        let counts = self.column_named("quantity").filter(|&at| self.field_of(at).is_none());
        let counts = counts.filter(|&at| cells(at).all(|cell| cell.parse::<i32>().is_ok()));
        if !self.has(Field::Stock) && !settled.contains(&Field::Stock) {
            self.columns[Field::Stock as usize].extend(counts);
            shared.extend(counts);
        }
        // A parent may be a product or a category.
        let ids: FxHashSet<_> = self.columns(Field::Id).iter().flat_map(|&at| cells(at)).collect();
        let is_product = |&at: &usize| {
            !names::is_among(&self.keys[at], "parent parentid")
                || cells(at).any(|cell| ids.contains(cell) || ids.contains(whole_id(cell)))
        };
        if !settled.contains(&Field::VariantOf) {
            self.columns[Field::VariantOf as usize].retain(is_product);
        }
    }

    /// Puts the broadest level first. A category beside levels is one of them.
    fn order_levels(&mut self, table: &Table, is_given: bool) {
        if is_given || !self.has(Field::Level) {
            return;
        }
        let mut levels = std::mem::take(&mut self.columns[Field::Level as usize]);
        for field in [Field::Category, Field::Path] {
            let is_step = |&mut at: &mut usize| {
                names::is_among(&self.keys[at], "category categoryname productcategory")
                    && !table.sample.iter().any(|row| row.get(at).contains(['>', ';', '|']))
            };
            levels.extend(self.columns[field as usize].extract_if(.., is_step));
        }
        const DEPTHS: &str = "department maincategory category categoryname productcategory aisle \
            subcategory subcategory# subsubcategory";
        let depth = |&at: &usize| {
            (names::rank(&self.keys[at], DEPTHS).map(|found| found.0.1), self.keys[at][0].clone())
        };
        levels.sort_by_key(depth);
        // Some number their levels from the bottom; a broad level never has the more values.
        let is_full = |&at: &usize| table.sample.iter().all(|row| !row.get(at).is_empty());
        let counts: Vec<_> = levels.iter().map(|&at| distinct(table, at)).collect();
        let is_numbered = levels.iter().all(|at| depth(at).0.is_none());
        if is_numbered && levels.iter().all(is_full) && counts.is_sorted_by(|a, b| a > b) {
            levels.reverse();
        }
        self.columns[Field::Level as usize] = levels;
    }

    #[inline]
    pub fn columns(&self, field: Field) -> &[usize] {
        &self.columns[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns(field).is_empty()
    }

    pub fn field_of(&self, column: usize) -> Option<Field> {
        Field::value_variants().iter().copied().find(|&field| self.columns(field).contains(&column))
    }

    /// Whether the format shows shoppers the attribute of this name.
    pub fn is_public(&self, name: &str) -> bool {
        names::is_among(&names::keys(name), self.format.public)
    }

    /// The first column that goes by one of these names.
    pub fn column_named(&self, known: &str) -> Option<usize> {
        self.keys.iter().position(|keys| names::is_among(keys, known))
    }

    /// The first group of required fields of which none has a column.
    fn lacks(&self) -> Option<Field> {
        let mut groups = self.format.required.iter();
        groups.find(|group| !group.iter().any(|&field| self.has(field))).map(|group| group[0])
    }

    fn listed(&self) -> String {
        let names: Vec<_> = self.names.iter().take(12).map(|name| quote(name)).collect();
        let more = if self.names.len() > names.len() { ", …" } else { "" };
        format!("the columns are {}{more}", names.join(", "))
    }
}

fn distinct(table: &Table, column: usize) -> usize {
    table.sample.iter().map(|row| row.get(column)).collect::<FxHashSet<_>>().len()
}
