//! Chooses one price among the types, scales, currencies and periods that a BMEcat product lists.

use crate::data::money::Money;
use crate::data::number::{DecimalMark, Number};
use crate::data::rdf::TermId;
use crate::ingest::import::Moment;
use crate::ingest::import::error::quote;
use crate::ingest::import::output::Output;
use crate::ingest::import::rows::offer::{Pricing, state_sale};
use crate::ingest::import::xml::Element;

/// Best first. The customer's own price is a reseller's cost, so it comes after those of the list.
const TYPES: [&str; 5] = ["net_list", "gros_list", "nrp", "net_customer", "net_customer_exp"];

/// The price of one order unit, bought singly, for a period.
#[derive(Clone, Copy)]
struct Dated<'a> {
    price: Money,
    currency: &'a str,
    period: [Option<i64>; 2],
}

pub struct Prices<'a> {
    regular: Option<Dated<'a>>,
    /// The one that takes its place for a time, or from some day on.
    next: Option<Dated<'a>>,
}

fn number(parent: &Element, path: &str) -> Result<Option<f64>, String> {
    let Some(text) = Some(parent.text(path)).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let number = Number::parse(text).map(|number| number.by(DecimalMark::Point));
    number.map(Some).ok_or_else(|| format!("{} in {path} is not a number", quote(text)))
}

pub fn read<'a>(product: &'a Element, usual_currency: &'a str) -> Result<Prices<'a>, String> {
    let per = number(product, "PRODUCT_ORDER_DETAILS/PRICE_QUANTITY")?.filter(|&per| per > 0.0);
    let mut all = Vec::new();
    for details in product.all("PRODUCT_PRICE_DETAILS") {
        let mut offers = Vec::new();
        for offer in details.all("PRODUCT_PRICE") {
            let Some(amount) = number(offer, "PRICE_AMOUNT")? else { continue };
            let amount =
                amount * number(offer, "PRICE_FACTOR")?.unwrap_or(1.0) / per.unwrap_or(1.0);
            let price = Money::from_f64(amount).ok_or("a price is not below 100 billion")?;
            let currency = Some(offer.text("PRICE_CURRENCY")).filter(|code| !code.is_empty());
            let currency = currency.unwrap_or(usual_currency);
            let kind = TYPES.iter().position(|kind| *kind == offer.attribute("price_type"));
            let least = number(offer, "LOWER_BOUND")?.unwrap_or(1.0) as u64;
            offers.push((
                (currency != usual_currency, kind.unwrap_or(TYPES.len()), least),
                price,
                currency,
            ));
        }
        let end = |name: &str| {
            let old = details
                .all("DATETIME")
                .into_iter()
                .find(|end| end.attribute("type").eq_ignore_ascii_case(name));
            Moment::parse(old.map_or(details.text(name), |end| end.text("DATE")))
        };
        let until = end("VALID_END_DATE").and_then(|end| end.ending().sure());
        let period = [end("VALID_START_DATE").and_then(Moment::sure), until];
        let best = offers.into_iter().min_by_key(|offer| offer.0);
        all.extend(best.map(|(_, price, currency)| Dated { price, currency, period }));
    }
    // A product has two prices at most, so those that are over give way.
    let now = jiff::Timestamp::now().as_second();
    let is_over = |dated: &Dated| dated.period[1].is_some_and(|until| until <= now);
    all.sort_by_key(|dated| {
        if is_over(dated) {
            (true, dated.period[1].map(|end| -end))
        } else {
            (false, dated.period[0])
        }
    });
    let regular = all.first().copied();
    let follows = |next: &Dated| {
        !is_over(next)
            && next.period != [None; 2]
            && regular.is_some_and(|first| first.currency == next.currency)
    };
    Ok(Prices { regular, next: all.into_iter().skip(1).find(follows) })
}

impl Prices<'_> {
    pub fn state(&self, product: TermId, out: &mut Output) {
        if let Some(Dated { price, currency, .. }) = self.regular {
            Pricing { regular: Some(price), ..Pricing::default() }.state(
                product,
                Some(currency),
                out,
            );
        }
        if let Some(Dated { price, period, .. }) = self.next {
            state_sale(product, price, period, out);
        }
    }
}
