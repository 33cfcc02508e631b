//! Categories given by their whole paths, with or without ids.

use rustc_hash::FxHashMap;

use super::classes::CLASSES;
use super::{Row, Sheet, each};
use crate::data::rdf::vocab::{gw, owl, rdfs};
use crate::data::rdf::{TermId, iri};
use crate::ingest::import::cells::is_missing;
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

const STEP: &str = " > ";

pub fn path_of_levels(row: Row) -> String {
    row.cells(Field::Level).filter(|step| !is_missing(step)).collect::<Vec<_>>().join(STEP)
}

fn define(id: &str, path: &str, out: &mut Output) -> TermId {
    let class = out.mint(iri::CLASS, id);
    out.define(class, owl::CLASS, CLASSES);
    out.state_text(class, rdfs::LABEL, path.rsplit(STEP).next().unwrap_or(path));
    if let Some((_, short)) = id.rsplit_once('/').filter(|_| id.starts_with("gid://")) {
        out.state_text(class, gw::ALIAS, short);
    }
    class
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let (mut classes, mut pending) = (FxHashMap::default(), Vec::new());
    each(sheet, out, |row, out| {
        let path = match sheet.layout.has(Field::Level) {
            true => path_of_levels(row),
            false => row.text(Field::Path).into(),
        };
        let steps: Vec<_> =
            path.split('>').map(str::trim).filter(|step| !step.is_empty()).collect();
        if steps.is_empty() || steps.len() > crate::ingest::import::limits::NESTING {
            let most = crate::ingest::import::limits::NESTING;
            return Err(row.fault(format!("a category's path must have 1 to {most} steps")));
        }
        let (path, id) = (steps.join(STEP), row.text(Field::Id));
        if !id.is_empty() || !classes.contains_key(&path) {
            let class = define(if id.is_empty() { &path } else { id }, &path, out);
            classes.entry(path.clone()).or_insert(class);
            pending.push((class, path, out.line));
        }
        Ok(())
    })?;
    pending.reverse();
    while let Some((class, path, line)) = pending.pop() {
        let Some((above, _)) = path.rsplit_once(STEP) else { continue };
        out.line = line;
        let parent = *classes.entry(above.into()).or_insert_with(|| {
            let parent = define(above, above, out);
            pending.push((parent, above.into(), line));
            parent
        });
        out.state(class, rdfs::SUB_CLASS_OF, parent);
    }
    Ok(())
}
