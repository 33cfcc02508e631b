//! XLSX sheets, a cell at a time.

use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Record, Visit, too_wide};
use crate::ingest::import::content::{Content, Seekable};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::limits;

fn damaged(error: impl ToString) -> Fault {
    Fault::at(0, format!("the workbook is damaged: {}", error.to_string()))
}

fn open(content: &Content) -> Result<Xlsx<BufReader<Box<dyn Seekable>>>> {
    Xlsx::new(BufReader::new(content.raw()?)).map_err(damaged)
}

/// The visible sheets, once the archive has been found to unpack within the limit.
pub fn sheets(content: &Content) -> Result<Vec<String>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(content.raw()?)).map_err(damaged)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(Fault::unrecognised(
            "this archive is no XLSX file; unpack it or save it as XLSX",
        ));
    }
    let limit = limits::unpacked(content.size());
    let mut left = limit;
    for index in 0..archive.len() {
        // The sizes that an archive states need not be true.
        let part = archive.by_index(index).map_err(damaged)?;
        left -= io::copy(&mut part.take(left), &mut io::sink()).map_err(damaged)?;
        if left == 0 {
            return Err(Fault::too_large(0, "unpacked, the workbook", limit as usize));
        }
    }
    let workbook = open(content)?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    Ok(shown.map(|sheet| sheet.name.clone()).collect())
}

pub fn scan(content: &Content, sheet: &str, visit: Visit) -> Result<()> {
    let mut workbook = open(content)?;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut record = Record::default();
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        let line = row.saturating_add(1);
        if line != record.line {
            if !visit(&record)? {
                return Ok(());
            }
            record.cells.clear();
            record.line = line;
        }
        if column as usize >= limits::COLUMNS {
            return Err(too_wide(line));
        }
        if record.width() > column as usize {
            return Err(damaged(format!("the cells of row {line} are out of order")));
        }
        (record.width()..column as usize).for_each(|_| record.cells.push_field(""));
        record.cells.push_field(&text(cell.get_value()));
    }
    visit(&record).map(drop)
}

fn text<'a>(value: &'a DataRef) -> std::borrow::Cow<'a, str> {
    match value {
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.into()
        }
        DataRef::Int(number) => number.to_string().into(),
        // A spreadsheet shows 15 digits; the rest is noise from its sums.
        DataRef::Float(number) if number.fract() != 0.0 => {
            format!("{number:.14e}").parse().unwrap_or(*number).to_string().into()
        }
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(truth) => truth.to_string().into(),
        DataRef::DateTime(moment)
            if moment.is_duration() || !(1.0..3e6).contains(&moment.as_f64()) =>
        {
            moment.as_f64().to_string().into()
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = format!(" {hour:02}:{minute:02}:{second:02}");
            format!("{year}-{month:02}-{day:02}{}", time.trim_end_matches(" 00:00:00")).into()
        }
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Empty => "".into(),
    }
}
