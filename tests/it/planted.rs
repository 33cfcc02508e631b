//! A seeded shop whose orders follow known rules.
//!
//! There are four departments of five classes, each with four products. An order takes a few classes
//! at random, and often many. Then Pasta brings Pesto, and anything of Baking brings Butter.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::Scratch;

const CLASSES: [[&str; 6]; 4] = [
    ["Pantry", "Pasta", "Rice", "Beans", "Tuna", "Oats"],
    ["Chilled", "Pesto", "Butter", "Yogurt", "Ham", "Juice"],
    ["Baking", "Flour", "Yeast", "Icing", "Cocoa", "Vanilla"],
    ["Household", "Soap", "Foil", "Candles", "Bleach", "Sponges"],
];

pub const SHOP: &str = "--from=shop";

pub struct Order {
    pub customer: usize,
    /// From the first of January 2025.
    pub day: usize,
    pub products: Vec<String>,
}

/// The class of a product id such as `Pasta-2`.
pub fn class(product: &str) -> &str {
    product.split('-').next().unwrap()
}

pub fn products() -> String {
    let mut table = "id,name,category,price,stock\n".to_owned();
    for [department, classes @ ..] in CLASSES {
        for (class, number) in
            classes.iter().flat_map(|class| (0..4).map(move |number| (class, number)))
        {
            writeln!(
                table,
                "{class}-{number},{class} no. {number},{department} > {class},{},5",
                2 + number
            )
            .unwrap();
        }
    }
    table
}

/// Ten orders a day. With `has_rules` off, nothing but its size ties an order's products together.
pub fn orders(seed: u64, count: usize, has_rules: bool) -> Vec<Order> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let order = |number: usize| {
        let size = if random.random_bool(0.2) { 8 } else { random.random_range(1..3) };
        let mut class = || CLASSES[random.random_range(0..4)][random.random_range(1..6)];
        let mut classes: Vec<_> = (0..size).map(|_| class()).collect();
        if has_rules && classes.contains(&"Pasta") && random.random_bool(0.8) {
            classes.push("Pesto");
        }
        if has_rules
            && classes.iter().any(|class| CLASSES[2].contains(class))
            && random.random_bool(0.6)
        {
            classes.push("Butter");
        }
        classes.sort_unstable();
        classes.dedup();
        let products =
            classes.iter().map(|class| format!("{class}-{}", random.random_range(0..4))).collect();
        Order { customer: random.random_range(0..60), day: number / 10, products }
    };
    (0..count).map(order).collect()
}

pub fn table(orders: &[Order]) -> String {
    let mut table = "order_id,customer_id,product_id,date\n".to_owned();
    for (number, order) in orders.iter().enumerate() {
        let date = jiff::civil::date(2025, 1, 1)
            .checked_add(jiff::Span::new().days(order.day as i64))
            .unwrap();
        for product in &order.products {
            writeln!(table, "{number},c{},{product},{date}", order.customer).unwrap();
        }
    }
    table
}

/// The shop's files, for [`SHOP`], which fits no model until one is needed.
pub fn files(orders: &[Order]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("shop/products.csv", products());
    scratch.write("shop/orders.csv", table(orders));
    scratch
}

pub fn shop(orders: &[Order]) -> Scratch {
    Scratch::loaded(&[("products.csv", &products()), ("orders.csv", &table(orders))])
}
