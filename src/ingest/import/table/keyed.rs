//! Lays records of named values out as rows. A first pass finds the columns.

use super::{Record, Visit, too_wide};
use crate::data::columns::Interner;
use crate::ingest::import::cells::JOINER;
use crate::ingest::import::content::Content;
use crate::ingest::import::error::Result;
use crate::ingest::import::limits;

/// The names and values of one record, or why it cannot be read. A name may repeat.
pub type Fields<'a> = Result<&'a [(String, String)], String>;
/// Takes a record with its line, and tells whether to go on.
pub type VisitFields<'a> = &'a mut dyn FnMut(Fields, u32) -> Result<bool>;
type Records = fn(&Content, VisitFields) -> Result<()>;

pub struct Columns {
    names: Interner,
    records: Records,
}

impl Columns {
    pub fn survey(content: &Content, records: Records) -> Result<Self> {
        let mut names = Interner::default();
        records(content, &mut |fields, line| {
            for (name, _) in fields.unwrap_or_default() {
                names.intern(name);
            }
            if names.len() > limits::COLUMNS { Err(too_wide(line)) } else { Ok(true) }
        })?;
        Ok(Self { names, records })
    }

    /// For a syntax that declares its columns.
    #[cfg(feature = "parquet")]
    pub fn declared<'a>(declared: impl Iterator<Item = &'a str>, records: Records) -> Self {
        let mut names = Interner::default();
        declared.for_each(|name| _ = names.intern(name));
        Self { names, records }
    }

    pub fn names(&self) -> Vec<String> {
        self.names.iter().map(|name| name.trim().into()).collect()
    }

    pub fn scan(&self, content: &Content, visit: Visit) -> Result<()> {
        let (mut record, mut cells) = (Record::default(), vec![String::new(); self.names.len()]);
        (self.records)(content, &mut |fields, line| {
            record.line = line;
            record.damage = fields.as_ref().err().cloned();
            for (name, value) in fields.unwrap_or_default() {
                if let Some(column) = self.names.find(name).filter(|_| !value.is_empty()) {
                    let cell = &mut cells[column as usize];
                    cell.extend((!cell.is_empty()).then_some(JOINER));
                    cell.push_str(value);
                }
            }
            record.cells.clear();
            for cell in &mut cells {
                record.cells.push_field(cell);
                cell.clear();
            }
            visit(&record)
        })
    }
}
