//! What a table holds, and what each of its columns means.

mod detect;
mod field;
mod format;
mod names;
mod plain;
mod suits;
mod warnings;

use std::cell::RefCell;
use std::collections::BTreeMap;

use strum::VariantArray;

use super::ImportOptions;
use super::cells::{Separators, key};
use super::error::{Fault, Result, quote};
use super::table::Table;
pub use detect::{is_known_name, layout};
pub use field::{Field, State};
pub use format::{Format, Holds, UnknownTableKind, Variants};
use names::Names;

/// What a load of products reports on. A platform's export that lacks one of these may have it under
/// a plain table's name.
const MAIN_FIELDS: [Field; 4] = [Field::Name, Field::Category, Field::Price, Field::Stock];

/// A format laid over the columns of one table.
pub struct Layout {
    pub format: &'static Format,
    /// By field.
    columns: Vec<Vec<usize>>,
    /// By state.
    states: Vec<Vec<StateTest>>,
    pub attributes: Vec<usize>,
    /// The columns of each option's name and value, and of whether it is shown.
    pub options: Vec<[Option<usize>; 3]>,
    /// The columns that repeat the header of a field with one value, and are not read.
    repeats: Vec<usize>,
    /// The columns' names, or their numbers where they have none.
    pub names: Vec<String>,
    /// By column.
    pub separators: Vec<Separators>,
    keys: Vec<Vec<String>>,
    fields: Vec<Option<Field>>,
    /// Whether a field's column is an attribute as well.
    is_shared: Vec<bool>,
    /// The fields whose columns the user chose.
    mapped: Vec<Field>,
}

/// A column that can put a row in a state, with the values that do.
struct StateTest {
    column: usize,
    values: &'static Names,
    /// Such a column seldom changes from one row to the next.
    last: RefCell<Option<(String, bool)>>,
}

impl StateTest {
    fn passes(&self, cell: &str) -> bool {
        let mut last = self.last.borrow_mut();
        last.take_if(|last| last.0 != cell);
        last.get_or_insert_with(|| (cell.into(), self.values.has_cell(cell))).1
    }
}

/// The field that a property of this name gives, as a column of a plain table would.
pub fn field_of_property(name: &str) -> Option<Field> {
    let (fields, key) = (&Format::named("products").fields, [key(name)]);
    let is_named = |field: &Field| {
        fields[field].rank(&key).is_some_and(|(_, name)| !name.is_shared && !name.is_weak)
    };
    [Field::Name, Field::Price, Field::Stock].into_iter().find(is_named)
}

impl Layout {
    /// Fails if `map` names a field that the format lacks or a column that the table lacks.
    fn new(format: &'static Format, table: &Table, options: &ImportOptions) -> Result<Self> {
        let given = &table.heading.names;
        let shown = |(at, name): (usize, &String)| match name.is_empty() {
            true => format!("column {}", at + 1),
            false => name.clone(),
        };
        let mut layout = Self {
            format,
            columns: vec![Vec::new(); Field::VARIANTS.len()],
            states: Vec::new(),
            attributes: Vec::new(),
            options: Vec::new(),
            repeats: Vec::new(),
            names: given.iter().enumerate().map(shown).collect(),
            separators: Vec::new(),
            keys: detect::keys(format, table),
            fields: vec![None; given.len()],
            is_shared: vec![false; given.len()],
            mapped: Vec::new(),
        };
        for pair in &options.map {
            let (field, column) = layout.read_mapping(pair)?;
            column.into_iter().for_each(|column| layout.assign(field, column));
            layout.mapped.push(field);
        }
        for (&field, names) in &format.fields {
            layout.choose(table, field, names, |is_shared| {
                // A type is the category only for want of any other.
                !is_shared || field != Field::Category || options.class.is_empty()
            });
        }
        if format.holds == Holds::Products {
            for field in MAIN_FIELDS {
                if !layout.has(field) {
                    layout.choose(
                        table,
                        field,
                        &Format::named("products").fields[&field],
                        |shared| !shared,
                    );
                }
            }
        }
        layout.settle_plain_columns(table);
        layout.find_repeats();
        Ok(layout)
    }

    fn assign(&mut self, field: Field, column: usize) {
        self.columns[field as usize].push(column);
        self.fields[column].get_or_insert(field);
    }

    /// Gives a field the free column with the best name that its cells bear out.
    fn choose(
        &mut self,
        table: &Table,
        field: Field,
        names: &Names,
        allows: impl Fn(bool) -> bool,
    ) {
        if self.mapped.contains(&field) {
            return;
        }
        let is_judged = matches!(self.format.holds, Holds::Products | Holds::Stock);
        let has_levels = field == Field::Category && self.has(Field::Level);
        let free = (0..self.names.len()).filter(|&at| self.fields[at].is_none());
        let mut found: Vec<_> = (free.filter_map(|at| Some((names.rank(&self.keys[at])?, at))))
            .filter(|&((_, name), at)| {
                allows(name.is_shared)
                    && !(name.is_shared && has_levels)
                    && (!is_judged || self.is_borne_out(table, field, at, name.is_weak))
            })
            .collect();
        let is_empty_id = |at| field == Field::Id && is_judged && suits::is_empty(table, at);
        found.sort_by_key(|&((rank, _), at)| (is_empty_id(at), rank, at));
        // Stock is summed over the columns of one pattern, which are locations.
        let first = found.first().map(|best| best.0.1.pattern());
        let is_summed = field == Field::Stock && first.is_some_and(|best| best.ends_with('*'));
        found.truncate(if field.takes_many() || is_summed { usize::MAX } else { 1 });
        for ((_, name), column) in found {
            self.assign(field, column);
            self.is_shared[column] = name.is_shared;
        }
    }

    fn read_mapping(&self, pair: &str) -> Result<(Field, Option<usize>)> {
        let (name, column) = pair.split_once('=').ok_or_else(|| {
            Fault::unrecognised(format!("`map` takes FIELD=COLUMN, and not {}", quote(pair)))
        })?;
        let fields = || self.format.fields.keys().copied();
        let by_name = fields().find(|field| key(field.name()) == key(name));
        let by_synonym = || fields().find(|field| self.format.fields[field].has(&[key(name)]));
        let field = by_name.or_else(by_synonym).ok_or_else(|| {
            Fault::unrecognised(format!(
                "{} is no field of {}, which has {}; `as=KIND` chooses another kind",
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

    /// A second column under a field's header adds to a list, but must not shadow a single value.
    fn find_repeats(&mut self) {
        for &field in Field::VARIANTS {
            let Some(&first) = self.columns(field).first().filter(|&&at| !self.is_shared[at])
            else {
                continue;
            };
            for at in 0..self.names.len() {
                if self.fields[at].is_none()
                    && self.names[at].eq_ignore_ascii_case(&self.names[first])
                {
                    match field {
                        Field::Category | Field::Need | Field::IsA => self.assign(field, at),
                        _ => self.repeats.push(at),
                    }
                }
            }
        }
    }

    /// Works out how to read the cells, which only the chosen format needs.
    fn prepare(&mut self, table: &Table) {
        let format = self.format;
        let is_attribute = |&at: &usize| {
            // A first column with no name numbers the rows.
            let is_index = at == 0 && table.heading.is_given && table.heading.names[0].is_empty();
            format.attributes.has(&self.keys[at])
                && !is_index
                && !self.repeats.contains(&at)
                && (self.fields[at].is_none() || self.is_shared[at])
        };
        self.attributes = (0..self.names.len()).filter(is_attribute).collect();

        let values = |state| format.when.get(state).into_iter().flatten();
        let tests = |state| {
            let columns = |(&field, names)| {
                self.columns(field).iter().map(move |&column| StateTest {
                    column,
                    values: names,
                    last: RefCell::default(),
                })
            };
            values(state).flat_map(columns).collect()
        };
        self.states = State::VARIANTS.iter().map(tests).collect();

        let mut options = BTreeMap::<Option<u32>, [_; 3]>::new();
        for (part, field) in
            [Field::OptionName, Field::OptionValue, Field::OptionShown].into_iter().enumerate()
        {
            for &at in self.columns(field) {
                let number = self.keys[at][0].trim_matches(|c: char| !c.is_ascii_digit()).parse();
                options.entry(number.ok()).or_default()[part] = Some(at);
            }
        }
        self.options = options.into_values().collect();

        let by_header: Vec<_> =
            format.separators.iter().map(|(to, list)| (Names::new(to), list)).collect();
        let separators = |at: usize| {
            let own = match self.fields[at] {
                Some(field) => format.separators.get(field.name()).map(String::as_str),
                None if self.holds_numbers(at) => Some(""),
                None => {
                    by_header.iter().find(|to| to.0.has(&self.keys[at])).map(|to| to.1.as_str())
                }
            };
            let own = own.or((self.fields[at] == Some(Field::Sku)).then_some(""));
            let list = own.or(format.separators.get("default").map(String::as_str));
            Separators::new(list.unwrap_or(";|"), format.tight_commas)
        };
        self.separators = (0..self.names.len()).map(separators).collect();
    }

    #[inline]
    pub fn columns(&self, field: Field) -> &[usize] {
        &self.columns[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns(field).is_empty()
    }

    pub fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.has(field))
    }

    pub fn field_of(&self, column: usize) -> Option<Field> {
        self.fields.get(column).copied().flatten()
    }

    /// Whether the cells that `cell` gives by column put their row in a state.
    #[inline]
    pub fn is_in<'a>(&self, state: State, cell: impl Fn(usize) -> &'a str) -> bool {
        self.states[state as usize].iter().any(|test| test.passes(cell(test.column)))
    }

    pub fn holds_numbers(&self, column: usize) -> bool {
        self.format.numbers.has(&self.keys[column])
    }

    /// Whether the format takes this name for that of an attribute, and whether shoppers see it.
    pub fn attribute(&self, name: &str) -> Option<bool> {
        let keys = names::keys(name);
        self.format.attributes.has(&keys).then(|| self.format.public.has(&keys))
    }

    pub fn is_public(&self, column: usize) -> bool {
        self.format.public.has(&self.keys[column])
    }

    /// The first column that goes by one of these names.
    pub fn column_named(&self, known: &str) -> Option<usize> {
        let known = Names::new(known);
        self.keys.iter().position(|keys| known.has(keys))
    }

    /// The first group of required fields of which none has a column.
    fn lacks(&self) -> Option<Field> {
        self.format.required.iter().find(|group| !self.has_any(group)).map(|group| group[0])
    }

    fn listed(&self) -> String {
        let names: Vec<_> = self.names.iter().take(12).map(|name| quote(name)).collect();
        let more = if self.names.len() > names.len() { ", …" } else { "" };
        format!("the columns are {}{more}", names.join(", "))
    }
}
