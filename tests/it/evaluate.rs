//! `evaluate`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::planted::{self, SHOP};
use crate::support::{Scratch, assert_has, data};

fn lines(shop: &Scratch, file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(shop.path(file)).expect(file);
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn score<'a>(evaluation: &'a Value, task: &str, strategy: &str) -> &'a Value {
    let mut results = evaluation["results"].as_array().unwrap().iter();
    results.find(|score| score["task"] == task && score["strategy"] == strategy).expect(strategy)
}

/// The customers and products of a kept table of orders.
fn kept_lines(shop: &Scratch, file: &str) -> BTreeSet<(String, String)> {
    let mut table = csv::Reader::from_path(shop.path(file)).unwrap();
    table.records().map(Result::unwrap).map(|row| (row[1].to_owned(), row[2].to_owned())).collect()
}

#[test]
fn learning_beats_best_sellers_and_is_drawn_beside_the_baselines() {
    let shop = Scratch::new();
    let evaluation = shop.json(&[
        "evaluate",
        "--task",
        "complement",
        "--strategy",
        "likely",
        "--example",
        "supermarket",
        "--plot",
        "f1.svg",
    ]);
    let f1 = |strategy| score(&evaluation, "complement", strategy)["f1"]["mean"].as_f64().unwrap();
    assert!(f1("likely") > 2.0 * f1("popular") && f1("likely") > f1("rules"), "{evaluation}");
    assert_has(
        &std::fs::read_to_string(shop.path("f1.svg")).unwrap(),
        &["<svg", "likely", "popular"],
    );
}

#[test]
fn no_held_out_order_reaches_training() {
    // The answers to given requests must not change when other held-out orders do.
    let answers = |extra: usize| {
        let mut orders = planted::orders(2, 400, true);
        let late = |customer| planted::Order {
            customer,
            day: 45,
            products: vec!["Pasta-0".into(), "Bleach-0".into()],
        };
        orders.extend((0..extra).map(|number| late(number % 60)));
        let shop = planted::files(&orders);
        shop.ok(&[
            "evaluate",
            SHOP,
            "--cut",
            "2025-01-31",
            "--task",
            "basket_known",
            "--strategy",
            "likely",
            "--keep",
            "kept",
        ]);
        let of = |strategy| {
            let [requests, answers] = ["requests", strategy]
                .map(|name| lines(&shop, &format!("kept/basket_known.{name}.jsonl")));
            let pair = |(request, answer): (&Value, &Value)| {
                format!(
                    "{strategy} {} {} {}",
                    request["customer"], request["basket"], answer["items"]
                )
            };
            requests.iter().zip(&answers).map(pair).collect::<Vec<_>>()
        };
        let training = std::fs::read_to_string(shop.path("kept/train.csv")).unwrap();
        assert!(
            training.contains("2025-01-30")
                && !training.contains("2025-01-31")
                && !training.contains("2025-02")
        );
        BTreeSet::from_iter(["likely", "rules", "popular"].into_iter().flat_map(of))
    };
    let plain = answers(0);
    assert!(plain.len() > 100 && plain.is_subset(&answers(300)));
}

#[test]
fn hidden_and_cold_products_leave_the_training_orders() {
    let shop = planted::files(&planted::orders(3, 300, true));
    let options = ["--strategy", "likely", "--keep", "kept"];
    shop.ok(&[&["evaluate", SHOP, "--task", "customer_products", "--repeats", "1"], &options[..]]
        .concat());
    let training = kept_lines(&shop, "kept/train_customer_products-1.csv");
    let [requests, truths] = ["requests", "truth"]
        .map(|name| lines(&shop, &format!("kept/customer_products-1.{name}.jsonl")));
    assert!(requests.len() > 50);
    for (request, truth) in requests.iter().zip(&truths) {
        let customer = request["customer"].as_str().unwrap();
        let (hidden, left) = (
            truth["items"].as_array().unwrap(),
            training.iter().filter(|line| line.0 == customer).count(),
        );
        assert!(
            hidden
                .iter()
                .all(|id| !training.contains(&(customer.into(), id.as_str().unwrap().into())))
        );
        assert_eq!(hidden.len(), (((left + hidden.len()) as f64 * 0.2).round() as usize).max(1));
    }
    shop.ok(&[&["evaluate", SHOP, "--task", "cold_target"], &options[..]].concat());
    let cold = std::fs::read_to_string(shop.path("kept/cold_products.txt")).unwrap();
    assert!(
        kept_lines(&shop, "kept/train_cold.csv")
            .iter()
            .all(|line| cold.lines().all(|id| id != line.1))
    );

    // With four departments, a list of three must hold the hidden one.
    let top = shop.json(&[
        "evaluate",
        SHOP,
        "--task",
        "day_basket",
        "--level",
        "1",
        "-n",
        "3",
        "--repeats",
        "1",
        "--strategy",
        "popular",
    ]);
    assert_eq!(score(&top, "day_basket", "popular")["recall"]["mean"], 1.0);
}

#[test]
fn what_cannot_be_measured_is_refused_with_its_cause() {
    assert_has(
        &Scratch::loaded(&[("products.csv", &planted::products())]).error(&["evaluate"]),
        &["takes orders"],
    );
    let shop = planted::files(&planted::orders(4, 20, true));
    assert_has(
        &shop.error(&["evaluate", SHOP, "--cut", "2030-01-01"]),
        &["from 2025-01-01 to 2025-01-02"],
    );
    assert_has(
        &shop.error(&["evaluate", SHOP, "--protocol", "time", "--level", "2"]),
        &["--level goes with --protocol random"],
    );
    assert_has(&shop.error(&["evaluate", SHOP, "-n", "0"]), &["-n must be"]);
}

#[test]
#[ignore = "needs the test data, the scorer beside it, and python3"]
fn agrees_with_the_outside_scorer() {
    let shop = planted::files(&planted::orders(5, 500, true));
    let evaluation = shop.json(&[
        "evaluate",
        SHOP,
        "--task",
        "basket_anon,next_all",
        "--strategy",
        "likely",
        "--keep",
        "kept",
    ]);
    for ours in evaluation["results"].as_array().unwrap() {
        let file = |name: &str| format!("kept/{}.{name}.jsonl", ours["task"].as_str().unwrap());
        let arguments =
            [data("../accuracy/score.py"), file("truth"), file(ours["strategy"].as_str().unwrap())];
        let theirs: Value = serde_json::from_slice(
            &shop.program("python3").args(arguments).output().unwrap().stdout,
        )
        .unwrap();
        assert_eq!(ours["requests"], theirs["requests"]);
        for (metric, part) in ["precision", "recall", "f1", "ndcg"]
            .into_iter()
            .flat_map(|metric| [(metric, "mean"), (metric, "margin")])
        {
            let [ours, theirs] =
                [ours, &theirs["product"]].map(|scores| scores[metric][part].as_f64().unwrap());
            assert!((ours - theirs).abs() < 1e-5, "{metric} {part}: {ours} and {theirs}");
        }
    }
}
