//! The table of classes, with their parents and needs.

use super::{Sheet, each, needs};
use crate::data::rdf::iri;
use crate::data::rdf::vocab::{owl, rdfs, schema};
use crate::ingest::import::cells::unescape;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

pub const CLASSES: &str = "class/classes";

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let id = if sheet.layout.has(Field::Id) { Field::Id } else { Field::Name };
    let mut links = Vec::new();
    each(sheet, out, |row, out| {
        let class = out.mint(iri::CLASS, row.required(id)?);
        out.define(class, owl::CLASS, CLASSES);
        out.state_text(class, rdfs::LABEL, row.text(Field::Name));
        out.state_text(class, schema::DESCRIPTION, row.value(Field::Description));
        links.extend(
            row.list(Field::IsA).map(|parent| (class, unescape(parent).into_owned(), out.line)),
        );
        needs::state_lists(row, class, out);
        Ok(())
    })?;
    for (class, parent, line) in links {
        out.line = line;
        match out.find(iri::CLASS, &parent) {
            Some(parent) => out.state(class, rdfs::SUB_CLASS_OF, parent),
            // Databases give a root the parent 0.
            None if parent == "0" => {}
            None => out.state_reference(class, rdfs::SUB_CLASS_OF, &parent),
        }
    }
    Ok(())
}
