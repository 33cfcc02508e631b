//! `forget` leaves no byte of a customer, and they stay forgotten.

use std::path::PathBuf;

use goeswith::{Engine, OrderWrite};
use serde_json::{Value, json};

use super::{files_holding, filled};
use crate::postgres::Postgres;
use crate::support::{Scratch, assert_has};

const CUSTOMER: &str = "secret-customer-4711";

fn engine(shop: &Scratch) -> Engine {
    Engine::open(&shop.store().parse().unwrap()).unwrap()
}

fn post(engine: &Engine, id: &str, customer: &str, date: Value) -> bool {
    let order = json!({ "order_id": id, "customer_id": customer, "date": date, "items": [{ "product_id": "B1" }] });
    engine.add_order(&serde_json::from_value::<OrderWrite>(order).unwrap()).unwrap().stored
}

fn with_secret_customer(shop: Scratch) -> Scratch {
    let shop = filled(shop);
    shop.write(
        "more.csv",
        format!("order_id,customer_id,product_id\nsecret-order,{CUSTOMER},secret-pills\n"),
    );
    shop.write("lines.csv", "order_id,product_id\nsecret-order,K1\n");
    shop.write(
        "customers.csv",
        format!("id,segment,pet\n{CUSTOMER},home,secret-cat\nann,home,dog\n"),
    );
    shop.ok(&["load", "more.csv", "lines.csv", "customers.csv"]);
    assert!(post(&engine(&shop), "secret-posted", CUSTOMER, Value::Null));
    shop.ok(&["recommend", "--customer", CUSTOMER, "--strategy", "kcrs"]);
    shop
}

#[test]
fn forgetting_leaves_no_bytes() {
    let shop = with_secret_customer(Scratch::new());
    // What killed rebuilds and loads leave: a part half written, and parts of a version to come.
    let parts = files_holding(&shop.path(".goeswith/snapshot"), "secret-");
    for part in &parts {
        let name = part.file_name().unwrap().to_str().unwrap();
        std::fs::copy(part, part.with_file_name(format!("{}Ab3dEf", &name[..17]))).unwrap();
        std::fs::copy(part, part.with_file_name(format!("00001{}", &name[5..]))).unwrap();
    }
    // An open connection keeps the log from being deleted, as a running server does.
    let server = engine(&shop);
    server.refresh().unwrap();
    assert!(!parts.is_empty());
    assert_eq!(shop.json(&["forget", CUSTOMER])["orders"], 2);
    assert_eq!(files_holding(&shop.path(".goeswith"), "secret-"), Vec::<PathBuf>::new());
    assert_eq!(shop.json(&["info"])["orders"], 2);
    assert_eq!(shop.run(&["forget", CUSTOMER]).code, Some(1));
}

#[test]
#[ignore = "starts PostgreSQL"]
fn forgetting_leaves_no_bytes_in_postgres_under_an_old_snapshot() {
    let database = Postgres::start();
    let shop = with_secret_customer(Scratch::on(database.address()));
    database.sql("ANALYZE; CHECKPOINT");
    let _reader = database.session("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    assert!(!files_holding(&database.tables(), "secret-").is_empty());
    assert_eq!(shop.json(&["forget", CUSTOMER])["orders"], 2);
    database.sql("CHECKPOINT");
    assert_eq!(files_holding(&database.tables(), "secret-"), Vec::<PathBuf>::new());
    assert_eq!(shop.json(&["info"])["orders"], 2);
}

#[test]
fn an_erased_customer_comes_back_only_with_a_new_order() {
    let shop = with_secret_customer(Scratch::new());
    shop.ok(&["forget", CUSTOMER]);
    shop.ok(&["backup", "copy"]);
    let shop_copy = Scratch::on(shop.path("copy").display().to_string());
    for store in [&shop, &shop_copy] {
        let files = ["more.csv", "customers.csv"].map(|name| shop.path(name).display().to_string());
        assert_has(
            &store.ok(&["load", &files[0], &files[1]]).stdout,
            &["erased customers left out: 1"],
        );
        let engine = engine(store);
        assert!(!post(&engine, "secret-posted", CUSTOMER, Value::Null));
        assert!(!post(&engine, "older", CUSTOMER, json!("2020-01-01")));
        assert_eq!(files_holding(store.store().as_ref(), "secret-").len(), 0);
        assert!(post(&engine, "today", CUSTOMER, Value::Null));
        assert_eq!(engine.forget(CUSTOMER).unwrap(), Some(1));
    }
}

#[test]
fn files_and_posted_orders_read_a_customer_alike() {
    let orders = "order_id,customer_id,email,product_id\n1,,ann@example.com,B1\n2,17850.0,,B1\n3,Bo@Example.com,,B1\n";
    let shop = Scratch::loaded(&[("orders.csv", orders)]);
    let engine = engine(&shop);
    for (id, customer) in
        (4..).zip(["Ann@Example.com", "17850.0", "17850", "guest", "0", "bo@example.com"])
    {
        assert!(post(&engine, &id.to_string(), customer, Value::Null));
    }
    assert_eq!(engine.info().unwrap().customers, 3);
    engine.checkpoint().unwrap();
    assert_eq!(files_holding(&shop.path(".goeswith"), "xample.com").len(), 0);
    // Nor does the store hold the hash that anyone can work out.
    let plain = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(b"ann@example.com"));
    assert_eq!(files_holding(&shop.path(".goeswith"), &plain).len(), 0);
    let erased = [" ANN@example.com", "17850", "Bo@example.com", "guest"]
        .map(|id| engine.forget(id).unwrap());
    assert_eq!(erased, [Some(2), Some(3), Some(2), None]);
}
