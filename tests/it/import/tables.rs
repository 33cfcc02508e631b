//! Product tables, classes and taxonomies.

use serde_json::json;

use super::{counts, degree, gzip, refusal, show};
use crate::support::{Scratch, assert_has};

const PRODUCTS: &str = "id,name,category,price,stock,weight\n\
    007,Café crème,Drinks > Coffee,1299.5,4,0.25\n7,\"Sugar, brown\",Baking,2,0,1.5\n";

fn exported(name: &str, content: &[u8]) -> String {
    let shop = Scratch::new();
    shop.write(name, content);
    shop.ok(&["--from", name, "export", "--format", "csv"]).stdout
}

#[test]
fn every_spelling_of_a_table_gives_the_same_products() {
    let expected = "id,name,category,price,stock,availability,hidden,year,need,optional_need,variant_of,weight\n\
        007,Café crème,Drinks > Coffee,1299.50,4,,,,,,,0.25\n7,\"Sugar, brown\",Baking,2.00,0,out of stock,,,,,,1.5\n";
    let german = "Preisliste 2026\r\n\r\nArtikelnummer;Bezeichnung;Kategorie;Preis (EUR);Bestand;weight\r\n\
        007;Café crème;Drinks > Coffee;1.299,50 €;4;0,25\r\n;;;;;\r\n7;Sugar, brown;Baking;2,00 €;0;1,5\r\n";
    let tabs = "SKU\tProduct Name\tCategory\tUnit Price\tQty\tweight\n\
        007\tCafé crème\tDrinks > Coffee\t$1,299.50\t4\t0.25\n7\tSugar, brown\tBaking\t$2\t0\t1.5\n";
    let records = [
        json!({"id": "007", "title": "Café crème", "category": {"path": "Drinks > Coffee"},
               "price": {"amount": 1299.5}, "stock": 4, "weight": 0.25}),
        json!({"weight": 1.5, "id": 7, "title": "Sugar, brown", "category": {"path": "Baking"},
               "price": {"amount": "2"}, "stock": 0}),
    ];
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [(&str, Vec<u8>); 7] = [
        ("plain.csv", PRODUCTS.into()),
        ("packed.csv.gz", gzip(PRODUCTS.as_bytes())),
        ("excel.csv", encoding_rs::WINDOWS_1252.encode(german).0.into()),
        ("unicode.txt", utf16),
        ("wrapped.json", json!({ "products": records }).to_string().into()),
        ("list.json", serde_json::to_vec_pretty(&records).unwrap()),
        ("lines.jsonl", format!("{}\n{}\n", records[0], records[1]).into()),
    ];
    for (name, content) in spellings {
        let export = exported(name, &content).replace(",currency,", ",");
        assert_eq!(export.replace(",EUR,", ",").replace(",$,", ","), expected, "{name}");
    }
}

#[test]
fn our_exports_load_again() {
    let shop = Scratch::new();
    let original = shop.ok(&["--example", "office", "export", "--format", "ntriples"]).stdout;
    let products = |text: &str| {
        let mut lines: Vec<_> =
            text.lines().map(|line| line.split(',').take(2).collect::<String>()).collect();
        lines.sort();
        lines
    };
    let table = shop.ok(&["--example", "office", "export", "--format", "csv"]).stdout;
    for format in ["turtle", "ntriples", "nquads", "rdfxml", "jsonld", "csv"] {
        shop.write("copy", shop.ok(&["--example", "office", "export", "--format", format]).stdout);
        let again = |format| shop.ok(&["--from", "copy", "export", "--format", format]).stdout;
        assert_eq!(products(&again("csv")), products(&table), "{format}");
        if format != "csv" {
            assert_eq!(again("ntriples").lines().count(), original.lines().count(), "{format}");
        }
    }
}

#[test]
fn rows_without_ids_stay_apart() {
    let shop = Scratch::loaded(&[
        ("memory.csv", "name,price,size\nFury,30,8GB\nFury,55,16GB\n"),
        ("cooler.csv", "name,price\nFury,9\n"),
        ("frame.csv", ",0,1\n0,1.5,2\n"),
        ("points.data", "5.1 3.5\n4.9 3\n"),
        ("r.tab", "    x    y\n B 16.8 2.7\nDK 21.3 5.7\n"),
    ]);
    assert_eq!(counts(&shop, ["products"]), [8]);
    assert_eq!(show(&shop, "memory/Fury #2")["price"], 55.0);
    assert_eq!(show(&shop, "points-2")["attributes"]["column 1"], "4.9");
    assert_eq!(show(&shop, "DK")["attributes"]["y"], "5.7");
}

#[test]
fn a_bad_row_is_named_and_fails_the_load_unless_skipped() {
    for (row, cause) in [
        ("b,Bun,ask", "\"ask\" under \"price\""),
        ("b,Bun, large,2", "4 cells"),
        ("b,Bun", "only 2 of 3"),
        (",Bun,2", "id is empty"),
    ] {
        let shop = Scratch::new();
        shop.write("p.csv", format!("id,name,price\na,\"Two\nlines\",1\n\n{row}\nc,Cake,3\n"));
        assert_has(&shop.error(&["load", "p.csv"]), &["p.csv, line 5", cause, "--skip-bad-rows"]);
        assert_has(&shop.ok(&["load", "p.csv", "--skip-bad-rows"]).stderr, &["line 5", cause]);
        assert_eq!(counts(&shop, ["products"]), [2]);
    }
    assert_has(&refusal("p.csv", "id,name\na,\"Open\nb,Bun\n"), &["line 2", "quote"]);
}

#[test]
fn the_whole_column_settles_the_decimal_mark() {
    let shop = Scratch::loaded(&[("p.csv", "id;price\na;1.250\nb;3,5\n")]);
    assert_eq!(show(&shop, "a")["price"], 1250.0);
    shop.write("p.csv", "id;price\na;1.250\nb;3\n");
    assert_has(&shop.error(&["load", "p.csv"]), &["line 2", "--decimal"]);
    shop.ok(&["load", "p.csv", "--decimal", "point"]);
    assert_eq!(show(&shop, "a")["price"], 1.25);
}

#[test]
fn options_settle_what_a_header_cannot() {
    let shop = Scratch::new();
    shop.write("p.csv", "nr,wat,hoeveel,type\n1,Ryzen,99,AM5\n");
    shop.write("q.csv", "nr,wat\n1,Ryzen\n");
    assert_has(&shop.error(&["load", "q.csv"]), &["--map id=COLUMN", "\"wat\""]);
    assert_has(&shop.error(&["load", "p.csv", "--map", "id=nummer"]), &["no column \"nummer\""]);
    let options = ["--map", "id=nr", "--map", "name=2", "--map", "price=hoeveel", "--class", "CPU"];
    let preview = shop.ok(&[&["load", "p.csv", "--dry-run"], &options[..]].concat());
    assert_has(&preview.stdout, &["products (CSV): 1 product", "hoeveel", "price", "Ryzen"]);
    assert!(!shop.path(".goeswith").exists());
    shop.ok(&[&["load", "p.csv"], &options[..]].concat());
    let product = show(&shop, "ryzen");
    assert_eq!((&product["classes"], &product["price"]), (&json!(["CPU"]), &json!(99.0)));
    assert_eq!(product["attributes"], json!({"type": "AM5"}));
}

#[test]
fn a_category_by_id_or_by_path_is_one_class() {
    let google = "# Version 1\n1 - Pets\n20 - Pets > Dogs, Big\n";
    let shopify = "gid://shopify/TaxonomyCategory/ap : Pets\ngid://shopify/TaxonomyCategory/ap-1 : Pets > Dogs, Big\n";
    let sheet = "1,Pets,\n20,Pets,\"Dogs, Big\"\n";
    for (taxonomy, id) in [(google, "20"), (sheet, "20"), (shopify, "ap-1")] {
        let products = format!("id,category\na,{id}\nb,\"pets > dogs, big\"\n");
        let shop = Scratch::loaded(&[("t.txt", taxonomy), ("p.csv", &products)]);
        assert_eq!(counts(&shop, ["classes"]), [2]);
        assert_eq!(show(&shop, "a")["classes"], show(&shop, "b")["classes"]);
    }
}

#[test]
fn levels_make_a_path_from_the_broadest() {
    let items = "label,level2,level1\nbrie,cheese,fresh\nmilk,dairy,fresh\n";
    let shop = Scratch::loaded(&[("items.csv", items)]);
    assert_eq!(show(&shop, "brie")["classes"], json!(["fresh > cheese"]));
}

#[test]
fn each_unspsc_layout_gives_the_same_hierarchy() {
    let layouts = [
        "Code,Title\n43000000,IT\n43210000,Computing\n43211500,Computers\n43211503,Notebooks\n",
        "43000000,IT\n43210000,Computing\n43211500,Computers\n43211503,Notebooks\n",
        "Key,Parent key,Code,Title\n4,3,43211503,Notebooks\n1,,43000000,IT\n2,1,43210000,Computing\n3,2,43211500,Computers\n",
        "Segment,Segment Name,Family,Family Name,Class,Class Name,Commodity,Commodity Name\n\
         43000000,IT,43210000,Computing,43211500,Computers,43211503,Notebooks\n",
    ];
    for layout in layouts {
        let shop = Scratch::loaded(&[("list.csv", layout), ("needs.csv", "id,need\npen,IT\n")]);
        assert_eq!(counts(&shop, ["classes", "products"]), [4, 0], "{layout}");
        assert_eq!(degree(&shop, "pen", "Notebooks"), 0.125, "{layout}");
    }
}

#[test]
fn files_under_one_source_name_are_replaced_together() {
    let shop = Scratch::new();
    ["a", "b", "c"]
        .iter()
        .for_each(|id| shop.write(&format!("in/{id}.csv"), format!("id,price\n{id},1\n")));
    shop.write("in/README.txt", "Prices, as of\nMay, or so, we think\n");
    shop.ok(&["load", "in", "--source", "shop"]);
    assert_eq!(counts(&shop, ["products", "orders"]), [3, 0]);
    let piped = std::fs::File::open(shop.path("in/a.csv")).unwrap();
    assert!(
        shop.command(&["load", "-", "--source", "shop"])
            .stdin(piped)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(counts(&shop, ["products"]), [1]);
}

#[test]
fn common_names_are_judged_by_their_cells() {
    let products = "id,department,category,price,quantity,parent\na,Fresh,cheese,2,0,dairy\nb,Fresh,cheese,3,5,dairy\n";
    let shop = Scratch::loaded(&[("c.csv", "id,is-a\nfood,\ncheese,food\n"), ("p.csv", products)]);
    assert_eq!(counts(&shop, ["products", "classes"]), [2, 2]);
    let product = show(&shop, "a");
    assert_eq!((&product["classes"], &product["available"]), (&json!(["cheese"]), &json!(false)));
    assert_eq!(product["attributes"]["department"], "Fresh");
}

#[test]
fn json_may_nest_variants_and_named_values() {
    let variants = json!([{"id": 1, "sku": "s", "price": "10"}, {"id": 2, "price": "8"}]);
    let specs = json!([{"name": "fit", "value": "slim"}]);
    let tee = json!([{"id": 1, "title": "Tee", "specs": specs, "variants": variants}]);
    let shop = Scratch::loaded(&[("p.json", &tee.to_string())]);
    assert_eq!(counts(&shop, ["products", "variants"]), [1, 2]);
    let tee = show(&shop, "1");
    assert_eq!((&tee["price"], &tee["attributes"]), (&json!(8.0), &json!({"specs.fit": "slim"})));
}

#[test]
fn an_escaped_separator_survives_an_export() {
    let table = "id,name,category,price,stock,availability,hidden,year,need,optional_need,variant_of,ports\na,A,,,,,,,,,,x\\|y; z\n";
    assert_eq!(exported("p.csv", table.as_bytes()), table);
}

#[test]
fn needs_with_a_column_of_remarks_are_no_products() {
    let shop = Scratch::loaded(&[("n.csv", "id,need,optional,checked by\npc,mouse,yes,shop\n")]);
    assert_eq!(counts(&shop, ["products", "needs"]), [0, 1]);
}
