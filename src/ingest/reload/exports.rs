//! Telling a newer export of a catalogue from another file.
//!
//! Taking one for the other would drop products, so the evidence must agree: the same kind of
//! file, mostly the same things under the same names, and the same columns. Less of it is asked
//! where the file's name is that of a second download or of another day's export.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Roles, Statements};
use crate::data::rdf::{Statement, iri};
use crate::ingest::normalise::Role;

/// How many of its things stand for an export when candidates are looked for. A file that shares
/// half of its things misses them all once in four billion times.
const PROBES: usize = 32;
/// The column that stands for having a category, which a table states as a type.
const CATEGORY: &str = "category";

/// A source's statements, with what is known of its file.
pub struct Export<'a> {
    pub name: &'a str,
    kind: &'a str,
    statements: Statements<'a>,
    /// The hash of each thing's id, with the hash of its name or else 0.
    things: OnceLock<FxHashMap<u64, u64>>,
}

impl<'a> Export<'a> {
    pub fn new(name: &'a str, kind: &'a str, statements: Statements<'a>) -> Self {
        Self { name, kind, statements, things: OnceLock::new() }
    }

    /// The hashes of the id and the name that a run of statements gives. The label of a blank node
    /// changes with each export, so its name is its id.
    fn identify(&self, run: &[Statement], roles: &mut Roles) -> Option<(u64, u64)> {
        let terms = self.statements.terms;
        let name = run.iter().find(|said| matches!(roles.of(terms, said), Role::Name(_)));
        let name = name.map_or(0, |said| xxh3_64(terms.text(said.object).as_bytes()));
        match terms.as_iri(run[0].subject) {
            Some(id) if id.starts_with(iri::ATTRIBUTE) => None,
            Some(id) => Some((xxh3_64(id.as_bytes()), name)),
            None => (name != 0).then_some((name, name)),
        }
    }

    fn things(&self) -> &FxHashMap<u64, u64> {
        self.things.get_or_init(|| {
            let (mut things, mut roles) = (FxHashMap::default(), Roles::default());
            for (id, name) in
                self.statements.runs().filter_map(|run| self.identify(run, &mut roles))
            {
                let held: &mut u64 = things.entry(id).or_default();
                *held = name.max(*held);
            }
            things
        })
    }

    /// How many statements each column has about the things that `other` has too. Whether a
    /// product is hidden or sold out is stated only of some, and so is no sign of a column.
    fn columns(&self, other: &Self) -> FxHashMap<&'a str, usize> {
        let (terms, mut roles) = (self.statements.terms, Roles::default());
        let mut columns = FxHashMap::default();
        for run in self.statements.runs() {
            let id = self.identify(run, &mut roles);
            for said in id.filter(|id| other.things().contains_key(&id.0)).map_or(&[][..], |_| run)
            {
                let column = match roles.of(terms, said) {
                    Role::Hidden | Role::Availability => continue,
                    Role::Type if terms.text(said.object).starts_with(iri::CATEGORY) => CATEGORY,
                    _ => terms.text(said.predicate),
                };
                *columns.entry(column).or_default() += 1;
            }
        }
        columns
    }

    /// How many of its things `newer` lacks, and how many it has.
    pub fn dropped_by(&self, newer: &Self) -> (usize, usize) {
        let (old, new) = rayon::join(|| self.things(), || newer.things());
        (old.keys().filter(|id| !new.contains_key(id)).count(), old.len())
    }

    fn is_replaced_by(&self, newer: &Self) -> bool {
        let (dropped, count) = self.dropped_by(newer);
        let shared = count - dropped;
        let names = self.things().iter().filter(|thing| *thing.1 != 0);
        let names = names.filter_map(|(id, name)| Some(name == newer.things().get(id)?));
        let (named, agreed) =
            names.fold((0, 0), |sum, agrees| (sum.0 + 1, sum.1 + usize::from(agrees)));
        // Two departments may both number their products from 1.
        if shared == 0 || shared * 2 < count || agreed * 2 < named {
            return false;
        }
        let (old, new) = rayon::join(|| self.columns(newer), || newer.columns(self));
        let lost = old.iter().filter(|column| !new.contains_key(column.0)).map(|column| column.1);
        let (lost, stated) = (lost.sum::<usize>(), old.values().sum::<usize>());
        let (own, other) = (Path::new(self.name), Path::new(newer.name));
        if is_one_series(self.name, newer.name) {
            // With no names to go by, two folders may well be two warehouses.
            return (named > 0 || own.parent() == other.parent())
                && old.contains_key(CATEGORY) <= new.contains_key(CATEGORY)
                && lost * 5 <= stated;
        }
        named * 2 >= shared
            && old.contains_key(CATEGORY)
            && lost == 0
            && shared * 4 >= count * 3
            && shared * 3 >= newer.things().len() * 2
            && is_for_update(own) == is_for_update(other)
    }
}

/// A file's name without what tells one download or day from another.
fn series(path: &Path) -> String {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"\d{1,4}(?:[-_.]\d{1,2})(?:[-_.]\d{1,4})?(?:[-_ t]?\d+)*|\d{6,}(?:[-_t]\d+)*";
        Regex::new(&format!(r"\(\d+\)|\bcopy\b(?: \d+)?|{date}|[\W_]")).expect("a valid pattern")
    });
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    VARYING.replace_all(&name, "").into()
}

/// Whether a file's name says that it only updates products.
fn is_for_update(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    ["price", "stock", "inventory", "sale", "offer", "update"]
        .iter()
        .any(|word| name.contains(word))
}

/// Puts the files of each series in the order of their numbers, in the places that they had.
pub fn order_by_age<T>(files: Vec<T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let age = |file: &T| {
        let name = Path::new(name(file)).file_name().unwrap_or_default().to_string_lossy();
        let runs = name.split(|c: char| !c.is_ascii_digit());
        let numbers: Vec<u128> = runs.filter_map(|digits| digits.parse().ok()).collect();
        // A timestamp, or else the year, decides before a day or month that is written first.
        (numbers.iter().copied().filter(|&number| number >= 1000).collect::<Vec<_>>(), numbers)
    };
    let places: Vec<_> = files.iter().map(|file| series(Path::new(name(file)))).collect();
    let mut members = FxHashMap::<&str, Vec<T>>::default();
    places
        .iter()
        .zip(files)
        .for_each(|(series, file)| members.entry(series).or_default().push(file));
    for files in members.values_mut() {
        files.sort_by_cached_key(age);
        files.reverse();
    }
    places.iter().filter_map(|series| members.get_mut(series.as_str())?.pop()).collect()
}

/// The exports that count so far, among which each further file looks for its forerunners.
#[derive(Default)]
pub struct Lineage<'a> {
    exports: Vec<&'a Export<'a>>,
    is_replaced: Vec<bool>,
    /// The exports that have each probe, of those that are indexed.
    probes: FxHashMap<u64, Vec<usize>>,
    is_indexed: Vec<bool>,
}

impl<'a> Lineage<'a> {
    /// Adds an export. A source that has a name of the user's choosing, and not a file's, is never
    /// taken for another.
    pub fn add(&mut self, export: &'a Export<'a>) {
        if is_file(export.name) {
            self.exports.push(export);
            self.is_replaced.push(false);
            self.is_indexed.push(false);
        }
    }

    /// Takes out the exports that `newer` replaces, of those that `may_be_replaced` allows.
    pub fn replace_by(
        &mut self,
        newer: &Export,
        may_be_replaced: impl Fn(&str) -> bool,
    ) -> Vec<&'a str> {
        let is_candidate =
            |export: &Export| export.kind == newer.kind && may_be_replaced(export.name);
        let mut any = false;
        for (at, export) in self.exports.iter().enumerate() {
            if self.is_replaced[at] || !is_file(newer.name) || !is_candidate(export) {
                continue;
            }
            any = true;
            if !std::mem::replace(&mut self.is_indexed[at], true) {
                // The order of a table of hashes is as good as random.
                let probes = export.things().keys().take(PROBES);
                probes.for_each(|&probe| self.probes.entry(probe).or_default().push(at));
            }
        }
        if !any {
            return Vec::new();
        }
        let sharing = newer.things().keys().filter_map(|id| self.probes.get(id)).flatten();
        let mut sharing = Vec::from_iter(FxHashSet::from_iter(sharing.copied()));
        sharing.sort_unstable();
        sharing.retain(|&at| {
            let export = self.exports[at];
            !self.is_replaced[at] && is_candidate(export) && export.is_replaced_by(newer)
        });
        sharing.iter().for_each(|&at| self.is_replaced[at] = true);
        sharing.into_iter().map(|at| self.exports[at].name).collect()
    }
}

fn is_file(source: &str) -> bool {
    Path::new(source).extension().is_some() && !source.contains("://")
}

/// Whether two files' names differ only as those of two downloads or days do.
pub fn is_one_series(a: &str, b: &str) -> bool {
    series(Path::new(a)) == series(Path::new(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn downloads_and_days_are_one_series_and_parts_are_not() {
        for (a, b) in [
            ("products.csv", "/tmp/Products (12).csv"),
            ("products.csv", "products - Copy.csv"),
            ("products_export_1.csv", "products_export_1(1).csv"),
            ("stock-2026-12-31.csv", "stock-2027-01-04.csv"),
            ("catalog_product_20261231_235959.csv", "catalog_product_20270104_080000.csv"),
            (
                "wc-product-export-31-12-2026-1798700000000.csv",
                "wc-product-export-4-1-2027-1799000000000.csv",
            ),
        ] {
            assert!(is_one_series(a, b), "{a} {b}");
            let files = order_by_age(vec![b, "other.csv", a], |name| name);
            assert!(files == [a, "other.csv", b] || b.contains("Copy"), "{files:?}");
        }
        for (a, b) in [("needs1.csv", "needs2.csv"), ("store-1001.csv", "store-1002.csv")] {
            assert!(!is_one_series(a, b), "{a} {b}");
        }
    }
}
