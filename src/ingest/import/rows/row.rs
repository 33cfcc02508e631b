//! One row, read by field. Where a cell has two readings, its whole column decides.

use std::cell::{Cell, RefCell};

use crate::data::money::Money;
use crate::data::number::{DecimalMark, Number};
use crate::ingest::import::ImportOptions;
use crate::ingest::import::cells::date::{DateOrder, Moment};
use crate::ingest::import::cells::{self, is_missing};
use crate::ingest::import::error::{Fault, Result, quote};
use crate::ingest::import::layout::{Field, Layout};
use crate::ingest::import::table::{Record, Table};

/// A table with its layout, and what its columns have been found to mean.
pub struct Sheet<'a> {
    pub table: &'a Table<'a>,
    pub layout: &'a Layout,
    pub options: &'a ImportOptions,
    /// By column.
    marks: Vec<Cell<Option<DecimalMark>>>,
    date_order: Cell<Option<DateOrder>>,
    /// The lines of an order repeat its date.
    last_date: RefCell<(String, i64)>,
}

impl<'a> Sheet<'a> {
    pub fn new(table: &'a Table<'a>, layout: &'a Layout, options: &'a ImportOptions) -> Self {
        let marks = vec![Cell::new(options.decimal); layout.names.len()];
        let (date_order, last_date) = (Cell::new(options.dates), RefCell::default());
        Self { table, layout, options, marks, date_order, last_date }
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub sheet: &'a Sheet<'a>,
    pub record: &'a Record,
}

impl<'a> Row<'a> {
    /// Empty where the table lacks the field.
    #[inline]
    pub fn text(self, field: Field) -> &'a str {
        self.sheet.layout.columns(field).first().map_or("", |&column| self.record.get(column))
    }

    /// As [`Row::text`], and also empty for "N/A" and its like.
    #[inline]
    pub fn value(self, field: Field) -> &'a str {
        Some(self.text(field)).filter(|cell| !is_missing(cell)).unwrap_or_default()
    }

    pub fn required(self, field: Field) -> Result<&'a str> {
        match self.text(field) {
            "" => Err(self.fault(format!("the {} is empty", field.name()))),
            cell => Ok(cell),
        }
    }

    /// The cell of each column of a field.
    pub fn cells(self, field: Field) -> impl Iterator<Item = &'a str> {
        self.sheet.layout.columns(field).iter().map(move |&column| self.record.get(column))
    }

    pub fn list(self, field: Field) -> impl Iterator<Item = &'a str> {
        self.cells(field).flat_map(move |cell| self.split(cell))
    }

    pub fn split(self, cell: &'a str) -> impl Iterator<Item = &'a str> {
        cells::list(cell, self.sheet.layout.format.separators).filter(|value| !is_missing(value))
    }

    pub fn fault(self, cause: String) -> Fault {
        Fault::row(self.record.line, cause)
    }

    pub fn unreadable(self, field: Field, expected: &str) -> Fault {
        let layout = self.sheet.layout;
        let column = layout.columns(field).first().map_or("", |&column| &layout.names[column]);
        self.fault(format!("{} under {} is not {expected}", quote(self.text(field)), quote(column)))
    }

    pub fn number(self, field: Field) -> Result<Option<f64>> {
        let cell = self.value(field);
        if cell.is_empty() {
            return Ok(None);
        }
        let number = Number::parse(cell).ok_or_else(|| self.unreadable(field, "a number"))?;
        self.settle(number, self.sheet.layout.columns(field)[0]).map(Some)
    }

    /// The value of a number that stands in `column`.
    pub fn settle(self, number: Number, column: usize) -> Result<f64> {
        let Sheet { table, marks, .. } = self.sheet;
        if let Number::Sure(value, _) = number {
            return Ok(value);
        }
        let mark = match marks[column].get() {
            Some(mark) => Some(mark),
            None => table.survey(column, |cell| Number::parse(cell)?.mark())?.or(table.mark),
        };
        marks[column].set(mark);
        mark.map(|mark| number.by(mark)).ok_or_else(|| {
            let cell = quote(self.record.get(column));
            let cause = "may have decimals or thousands, and no other number in its column tells";
            Fault::at(
                self.record.line,
                format!("{cell} {cause}; add --decimal point or --decimal comma"),
            )
        })
    }

    pub fn money(self, field: Field) -> Result<Option<Money>> {
        let amount = |number| {
            Money::from_f64(number).ok_or_else(|| self.unreadable(field, "below 100 billion"))
        };
        self.number(field)?.map(amount).transpose()
    }

    pub fn flag(self, field: Field) -> Result<Option<bool>> {
        match self.value(field) {
            "" => Ok(None),
            cell => cells::flag(cell).map(Some).ok_or_else(|| self.unreadable(field, "yes or no")),
        }
    }

    /// Seconds since 1970.
    pub fn time(self, field: Field) -> Result<Option<i64>> {
        let cell = self.value(field);
        let mut last = self.sheet.last_date.borrow_mut();
        if cell.is_empty() || last.0 == cell {
            return Ok((!cell.is_empty()).then_some(last.1));
        }
        let moment = Moment::parse(cell).ok_or_else(|| self.unreadable(field, "a date"))?;
        let time = match moment.day_first {
            Some(time) if moment.day_first == moment.month_first => time,
            _ => moment.by(self.date_order(field, moment)?).ok_or_else(|| {
                self.unreadable(field, "a date with day and month in the order of the others")
            })?,
        };
        last.0.replace_range(.., cell);
        last.1 = time;
        Ok(Some(time))
    }

    fn date_order(self, field: Field, moment: Moment) -> Result<DateOrder> {
        let Sheet { table, layout, date_order, .. } = self.sheet;
        let order = match date_order.get().or(moment.order()) {
            Some(order) => Some(order),
            None => table.survey(layout.columns(field)[0], |cell| Moment::parse(cell)?.order())?,
        };
        date_order.set(order);
        order.ok_or_else(|| {
            let cause = format!(
                "{} may give the day or the month first, and no date in its column has a day past \
                 12; add --dates day-first or --dates month-first",
                quote(self.text(field))
            );
            Fault::at(self.record.line, cause)
        })
    }
}
