//! `recommend --strategy kcrs`.

use goeswith::Engine;
use serde_json::{Value, json};

use crate::support::{Scratch, assert_has, ids};

/// Three plain groups: office machines, and gaming machines with less and with more memory.
fn shop() -> Scratch {
    let products = "id,price,stock,year,ram,graphics
o1,400,5,2024,8,none
o2,410,5,2024,8,none
o3,430,5,2024,8,none
o4,380,5,2024,8,none
g1,1000,5,2024,16,card
g2,1040,5,2024,16,card
g3,1010,0,2024,16,card
g4,980,5,2024,16,card
h1,3000,5,2024,64,card
h2,3100,5,2024,64,card
h3,3300,5,2024,64,card
";
    let customers =
        "id,segment\nann,gaming\nbo,gaming\ncy,gaming\nnew,gaming\ndi,office\ned,office\n";
    let sales = "ann,g1 bo,g2 bo,g3 bo,h1 cy,h2 cy,h2 cy,h2 cy,h1 di,o1 ed,o2 ed,o2 ed,o3";
    let orders = sales.split(' ').enumerate().map(|(order, sale)| format!("{order},{sale}\n"));
    let orders = format!("order_id,customer_id,product_id\n{}", String::from_iter(orders));
    Scratch::loaded(&[
        ("products.csv", products),
        ("customers.csv", customers),
        ("orders.csv", &orders),
    ])
}

fn ask(shop: &Scratch, options: &str) -> Value {
    shop.json(&Vec::from_iter("recommend --strategy kcrs".split(' ').chain(options.split(' '))))
}

fn kinds(answer: &Value) -> Vec<&str> {
    let items = answer["items"].as_array().unwrap().iter();
    items.map(|item| item["because"]["kind"].as_str().unwrap().trim_end_matches("_pick")).collect()
}

#[test]
fn the_four_cases_hold_under_every_method() {
    let shop = shop();
    for method in ["kmeans", "minibatch", "agnes", "diana"] {
        let ask = |options| ask(&shop, &format!("{options} --method {method}"));
        let known = ask("--customer ann");
        assert_eq!((ids(&known), kinds(&known)), (vec!["g2", "g4"], vec!["segment", "similar"]));
        assert_has(known["summary"].as_str().unwrap(), &["ann (gaming)", "g1", "1000.00"]);
        let new = ask("--customer new");
        assert_eq!((ids(&new), kinds(&new)), (vec!["h2", "h1"], vec!["segment", "segment"]));
        // The best-selling cluster of the other segment, and from it the nearest.
        assert_eq!(ids(&ask("--customer di --segment gaming")), ["h1", "o2"]);
        assert_eq!(ids(&ask("--segment gaming")), ["h2"]);
    }
}

#[test]
fn constraints_apply_and_clusters_give_way_to_the_next() {
    let shop = shop();
    assert_eq!(ids(&ask(&shop, "--customer ann --cheaper")), ["g4", "o3"]);
    assert_eq!(ids(&ask(&shop, "--segment gaming --max-price 2000")), ["g1"]);
    let none = ask(&shop, "--customer ann --min-year 2025");
    assert!(ids(&none).is_empty() && none["notes"][0].is_string());

    let long = ask(&shop, "--customer ann -n 50 -k 40");
    assert_eq!(kinds(&long)[..4], ["segment", "similar", "segment", "similar"]);
    let mut all = ids(&long);
    all.sort_unstable();
    assert_eq!(all, ["g2", "g4", "h1", "h2", "h3", "o1", "o2", "o3", "o4"]);

    assert_has(&shop.error(&["recommend", "--strategy", "kcrs"]), &["no segment needs --customer"]);
    assert_has(&shop.error(&["recommend", "--customer", "ann", "--cheaper"]), &["kcrs"]);
}

#[test]
fn clusterings_are_kept_and_take_in_live_products() {
    let shop = shop();
    let kept = || {
        let parts = std::fs::read_dir(shop.path(".goeswith/snapshot")).unwrap().map(Result::unwrap);
        let parts = parts.filter(|part| part.file_name().to_string_lossy().contains("kcrs"));
        std::collections::BTreeSet::from_iter(
            parts.map(|p| (p.path(), p.metadata().unwrap().modified().unwrap())),
        )
    };
    ask(&shop, "--customer ann");
    let before = kept();
    assert!(before.len() >= 3);

    let engine = Engine::open(&shop.path(".goeswith").to_str().unwrap().parse().unwrap()).unwrap();
    let twin = json!({"price": 1001, "year": 2024, "attributes": {"ram": 16, "graphics": "card"}});
    engine.put_product("twin", &serde_json::from_value(twin).unwrap()).unwrap();
    assert_eq!(ids(&ask(&shop, "--customer ann")), ["g2", "twin"]);
    assert_eq!(kept(), before);
}
