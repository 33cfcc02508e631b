//! `recommend`: needs in turn, filters, merchant rules and batches.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use goeswith::{Engine, Files, Filters, Money, RecommendRequest, Strategy};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::degrees::WORKED_EXAMPLE;
use crate::support::{Scratch, assert_has, ids};

pub const PRODUCTS: &str = "id,name,category,price,stock,year,brand
B1,Beef burger,burger,4,5,2026,Oak
N1,Plain buns,buns,1.00,5,2026,Elm
N2,Oak buns,buns,1.50,5,2024,Oak
N3,Sold-out buns,buns,0.10,0,2026,Oak
N4,Seeded buns,sesame-buns,0.50,,2026,Elm
K1,Ketchup bottle,ketchup,2,5,2026,Elm
L1,Iceberg,lettuce,0.80,5,2026,Elm
T1,Salted butter,butter,3,5,2026,Elm
";

fn shop() -> Scratch {
    Scratch::loaded(&[("classes.csv", WORKED_EXAMPLE), ("products.csv", PRODUCTS)])
}

fn listed(shop: &Scratch, flags: &[&str]) -> String {
    ids(&shop.json(&[&["recommend", "--strategy", "cspopt", "--basket", "B1"], flags].concat()))
        .join(" ")
}

#[test]
fn the_first_command_gives_buns_sauce_and_vegetables_with_reasons() {
    let run = Scratch::new().ok(&[
        "--example",
        "supermarket",
        "recommend",
        "--basket",
        "burger",
        "--details",
    ]);
    assert_has(&run.stdout, &["needs Buns", "needs Sauce", "needs Vegetable", "degree 0.5"]);
}

#[test]
fn needs_take_turns_and_a_met_need_is_dropped() {
    let shop = shop();
    // The brand in the basket decides between the buns; the further need comes last.
    assert_eq!(listed(&shop, &[]), "N2 L1 K1 N1 N4 T1");
    assert_eq!(listed(&shop, &["--sparql"]), "N2 L1 K1 N1 N4 T1");
    assert_eq!(listed(&shop, &["--basket", "N4"]), "T1 L1 K1");
    assert_eq!(listed(&shop, &["--min-degree", "1"]), "N2 N1");
}

#[test]
fn a_plain_number_is_in_the_usual_unit() {
    let products = "id,price,ram\na,1,8GB\nb,2,8192 MB\nc,3,16 gb\nd,4,1.5 TB\ne,5,32\n";
    let shop = Scratch::loaded(&[("products.csv", products)]);
    for (condition, expected) in [("ram>=16", "c d e"), ("ram=8", "a b"), ("ram>=1TB", "d")] {
        assert_eq!(ids(&shop.json(&["recommend", "--where", condition])).join(" "), expected);
    }
}

#[test]
fn filters_apply_before_the_cut() {
    let shop = shop();
    shop.write("allowed.txt", "\u{feff}T1\r\n\r\nN3\r\n");
    assert_eq!(listed(&shop, &["--max-price", "1", "-n", "2"]), "N1 L1");
    assert_eq!(listed(&shop, &["--min-year", "2025", "--class", "bread"]), "N1 N4");
    assert_eq!(listed(&shop, &["--where", "Brand=oak"]), "N2");
    assert_eq!(listed(&shop, &["--only", "allowed.txt"]), "T1");
    assert_has(
        &shop.error(&["recommend", "--basket", "B1", "--where", "brnd=Oak"]),
        &["did you mean \"brand\""],
    );
    let why = shop.json(&["recommend", "--basket", "B1", "--why", "N3"]);
    assert_has(why["why"].as_str().unwrap(), &["out of stock"]);
    let empty =
        shop.json(&["recommend", "--basket", "B1", "--strategy", "cspopt", "--max-price", "0.01"]);
    assert_has(&empty["notes"].to_string(), &["over the price limit"]);
}

#[test]
fn every_strategy_obeys_random_filters() {
    let engine = Engine::from_files(Files::example("supermarket").unwrap());
    let (products, mut random) = (engine.product_ids().unwrap(), rand_pcg::Pcg64::seed_from_u64(1));
    let mut checked = 0;
    for _ in 0..300 {
        let basket: Vec<_> = products.sample(&mut random, 2).cloned().collect();
        let (most, class) = (
            Money::from_units(random.random_range(10_000..60_000)),
            ["food", "bread", "sauce"].choose(&mut random).unwrap(),
        );
        let request = RecommendRequest {
            basket: basket.clone(),
            customer: Some(format!("C{:03}", random.random_range(1..100))),
            strategy: <Strategy as strum::VariantArray>::VARIANTS.choose(&mut random).copied(),
            n: Some(5),
            filters: Filters {
                max_price: Some(most),
                class: vec![class.to_string()],
                ..Default::default()
            },
            ..Default::default()
        };
        let items = engine.recommend(&request).unwrap().items;
        assert!(items.len() <= 5);
        for (place, item) in items.iter().enumerate() {
            let product = engine.show(&item.id).unwrap();
            assert!(
                product.available && product.price.unwrap() <= most && !basket.contains(&item.id),
                "{request:?}"
            );
            assert!(
                product.ancestors.iter().any(|above| above.id == *class) && !item.reason.is_empty(),
                "{request:?}"
            );
            assert!(items[..place].iter().all(|earlier| earlier.id != item.id), "{request:?}");
            checked += 1;
        }
    }
    assert!(checked > 500);
}

#[test]
fn cspapt_works_from_past_purchases() {
    let shop = shop();
    shop.write("orders.csv", "order_id,customer_id,product_id\n1,ann,B1\n2,ann,N1\n");
    shop.ok(&["load", "orders.csv"]);
    let list = shop.json(&["recommend", "--customer", "ann", "--strategy", "cspapt"]);
    assert_eq!(ids(&list)[..3], ["T1", "L1", "K1"]);
    assert!(ids(&list)[3..].contains(&"N2"), "products like past purchases follow");
}

#[test]
fn a_product_that_its_file_drops_is_not_revived_by_old_orders() {
    let orders = "order_id,product_id\n1,B1\n1,K1\n2,B1\n2,K1\n";
    let shop = shop();
    shop.write("orders.csv", orders);
    shop.ok(&["load", "orders.csv"]);
    shop.write("products.csv", PRODUCTS.replace("K1,Ketchup bottle,ketchup,2,5,2026,Elm\n", ""));
    let load = shop.ok(&["load", "products.csv", "--json"]);
    assert_eq!([&load.json()["removed"], &load.json()["changed"]], [1, 0]);
    assert_has(&load.stderr, &["does not list", "K1"]);
    for command in
        [&["recommend", "--all"][..], &["similar", "--all"], &["export", "--format", "csv"]]
    {
        assert!(!shop.ok(command).stdout.contains("K1"), "{command:?}");
    }
    let bare = Scratch::loaded(&[("orders.csv", orders), ("stock.csv", "id,stock\nB1,4\n")]);
    assert_eq!(ids(&bare.json(&["recommend", "--basket", "B1"])), ["K1"]);
}

pub const SHIRTS: &str = "id,name,category,price,stock,colour,variant_of,need,hidden
suit,Suit,Suits,200,,,,Shirts,
shirt,Shirt,Shirts,,,,,,
blue,Blue shirt,,10,3,blue,shirt,,
red,Red shirt,,70,3,red,shirt,,
grey,Grey shirt,,5,0,grey,shirt,,
draft,Draft shirt,Shirts,1,9,red,,,yes
";

#[test]
fn a_filter_that_only_some_variants_pass_lists_the_variant() {
    let original = Scratch::loaded(&[("products.csv", SHIRTS)]);
    let copy =
        Scratch::loaded(&[("export.csv", &original.ok(&["export", "--format", "csv"]).stdout)]);
    for shop in [&original, &copy] {
        for (condition, id, price) in
            [("colour!=green", "shirt", 10.0), ("colour=red", "red", 70.0)]
        {
            let list = shop.json(&[
                "recommend",
                "--basket",
                "suit",
                "--strategy",
                "cspopt",
                "--where",
                condition,
            ]);
            assert_eq!((ids(&list), &list["items"][0]["price"]), (vec![id], &price.into()));
        }
        assert_eq!(shop.json(&["show", "draft"])["stock"], 9);
    }
}

#[test]
fn a_catalogue_of_classes_recommends_classes() {
    let shop = Scratch::loaded(&[("classes.csv", WORKED_EXAMPLE)]);
    assert_eq!(
        ids(&shop.json(&["recommend", "--basket", "burger", "-n", "3"])),
        ["buns", "sauce", "vegetable"]
    );
}

#[test]
fn merchant_rules_outlive_a_load() {
    let shop = shop();
    shop.ok(&["merchant", "pin", "T1"]);
    shop.ok(&["merchant", "block", "sauce"]);
    shop.ok(&["merchant", "boost", "N4", "10"]);
    assert_eq!(listed(&shop, &[]), "T1 N4 L1 N2 N1");
    shop.ok(&["load", "products.csv"]);
    assert_eq!(listed(&shop, &[]), "T1 N4 L1 N2 N1");
    ["T1", "sauce", "N4"].iter().for_each(|id| drop(shop.ok(&["merchant", "clear", id])));
    assert_eq!(listed(&shop, &[]), "N2 L1 K1 N1 N4 T1");
}

#[test]
fn a_batch_keeps_its_order_and_goes_past_bad_lines() {
    let shop = shop();
    let lines = r#"{"id": 7, "basket": ["B1", "nothing"]}

{"id": "b", "baskte": []}
{oops
{"id": "d", "product": "N1", "n": 1}
{"id": "e", "basket": ["nothing"]}"#;
    shop.write("batch.jsonl", lines);
    let run = shop.ok(&["recommend", "--batch", "batch.jsonl", "-n", "2"]);
    let answers: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        Value::from_iter(answers.iter().map(|answer| answer["id"].clone())),
        serde_json::json!([7, "b", null, "d", "e"])
    );
    assert_eq!((ids(&answers[0]).len(), ids(&answers[3])), (2, vec!["T1"]));
    assert_has(&answers[0]["notes"].to_string(), &["nothing"]);
    assert_has(answers[1]["error"].as_str().unwrap(), &["baskte"]);
    assert_eq!(answers[2]["line"], 4);
    assert!(answers[4]["error"].is_string());
}

#[test]
fn a_batch_answers_before_its_input_ends() {
    let shop = shop();
    let mut child = shop
        .command(&["recommend", "--batch", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(child.stdin.as_mut().unwrap(), r#"{{"basket": ["N1"]}}"#).unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_has(&answer, &["T1"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let shop = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for command in [&["export"][..], &["recommend", "--all"], &["info", "--json"]] {
        let run = shop
            .command(command)
            .args(["--example", "office"])
            .stdout(writer.try_clone().unwrap())
            .output()
            .unwrap();
        assert_eq!((run.status.code(), &*run.stderr), (Some(0), &b""[..]));
    }
}
