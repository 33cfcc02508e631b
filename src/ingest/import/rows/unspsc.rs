//! UNSPSC lists: a code a row, or a commodity a row with all its levels.

use rustc_hash::FxHashMap;

use super::classes::CLASSES;
use super::{Sheet, each};
use crate::data::rdf::vocab::{gw, owl, rdfs, schema};
use crate::data::rdf::{TermId, iri};
use crate::data::unspsc::UnspscCode;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

const LEVELS: [&str; 4] = ["segment", "family", "class", "commodity"];

/// A data frame with gaps in a column writes its whole numbers with decimals.
fn code(cell: &str) -> &str {
    cell.strip_suffix(".0").unwrap_or(cell)
}

fn define(code: &str, title: &str, out: &mut Output) -> TermId {
    let class = out.mint(iri::UNSPSC, code);
    out.define(class, owl::CLASS, CLASSES);
    out.state_text(class, rdfs::LABEL, title);
    if UnspscCode::parse(code).is_none() {
        out.state_text(class, gw::UNSPSC, code);
        out.warn("a code is malformed, and is kept as a class with no code", code);
    }
    class
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    if !sheet.layout.has(Field::Id) {
        return read_wide(sheet, out);
    }
    let by_key = sheet.layout.has(Field::ParentKey);
    let (mut keys, mut links) = (FxHashMap::default(), Vec::new());
    each(sheet, out, |row, out| {
        let class = define(code(row.required(Field::Id)?), row.text(Field::Name), out);
        out.state_text(class, schema::DESCRIPTION, row.value(Field::Description));
        if by_key {
            keys.insert(code(row.text(Field::Key)).to_owned(), class);
        }
        let parent = code(row.value(if by_key { Field::ParentKey } else { Field::IsA }));
        if !["", "0"].contains(&parent) {
            links.push((class, parent.to_owned(), out.line));
        }
        Ok(())
    })?;
    for (class, parent, line) in links {
        out.line = line;
        match if by_key { keys.get(&parent).copied() } else { out.find(iri::UNSPSC, &parent) } {
            Some(parent) if parent == class => {}
            Some(parent) => out.state(class, rdfs::SUB_CLASS_OF, parent),
            None if by_key => {
                out.warn("a parent key is in no row", &parent);
                out.state_reference(class, rdfs::SUB_CLASS_OF, &parent);
            }
            None => out.state_reference(class, rdfs::SUB_CLASS_OF, &parent),
        }
    }
    Ok(())
}

fn read_wide(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let columns = LEVELS.map(|level| {
        let named = |ends: &[&str]| {
            ends.iter().find_map(|end| sheet.layout.column_named(&format!("{level}{end}")))
        };
        let code = named(&["code", "id", ""]);
        (code, named(&["title", "name", "description", ""]).filter(|&title| Some(title) != code))
    });
    each(sheet, out, |row, out| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.record.get(column));
        let levels = columns.map(|columns| (code(cell(columns.0)), cell(columns.1)));
        let Some(last) = levels.iter().rposition(|level| !level.0.is_empty()) else {
            return Err(row.fault("the row has no code".into()));
        };
        let mut parent = None;
        for (depth, (code, title)) in levels.into_iter().enumerate().filter(|l| !l.1.0.is_empty()) {
            let is_commodity = depth == last && depth == LEVELS.len() - 1;
            let known = out.find(iri::UNSPSC, code).filter(|_| !is_commodity);
            let class = known.unwrap_or_else(|| define(code, title, out));
            if let (None, Some(parent)) = (known, parent) {
                out.state(class, rdfs::SUB_CLASS_OF, parent);
            }
            parent = Some(class);
        }
        Ok(())
    })
}
