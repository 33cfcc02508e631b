//! Making one history of the orders that several sources give.
//!
//! Each source keeps its own account of an order, and the accounts meet only here. So exports may
//! overlap, and taking a source away gives exactly what the others say.

use crate::data::columns::Interner;
use crate::data::customer::is_pseudonym;
use crate::data::source::{Line, Order, OrderedProduct, Orders, Source};

/// Two exports may date one order by the clocks of different zones, or by the day alone.
const MAX_TIME_GAP: u64 = 2 * 86_400;
const NONE: u32 = u32::MAX;

/// Orders, each once, that can take in further accounts.
#[derive(Default)]
pub struct OrderBook {
    orders: Orders,
    product_keys: Interner,
    ids: Interner,
    /// By id, its latest order, and by order, the one before it with the same id.
    latest: Vec<u32>,
    earlier: Vec<u32>,
}

impl OrderBook {
    /// The orders of `files`, oldest load first, and the `posted` orders that no file has.
    pub fn merge(files: impl IntoIterator<Item = Orders>, posted: Vec<Orders>) -> Orders {
        let mut files: Vec<_> = files.into_iter().filter(|file| !file.is_empty()).collect();
        if files.len() <= 1 && posted.is_empty() {
            return files.pop().unwrap_or_default();
        }
        let mut book = Self::default();
        files.into_iter().for_each(|file| book.add_file(file));
        posted.into_iter().for_each(|posted| book.add_posted(posted));
        book.orders
    }

    pub fn orders(&self) -> &[Order] {
        &self.orders.orders
    }

    /// Takes in a later file. Of an order that both have, it adds or restates lines, since an
    /// export may hold only a part; or it cancels the order.
    pub fn add_file(&mut self, file: Orders) {
        let places: Vec<_> = file.products.iter().map(|product| self.restate(product)).collect();
        let own = self.orders.orders.len();
        for mut order in file.orders {
            let same = self.find(&order, &file.products, Dating::Stated).filter(|&at| at < own);
            order.lines.iter_mut().for_each(|line| line.product = places[line.product as usize]);
            let Some(same) = same else {
                self.push(order);
                continue;
            };
            let held = &mut self.orders.orders[same];
            if order.lines.is_empty() {
                held.lines.clear();
            }
            let mut restated: Vec<_> = order.lines.iter().map(|line| line.product).collect();
            restated.sort_unstable();
            held.lines.retain(|line| restated.binary_search(&line.product).is_err());
            held.lines.append(&mut order.lines);
            held.customer = order.customer.or(held.customer.take());
            held.time = order.time.or(held.time);
        }
    }

    /// Takes in posted orders. An export is the shop's last word on an order, and so stands.
    pub fn add_posted(&mut self, posted: Orders) {
        for order in posted.orders {
            match self.find(&order, &posted.products, Dating::OnArrival) {
                Some(same) => {
                    let customer = &mut self.orders.orders[same].customer;
                    *customer = customer.take().or(order.customer);
                }
                None => self.adopt(order, &posted.products),
            }
        }
    }

    /// Adds an order whose lines refer to `products`, which change no product that is known.
    fn adopt(&mut self, mut order: Order, products: &[OrderedProduct]) {
        for line in &mut order.lines {
            line.product = self.place(&products[line.product as usize]);
        }
        self.push(order);
    }

    fn place(&mut self, product: &OrderedProduct) -> u32 {
        let place = self.product_keys.intern(&product.key);
        if place as usize == self.orders.products.len() {
            self.orders.products.push(product.clone());
        }
        place
    }

    fn restate(&mut self, product: &OrderedProduct) -> u32 {
        let place = self.place(product);
        let held = &mut self.orders.products[place as usize];
        held.name = product.name.clone().or(held.name.take());
        held.price = product.price.or(held.price);
        place
    }

    fn push(&mut self, order: Order) {
        let id = self.ids.intern(&order.id) as usize;
        self.latest.resize(self.ids.len(), NONE);
        self.earlier.push(std::mem::replace(&mut self.latest[id], self.orders.orders.len() as u32));
        self.orders.orders.push(order);
    }

    fn with_id(&self, id: &str) -> impl Iterator<Item = usize> + use<'_> {
        let latest = self.ids.find(id).map(|id| self.latest[id as usize] as usize);
        let before = |&at: &usize| Some(self.earlier[at]).filter(|&at| at != NONE);
        std::iter::successors(latest, move |at| before(at).map(|at| at as usize))
    }

    /// The place of the order of which `order`, whose lines refer to `products`, is an account.
    pub fn find(
        &self,
        order: &Order,
        products: &[OrderedProduct],
        dating: Dating,
    ) -> Option<usize> {
        let is_same = |&at: &usize| {
            let held = &self.orders.orders[at];
            let gap = held.time.zip(order.time).map(|(a, b)| a.abs_diff(b));
            let is_near = gap.map(|gap| gap <= MAX_TIME_GAP);
            let is_near = is_near.filter(|&is_near| is_near || dating == Dating::Stated);
            match held.customer.as_deref().zip(order.customer.as_deref()) {
                // One source knows the customer by number, and the other by address.
                Some((a, b)) if is_pseudonym(a) != is_pseudonym(b) => {
                    is_near != Some(false)
                        && (order.lines.is_empty()
                            || held.lines.is_empty()
                            || self.shared_products(held, order, products) > 0)
                }
                Some((a, b)) => a == b,
                None => is_near != Some(false),
            }
        };
        let has_customer = |&at: &usize| self.orders.orders[at].customer == order.customer;
        let mut same = self.with_id(&order.id).filter(is_same);
        let first = same.next()?;
        Some([first].into_iter().chain(same).find(has_customer).unwrap_or(first))
    }

    /// How many lines of `order` have a product that `held` has too.
    fn shared_products(&self, held: &Order, order: &Order, products: &[OrderedProduct]) -> usize {
        let mut bought: Vec<_> = held.lines.iter().map(|line| line.product).collect();
        bought.sort_unstable();
        let place = |line: &Line| self.product_keys.find(&products[line.product as usize].key);
        order.lines.iter().filter_map(place).filter(|at| bought.binary_search(at).is_ok()).count()
    }

    /// Whether `order` is here with nothing but its customer changed.
    fn has_reassigned(&self, order: &Order, products: &[OrderedProduct]) -> bool {
        self.with_id(&order.id).map(|at| &self.orders.orders[at]).any(|held| {
            held.time == order.time
                && held.lines.len() == order.lines.len()
                && self.shared_products(held, order, products) == order.lines.len()
        })
    }
}

/// How far an order's time can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dating {
    Stated,
    /// It may be the time at which the order was posted, long after it was placed.
    OnArrival,
}

impl Orders {
    pub fn is_empty(&self) -> bool {
        self.orders.is_empty() && self.products.is_empty()
    }

    /// The number of orders that are not cancelled.
    pub fn count(&self) -> usize {
        self.orders.iter().filter(|order| !order.lines.is_empty()).count()
    }

    /// A source's orders after it is loaded again: these, and the `earlier` ones that they lack,
    /// since an export often covers only the last months.
    pub fn keeping(self, earlier: Self) -> Self {
        if earlier.orders.is_empty() {
            return self;
        }
        let mut book = OrderBook::default();
        book.add_file(self);
        let mut kept = earlier.orders;
        kept.retain(|order| {
            book.find(order, &earlier.products, Dating::Stated).is_none()
                && !book.has_reassigned(order, &earlier.products)
        });
        kept.into_iter().for_each(|order| book.adopt(order, &earlier.products));
        book.orders
    }

    /// Takes out the orders that `is_taken` picks, and the products that only they mention.
    pub fn extract(&mut self, is_taken: impl Fn(&Order, &[OrderedProduct]) -> bool) -> Self {
        let (mut taken, products) = (OrderBook::default(), &self.products);
        let mut is_dropped = vec![false; products.len()];
        for order in self.orders.extract_if(.., |order| is_taken(order, products)) {
            order.lines.iter().for_each(|line| is_dropped[line.product as usize] = true);
            taken.adopt(order, products);
        }
        if taken.orders.products.is_empty() {
            return taken.orders;
        }
        let lines = self.orders.iter().flat_map(|order| &order.lines);
        lines.for_each(|line| is_dropped[line.product as usize] = false);
        let mut places = Vec::with_capacity(is_dropped.len());
        for (product, is_dropped) in std::mem::take(&mut self.products).into_iter().zip(is_dropped)
        {
            places.push(self.products.len() as u32);
            self.products.extend((!is_dropped).then_some(product));
        }
        let lines = self.orders.iter_mut().flat_map(|order| &mut order.lines);
        lines.for_each(|line| line.product = places[line.product as usize]);
        taken.orders
    }
}

impl Source {
    /// Makes one source of two files.
    pub fn absorb(&mut self, later: Self) {
        if !self.kind.contains(&later.kind) {
            self.kind = format!("{}, {}", self.kind, later.kind);
        }
        self.document.append(&later.document);
        self.orders = OrderBook::merge([std::mem::take(&mut self.orders), later.orders], vec![]);
        self.customers.extend(later.customers);
    }
}
