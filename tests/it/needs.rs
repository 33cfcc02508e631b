//! `needs suggest` and `needs starter`.

use std::collections::BTreeSet;
use std::io::Read;

use crate::planted;
use crate::support::{Scratch, assert_has, data, ids};

/// Butter is in so many planted orders that its lift cannot be high.
const LIFT: &str = "--min-lift=1.25";

fn suggested(shop: &Scratch, grounds: &str) -> BTreeSet<String> {
    let files = shop.path("shop").exists().then_some(planted::SHOP);
    let answer = shop.json(&Vec::from_iter(
        ["needs", "suggest", "--grounds", grounds, LIFT].into_iter().chain(files),
    ));
    let pair = |item: &serde_json::Value| {
        format!("{} > {}", item["from_name"].as_str().unwrap(), item["to_name"].as_str().unwrap())
    };
    answer["items"].as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn orders_give_the_planted_needs_at_the_class_where_they_hold() {
    let found = suggested(&planted::files(&planted::orders(1, 1500, true)), "orders");
    assert!(found.contains("Pasta > Pesto") && found.contains("Baking > Butter"), "{found:?}");
    let planted = ["Pasta > Pesto", "Pesto > Pasta", "Baking > Butter", "Butter > Baking"];
    assert!(found.iter().all(|need| planted.contains(&need.as_str())), "{found:?}");
}

#[test]
fn large_baskets_alone_give_no_need() {
    for seed in 0..3 {
        assert_eq!(
            suggested(&planted::files(&planted::orders(seed, 1500, false)), "orders"),
            BTreeSet::new()
        );
    }
}

#[test]
fn the_dearer_thing_has_the_need_and_variety_is_none() {
    let products = "id,category,price\nl,Laptops,900\nb,Sleeves,20\nr,Red Wine,9\nw,White Wine,9\nx,Stamps,1\ny,Keys,1\nz,Maps,1\n";
    let baskets = ["l b", "l", "l", "r w", "x y", "x z", "y z", "x y z"];
    let lines = |order: usize| {
        baskets[order % 8].split(' ').map(move |product| format!("{order},{product}\n"))
    };
    let orders = format!("order_id,product_id\n{}", String::from_iter((0..400).flat_map(lines)));
    let found = suggested(
        &Scratch::loaded(&[("products.csv", products), ("orders.csv", &orders)]),
        "orders",
    );
    assert!(
        found.contains("Laptops > Sleeves") && !found.contains("Sleeves > Laptops"),
        "{found:?}"
    );
    assert!(!found.iter().any(|need| need.contains("Wine")), "{found:?}");
}

#[test]
fn a_draft_loads_in_either_format_and_is_then_not_suggested_again() {
    let products = "id,name,category\n1,Roadster,Bikes\n2,Keeper,Locks\n3,Carbon blade,Forks\n4,Quill,Stems\n\
        5,Telescope One,Optics > Telescopes\n6,Barlow,Optics > Telescope Accessories\n=7|x,Desk lamp,\n=8;y,LED bulb,\n9,Sofa,\n";
    for (format, file) in [("csv", "needs.csv"), ("turtle", "needs.ttl")] {
        let shop = Scratch::loaded(&[("products.csv", products)]);
        let expected = [
            "Bikes > Locks",
            "Desk lamp > LED bulb",
            "Forks > Stems",
            "Sofa > Desk lamp",
            "Telescopes > Telescope Accessories",
        ];
        assert_eq!(Vec::from_iter(suggested(&shop, "starter,names")), expected);
        shop.write(file, shop.ok(&["needs", "suggest", "--format", format]).stdout);
        assert_eq!(shop.ok(&["load", file]).stderr, "");
        assert_eq!(ids(&shop.json(&["recommend", "--basket", "Desk lamp"]))[0], "=8;y");
        assert_has(&shop.ok(&["needs", "suggest"]).stderr, &["nothing new"]);
    }
}

#[test]
fn clothes_are_paired_within_their_department() {
    let products = "id,category\n1,Women > Tops\n2,Women > Skirts\n3,Men > Trousers\n4,Men > Shirts\n5,Belts\n";
    let found = suggested(&Scratch::loaded(&[("products.csv", products)]), "starter");
    assert_eq!(
        Vec::from_iter(found),
        [
            "Belts > Trousers",
            "Shirts > Trousers",
            "Skirts > Tops",
            "Tops > Skirts",
            "Trousers > Belts",
            "Trousers > Shirts"
        ]
    );
}

#[test]
fn starter_needs_load_on_request() {
    let shop = Scratch::loaded(&[(
        "products.csv",
        "id,category\nprinter,43212105\ntoner,44103103\nmouse,43211708\n",
    )]);
    assert_eq!(shop.json(&["info"])["needs"], 0);
    assert_eq!(suggested(&shop, "starter").len(), 1);
    shop.write("starter.csv", shop.ok(&["needs", "starter", "unspsc"]).stdout);
    shop.ok(&["load", "starter.csv"]);
    assert_eq!(shop.json(&["degree", "printer", "toner"])["degree"], 1.0);
}

#[test]
#[ignore = "needs the test data"]
fn every_starter_id_is_in_its_list() {
    let mut codes = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(data("unspsc/full-2022.csv.gz")).unwrap())
        .read_to_string(&mut codes)
        .unwrap();
    let read = |file| std::fs::read_to_string(data(file)).unwrap();
    let (google, shopify) = (
        read("taxonomies/google-taxonomy-with-ids.en-US.txt"),
        read("taxonomies/shopify-categories.txt"),
    );
    for (taxonomy, list) in [("unspsc", codes), ("google", google), ("shopify", shopify)] {
        let known: BTreeSet<_> =
            list.lines().filter_map(|line| line.split([',', ' ']).next()).collect();
        let table = Scratch::new().ok(&["needs", "starter", taxonomy]).stdout;
        let rows: Vec<_> =
            csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
        assert!(BTreeSet::from_iter(rows.iter().map(|row| (&row[0], &row[1]))).len() >= 300);
        for row in &rows {
            assert!(
                known.contains(&row[0])
                    && known.contains(&row[1])
                    && row[3].contains("model-labelled"),
                "{row:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the test data"]
fn a_bicycle_gets_a_lock_a_light_and_a_helmet() {
    let shop = Scratch::new();
    shop.ok(&["load", &data("shop-exports/shopify/bicycles.csv")]);
    let draft = shop.ok(&["needs", "suggest"]).stdout;
    assert!(draft.contains("Bicycle Forks") && !draft.contains("taken for Forks"));
    shop.write("needs.csv", draft);
    shop.ok(&["load", "needs.csv"]);
    for bicycle in ["Bravo", "Coolidge", "Micro Echo"] {
        let list = shop.json(&["recommend", "--basket", bicycle, "-n", "3"]);
        let classes = String::from_iter(
            ids(&list).into_iter().map(|id| shop.json(&["show", id])["classes"].to_string()),
        );
        assert_has(&classes, &["Lock", "Light", "Helmet"]);
    }
}
