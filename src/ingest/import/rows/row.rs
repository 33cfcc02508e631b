//! One row, read by field. Where a cell has two readings, its whole column decides.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use crate::data::currency;
use crate::data::money::Money;
use crate::data::number::{DecimalMark, Number};
use crate::ingest::import::ImportOptions;
use crate::ingest::import::cells::date::{DateOrder, Moment};
use crate::ingest::import::cells::{self, commerce, is_missing};
use crate::ingest::import::error::{Fault, Result, quote};
use crate::ingest::import::layout::{Field, Layout, State};
use crate::ingest::import::table::{Record, Table};

/// A table with its layout, and what its columns have been found to mean.
pub struct Sheet<'a> {
    pub table: &'a Table<'a>,
    pub layout: &'a Layout,
    pub options: &'a ImportOptions,
    /// The decimal mark of the table as a whole.
    pub mark: Option<DecimalMark>,
    /// The one that the header of the prices names.
    pub currency: Option<&'static str>,
    /// The last section heading.
    pub section: RefCell<String>,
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
        let prices = layout.columns(Field::Price).first();
        let proves =
            |&at: &usize| table.sample.iter().find_map(|row| Number::parse(row.get(at))?.mark());
        let mark = options.decimal.or_else(|| prices.and_then(proves)).or(table.mark);
        let header = prices.map(|&at| layout.names[at].as_str()).filter(|name| !name.contains('/'));
        let (currency, section) = (header.and_then(currency::named_in), RefCell::default());
        Self { table, layout, options, mark, currency, section, marks, date_order, last_date }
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

    /// Empty where there is no such column.
    pub fn cell(self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.record.get(column))
    }

    #[inline]
    pub fn is(self, state: State) -> bool {
        self.sheet.layout.is_in(state, |column| self.record.get(column))
    }

    pub fn list(self, field: Field) -> impl Iterator<Item = &'a str> {
        self.sheet.layout.columns(field).iter().flat_map(move |&column| self.split(column))
    }

    pub fn split(self, column: usize) -> impl Iterator<Item = &'a str> {
        let values = self.sheet.layout.separators[column].split(self.record.get(column));
        values.filter(|value| !is_missing(value))
    }

    /// The names and values that a cell lists, as the format writes them.
    pub fn pairs(self, cell: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pattern = self.sheet.layout.format.pair.as_ref().filter(|_| !cell.is_empty());
        let starts = pattern.into_iter().flat_map(move |start| start.regex().captures_iter(cell));
        let mut starts =
            starts.filter_map(|start| Some((start.get(0)?, start.name("name")?))).peekable();
        std::iter::from_fn(move || {
            let (start, name) = starts.next()?;
            let end = starts.peek().map_or(cell.len(), |next| next.0.start());
            Some((name.as_str().trim(), cell[start.end()..end].trim()))
        })
    }

    /// The options that one cell lists. A variant's row may have them in place of a name.
    pub fn listed_options(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let is_in_name = self.text(Field::Options).is_empty() && self.is(State::VariantRow);
        self.pairs(self.text(if is_in_name { Field::Name } else { Field::Options }))
    }

    pub fn undecorated(self, value: &'a str) -> Cow<'a, str> {
        let decoration = self.sheet.layout.format.decoration.as_ref();
        decoration.map_or(value.into(), |decoration| decoration.regex().replace(value, ""))
    }

    pub fn fault(self, cause: String) -> Fault {
        Fault::row(self.record.line, cause)
    }

    /// For a field that has a column.
    pub fn unreadable(self, field: Field, expected: &str) -> Fault {
        self.unreadable_in(self.sheet.layout.columns(field)[0], expected)
    }

    pub fn unreadable_in(self, column: usize, expected: &str) -> Fault {
        let (cell, header) = (self.record.get(column), &self.sheet.layout.names[column]);
        self.fault(format!("{} under {} is not {expected}", quote(cell), quote(header)))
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
        let Sheet { table, marks, mark: usual, .. } = self.sheet;
        if let Number::Sure(value, _) = number {
            return Ok(value);
        }
        let mark = match marks[column].get() {
            Some(mark) => Some(mark),
            None => table.survey(column, |cell| Number::parse(cell)?.mark())?.or(*usual),
        };
        marks[column].set(mark);
        mark.map(|mark| number.by(mark)).ok_or_else(|| {
            let cell = quote(self.record.get(column));
            let cause = "may have decimals or thousands, and no other number in its column tells";
            Fault::at(
                self.record.line,
                format!("{cell} {cause}; add `decimal=point` or `decimal=comma`"),
            )
        })
    }

    pub fn money(self, field: Field) -> Result<Option<Money>> {
        let amount = |number| {
            Money::from_f64(number).ok_or_else(|| self.unreadable(field, "below 100 billion"))
        };
        match self.number(field) {
            Err(fault) => commerce::unpriced(self.text(field)).ok_or(fault),
            Ok(number) => number.map(amount).transpose(),
        }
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
        let time = self.moment(field, cell, Moment::parse(cell))?;
        last.0.replace_range(.., cell);
        last.1 = time;
        Ok(Some(time))
    }

    /// When a sale starts, and when it is over.
    pub fn sale_period(self) -> Result<[Option<i64>; 2]> {
        let ends = match self.value(Field::SalePeriod) {
            "" => [Field::SaleFrom, Field::SaleUntil].map(|field| (field, self.value(field))),
            period => {
                let ends = period.split_once('/');
                let (from, until) =
                    ends.ok_or_else(|| self.unreadable(Field::SalePeriod, "START/END"))?;
                [from, until].map(|end| (Field::SalePeriod, end.trim()))
            }
        };
        let read = |(field, cell): (Field, &str), adjust: fn(Moment) -> Moment| {
            // MySQL writes a date of zeros for none.
            let is_given = !cell.is_empty() && !cell.starts_with("0000");
            is_given.then(|| self.moment(field, cell, Moment::parse(cell).map(adjust))).transpose()
        };
        Ok([read(ends[0], |start| start)?, read(ends[1], Moment::ending)?])
    }

    fn moment(self, field: Field, cell: &str, moment: Option<Moment>) -> Result<i64> {
        let moment = moment.ok_or_else(|| self.unreadable(field, "a date"))?;
        if let Some(time) = moment.sure() {
            return Ok(time);
        }
        let Sheet { table, layout, date_order, .. } = self.sheet;
        let mut order = date_order.get().or(moment.order());
        for &column in
            [field, Field::SaleUntil, Field::SaleFrom].iter().flat_map(|&f| layout.columns(f))
        {
            if order.is_none() {
                order = table.survey(column, |cell| Moment::parse(cell)?.order())?;
            }
        }
        date_order.set(order.or(layout.format.dates));
        let order = date_order.get().ok_or_else(|| {
            let cause = "may give the day or the month first, and no date in its column has a day past \
                12; add `dates=day-first` or `dates=month-first`";
            Fault::at(self.record.line, format!("{} {cause}", quote(cell)))
        })?;
        let expected = "a date with day and month in the order of the others";
        moment.by(order).ok_or_else(|| self.unreadable(field, expected))
    }
}
