//! Parquet files. A nested field becomes a column named by its path, as in JSON.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use serde_json::Value;

use super::json;
use super::keyed::{Columns, VisitFields};
use crate::ingest::import::content::Content;
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

fn unreadable(error: impl ToString) -> Fault {
    Fault::at(
        0,
        format!("the Parquet file cannot be read: {}; save the table as CSV", error.to_string()),
    )
}

/// The library panics on a type that it lacks, and on some damage.
fn guarded<T>(work: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    outcome
        .map_err(|_| unreadable("it is damaged, or a column is of a rare type"))?
        .map_err(unreadable)
}

fn open(content: &Content) -> Result<SerializedFileReader<File>> {
    let file = content.file()?;
    let reader = guarded(|| SerializedFileReader::new(file))?;
    let (metadata, limit) = (reader.metadata(), limits::unpacked(content.size()));
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    // A value takes a byte once it is read, however well it was packed.
    let sizes = chunks.map(|chunk| chunk.uncompressed_size().max(chunk.num_values()) as u64);
    if sizes.fold(0, u64::saturating_add) > limit {
        return Err(Fault::too_large(0, "unpacked, the file", limit as usize));
    }
    Ok(reader)
}

/// The columns, if none is nested.
fn flat_columns(reader: &SerializedFileReader<File>) -> Option<Vec<&str>> {
    let fields = reader.metadata().file_metadata().schema().get_fields().iter();
    fields.map(|field| field.is_primitive().then(|| field.name())).collect()
}

/// pandas saves the numbers of a frame's rows under this name.
fn is_data(column: &str) -> bool {
    !column.starts_with("__index_level_")
}

pub fn columns(content: &Content) -> Result<Columns> {
    match flat_columns(&open(content)?) {
        Some(names) => {
            Ok(Columns::declared(names.into_iter().filter(|name| is_data(name)), records))
        }
        None => Columns::survey(content, records),
    }
}

/// A row's number stands for its line.
fn records(content: &Content, visit: VisitFields) -> Result<()> {
    let reader = open(content)?;
    let is_flat = flat_columns(&reader).is_some();
    let (mut rows, mut line) = (guarded(|| reader.get_row_iter(None))?, 0u32);
    while let Some(row) = guarded(|| rows.next().transpose())? {
        line = line.saturating_add(1);
        let goes_on = if is_flat {
            let fields = row.into_columns().into_iter().map(|(name, field)| (name, text(field)));
            visit(Ok(&fields.collect::<Vec<_>>()), line)?
        } else {
            json::record(object(&row), line, visit)?
        };
        if !goes_on {
            break;
        }
    }
    Ok(())
}

fn object(row: &Row) -> Value {
    let members = row.get_column_iter().filter(|member| is_data(member.0));
    Value::Object(members.map(|(name, field)| (name.clone(), value(field))).collect())
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Group(row) => object(row),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        Field::MapInternal(map) => Value::Object(
            map.entries().iter().map(|(key, field)| (text(key.clone()), value(field))).collect(),
        ),
        plain => text(plain.clone()).into(),
    }
}

fn text(field: Field) -> String {
    let moment =
        |moment: Result<jiff::Timestamp, _>| moment.map(|at| at.to_string()).unwrap_or_default();
    match field {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        // Whole numbers in a column with gaps are stored as floats, and are written whole again.
        Field::Float(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        Field::TimestampMillis(time) => moment(jiff::Timestamp::from_millisecond(time)),
        Field::TimestampMicros(time) => moment(jiff::Timestamp::from_microsecond(time)),
        other => other.to_string(),
    }
}
