//! What a caller with no key can learn from `recommend` and `similar`.

use std::fmt::Write;
use std::sync::Arc;

use goeswith::{Engine, Viewer};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use crate::planted;
use crate::serving::Server;
use crate::support::{Scratch, assert_has, engine_of, ids};

const CLASSES: [&str; 4] = ["Snowboards", "Snowboard Boots", "Goggles", "Stickers"];

/// One shop as shoppers see it. `seed` draws all that they cannot see.
fn shop_with_secrets(seed: u64) -> Engine {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut table = format!("id,name,category,price,brand,need,stock,cost,hidden,secret{seed}\n");
    for number in 0..16 {
        let (class, brand) = (CLASSES[number % 4], ["Alta", "Brio", "Cima"][number % 3]);
        let need = if number == 0 { "Stickers" } else { "" };
        let (stock, cost) = (random.random_range(1..90), random.random_range(1.0..20.0));
        let (name, price) = (format!("{brand} Line{} {class}", number / 4), 20 + number);
        writeln!(table, "p{number},{name},{class},{price},{brand},{need},{stock},{cost:.2},,")
            .unwrap();
    }
    for number in 0..random.random_range(0..4) {
        // A draft may have the name of a product on show, and a class of its own.
        let name = ["Alta Line0 Snowboards", "Secret launch"].choose(&mut random).unwrap();
        let class = ["Goggles", "Prototypes"].choose(&mut random).unwrap();
        writeln!(table, "d{number},{name},{class},{},Alta,,5,1,yes,note", 90 + seed).unwrap();
    }
    engine_of(&[("products.csv", &table)])
}

fn random_request(random: &mut Pcg64Mcg) -> Value {
    let names = [
        "p0",
        "p5",
        "p10",
        "d0",
        "d1",
        "Secret launch",
        "Alta Line0 Snowboards",
        "Prototypes",
        "Goggles",
        "p",
    ];
    let conditions = [
        "cost<=11.37",
        "stock>40",
        "zzz=1",
        "secret0=note",
        "secret1=note",
        "brand=this",
        "price<30",
    ];
    let mut request = json!({ "product": names.choose(random), "n": 50 });
    match random.random_range(0..8) {
        0 | 1 => request["where"] = json!([conditions.choose(random)]),
        2 => request["only"] = json!(Vec::from_iter(names.sample(random, 4))),
        3 => request["exclude"] = json!([names.choose(random)]),
        4 => request["class"] = json!([names.choose(random)]),
        _ => {}
    }
    request
}

fn as_text<T: serde::Serialize>(answer: Result<T, goeswith::Error>) -> Value {
    answer.map_or_else(|error| error.to_string().into(), |list| json!(list))
}

#[test]
fn nothing_private_changes_a_byte_of_a_shoppers_answer() {
    let shops: Vec<_> = (0..6).map(shop_with_secrets).collect();
    let (mut random, stop, mut items) = (Pcg64Mcg::seed_from_u64(0), Arc::default(), 0);
    for _ in 0..150 {
        let mut request = random_request(&mut random);
        let similar = |shop: &Engine| {
            let asked = serde_json::from_value(request.clone()).unwrap();
            let mut answer = as_text(shop.similar_for(Viewer::Shopper, &asked, &stop));
            // Private attributes take part in this ranking, which the scores follow.
            if let Some(items) = answer.get_mut("items").and_then(Value::as_array_mut) {
                items.sort_by_key(|item| item["id"].to_string());
                items.iter_mut().for_each(|item| item["score"] = Value::Null);
            }
            answer
        };
        assert!(shops.iter().all(|shop| similar(shop) == similar(&shops[0])), "{request}");
        request["strategy"] = json!(["auto", "popular", "rules"].choose(&mut random));
        let recommend = |shop: &Engine| {
            let asked = serde_json::from_value(request.clone()).unwrap();
            as_text(shop.recommend_for(Viewer::Shopper, &asked, &stop))
        };
        let first = recommend(&shops[0]);
        shops.iter().for_each(|shop| assert_eq!(recommend(shop), first, "{request}"));
        items += first["items"].as_array().map_or(0, Vec::len);
    }
    assert!(items > 300, "{items}");
}

#[test]
fn a_shoppers_similarity_score_does_not_depend_on_a_cost() {
    let score = |cost: u32, viewer| {
        let shop =
            engine_of(&[("p.csv", &format!("id,price,cost\na,20,5\nb,25,{cost}\nc,90,40\n"))]);
        let request = serde_json::from_value(json!({ "product": "a", "only": ["b"] })).unwrap();
        shop.similar_for(viewer, &request, &Arc::default()).unwrap().items[0].score
    };
    assert_eq!(score(6, Viewer::Shopper), score(19, Viewer::Shopper));
    assert_ne!(score(6, Viewer::Merchant), score(19, Viewer::Merchant));
}

#[test]
fn figures_segments_and_heavy_requests_need_the_key() {
    let shop = planted::shop(&planted::orders(1, 200, true));
    shop.write("customers.csv", "id,segment\nc1,vip\n");
    shop.ok(&["load", "customers.csv"]);
    let server = Server::start(&shop, &[]);
    let keyless =
        |path: &str, body: Value| server.send(&format!("POST /v1/{path}"), &[], &body.to_string());

    for strategy in ["complete", "likely", "rules", "popular"] {
        let request = json!({ "basket": ["Pasta-0"], "strategy": strategy, "n": 3 });
        let (public, own) =
            (keyless("recommend", request.clone()), server.ok("POST /v1/recommend", request));
        assert_eq!(ids(&public.json()), ids(&own));
        assert_has(&own.to_string(), &["details", "order"]);
        assert!(
            !public.body.contains("details") && !public.body.contains("order"),
            "{}",
            public.body
        );
    }
    let wide = format!("name={}", ["x"; 30].join("|"));
    for (path, body) in [
        ("recommend", json!({ "segment": "vip" })),
        ("recommend", json!({ "segment": "nobody" })),
        ("recommend", json!({ "customer": "c1" })),
        ("recommend", json!({ "basket": ["x".repeat(5000)] })),
        ("recommend", json!({ "n": 5000 })),
        ("similar", json!({ "product": "Pasta-0", "where": [wide] })),
        ("similar", json!({ "product": "Pasta-0", "weights": { "price": 0 } })),
    ] {
        let answer = keyless(path, body);
        assert_eq!(answer.status, 401, "{}", answer.body);
        assert!(!answer.body.contains("vip"));
    }
}

#[test]
fn publishing_an_attribute_lets_shoppers_filter_by_it() {
    let shop = Scratch::loaded(&[("p.csv", "id,fabric\na,wool\nb,wool\nc,silk\n")]);
    let status = || {
        let body = r#"{"product": "a", "where": ["fabric=this"]}"#;
        let answer = Server::start(&shop, &[]).send("POST /v1/similar", &[], body);
        (answer.status, answer.body.contains("\"b\""))
    };
    assert_eq!(status(), (422, false));
    shop.ok(&["merchant", "publish", "fabric"]);
    assert_eq!(status(), (200, true));
}

#[test]
fn a_raised_stop_ends_the_search() {
    let shop = shop_with_secrets(0);
    let request = serde_json::from_value(json!({ "product": "p0" })).unwrap();
    let found = |stop: bool| {
        shop.similar_for(Viewer::Merchant, &request, &Arc::new(stop.into())).unwrap().items.len()
    };
    assert_eq!([found(false), found(true)], [10, 0]);
}
