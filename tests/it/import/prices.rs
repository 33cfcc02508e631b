//! Sale periods and currencies.

use goeswith::{Engine, Location, ProductWrite};
use serde_json::json;

use super::show;
use crate::support::{Scratch, assert_has, engine_of, ids};

const PREFIXES: &str =
    "@prefix s: <https://schema.org/> . @prefix gw: <urn:goeswith:vocab#> . @prefix : <urn:x#> .\n";

#[track_caller]
fn price(shop: &Engine, id: &str) -> f64 {
    shop.show(id).unwrap().price.unwrap().to_f64()
}

#[test]
fn a_sale_starts_and_ends_under_a_running_engine() {
    let change = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + 3).unwrap();
    let products = format!(
        "{PREFIXES}:tee a s:Product . :s a s:Product ; s:isVariantOf :tee ; s:price 9 .
        :m a s:Product ; s:isVariantOf :tee ; s:price 10 ; gw:salePrice 5 ; gw:saleUntil '{change}' .
        :cap a s:Product ; s:price 4 ; gw:salePrice 3 ; gw:saleFrom '{change}' ."
    );
    let shop = engine_of(&[("p.ttl", &products)]);
    let prices = || ["tee", "m", "cap"].map(|id| price(&shop, id));
    let before = prices();
    assert!(before == [5.0, 5.0, 4.0] || jiff::Timestamp::now() >= change, "{before:?}");
    while jiff::Timestamp::now() < change {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert_eq!(prices(), [9.0, 10.0, 3.0]);
}

#[test]
fn a_later_price_ends_a_sale() {
    let sale = "a s:Product ; s:price 10 ; gw:salePrice 5 ; gw:saleUntil '2999-01-01' .";
    let shop = Scratch::loaded(&[("p.ttl", &format!("{PREFIXES}:a {sale} :b {sale} :c {sale}"))]);
    shop.write("prices.csv", "id,price\na,8\n");
    shop.ok(&["load", "prices.csv"]);
    let engine = Engine::open(&shop.store().parse::<Location>().unwrap()).unwrap();
    let write: ProductWrite = serde_json::from_value(json!({"price": 7})).unwrap();
    engine.put_product("urn:x#b", &write).unwrap();
    assert_eq!(["a", "b", "c"].map(|id| price(&engine, id)), [8.0, 7.0, 5.0]);
    assert_has(&shop.ok(&["export", "--format", "csv"]).stdout, &[",8.00,", ",7.00,", ",5.00,"]);
    let copy = engine_of(&[("copy.ttl", &shop.ok(&["export"]).stdout)]);
    assert_eq!(["a", "b", "c"].map(|id| price(&copy, id)), [8.0, 7.0, 5.0]);
}

#[test]
fn markup_means_a_sale_only_with_a_price_for_afterwards() {
    let struck = "s:priceSpecification [ s:price 15 ; s:priceType s:StrikethroughPrice ]";
    let products = format!(
        "{PREFIXES}:over a s:Product ; s:offers [ s:price 10 ; s:priceValidUntil '2020-01-01' ; {struck} ] .
        :on a s:Product ; s:offers [ s:priceSpecification [ s:price 10 ; s:validThrough '2999-01-01' ] ; {struck} ] .
        :plain a s:Product ; s:offers [ s:price 10 ; s:priceValidUntil '2020-01-01' ] .
        :half a s:Product ; s:price '$.50' . :eighth a s:Product ; s:price '0,125' ."
    );
    let shop = engine_of(&[("p.ttl", &products)]);
    let prices = ["over", "on", "plain", "half", "eighth"].map(|id| price(&shop, id));
    assert_eq!(prices, [15.0, 10.0, 10.0, 0.5, 0.125]);
}

#[test]
fn a_budget_adds_up_one_currency() {
    let products = format!(
        "{PREFIXES}:Desk gw:needs :Lamp . :Desk s:name 'Desk' . :Lamp s:name 'Lamp' .
        :desk1 a :Desk ; s:price 15000 ; s:priceCurrency 'JPY' .
        :yen a :Lamp ; s:offers [ s:price 900 ; s:priceCurrency 'JPY' ], [ s:price 6 ; s:priceCurrency 'USD' ] .
        :sign a :Lamp ; s:price '¥1200' . :dollar a :Lamp ; s:price '50 USD' ."
    );
    let shop = Scratch::new();
    shop.write("p.ttl", products);
    assert_has(&shop.ok(&["load", "p.ttl"]).stderr, &["most prices are in JPY", "dollar"]);
    let currencies = ["yen", "sign", "dollar"].map(|id| show(&shop, id)["currency"].take());
    assert_eq!(currencies, ["JPY", "JPY", "USD"]);
    assert_eq!(shop.json(&["configure", "desk1", "--cheapest"])["total"], 900.0);
}

#[test]
fn a_table_names_its_currency_in_a_cell_a_header_or_a_column() {
    let shop = engine_of(&[
        ("a.csv", "id,price\ncell,4 CAD\nsign,$3\nbare,2\n"),
        ("b.csv", "id,Price (CAD)\nheader,5\n"),
        ("c.csv", "id,price,currency\ncolumn,500,jpy\n"),
    ]);
    let currencies = ["cell", "sign", "bare", "header", "column"]
        .map(|id| shop.show(id).unwrap().currency.unwrap());
    assert_eq!(currencies, ["CAD", "CAD", "CAD", "CAD", "JPY"]);
    let orders = "order_id,product_id,price,currency\n1,a,5,USD\n2,a,5,USD\n3,b,700,JPY\n";
    assert_eq!(engine_of(&[("o.csv", orders)]).show("b").unwrap().price, None);
}

#[test]
fn a_sale_takes_in_its_last_day() {
    let day = |offset: i64| {
        let moment =
            jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + offset * 86_400);
        moment.unwrap().to_string()[..10].to_owned()
    };
    let (before, today, after) = (day(-1), day(0), day(1));
    let table = format!(
        "id,price,sale_price,sale_from,sale_until\nover,9,4,,{before}\non,9,4,{today},{today}\nahead,9,4,{after},\n"
    );
    let shop = engine_of(&[("p.csv", &table)]);
    let prices = ["over", "on", "ahead"].map(|id| price(&shop, id));
    assert!(prices == [9.0, 4.0, 9.0] || day(0) != today, "{prices:?}");
}

#[test]
fn filters_judge_the_price_of_the_moment_in_the_main_currency() {
    let table = "id,category,price,sale_price,sale_until\nover,A,90 USD,10,2020-01-01\non,B,90 USD,10,2999-01-01\n\
        cheap,C,20 USD,,\nyen,D,30 JPY,,\n";
    let shop = Scratch::loaded(&[("p.csv", table)]);
    for filter in [["--max-price", "50"], ["--where", "price<50"]] {
        let list = shop.json(&[&["recommend", "--strategy", "popular"], &filter[..]].concat());
        assert_eq!(ids(&list), ["on", "cheap"]);
        let first = &list["items"][0];
        assert_eq!(json!([first["price"], first["currency"]]), json!([10.0, "USD"]));
    }
}
