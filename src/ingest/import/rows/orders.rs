//! Orders, as a line a row or as a basket a row.

use std::sync::LazyLock;

use rayon::iter::Either;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Row, Sheet, customers, each};
use crate::data::columns::Interner;
use crate::data::money::Money;
use crate::data::source::{Line, Order, OrderedProduct, Orders};
use crate::ingest::import::cells::{self, Separators};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::{Field, State};
use crate::ingest::import::output::Output;

/// Gathers lines into orders, wherever in the file they stand.
struct OrderBook {
    orders: Orders,
    order_ids: Interner,
    product_keys: Interner,
    /// By product: the lead of its name and of its price in a running majority vote.
    leads: Vec<[u32; 2]>,
    /// The order of the row before.
    last: usize,
}

impl OrderBook {
    /// Carries on from the sheets before.
    fn new(out: &mut Output) -> Self {
        let orders = std::mem::take(&mut out.source.orders);
        let (mut order_ids, mut product_keys) = (Interner::default(), Interner::default());
        orders.orders.iter().for_each(|order| _ = order_ids.intern(&order.id));
        orders.products.iter().for_each(|product| _ = product_keys.intern(&product.key));
        let leads = vec![[1; 2]; orders.products.len()];
        Self { orders, order_ids, product_keys, leads, last: 0 }
    }

    fn order(&mut self, id: &str) -> usize {
        let orders = &mut self.orders.orders;
        if orders.get(self.last).is_none_or(|last| last.id != id) {
            self.last = self.order_ids.intern(id) as usize;
            if self.last == orders.len() {
                orders.push(Order { id: id.into(), customer: None, time: None, lines: Vec::new() });
            }
        }
        self.last
    }

    fn add(&mut self, order: usize, key: &str, name: &str, quantity: f32, price: Option<Money>) {
        let product = self.product_keys.intern(key);
        if product as usize == self.leads.len() {
            self.orders.products.push(OrderedProduct { key: key.into(), name: None, price: None });
            self.leads.push([0; 2]);
        }
        let usual = &mut self.orders.products[product as usize];
        let [name_lead, price_lead] = &mut self.leads[product as usize];
        if !name.is_empty() && vote(name_lead, usual.name.as_deref() == Some(name)) {
            usual.name = Some(name.into());
        }
        if price.is_some_and(|price| price.units() > 0) && vote(price_lead, usual.price == price) {
            usual.price = price;
        }
        self.orders.orders[order].lines.push(Line { product, quantity, price });
    }

    fn finish(self, out: &mut Output) {
        let orders = &self.orders.orders;
        out.recount("order/orders", orders.iter().filter(|order| !order.lines.is_empty()).count());
        out.recount("line/lines", orders.iter().map(|order| order.lines.len()).sum());
        out.recount("product/products", self.orders.products.len());
        out.source.orders = self.orders;
    }
}

/// Boyer and Moore's majority vote: whether the newcomer takes over.
fn vote(lead: &mut u32, agrees: bool) -> bool {
    let takes_over = !agrees && *lead == 0;
    *lead = if agrees || takes_over { *lead + 1 } else { *lead - 1 };
    takes_over
}

const RETURNS: &str = "returned or cancelled line left out/returned or cancelled lines left out";

/// One product of an order.
struct Purchase<'a> {
    key: &'a str,
    name: &'a str,
    quantity: f64,
    price: Option<Money>,
}

/// The lines of a row: its own, those of its list, or one for each of its columns of items.
fn purchases(row: Row<'_>) -> Result<impl Iterator<Item = Purchase<'_>>> {
    let bare = |key| Purchase { key, name: "", quantity: 1.0, price: None };
    let (name, listed) = (row.value(Field::Name), row.text(Field::Products));
    let key =
        Some(cells::code(row.text(Field::ProductId))).filter(|id| !id.is_empty()).unwrap_or(name);
    if !key.is_empty() {
        let quantity = row.number(Field::Quantity)?.unwrap_or(1.0);
        let price = row.money(Field::Price)?.filter(|price| price.units() >= 0);
        return Ok(Either::Left(std::iter::once(Purchase { key, name, quantity, price })));
    }
    let mut lines = Vec::new();
    if !listed.is_empty() {
        lines.extend(
            items(listed).into_iter().map(|(key, quantity)| Purchase { quantity, ..bare(key) }),
        );
    }
    for cell in row.cells(Field::Item).filter(|cell| !cell.is_empty()) {
        let pairs: Vec<_> = row.pairs(cell).filter(|pair| !pair.1.is_empty()).collect();
        let value = |name| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
        let quantity = value("quantity").and_then(|count| count.parse().ok()).unwrap_or(1.0);
        let total = value("total").and_then(|total| total.parse::<f64>().ok());
        let key = value("sku").or(value("product_id")).or(value("name")).unwrap_or(cell);
        let price = total.and_then(|total| Money::from_f64(total / quantity));
        lines.push(Purchase { key, name: value("name").unwrap_or_default(), quantity, price });
    }
    if lines.is_empty() {
        Err(row.fault("the line names no product".into()))
    } else {
        Ok(Either::Right(lines.into_iter()))
    }
}

/// The products of a list with their quantities, as in `2× Mug, Jug x 3`.
fn items(list: &str) -> Vec<(&str, f64)> {
    static COUNTED: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(?:^|[,;|\n]\s*)([0-9]{1,4}) ?(?:×|x )\s*", r"\s(?:×|x) ?([0-9]{1,3})$"]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [before, after] = &*COUNTED;
    let count = |found: regex::Captures| found[1].parse().unwrap_or(1.0);
    // Where each starts with its quantity, a name may hold a comma.
    if before.find(list).is_some_and(|first| first.start() == 0) {
        return before.split(list).skip(1).zip(before.captures_iter(list).map(count)).collect();
    }
    let is_strong = list.contains([';', '|', '\n', cells::JOINER]);
    let mut items: Vec<_> = Separators::new(if is_strong { ";|\n" } else { "," }, false)
        .split(list)
        .map(|key| (key, 1.0))
        .collect();
    // A lone "Screw 4 x 40" is a name.
    if items.iter().all(|item| after.is_match(item.0) && (items.len() > 1 || item.0.contains('×')))
    {
        for item in &mut items {
            let name = after.split(item.0).next().unwrap_or(item.0);
            *item = (name, after.captures(item.0).map_or(1.0, count));
        }
    }
    items
}

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let mut book = OrderBook::new(out);
    ["order/orders", "line/lines"].into_iter().for_each(|noun| out.count(noun, 0));
    let mut void: FxHashSet<_> = (0..book.orders.orders.len())
        .filter(|&at| book.orders.orders[at].lines.is_empty())
        .collect();
    // A line's price is stored with no currency, so only those in the commonest can be compared.
    let currencies =
        || sheet.table.sample.iter().map(|record| Row { sheet, record }.text(Field::Currency));
    let usual = currencies().max_by_key(|&code| {
        (!code.is_empty(), currencies().filter(|&other| other == code).count())
    });
    each(sheet, out, |row, out| {
        let is_usual =
            row.text(Field::Currency).is_empty() || usual == Some(row.text(Field::Currency));
        let lines = purchases(row)?;
        let time = row.time(Field::Date)?;
        let at = if sheet.layout.has(Field::OrderId) {
            book.order(row.required(Field::OrderId)?)
        } else if let Some((buyer, time)) = customers::id(row).zip(time) {
            book.order(&format!("{buyer}@{time}"))
        } else {
            return Err(row.fault("with no order id, a line needs a customer and a date".into()));
        };
        let order = &mut book.orders.orders[at];
        order.time = order.time.or(time);
        if order.customer.is_none() {
            order.customer = customers::id(row);
        }
        let is_void =
            row.is(State::Void) || sheet.layout.format.status_is_of_order && void.contains(&at);
        void.extend(is_void.then_some(at));
        for Purchase { key, name, quantity, price } in lines {
            match is_void || quantity <= 0.0 {
                true => out.count(RETURNS, 1),
                false => book.add(at, key, name, quantity as f32, price.filter(|_| is_usual)),
            }
        }
        Ok(())
    })?;
    let orders = &mut book.orders.orders;
    if sheet.layout.format.status_is_of_order {
        out.count(
            RETURNS,
            void.iter().map(|&at| std::mem::take(&mut orders[at].lines).len()).sum(),
        );
    }
    // An order with no lines takes back a stored one, which a mere return must not.
    let mut places = 0..;
    orders.retain(|order| {
        places.next().is_some_and(|at| void.contains(&at)) || !order.lines.is_empty()
    });
    release_guests(orders, out);
    book.finish(out);
    Ok(())
}

/// Customer 0 is all of a shop's guests, unless customers are numbered from 0 and it buys as one.
fn release_guests(orders: &mut [Order], out: &mut Output) {
    let is_zero = |order: &Order| order.customer.as_deref() == Some("0");
    if !orders.iter().any(is_zero) {
        return;
    }
    let mut counts = FxHashMap::<&str, usize>::default();
    let customers = orders.iter().filter_map(|order| order.customer.as_deref());
    customers.for_each(|id| *counts.entry(id).or_default() += 1);
    let zero = counts.remove("0").unwrap_or(0);
    if !counts.contains_key("1") || counts.values().all(|&count| count * 2 < zero) {
        orders.iter_mut().filter(|order| is_zero(order)).for_each(|order| order.customer = None);
        out.warnings.push("customer 0 is taken to mean a guest".into());
    }
}

pub fn read_baskets(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let mut book = OrderBook::new(out);
    // Baskets have no ids. Those made here repeat when a source is loaded again, and differ between
    // sources; pipes all have one name, so there the content tells them apart.
    let first = sheet.table.sample.iter().flat_map(|row| row.filled());
    let origin = match out.source.name.as_str() {
        crate::ingest::import::STDIN => first.collect(),
        name => name.to_owned(),
    };
    let prefix = xxh3_64(origin.as_bytes()) as u32;
    each(sheet, out, |row, _| {
        let layout = sheet.layout;
        let at = match layout.has(Field::OrderId) {
            true => book.order(row.required(Field::OrderId)?),
            false => book.order(&format!("{prefix:08x}-{}", book.orders.orders.len() + 1)),
        };
        let first_item = layout.columns(Field::Item).iter().min().copied();
        let first_item = first_item.unwrap_or(usize::from(layout.has(Field::OrderId)));
        let items = row.record.iter().skip(first_item).filter(|item| !cells::is_missing(item));
        items.for_each(|key| book.add(at, key, "", 1.0, None));
        Ok(())
    })?;
    book.finish(out);
    Ok(())
}
