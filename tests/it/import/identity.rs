//! When two spellings, nodes or columns are one thing, and when they are not.

use serde_json::json;

use super::{counts, degree, show};
use crate::support::{Scratch, assert_has};

const PREFIXES: &str = "@prefix : <http://shop.example/> . @prefix s: <https://schema.org/> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix gw: <urn:goeswith:vocab#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .";

fn turtle(statements: &str) -> Scratch {
    Scratch::loaded(&[("shop.ttl", &format!("{PREFIXES}\n{statements}"))])
}

fn warnings(shop: &Scratch, table: &str) -> String {
    shop.write("table.csv", table);
    shop.ok(&["load", "table.csv"]).stderr
}

#[test]
fn a_blank_node_is_the_product_that_it_calls() {
    for drill in ["[]", ":drill"] {
        for key in ["s:sku 123", "s:sku '123'; s:color 'red'", "s:gtin '40'", "s:name 'Drill'"] {
            let shop = turtle(&format!(
                "[] a s:Product; s:sku 'B1'; s:isAccessoryOrSparePartFor [a s:Product; {key}] .
                {drill} a s:Product; s:sku '123'; s:gtin '40'; s:name 'Drill'; s:price 59 ."
            ));
            assert_eq!(counts(&shop, ["products"]), [2], "{drill} {key}");
            assert_eq!(degree(&shop, "123", "B1"), 1.0);
        }
    }
}

#[test]
fn a_shared_name_or_a_groups_sku_joins_nothing() {
    let shop = turtle(
        "[] a s:Product; s:name 'Mug'; s:price 1 . [] a s:Product; s:name 'Mug'; s:price 2 .
        [] a s:ProductGroup; s:sku 'T'; s:hasVariant [a s:Product; s:sku 'T'; s:price 3] .
        [] a s:ProductGroup; s:sku 'U'; s:hasVariant [a s:Product; s:sku 'U'] .",
    );
    assert_eq!(counts(&shop, ["products", "variants"]), [4, 2]);
}

#[test]
fn same_individuals_are_one_product() {
    let shop = turtle(
        ":a a s:Product; s:name 'Peg'; s:color 'red' . :b a s:Product; owl:sameAs :a .
        :b owl:sameAs :c . [] s:itemOffered :c; s:price 4 .",
    );
    warnings(&shop, "id,stock\nb,9\n");
    assert_eq!(counts(&shop, ["products"]), [1]);
    let peg = show(&shop, "c");
    assert_eq!(json!([peg["name"], peg["price"], peg["stock"]]), json!(["Peg", 4.0, 9]));
}

#[test]
fn a_restriction_alone_makes_a_class() {
    let shop = turtle(
        ":Van rdfs:subClassOf [owl:onProperty gw:needs; owl:someValuesFrom :Lamp] .
        :Lamp a owl:Class .",
    );
    assert_eq!(counts(&shop, ["classes", "needs"]), [2, 1]);
}

#[test]
fn ids_and_codes_may_be_written_as_floats() {
    let products = "id,name,unspsc,parent_id,need,price\n7,Laptop,43211503.0,,8.0,9\n\
        8,Mouse,43.21.17.08,,,2\n9,Red mouse,,8.0,,2\n";
    let orders = "order_id,customer_id,product_id\n1,17850.0,7.0\n2,17850,8\n";
    let shop = Scratch::loaded(&[("p.csv", products), ("o.csv", orders)]);
    assert_eq!(counts(&shop, ["products", "variants", "customers"]), [2, 1, 1]);
    assert_eq!(show(&shop, "7")["classes"], json!(["43211503"]));
    assert_eq!(show(&shop, "8")["classes"], json!(["43211708"]));
    assert_eq!(degree(&shop, "7", "8"), 1.0);
    let mixed = ("o.csv", "order_id,product_id\n1,7.0\n2,7\n2,8\n");
    assert_eq!(counts(&Scratch::loaded(&[mixed]), ["products"]), [2]);
    let floats = ("p.csv", "id,name\n7.0,Laptop\n8.0,Mouse\n");
    assert_eq!(counts(&Scratch::loaded(&[floats, mixed]), ["products"]), [2]);
    let both = Scratch::loaded(&[("p.csv", "id,name\n2,Two\n2.0,Second\n")]);
    assert_eq!(show(&both, "2.0")["name"], "Second");
}

#[test]
fn customer_zero_is_a_guest_unless_the_numbers_start_there() {
    for (buyers, customers) in [("0 17 Guest 0.0", 1), ("0 1 2", 3), ("0 0 0 1 2", 2)] {
        let lines = buyers.split(' ').zip(1..).map(|(id, order)| format!("{order},{id},a\n"));
        let orders = format!("order_id,customer_id,product_id\n{}", lines.collect::<String>());
        let shop = Scratch::loaded(&[("o.csv", &orders)]);
        assert_eq!(counts(&shop, ["customers"]), [customers], "{buyers}");
    }
}

#[test]
fn a_bare_name_in_orders_is_read_unless_it_may_be_the_buyers() {
    for (names, shown) in [(["Bread", "Jam"], "Bread"), (["Ada", "Ada"], "b")] {
        let orders = format!("order_id,product_id,name\n1,b,{}\n1,j,{}\n", names[0], names[1]);
        assert_eq!(show(&Scratch::loaded(&[("o.csv", &orders)]), "b")["name"], shown);
    }
}

#[test]
fn a_repeated_header_shadows_no_field() {
    let shop = Scratch::new();
    let said = warnings(&shop, "id,price,Price,category,category\na,1,2,Tea,Gifts\n");
    assert_has(&said, &["column 3 repeats"]);
    let product = show(&shop, "a");
    assert_eq!(json!([product["price"], product["attributes"]]), json!([1.0, {}]));
    assert_eq!(counts(&shop, ["classes"]), [2]);
}

#[test]
fn doubtful_needs_are_pointed_out() {
    let shop = Scratch::loaded(&[
        ("c.csv", "id,name,is-a\n7,Tools,\n8,Saws,7\n"),
        ("p.csv", "id,name,price\n8,Nail,1\n"),
    ]);
    let said = warnings(&shop, "id,need\n7,8\n7,\"Nail, Glove\"\n");
    assert_has(&said, &["both a class and a product", "\"Nail, Glove\"; a list is split"]);
}

#[test]
fn a_shop_gets_no_empty_list_and_no_hidden_price() {
    let products = "id,price,stock,variant_of,hidden\nboot,,,,\nb1,59,0,boot,\nb2,49,3,boot,yes\n";
    let shop = Scratch::loaded(&[("p.csv", products)]);
    assert_eq!(show(&shop, "boot")["price"], 59.0);
    for format in ["woocommerce", "magento"] {
        let file = shop.ok(&["recommend", "--all", "--format", format]).stdout;
        assert_eq!(file.lines().count(), 1, "{file}");
    }
}

#[test]
fn a_short_list_names_the_lower_price_limit() {
    let command =
        "--example pc-shop recommend --strategy kcrs --customer C001 --cheaper --max-price 10";
    let run = Scratch::new().ok(&command.split(' ').collect::<Vec<_>>());
    assert_has(&(run.stdout + &run.stderr), &["at 10.00 or less"]);
}
