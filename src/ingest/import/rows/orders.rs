//! Orders, as a line a row or as a basket a row.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Row, Sheet, customers, each};
use crate::data::columns::Interner;
use crate::data::money::Money;
use crate::data::source::{Line, Order, OrderedProduct, Orders};
use crate::ingest::import::TableKind;
use crate::ingest::import::cells::{self, among, flag, key};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

/// Gathers lines into orders, wherever in the file they stand.
struct Ledger {
    orders: Orders,
    order_ids: Interner,
    product_keys: Interner,
    /// By product: the lead of its name and of its price in a running majority vote.
    leads: Vec<[u32; 2]>,
    /// The order of the row before.
    last: usize,
}

impl Ledger {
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

pub fn read(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let mut ledger = Ledger::new(out);
    ["order/orders", "line/lines"].into_iter().for_each(|noun| out.count(noun, 0));
    // Shopify gives the status on an order's first row alone.
    let is_shopify = sheet.layout.format.kind == TableKind::ShopifyOrders;
    let mut void = Vec::new();
    each(sheet, out, |row, out| {
        let quantity = row.number(Field::Quantity)?.unwrap_or(1.0);
        let price = row.money(Field::Price)?.filter(|price| price.units() >= 0);
        let time = row.time(Field::Date)?;
        let name = row.value(Field::Name);
        let product = match row.text(Field::ProductId) {
            "" => name,
            sku if is_shopify => cells::code(sku),
            id => id,
        };
        let listed = row.text(Field::Products);
        if product.is_empty() && listed.is_empty() {
            return Err(row.fault("the line names no product".into()));
        }
        let at = if sheet.layout.has(Field::OrderId) {
            ledger.order(row.required(Field::OrderId)?)
        } else if let Some((buyer, time)) = customers::id(row).zip(time) {
            ledger.order(&format!("{buyer}@{time}"))
        } else {
            return Err(row.fault("with no order id, a line needs a customer and a date".into()));
        };
        let order = &mut ledger.orders.orders[at];
        order.time = order.time.or(time);
        if order.customer.is_none() {
            order.customer = customers::id(row);
        }
        if quantity <= 0.0 || is_void(row) {
            void.extend((is_shopify && quantity > 0.0).then_some(at));
            out.count(RETURNS, 1);
        } else if product.is_empty() {
            let separators: &[char] =
                if listed.contains([';', '|', cells::JOINER]) { &[';', '|'] } else { &[','] };
            cells::list(listed, separators).for_each(|key| ledger.add(at, key, "", 1.0, None));
        } else {
            ledger.add(at, product, name, quantity as f32, price);
        }
        Ok(())
    })?;
    for at in void {
        out.count(RETURNS, std::mem::take(&mut ledger.orders.orders[at].lines).len());
    }
    release_guests(&mut ledger.orders.orders, out);
    ledger.finish(out);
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

fn is_void(row: Row) -> bool {
    const WORDS: &str = "cancelled canceled refunded returned return voided void failed \
        wccancelled wcrefunded wcfailed";
    let (status, cancelled) = (row.text(Field::Status), row.value(Field::Cancelled));
    !status.is_empty() && among(&key(status), WORDS)
        || !cancelled.is_empty() && flag(cancelled) != Some(false)
}

pub fn read_baskets(sheet: &Sheet, out: &mut Output) -> Result<()> {
    let mut ledger = Ledger::new(out);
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
            true => ledger.order(row.required(Field::OrderId)?),
            false => ledger.order(&format!("{prefix:08x}-{}", ledger.orders.orders.len() + 1)),
        };
        let first_item = layout.columns(Field::Item).iter().min().copied();
        let first_item = first_item.unwrap_or(usize::from(layout.has(Field::OrderId)));
        let items = row.record.iter().skip(first_item).filter(|item| !cells::is_missing(item));
        items.for_each(|key| ledger.add(at, key, "", 1.0, None));
        Ok(())
    })?;
    ledger.finish(out);
    Ok(())
}
