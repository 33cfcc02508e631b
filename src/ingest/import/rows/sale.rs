//! The price of a row's product, and whether it can be ordered.

use super::Row;
use crate::data::money::Money;
use crate::data::number::Number;
use crate::data::rdf::TermId;
use crate::data::rdf::vocab::{schema, xsd};
use crate::ingest::import::cells::date::Moment;
use crate::ingest::import::cells::{among, flag, key};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

const DAY: i64 = 86_400;

pub struct Sale {
    pub price: Option<Money>,
    pub stock: Option<i64>,
    /// A member of schema.org's `ItemAvailability`.
    pub availability: Option<&'static str>,
}

impl Sale {
    pub fn of(row: Row) -> Result<Self> {
        let reduced = row.money(Field::SalePrice)?.filter(|price| price.units() > 0);
        let regular = row.money(Field::Price)?;
        let price = reduced.filter(|_| is_sale_on(row)).or(regular);
        let counted = row.value(Field::Stock);
        let (stock, mut availability) = match counted.starts_with(char::is_alphabetic) {
            // WooCommerce's word for a variation whose product keeps the count.
            true if counted == "parent" => (None, None),
            true if availability(counted).is_some() => (None, availability(counted)),
            _ => (row.number(Field::Stock)?.map(|stock| stock.ceil() as i64), None),
        };
        availability = self::availability(row.value(Field::Availability)).or(availability);
        let policy = row.text(Field::Backorders);
        let is_sold_out = availability == Some(schema::OUT_OF_STOCK);
        if !policy.is_empty() && !is_sold_out && among(policy, "1 2 true yes notify continue") {
            availability = Some(schema::BACK_ORDER);
        }
        if availability == Some(schema::IN_STOCK) && stock.is_some() {
            availability = None;
        }
        Ok(Self { price, stock, availability })
    }

    /// Stock that the shop does not count never runs out.
    pub fn untrack(&mut self) {
        (self.stock, self.availability) = (None, None);
    }

    pub fn state(&self, row: Row, product: TermId, out: &mut Output) {
        if let Some(price) = self.price {
            out.state_typed(product, schema::PRICE, price, xsd::DECIMAL);
            if price.units() < 0 {
                out.doubt("a price is below zero", row.text(Field::Price));
            }
        }
        if let Some(stock) = self.stock {
            out.state_typed(product, schema::INVENTORY_LEVEL, stock, xsd::INTEGER);
        }
        if let Some(availability) = self.availability {
            out.state_constant(product, schema::AVAILABILITY, availability);
        }
        let stated = row.value(Field::Availability);
        if !stated.is_empty() && availability(stated).is_none() {
            out.doubt("an availability is not understood, and is passed over", stated);
        }
    }
}

fn availability(cell: &str) -> Option<&'static str> {
    if cell.is_empty() {
        return None;
    }
    let counted = || Number::parse(cell).map(|number| !matches!(number, Number::Sure(..=0.0, _)));
    let word = key(cell.rsplit("schema.org/").next().unwrap_or(cell));
    match flag(cell).or_else(counted) {
        Some(true) => Some(schema::IN_STOCK),
        Some(false) => Some(schema::OUT_OF_STOCK),
        None if among(
            &word,
            "instock available unlimited lowstock limited limitedavailability auflager",
        ) =>
        {
            Some(schema::IN_STOCK)
        }
        None if among(
            &word,
            "backorder onbackorder preorder madetoorder buildtoorder availablefororder",
        ) =>
        {
            Some(schema::BACK_ORDER)
        }
        None => among(&word, "outofstock soldout unavailable notavailable notinstock discontinued")
            .then_some(schema::OUT_OF_STOCK),
    }
}

/// Whether the day of loading falls in the sale's period, on every reading of its dates.
fn is_sale_on(row: Row) -> bool {
    let (from, until) = match (row.value(Field::SaleFrom), row.value(Field::SaleUntil)) {
        // Google gives both ends in one cell.
        (period, "") if period.matches('/').count() == 1 => {
            period.split_once('/').unwrap_or_default()
        }
        ends => ends,
    };
    let now = jiff::Timestamp::now().as_second();
    let holds = |cell: &str, test: &dyn Fn(i64) -> bool| {
        let all = |end: Moment| end.day_first.into_iter().chain(end.month_first).all(test);
        cell.is_empty() || Moment::parse(cell.trim()).is_some_and(all)
    };
    holds(from, &|start| start <= now) && holds(until, &|end| now < end + DAY)
}
