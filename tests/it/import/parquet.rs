//! Parquet. `tests/fixtures/parquet.py` wrote the files with pyarrow.

use serde_json::json;

use super::{assert_reads, counts, refusal, show};
use crate::support::{Scratch, assert_has, checkout};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(checkout("tests/fixtures").join(name)).unwrap()
}

#[test]
fn flat_and_nested_tables() {
    let products = fixture("products.parquet");
    assert_reads(&products, &["007|Thé|Drinks|4.50|3", "008|Pot|||"]);
    let shop = Scratch::new();
    shop.write("p", products);
    shop.write("o", fixture("orders.parquet"));
    assert_has(&shop.ok(&["load", "p", "o"]).stdout, &["products (Parquet)", "2 orders, 3 lines"]);
    assert_eq!(counts(&shop, ["products", "customers"]), [2, 1]);
    assert_eq!(
        show(&shop, "007")["attributes"],
        json!({"size.grams": "250", "tags": ["green", "loose"]})
    );
}

#[test]
fn a_file_that_breaks_off_is_refused() {
    assert_has(
        &refusal("p", &fixture("products.parquet")[..200]),
        &["Parquet file cannot be read"],
    );
}
