//! XLSX sheets, a cell at a time.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};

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

/// Looks through what is written to it for the signs of what needs a pass of its own.
#[derive(Default)]
struct Signs {
    tail: Vec<u8>,
    has_merges: bool,
    has_formulas: bool,
    /// A library that cannot work formulas out asks for this, and may write 0 as their value.
    wants_calculation: bool,
}

impl Write for Signs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tail.drain(..self.tail.len().saturating_sub(20));
        self.tail.extend_from_slice(bytes);
        let has = |sign: &[u8]| memchr::memmem::find(&self.tail, sign).is_some();
        self.has_merges |= has(b"mergeCell ");
        self.has_formulas |= has(b"</f>") || has(b":f>");
        self.wants_calculation |= has(b"fullCalcOnLoad");
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Sheet {
    pub name: String,
    /// The merged cells that span rows, by their first.
    merges: Vec<Dimensions>,
    /// The places of the formulas that have no value, in order.
    uncalculated: Vec<(u32, u32)>,
}

/// The visible sheets, once the archive has been found to unpack within the limit.
pub fn sheets(content: &Content) -> Result<Vec<Sheet>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(content.raw()?)).map_err(damaged)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(Fault::unrecognised(
            "this archive is no XLSX file; unpack it or save it as XLSX",
        ));
    }
    let limit = limits::unpacked(content.size());
    let (mut left, mut signs) = (limit, Signs::default());
    for index in 0..archive.len() {
        // The sizes that an archive states need not be true.
        let part = archive.by_index(index).map_err(damaged)?;
        left -= io::copy(&mut part.take(left), &mut signs).map_err(damaged)?;
        if left == 0 {
            return Err(Fault::too_large(0, "unpacked, the workbook", limit as usize));
        }
    }
    let mut workbook = open(content)?;
    let mut shown = workbook.sheets_metadata().to_vec();
    shown.retain(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let survey = |calamine::Sheet { name, .. }| {
        let (mut merges, mut uncalculated) = (Vec::new(), Vec::new());
        if signs.has_merges {
            merges = workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?;
            merges.retain(|merge| {
                merge.start.0 < merge.end.0 && (merge.start.1 as usize) < limits::COLUMNS
            });
            merges.sort_by_key(|merge| merge.start);
        }
        if signs.has_formulas {
            let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
                match cell.value {
                    _ if cell.formula.is_none() => {}
                    DataRef::Empty => uncalculated.push(cell.pos),
                    DataRef::Float(0.0) if signs.wants_calculation => uncalculated.push(cell.pos),
                    // One true value shows that a spreadsheet has worked them all out.
                    _ => {
                        uncalculated.clear();
                        break;
                    }
                }
            }
        }
        Ok(Sheet { name, merges, uncalculated })
    };
    shown.into_iter().map(survey).collect()
}

impl Sheet {
    pub fn warning(&self) -> Option<String> {
        let (row, column) = self.uncalculated.first()?;
        Some(format!(
            "formulas with no saved value are read as empty ({}, the first in row {}, column {}); open \
             the workbook in a spreadsheet and save it",
            self.uncalculated.len(),
            row.saturating_add(1),
            column.saturating_add(1)
        ))
    }

    pub fn scan(&self, content: &Content, visit: Visit) -> Result<()> {
        let mut workbook = open(content)?;
        let mut cells = workbook.worksheet_cells_reader(&self.name).map_err(damaged)?;
        // By style: how many digits a format such as 00000 pads a number to.
        let digits = |style: &calamine::Style| {
            let code = &style.number_format.as_ref()?.format_code;
            (code.len() < 40 && code.bytes().all(|byte| byte == b'0')).then_some(code.len())
        };
        let widths: Vec<_> = cells.styles().iter().map(digits).collect();
        let mut merges = Merges { ahead: &self.merges, open: BTreeMap::new() };
        let mut record = Record::default();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let line = row.saturating_add(1);
            if line != record.line {
                if !visit(merges.fill(&mut record))? {
                    return Ok(());
                }
                record.cells.clear();
                (record.line, record.row) = (line, line);
            }
            if column as usize >= limits::COLUMNS {
                return Err(too_wide(line));
            }
            if record.width() > column as usize {
                return Err(damaged(format!("the cells of row {line} are out of order")));
            }
            (record.width()..column as usize).for_each(|_| record.cells.push_field(""));
            record.cells.push_field(&match (cell.get_value(), widths.get(style)) {
                _ if self.uncalculated.binary_search(&(row, column)).is_ok() => "".into(),
                (DataRef::Float(number), Some(&Some(width))) if number.fract() == 0.0 => {
                    format!("{number:0width$}").into()
                }
                (value, _) => text(value),
            });
        }
        visit(merges.fill(&mut record)).map(drop)
    }
}

/// Repeats a merged cell's value in each row that it spans.
struct Merges<'a> {
    ahead: &'a [Dimensions],
    /// By column: the last line and the value of a merged cell that has begun.
    open: BTreeMap<usize, (u32, String)>,
}

impl Merges<'_> {
    fn fill<'a>(&mut self, record: &'a mut Record) -> &'a Record {
        self.open.retain(|_, merge| merge.0 >= record.line);
        if let Some((&last, _)) =
            self.open.last_key_value().filter(|_| record.filled().next().is_some())
        {
            let cell = |at| self.open.get(&at).map_or(record.verbatim(at), |merge| &merge.1);
            record.cells = (0..record.width().max(last + 1)).map(cell).collect();
        }
        while let Some(merge) = self.ahead.first().filter(|merge| merge.start.0 < record.line) {
            let column = merge.start.1 as usize;
            if merge.start.0 + 1 == record.line {
                self.open.insert(
                    column,
                    (merge.end.0.saturating_add(1), record.verbatim(column).into()),
                );
            }
            self.ahead = &self.ahead[1..];
        }
        record
    }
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
