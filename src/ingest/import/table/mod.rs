//! The one table reader: rows of text under a header, whatever syntax they came in.

mod delimited;
mod feed;
mod header;
mod json;
mod keyed;
#[cfg(feature = "parquet")]
mod parquet;
mod paths;
mod quotes;
mod workbook;

use csv::StringRecord;

use super::cells::{self, among};
use super::content::Content;
use super::error::{Fault, Result};
use super::limits;
use super::syntax::Syntax;
use crate::data::number::{DecimalMark, Number};
pub use header::{Heading, Hints};

/// How many rows are looked at to tell what a table is.
const SAMPLE: usize = 200;

#[derive(Clone, Default)]
pub struct Record {
    cells: StringRecord,
    /// The cells as the file has them, where respelling changed any.
    original: Option<StringRecord>,
    pub line: u32,
    /// As a spreadsheet numbers it; 0 where it has no such number.
    pub row: u32,
    /// Why the row could not be split into cells.
    pub damage: Option<String>,
}

impl Record {
    /// Empty past the end of the row.
    #[inline]
    pub fn get(&self, column: usize) -> &str {
        cells::clean(self.cells.get(column).unwrap_or_default())
    }

    pub fn verbatim(&self, column: usize) -> &str {
        self.original.as_ref().unwrap_or(&self.cells).get(column).unwrap_or_default()
    }

    /// This row with its cells [respelt](cells::respell), if that may change any.
    fn respelt(&self) -> Option<Self> {
        cells::needs_respelling(self.cells.as_slice()).then_some(())?;
        let cells = self.cells.iter().map(cells::respell);
        Some(Self {
            cells: cells.collect(),
            original: Some(self.cells.clone()),
            damage: self.damage.clone(),
            ..*self
        })
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.width()).map(|column| self.get(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The width without empty cells at the end.
    pub fn extent(&self) -> usize {
        self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// Takes a row, and tells whether to go on.
type Visit<'a> = &'a mut dyn FnMut(&Record) -> Result<bool>;

/// Where rows come from.
enum Grid {
    Delimited(u8),
    Sheet(workbook::Sheet),
    /// Records of named values, in JSON, Parquet or a feed.
    Keyed(Syntax, keyed::Columns),
    Paths,
}

pub struct Table<'a> {
    content: &'a Content,
    grid: Grid,
    pub heading: Heading,
    /// The first rows under the header.
    pub sample: Vec<Record>,
    /// The decimal mark that the separator or the sample's numbers point to.
    pub mark: Option<DecimalMark>,
}

impl<'a> Table<'a> {
    /// The tables of a file: one, or one for each sheet of a workbook.
    pub fn all(content: &'a Content, syntax: Syntax, hints: &Hints) -> Result<Vec<Self>> {
        let grids = match syntax {
            Syntax::Workbook => workbook::sheets(content)?.into_iter().map(Grid::Sheet).collect(),
            Syntax::Json => {
                vec![Grid::Keyed(syntax, json::columns(content)?)]
            }
            Syntax::Feed => {
                vec![Grid::Keyed(syntax, keyed::Columns::survey(content, feed::records)?)]
            }
            #[cfg(feature = "parquet")]
            Syntax::Parquet => vec![Grid::Keyed(syntax, parquet::columns(content)?)],
            #[cfg(not(feature = "parquet"))]
            Syntax::Parquet => {
                return Err(Fault::unrecognised(
                    "this build lacks the parquet feature; save the table as CSV",
                ));
            }
            Syntax::Paths => vec![Grid::Paths],
            _ => vec![Grid::Delimited(delimited::separator(&content.head()?, hints))],
        };
        grids.into_iter().map(|grid| Self::new(content, grid, hints)).collect()
    }

    fn new(content: &'a Content, grid: Grid, hints: &Hints) -> Result<Self> {
        let heading = Heading::default();
        let mut table = Self { content, grid, heading, sample: Vec::new(), mark: None };
        let (mut sample, mut size) = (Vec::new(), 0);
        table.scan(&mut |record| {
            sample.push(record.clone());
            size += record.cells.as_slice().len();
            Ok(sample.len() < SAMPLE && size < limits::RECORD)
        })?;
        table.heading = match &table.grid {
            Grid::Keyed(_, columns) => Heading::given(columns.names()),
            Grid::Paths => Heading::given(vec!["id".into(), "path".into()]),
            Grid::Delimited(separator) => Heading::find(&sample, hints, b" \t".contains(separator)),
            Grid::Sheet(_) => Heading::find(&sample, hints, false),
        };
        sample.retain(|record| record.line > table.heading.line);
        table.sample = sample;
        table.mark = table.likely_mark();
        Ok(table)
    }

    fn likely_mark(&self) -> Option<DecimalMark> {
        if !matches!(self.grid, Grid::Delimited(b';' | b'\t' | b'|') | Grid::Sheet(_)) {
            return Some(DecimalMark::Point);
        }
        let cells = self.sample.iter().flat_map(Record::filled);
        let marks: Vec<_> = cells.filter_map(|cell| Number::parse(cell)?.mark()).collect();
        // One stray "5,6" proves little, but files with decimal commas have next to no points.
        let commas = marks.iter().filter(|&&mark| mark == DecimalMark::Comma).count();
        match self.grid {
            _ if commas * 5 > marks.len() * 4 => Some(DecimalMark::Comma),
            Grid::Delimited(_) if marks.is_empty() => None,
            _ => Some(DecimalMark::Point),
        }
    }

    /// The name of the syntax.
    pub fn syntax(&self) -> &'static str {
        match self.grid {
            Grid::Delimited(b'\t') => "TSV",
            Grid::Delimited(b' ') | Grid::Paths => "text",
            Grid::Delimited(_) => "CSV",
            Grid::Sheet(_) => "XLSX",
            Grid::Keyed(Syntax::Feed, _) => "XML",
            Grid::Keyed(Syntax::Parquet, _) => "Parquet",
            Grid::Keyed(..) => "JSON",
        }
    }

    pub fn sheet(&self) -> Option<&str> {
        if let Grid::Sheet(sheet) = &self.grid { Some(&sheet.name) } else { None }
    }

    /// What is wrong with the table's cells, whatever they mean.
    pub fn warning(&self) -> Option<String> {
        if let Grid::Sheet(sheet) = &self.grid { sheet.warning() } else { None }
    }

    pub fn is_keyed(&self) -> bool {
        matches!(self.grid, Grid::Keyed(..))
    }

    pub fn is_feed(&self) -> bool {
        matches!(self.grid, Grid::Keyed(Syntax::Feed, _))
    }

    /// Whether a row's cells are told apart by position alone, so that a missing one shifts the rest.
    pub fn is_delimited(&self) -> bool {
        matches!(self.grid, Grid::Delimited(_))
    }

    /// Visits the rows under the header. Empty rows, comments and repeats of the header are none.
    pub fn scan(&self, visit: Visit) -> Result<()> {
        let names = &self.heading.names;
        let mut visit_row = |record: &Record| {
            if record.cells.as_slice().len() > limits::CELL
                && record.cells.iter().any(|cell| cell.len() > limits::CELL)
            {
                return Err(Fault::too_large(record.line, "a cell", limits::CELL));
            }
            if record.width() > limits::COLUMNS {
                return Err(too_wide(record.line));
            }
            let respelt = record.respelt();
            let record = respelt.as_ref().unwrap_or(record);
            let first = record.filled().next();
            let is_comment = ["# ", "```"].iter().any(|start| record.get(0).starts_with(start))
                && record.extent() == 1;
            let is_header =
                || names.len() > 1 && record.iter().eq(names.iter().map(String::as_str));
            let is_row = first.is_some() && !is_comment && !is_header() || record.damage.is_some();
            if is_row && record.line > self.heading.line { visit(record) } else { Ok(true) }
        };
        match &self.grid {
            Grid::Delimited(separator) => {
                delimited::scan(self.content.text()?, *separator, &mut visit_row)
            }
            Grid::Sheet(sheet) => sheet.scan(self.content, &mut visit_row),
            Grid::Keyed(_, columns) => columns.scan(self.content, &mut visit_row),
            Grid::Paths => paths::scan(self.content, &mut visit_row),
        }
    }

    /// The first answer that any cell of a column gives.
    pub fn survey<T>(
        &self,
        column: usize,
        answer: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut found = None;
        self.scan(&mut |record| {
            found = answer(record.get(column));
            Ok(found.is_none())
        })?;
        Ok(found)
    }
}

fn too_wide(line: u32) -> Fault {
    Fault::at(line, format!("there are more columns than the limit of {}", limits::COLUMNS))
}

/// Whether a row looks like the sums that a spreadsheet has under its data.
pub fn is_total(record: &Record) -> bool {
    let label = record.filled().next().unwrap_or_default();
    label.len() <= 12
        && label.starts_with(['t', 'T', 'g', 'G', 's', 'S'])
        && among(&cells::key(label), "total totals grandtotal sum summe gesamt")
        && record.filled().skip(1).all(|cell| Number::parse(cell).is_some())
}
