//! Which attributes are public.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_has};

const PLAIN: (&str, &str) = ("p.csv", "id,name,Brand,vendor,colour,cost\nA,Mug,Acme,Depot,red,2\n");
const SHOPIFY: (&str, &str) = (
    "s.csv",
    "Handle,Title,Vendor,Tags,Option1 Name,Option1 Value,Variant Price\njug,Jug,Acme,low-margin,Size,L,5\n",
);

#[track_caller]
fn public(shop: &Scratch) -> Value {
    shop.json(&["info"])["public_attributes"].take()
}

#[test]
fn only_what_the_format_shows_is_public() {
    assert_eq!(public(&Scratch::loaded(&[PLAIN])), json!(["Brand"]));
    assert_eq!(public(&Scratch::loaded(&[SHOPIFY])), json!(["Size", "Vendor"]));
    let feed = "id,title,link,price,availability,color,auto_pricing_min_price\n\
        A,Mug,https://a.example/a,4 USD,in stock,red,3 USD\n";
    assert_eq!(public(&Scratch::loaded(&[("feed.csv", feed)])), json!(["color"]));
    let markup = r#"@prefix s: <https://schema.org/> . @prefix : <urn:x#> .
        :a a s:Product ; s:color "red" ; s:purchaseDate "2020-01-01" ; :margin 3 ; :hasBrand "Acme" ;
        s:additionalProperty [ s:name "cost" ; s:value 2 ] ."#;
    assert_eq!(public(&Scratch::loaded(&[("p.ttl", markup)])), json!(["color", "hasBrand"]));
}

#[test]
fn a_column_that_one_file_keeps_private_stays_so() {
    for files in [[PLAIN, SHOPIFY], [SHOPIFY, PLAIN]] {
        let shop = Scratch::loaded(&files);
        assert_eq!(public(&shop), json!(["Brand", "Size"]));
        let export = shop.ok(&["export"]).stdout;
        assert_eq!(public(&Scratch::loaded(&[("all.ttl", &export)])), json!(["Brand", "Size"]));
        shop.ok(&["unload", "p.csv", "s.csv"]);
        shop.ok(&["load", "s.csv", "p.csv", "--source", "both"]);
        assert_eq!(public(&shop), json!(["Brand", "Size"]));
    }
}

#[test]
fn the_merchant_overrules_the_files_for_good() {
    let shop = Scratch::loaded(&[PLAIN]);
    shop.ok(&["merchant", "publish", "COLOUR", "cost"]);
    let told = shop.ok(&["merchant", "unpublish", "brand", "cost"]).stdout;
    assert_eq!(told, "public attributes: colour\nprivate attributes: Brand, cost, vendor\n");
    shop.write("p.csv", PLAIN.1.replace("red", "blue"));
    shop.ok(&["load", "p.csv"]);
    assert_eq!(public(&shop), json!(["colour"]));
    assert_has(&shop.error(&["merchant", "publish", "color"]), &["did you mean \"colour\""]);
}

#[test]
fn the_examples_keep_nothing_private() {
    for name in goeswith::example_names() {
        let info = Scratch::new().json(&["--example", name, "info"]);
        assert_eq!(info["private_attributes"], json!([]), "{name}");
    }
}
