//! Link files do in the shop what they say, and nothing else.

use std::collections::BTreeMap;

use crate::support::{Scratch, assert_has, data};

const NEEDS: &str = "id,need\nTents,Pegs\n";

fn table(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn links(shop: &Scratch, command: &str, format: &str, more: &[&str]) -> (String, String) {
    let run = shop.ok(&[&[command, "--all", "--format", format], more].concat());
    (run.stdout, run.stderr)
}

fn woocommerce(rows: &str) -> Scratch {
    let export =
        format!("ID,Type,SKU,Name,Published,Regular price,Categories,Upsells,Cross-sells\n{rows}");
    Scratch::loaded(&[("export.csv", &export), ("needs.csv", NEEDS)])
}

#[test]
fn woocommerce_gets_ids_or_skus_and_never_a_blank_one() {
    let rows =
        |sku| format!("11,simple,{sku},Tent,1,90,Tents,,\n12,simple,\"P,1\",Peg,1,1,Pegs,,\n");
    let file = |sku| links(&woocommerce(&rows(sku)), "recommend", "woocommerce", &[]).0;
    assert_eq!(file("T1"), "SKU,Cross-sells\nT1,\"P\\,1\"\n");
    assert_eq!([file(""), file("+T")], ["ID,Cross-sells\n11,id:12\n"; 2]);
}

#[test]
fn links_set_by_hand_are_kept_unless_replaced() {
    let shop = woocommerce(
        "1,simple,T1,Tent one,1,90,Tents,\"LAMP, id:2\",LAMP\n2,simple,T2,Tent two,1,91,Tents,,\n\
         3,simple,T3,Tent three,1,92,Tents,,\n4,simple,P1,Peg,1,1,Pegs,,\n5,simple,LAMP,Lamp,-1,9,Lamps,,\n",
    );
    let of_t1 = |command, more: &[&str]| {
        let rows = table(&links(&shop, command, "woocommerce", more).0);
        rows.into_iter().find(|row| row[0] == "T1").unwrap().remove(1)
    };
    assert_eq!(of_t1("similar", &["-n", "3"]), "LAMP,id:2,T3");
    assert_eq!(of_t1("similar", &["-n", "1"]), "LAMP,id:2");
    assert_eq!(of_t1("similar", &["-n", "2", "--replace"]), "T2,T3");
    assert_eq!(of_t1("recommend", &["-n", "2"]), "LAMP,P1");
    assert_eq!(of_t1("similar", &["--clear"]), "");
}

#[test]
fn magento_gets_positions_and_no_sku_that_it_would_misread() {
    let products = "id,category,price\nT1,Tents,90\n+X,Tents,80\nP1,Pegs,1\n\"P,2\",Pegs,2\n=P3,Pegs,3\nP4,Pegs,4\n";
    let shop = Scratch::loaded(&[("products.csv", products), ("needs.csv", NEEDS)]);
    let (file, said) = links(&shop, "recommend", "magento", &["--strategy", "cspopt"]);
    assert_eq!(file, "sku,crosssell_skus,crosssell_position\nT1,\"P1,P4\",\"1,2\"\n");
    assert_has(&said, &["left out [\"+X\", \"=P3\", \"P,2\"]"]);
    assert_has(
        &links(&shop, "similar", "magento", &["--clear"]).0,
        &["sku,upsell_skus,upsell_position\n", "\nT1,__EMPTY__VALUE__,\n"],
    );
}

#[test]
fn shopify_gets_its_titles_and_variants_back_unchanged() {
    let export = "Handle,Title,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant Price,Image Src\n\
        tent,Tent &amp; fly,Tents,Size,2,Colour,Green,90,a.jpg\ntent,,,,3,,Green,95,\ntent,,,,,,,,b.jpg\n\
        bivvy,=Bivvy,Tents,Title,Default Title,,,50,\npeg,Peg,Pegs,Title,Default Title,,,1,\nstake,Stake,Pegs,Length,30 cm,,,2,\n";
    let shop = Scratch::loaded(&[("export.csv", export), ("needs.csv", NEEDS)]);
    let (file, said) = links(&shop, "recommend", "shopify", &["--strategy", "cspopt"]);
    assert_eq!(
        file,
        "Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Complementary products \
         (product.metafields.shopify--discovery--product_recommendation.complementary_products)\n\
         tent,Tent &amp; fly,Size,2,Colour,Green,peg; stake\ntent,,,3,,Green,\n"
    );
    assert_has(&said, &["left out [\"bivvy\"]"]);
    assert_has(
        &links(&shop, "similar", "shopify", &[]).0,
        &[".related_products)\n", "\npeg,Peg,Title,Default Title,,,stake"],
    );
    assert_has(
        &shop.error(&["--example", "office", "similar", "--all", "--format", "shopify"]),
        &["Shopify's product export"],
    );
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn every_variant_of_real_shopify_exports_is_repeated() {
    /// Each handle's title and options, a row for each variant.
    fn variants(text: &str) -> BTreeMap<String, Vec<Vec<String>>> {
        let (rows, mut found) = (table(text), BTreeMap::<_, Vec<_>>::new());
        let names = [
            "Title",
            "Option1 Name",
            "Option1 Value",
            "Option2 Name",
            "Option2 Value",
            "Option3 Value",
        ];
        for row in &rows[1..] {
            let cells = names.map(|name| {
                rows[0]
                    .iter()
                    .position(|own| own == name)
                    .map_or(String::new(), |at| row[at].clone())
            });
            found
                .entry(row[0].clone())
                .or_default()
                .extend((!cells[2].is_empty()).then(|| cells.to_vec()));
        }
        found
    }
    for name in ["apparel", "bicycles", "home-and-garden", "snowdevil"] {
        let (shop, path) = (Scratch::new(), data(&format!("shop-exports/shopify/{name}.csv")));
        let written = variants(&links(&shop, "similar", "shopify", &["--from", &path]).0);
        let exported = variants(&std::fs::read_to_string(&path).unwrap());
        assert!(written.len() * 10 >= exported.len() * 9, "{name}");
        written.iter().for_each(|(handle, rows)| assert_eq!(rows, &exported[handle], "{name}"));
    }
}

#[test]
fn a_format_that_would_be_ignored_is_refused() {
    let shop = Scratch::loaded(&[("products.csv", "id\nA\nB\n")]);
    shop.write("batch.jsonl", "{\"product\": \"A\"}\n");
    shop.ok(&["similar", "--batch", "batch.jsonl", "--format", "jsonl"]);
    assert_has(
        &shop.error(&["similar", "--batch", "batch.jsonl", "--format", "csv"]),
        &["JSON Lines"],
    );
    assert_has(&shop.error(&["similar", "A", "--format", "magento"]), &["--all"]);
    assert_has(&shop.error(&["similar", "--all", "--format", "csv", "--clear"]), &["shopify"]);
}
