//! What the reading of one file builds up: its source, its counts and its warnings.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::ImportOptions;
use super::error::{Fault, Result, Scope, quote};
use crate::data::rdf::vocab::{rdf, schema};
use crate::data::rdf::{Document, TermId, Terms, iri};
use crate::data::source::Source;

/// How many cases of one warning are named.
const NAMED: usize = 5;
/// How many skipped rows are named one by one.
const NAMED_ROWS: usize = 100;
const SKIPPED: &str = "bad row skipped/bad rows skipped";

/// How one column of a table was read.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct ColumnUse {
    /// Its name in the header.
    pub column: String,
    /// A field, `attribute`, or `not read`.
    pub read_as: String,
    /// Its cells in the first rows; none for a column that is not read.
    pub first_rows: Vec<String>,
}

/// One file, read.
pub struct Imported {
    pub source: Source,
    /// What the file was taken to be, with its counts, in one line.
    pub summary: String,
    pub warnings: Vec<String>,
    /// How the columns of its tables were read.
    pub columns: Vec<ColumnUse>,
    pub(super) is_empty_table: bool,
}

impl Imported {
    pub(super) fn absorb(&mut self, later: Self) {
        self.source.absorb(later.source);
        self.summary = format!("{}; {}", self.summary, later.summary);
        self.warnings.extend(later.warnings);
        self.columns.extend(later.columns);
    }
}

#[derive(Default)]
pub struct Output {
    pub source: Source,
    /// The line that new statements come from.
    pub line: u32,
    pub warnings: Vec<String>,
    pub columns: Vec<ColumnUse>,
    pub is_table: bool,
    /// How many products with no id have had each name, on any sheet.
    pub numbered_names: FxHashMap<String, u32>,
    file_name: String,
    scratch: String,
    /// Each warning that may recur, with its count and its first cases.
    repeated: Vec<(&'static str, usize, Vec<String>)>,
    counts: Vec<(&'static str, usize)>,
    /// By the address of the constant, which is cheaper to hash than its text.
    vocabulary: FxHashMap<(usize, usize), TermId>,
    /// By cell, which saves encoding a long path for every product.
    categories: FxHashMap<String, TermId>,
    /// By term: whether a row has defined it.
    defined: Vec<bool>,
    /// By term: the hash of a product's name, or 0.
    names: Vec<u32>,
}

impl Output {
    pub fn new(name: String, file_name: &str) -> Self {
        let source = Source { name, ..Source::default() };
        Self { source, file_name: file_name.into(), ..Self::default() }
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// The file's name without its extensions.
    pub fn stem(&self) -> &str {
        self.file_name.split('.').next().unwrap_or_default()
    }

    pub fn document(&mut self) -> &mut Document {
        &mut self.source.document
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.source.document.terms
    }

    pub fn constant(&mut self, iri: &'static str) -> TermId {
        let known = self.vocabulary.entry((iri.as_ptr() as usize, iri.len()));
        *known.or_insert_with(|| self.source.document.terms.iri(iri))
    }

    pub fn mint(&mut self, namespace: &str, id: &str) -> TermId {
        iri::mint_into(namespace, id, &mut self.scratch);
        self.source.document.terms.iri(&self.scratch)
    }

    pub fn category(&mut self, cell: &str) -> TermId {
        if let Some(&class) = self.categories.get(cell) {
            return class;
        }
        let class = self.mint(iri::CATEGORY, cell);
        self.categories.insert(cell.into(), class);
        class
    }

    pub fn state(&mut self, subject: TermId, predicate: &'static str, object: TermId) {
        let predicate = self.constant(predicate);
        self.source.document.push(subject, predicate, object, self.line);
    }

    pub fn state_constant(&mut self, subject: TermId, predicate: &'static str, iri: &'static str) {
        let object = self.constant(iri);
        self.state(subject, predicate, object);
    }

    /// States nothing for an empty text.
    pub fn state_text(&mut self, subject: TermId, predicate: &'static str, text: &str) {
        if !text.is_empty() {
            let object = self.terms().string(text);
            self.state(subject, predicate, object);
        }
    }

    pub fn state_typed(
        &mut self,
        subject: TermId,
        predicate: &'static str,
        value: impl Display,
        of: &str,
    ) {
        self.scratch.clear();
        write!(self.scratch, "{value}").expect("a string takes any text");
        let object = self.source.document.terms.typed(&self.scratch, of);
        self.state(subject, predicate, object);
    }

    /// Links to whatever a cell calls, in this file or another.
    pub fn state_reference(&mut self, subject: TermId, predicate: &'static str, cell: &str) {
        if !cell.is_empty() {
            let object = self.mint(iri::REFERENCE, cell);
            self.state(subject, predicate, object);
        }
    }

    /// The thing of this id that a row has defined.
    pub fn find(&self, namespace: &str, id: &str) -> Option<TermId> {
        let term = self.source.document.terms.find_iri(&iri::mint(namespace, id));
        term.filter(|&term| self.is_defined(term))
    }

    pub fn is_defined(&self, term: TermId) -> bool {
        self.defined.get(term.index()) == Some(&true)
    }

    /// Gives a row's subject its type and counts it, or warns that an earlier row had the same id.
    pub fn define(&mut self, subject: TermId, kind: &'static str, noun: &'static str) {
        self.state_constant(subject, rdf::TYPE, kind);
        if self.is_defined(subject) {
            let id = iri::local_name(self.terms().text(subject)).into_owned();
            return self.warn("an id is repeated, and its rows are merged", &id);
        }
        self.defined.resize(self.defined.len().max(subject.index() + 1), false);
        self.defined[subject.index()] = true;
        self.count(noun, 1);
    }

    /// As [`Output::define`]. Returns false if an earlier row gave the id to a product of another name,
    /// since the two must not be blended.
    pub fn define_product(&mut self, product: TermId, name: &str, noun: &'static str) -> bool {
        self.names.resize(self.names.len().max(product.index() + 1), 0);
        let hash = if name.is_empty() { 0 } else { xxh3_64(name.as_bytes()) as u32 | 1 };
        let held = &mut self.names[product.index()];
        if *held == 0 || hash == 0 || *held == hash {
            *held |= hash;
            self.define(product, schema::PRODUCT, noun);
            return true;
        }
        // Validation finds a repeated id by this statement.
        self.state_constant(product, rdf::TYPE, schema::PRODUCT);
        let id = iri::local_name(self.terms().text(product)).into_owned();
        self.warn("an id is repeated with another name, and the later row is left out", &id);
        false
    }

    /// Fails with a fault, unless it is a row's and the user has asked to skip those.
    pub fn reject(&mut self, fault: Fault, options: &ImportOptions) -> Result<()> {
        if fault.scope != Scope::Row || !options.skip_bad_rows {
            return Err(fault);
        }
        self.count(SKIPPED, 1);
        if self.counts.iter().any(|&(noun, count)| noun == SKIPPED && count <= NAMED_ROWS) {
            self.warnings.push(format!("line {} is skipped: {}", fault.line, fault.cause));
        }
        Ok(())
    }

    /// Adds to the summary. `noun` is the singular and the plural, with a slash between.
    pub fn count(&mut self, noun: &'static str, more: usize) {
        match self.counts.iter_mut().find(|count| count.0 == noun) {
            Some(count) => count.1 += more,
            None => self.counts.push((noun, more)),
        }
    }

    pub fn recount(&mut self, noun: &'static str, count: usize) {
        self.counts.iter_mut().filter(|count| count.0 == noun).for_each(|count| count.1 = 0);
        self.count(noun, count);
    }

    /// Notes something doubtful on the current line. Cases of one kind share a warning.
    pub fn warn(&mut self, what: &'static str, text: &str) {
        let known = self.repeated.iter().position(|held| held.0 == what);
        let at = known.unwrap_or_else(|| {
            self.repeated.push((what, 0, Vec::new()));
            self.repeated.len() - 1
        });
        let (_, count, cases) = &mut self.repeated[at];
        *count += 1;
        if cases.len() < NAMED {
            cases.push(format!("{} (line {})", quote(text), self.line));
        }
    }

    /// `label` is the file as the user named it, and `description` what it was taken to be.
    pub fn finish(mut self, label: &str, description: &str) -> Imported {
        for (what, count, cases) in self.repeated {
            let rest = count - cases.len();
            let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            self.warnings.push(format!("{what}: {}{more}", cases.join(", ")));
        }
        let spell = |&(noun, count): &(&str, usize)| {
            let (one, many) = noun.split_once('/').unwrap_or((noun, noun));
            format!("{count} {}", if count == 1 { one } else { many })
        };
        let counts: Vec<_> = self.counts.iter().filter(|count| count.1 > 0).map(spell).collect();
        let is_empty = self.counts.iter().all(|&(noun, count)| count == 0 || noun == SKIPPED);
        if is_empty {
            self.warnings.push("there is nothing in it".into());
        }
        let counts = if counts.is_empty() { "nothing in it".into() } else { counts.join(", ") };
        Imported {
            source: self.source,
            summary: format!("{description}: {counts}"),
            warnings: self.warnings.iter().map(|warning| format!("{label}: {warning}")).collect(),
            columns: self.columns,
            is_empty_table: is_empty && self.is_table,
        }
    }
}
