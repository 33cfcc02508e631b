//! Which products one request may be offered, and why not the others.

use std::fmt;

use rustc_hash::FxHashSet;

use super::Filter;
use crate::algorithms::configure::Rules;
use crate::data::catalogue::{Catalogue, Flags, Kind, Node, Placement};

/// Why a product is left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal<'a> {
    NotAProduct,
    InBasket,
    Bought,
    Hidden,
    Unlisted,
    SoldOut,
    Blocked,
    Class,
    NotAllowed,
    Price,
    Year,
    Condition(&'a str),
    Rule(String),
    /// `--why` is asking about another product.
    Unasked,
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAProduct => "not a product of the catalogue",
            Self::InBasket => "already in the basket",
            Self::Bought => "bought before",
            Self::Hidden => "hidden or a draft",
            Self::Unlisted => "known from orders, but not listed in the catalogue",
            Self::SoldOut => "out of stock",
            Self::Blocked => "blocked by a merchant rule",
            Self::Class => "outside the classes asked for",
            Self::NotAllowed => "not among the allowed ids",
            Self::Price => "over the price limit, or without a price",
            Self::Year => "older than the year asked for, or without a year",
            Self::Condition(text) => return write!(f, "not a match for {text}"),
            Self::Rule(conflict) => return write!(f, "incompatible: {conflict}"),
            Self::Unasked => "not the product asked about",
        })
    }
}

/// A [`Filter`] with one request's basket and purchases.
#[derive(Clone)]
pub struct Eligibility<'a> {
    catalogue: &'a Catalogue,
    filter: &'a Filter,
    rules: &'a Rules,
    basket: &'a [Node],
    /// Sorted.
    in_basket: Vec<Node>,
    bought: FxHashSet<Node>,
    blocked: Vec<Node>,
    asked: Option<Node>,
}

impl<'a> Eligibility<'a> {
    /// `purchases` is called only if the filter asks for unseen products.
    pub fn new(
        catalogue: &'a Catalogue,
        filter: &'a Filter,
        rules: &'a Rules,
        basket: &'a [Node],
        purchases: impl FnOnce() -> Vec<Node>,
    ) -> Self {
        let mut in_basket: Vec<_> = basket.iter().map(|&item| catalogue.group(item)).collect();
        in_basket.sort_unstable();
        let bought =
            if filter.unseen { purchases().into_iter().collect() } else { FxHashSet::default() };
        let blocked = catalogue.placed(Placement::Block, basket);
        Self { catalogue, filter, rules, basket, in_basket, bought, blocked, asked: None }
    }

    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    /// The same, for `product` alone.
    pub fn narrowed_to(&self, product: Node) -> Self {
        Self { asked: Some(product), ..self.clone() }
    }

    #[inline]
    pub fn allows(&self, product: Node) -> bool {
        self.check(product).is_ok()
    }

    pub fn max_price(&self) -> Option<crate::data::money::Money> {
        self.filter.max_price
    }

    /// The product or variant to show, or why there is none. A class passes only in a catalogue
    /// that has no products.
    pub fn check(&self, product: Node) -> Result<Node, Refusal<'a>> {
        let (catalogue, row) = (self.catalogue, self.catalogue.row(product));
        let require = |is_met: bool, refusal| if is_met { Ok(()) } else { Err(refusal) };
        let is_sold =
            row.kind() == Kind::Product || (row.kind() == Kind::Class && catalogue.sells_classes());
        require(is_sold, Refusal::NotAProduct)?;
        require(self.asked.is_none_or(|asked| asked == product), Refusal::Unasked)?;
        require(self.in_basket.binary_search(&product).is_err(), Refusal::InBasket)?;
        require(!self.bought.contains(&product), Refusal::Bought)?;
        require(!row.flags.has(Flags::HIDDEN), Refusal::Hidden)?;
        require(!row.flags.has(Flags::UNLISTED), Refusal::Unlisted)?;
        require(row.is_available(), Refusal::SoldOut)?;
        if let Some(classes) = &self.filter.classes {
            let mut own = catalogue.parents(product).iter().chain([&product]);
            require(own.any(|class| classes.contains(class)), Refusal::Class)?;
        }
        if !self.blocked.is_empty() {
            let lineage = catalogue.lineage(product);
            require(!lineage.iter().any(|node| self.blocked.contains(node)), Refusal::Blocked)?;
        }
        let variants = catalogue.variants(product);
        if variants.is_empty() {
            return self.check_offer(product, product).map(|()| product);
        }
        let available = variants.iter().copied().filter(|&variant| catalogue.is_available(variant));
        let passing =
            available.clone().filter(|&variant| self.check_offer(variant, product).is_ok());
        let all_pass = passing.clone().count() == available.clone().count();
        let Some(best) = passing.min_by(|&a, &b| catalogue.tie_break(a, b)) else {
            let first = available.clone().next().ok_or(Refusal::SoldOut)?;
            return self.check_offer(first, product).map(|()| first);
        };
        // The product stands for its variants, unless it has no id of its own or would mislead.
        let is_listed = self.filter.only.as_ref().is_none_or(|only| only.contains(&product));
        Ok(if all_pass && is_listed && !row.flags.has(Flags::IMPLIED) { product } else { best })
    }

    /// The tests that variants of one product may answer differently.
    fn check_offer(&self, offer: Node, product: Node) -> Result<(), Refusal<'a>> {
        let (catalogue, filter) = (self.catalogue, self.filter);
        if filter
            .only
            .as_ref()
            .is_some_and(|only| !only.contains(&offer) && !only.contains(&product))
        {
            return Err(Refusal::NotAllowed);
        }
        let price = || catalogue.price(offer).or_else(|| catalogue.price(product));
        if filter.max_price.is_some_and(|most| price().is_none_or(|price| price > most)) {
            return Err(Refusal::Price);
        }
        let year = || catalogue.year(offer).or_else(|| catalogue.year(product));
        if filter.min_year.is_some_and(|least| year().is_none_or(|year| year < least)) {
            return Err(Refusal::Year);
        }
        if let Some(failed) =
            filter.conditions.iter().find(|condition| !condition.holds(catalogue, offer))
        {
            return Err(Refusal::Condition(&failed.text));
        }
        self.rules
            .conflict(catalogue, self.basket, offer)
            .map_or(Ok(()), |rule| Err(Refusal::Rule(rule)))
    }
}
