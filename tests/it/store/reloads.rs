//! One file never destroys what another gave, and a reload changes only what its file changed.

use goeswith::{Engine, NeedState, NeedWrite};
use serde_json::{Value, json};

use super::{PRODUCTS, WORKED_EXAMPLE, filled};
use crate::support::{Scratch, assert_has};

fn engine(shop: &Scratch) -> Engine {
    Engine::open(&shop.store().parse().unwrap()).unwrap()
}

fn load(shop: &Scratch, name: &str, text: &str) -> Value {
    shop.write(name, text);
    shop.json(&["load", name])
}

fn without(id: &str) -> String {
    PRODUCTS.lines().filter(|row| !row.starts_with(id)).flat_map(|row| [row, "\n"]).collect()
}

fn remove_need(shop: &Scratch, from: &str, to: &str) {
    let need = NeedWrite { from: from.into(), to: to.into(), state: NeedState::Removed };
    engine(shop).set_needs(&[need]).unwrap();
}

#[test]
fn a_newer_export_replaces_the_old_one_until_it_is_unloaded() {
    for name in ["products (1).csv", "new/products.csv", "products-2027-01-04.csv", "export.csv"] {
        let shop = filled(Scratch::new());
        let before = shop.ok(&["export"]).stdout;
        engine(&shop).set_stock("L1", 0).unwrap();
        shop.write(name, without("K1"));
        assert_has(
            &shop.ok(&["load", name]).stdout,
            &["replaces", "products.csv", "removed", "K1"],
        );
        shop.error(&["show", "K1"]);
        assert_eq!(shop.json(&["show", "L1"])["stock"], 0, "{name}");
        assert_eq!(shop.json(&["info"])["sources"].as_array().unwrap().len(), 3);
        assert_has(&shop.ok(&["unload", name]).stdout, &["products.csv: this older export counts"]);
        assert_eq!(shop.json(&["show", "L1"])["stock"], 0, "{name}");
        assert_eq!(shop.ok(&["export"]).stdout.lines().count(), before.lines().count());
    }
}

#[test]
fn another_file_is_never_taken_for_a_newer_export() {
    let header = PRODUCTS.lines().next().unwrap();
    let ids = ["B1", "N1", "N2", "N3", "N4", "K1", "L1"];
    let table = |header: &str, row: &dyn Fn(&str) -> String| {
        ids.iter().fold(format!("{header}\n"), |text, id| text + &row(id) + "\n")
    };
    let columns = |count| {
        let cut = |row: &str| row.split(',').take(count).collect::<Vec<_>>().join(",") + "\n";
        without("T1").lines().map(cut).collect::<String>()
    };
    for (name, text) in [
        ("products (1).csv", table(header, &|id| format!("G{id},Rake {id},garden,4,5,2026,Oak"))),
        ("products (1).csv", table(header, &|id| format!("{id},Rake {id},garden,4,5,2026,Oak"))),
        ("products (1).csv", table("id,price", &|id| format!("{id},9"))),
        ("products (1).csv", columns(4)),
        ("warehouse/products.csv", table("id,stock", &|id| format!("{id},9"))),
        ("list.csv", columns(6)),
        ("price-list.csv", without("T1")),
        ("featured.csv", without("N")),
    ] {
        let shop = filled(Scratch::new());
        let report = load(&shop, name, &text);
        assert_eq!(
            (&report["files"][0]["replaces"], &report["removed"]),
            (&json!([]), &json!(0)),
            "{text}"
        );
        shop.ok(&["show", "T1"]);
    }
    for flags in [&["--keep"][..], &["--source", "other"]] {
        let shop = filled(Scratch::new());
        shop.write("products (1).csv", without("T1"));
        shop.ok(&[&["load", "products (1).csv"], flags].concat());
        shop.ok(&["load", "products.csv"]);
        assert_eq!(shop.json(&["info"])["sources"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn the_newest_export_in_a_folder_counts() {
    let shop = Scratch::new();
    shop.write("in/products.csv", PRODUCTS);
    shop.write("in/products (2).csv", without("L1"));
    shop.write("in/products (10).csv", without("K1"));
    for command in [&["load", "in"][..], &["load", "in"]] {
        shop.ok(command);
        shop.ok(&["show", "L1"]);
        shop.error(&["show", "K1"]);
    }
    shop.error(&["--from", "in", "show", "K1"]);
    shop.ok(&["unload", "in"]);
    assert_eq!(shop.json(&["info"])["products"], 0);
}

#[test]
fn a_reload_that_drops_most_of_a_source_needs_force() {
    let shop = filled(Scratch::new());
    load(&shop, "people.csv", "id,segment\na,x\nb,x\nc,x\nd,y\n");
    let before = shop.json(&["info"]);
    let rows = |count| PRODUCTS.lines().take(count).flat_map(|row| [row, "\n"]).collect::<String>();
    let ids_alone: String = PRODUCTS.lines().map(|row| row[..2].to_owned() + "\n").collect();
    for (name, text) in [
        ("people.csv", "id,segment\na,x\n".into()),
        ("products.csv", ids_alone),
        ("products.csv", "@prefix : <urn:t:> .".into()),
        ("products.csv", rows(3)),
    ] {
        shop.write(name, text);
        assert_has(&shop.error(&["load", name]), &[name]);
        assert_eq!(shop.json(&["info"]), before);
    }
    assert_has(&shop.error(&["load", "products.csv"]), &["6 of the 8", "--force"]);
    assert_eq!(shop.json(&["load", "products.csv", "--force"])["removed"], 6);
}

#[test]
fn a_reload_overrides_only_the_edits_whose_values_it_changes() {
    let shop = filled(Scratch::new());
    let write = json!({ "name": "Mine", "price": 7, "stock": 0, "year": 2001, "category": "cheese", "attributes": { "Brand": "Ash" } });
    engine(&shop).put_product("K1", &serde_json::from_value(write).unwrap()).unwrap();
    remove_need(&shop, "burger", "buns");
    let state = || {
        let it = shop.json(&["show", "K1"]);
        json!([
            it["name"],
            it["classes"],
            it["price"],
            it["stock"],
            it["year"],
            it["attributes"]["brand"]
        ])
    };
    let needs = || shop.json(&["info"])["needs"].as_i64().unwrap();
    let (edited, fewer) = (state(), needs());
    assert_eq!(shop.json(&["load", "products.csv", "classes.csv"])["changes"], json!([]));
    assert_eq!((state(), needs()), (edited, fewer));

    let row = "K1,Ketchup bottle,ketchup,2,5,2026,Elm";
    load(
        &shop,
        "products.csv",
        &PRODUCTS.replace(row, "K1,Ketchup bottle,ketchup,2.00,4,2026,Fir"),
    );
    assert_eq!(state(), json!(["Mine", ["cheese"], 7.0, 4, 2001, "Fir"]));
    load(&shop, "products.csv", &PRODUCTS.replace(row, "K1,Ketchup jar,sauce,3,5,2025,Elm"));
    assert_eq!(state(), json!(["Ketchup jar", ["sauce"], 3.0, 5, 2025, "Elm"]));
    load(&shop, "classes.csv", &WORKED_EXAMPLE.replace("buns; vegetable", "vegetable"));
    load(&shop, "classes.csv", WORKED_EXAMPLE);
    assert_eq!(needs(), fewer + 1);
}

#[test]
fn edits_outlast_a_reload_of_rdf() {
    let turtle = |price: u32| {
        format!(
            "@prefix : <urn:t:> . @prefix s: <https://schema.org/> . @prefix gw: <urn:goeswith:vocab#> .
             @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
             :Coal a owl:Class . :Grill a owl:Class ;
                rdfs:subClassOf [ a owl:Restriction ; owl:onProperty gw:needs ; owl:someValuesFrom :Coal ] .
             [] a s:Product ; s:sku 'G1' ; s:name 'Kettle' ;
                s:offers [ s:price {price} ; s:inventoryLevel [ s:value 5 ] ] .
             :bag a s:Product ; s:sku 'C1' . :offer s:itemOffered :bag ; s:price {price} ."
        )
    };
    let shop = Scratch::loaded(&[("shop.ttl", &turtle(30))]);
    for id in ["G1", "C1"] {
        let write = serde_json::from_value(json!({ "price": 25, "stock": 0 })).unwrap();
        engine(&shop).put_product(id, &write).unwrap();
    }
    remove_need(&shop, "Grill", "Coal");
    for (in_file, price) in [(30, 25.0), (31, 31.0)] {
        load(&shop, "shop.ttl", &turtle(in_file));
        for product in ["G1", "C1"].map(|id| shop.json(&["show", id])) {
            assert_eq!([&product["price"], &product["stock"]], [price, 0.0]);
        }
        assert_eq!(shop.json(&["info"])["needs"], 0);
    }
}

#[test]
fn orders_with_one_id_are_one_only_if_they_agree() {
    let header = "order_id,customer_id,product_id,quantity,date\n";
    for (second, orders) in [
        ("1001,ann,K1,1,2026-03-02", 1),
        ("1001,,K1,1,2026-03-01", 1),
        ("1001,ann@example.com,B1,1,2026-03-01", 1),
        ("1001,ann,B1,-1,2026-03-20", 1),
        ("1001,bob,B1,1,2026-03-01", 2),
        ("1001,,B1,1,2025-07-14", 2),
        ("1001,bob@example.com,K1,1,2026-03-01", 2),
    ] {
        let shop = Scratch::loaded(&[("a.csv", &format!("{header}1001,ann,B1,1,2026-03-01\n"))]);
        load(&shop, "b.csv", &format!("{header}{second}\n7,,L1,1,2026-01-01\n"));
        assert_eq!(shop.json(&["info"])["orders"], orders + 1, "{second}");
        assert_eq!(
            shop.json(&["--from", "a.csv", "--from", "b.csv", "info"])["orders"],
            orders + 1
        );
    }
    let shop = Scratch::loaded(&[("a.csv", &format!("{header}1001,ann,B1,1,2026-03-01\n"))]);
    load(&shop, "a.csv", &format!("{header}1001,anne,B1,1,2026-03-01\n"));
    assert_eq!(shop.json(&["info"])["orders"], 1, "a corrected customer is no second order");
}

#[test]
fn unloading_restores_customers_and_ordered_products() {
    let shop = Scratch::loaded(&[
        ("a.csv", "order_id,product_id,product_name,price\n1,X,Old name,2\n"),
        ("people.csv", "id,segment\nann,home\n"),
    ]);
    let state = || (shop.json(&["show", "X"]), shop.json(&["info"])["segments"].clone());
    let before = state();
    load(&shop, "b.csv", "order_id,product_id,product_name,price\n2,X,New name,3\n");
    load(&shop, "trade.csv", "id,segment\nann,trade\n");
    assert_eq!((&state().0["name"], state().1), (&json!("New name"), json!(["trade"])));
    shop.ok(&["unload", "b.csv", "trade.csv"]);
    assert_eq!(state(), before);
}

#[test]
fn a_dry_run_names_the_changes_and_stores_nothing() {
    let shop = filled(Scratch::new());
    let before = shop.json(&["info"]);
    let changed = without("K1").replace("0.80,5,2026,Elm", "0.90,5,2026,Fir");
    shop.write("products.csv", changed + "C1,Cheddar,cheese,3,5,2026,Elm\n");
    let expected = json!([
        { "id": "K1", "name": "Ketchup bottle", "kind": "product", "change": "removed", "fields": [] },
        { "id": "L1", "name": "Iceberg", "kind": "product", "change": "changed", "fields": ["brand", "price"] },
        { "id": "C1", "name": "Cheddar", "kind": "product", "change": "added", "fields": [] },
    ]);
    assert_eq!(shop.json(&["load", "products.csv", "--dry-run"])["changes"], expected);
    assert_has(
        &shop.ok(&["load", "products.csv", "--dry-run"]).stdout,
        &["brand, price", "Nothing was"],
    );
    assert_eq!(shop.json(&["info"]), before);
    assert_eq!(shop.json(&["load", "products.csv"])["changes"], expected);
}
