//! Tables as people type and save them, and what a load says that it did not understand.

use rand::{RngExt, SeedableRng};

use super::{assert_reads, catalogue, counts, refusal, show};
use crate::support::{Scratch, assert_has, engine_of};

#[test]
fn words_and_bounds_in_prices_and_stock() {
    let table = "id,price,stock\na,POA,>10\nb,45¢,<5\nc,Free,20+\nd,on request,<1\n";
    assert_reads(table, &["a|a|||", "b|b||0.45|", "c|c||0.00|20", "d|d||||sold out"]);
    for records in [
        "[{\"id\": \"NaN I\", \"price\": NaN, \"x\": -Infinity}]",
        "{\"id\": \"NaN I\", \"price\": NaN}\n{\"id\": \"NaN I\"}\n",
    ] {
        assert_reads(records, &["NaN I|NaN I|||"]);
    }
}

#[test]
fn spellings_of_cells() {
    let table = "id,name,category\n=\"007\",Nuts &amp; bolts,The\u{301}\n\u{feff}id,name,category\n'0042,R&D,Thé\n";
    assert_reads(table, &["0042|R&D|Thé||", "007|Nuts & bolts|Thé||"]);
    assert_eq!(show(&Scratch::loaded(&[("p.csv", table)]), "the\u{301}")["kind"], "class");
}

#[test]
fn quotes_that_are_not_standard() {
    let inches = ["a|Rule 6\", steel||1.00|", "b|Saw||2.00|"];
    assert_reads("id,name,price\na,\"Rule 6\\\", steel\",1\nb,\"Saw\",2\n", &inches);
    assert_reads("id, name, price\na, \"Rule 6\"\", steel\", 1\nb, \"Saw\", 2\n", &inches);
    assert_reads("id, note, price\na, \"one,\ntwo\", 1\nb, , 2\n", &["a|a||1.00|", "b|b||2.00|"]);
    let feed = "id\tname\tprice\na\t\"Best\" saw\t1\nb\t\"Long rule\t2\nc\tFile 6\"\t3\n";
    assert_reads(feed, &["a|\"Best\" saw||1.00|", "b|\"Long rule||2.00|", "c|File 6\"||3.00|"]);
}

#[test]
fn whatever_the_csv_crate_writes_is_read_back() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    // A cell of TSV with both tabs and line breaks can be the very text of rows with stray quotes.
    let pieces = ["a", "\"", ",", "\n", "\\", " x", ";", "é"];
    for round in 0..60 {
        let mut name =
            || String::from_iter((0..6).map(|_| pieces[random.random_range(0..pieces.len())]));
        let names = Vec::from_iter((0..4).map(|_| format!("n{}n", name())));
        let mut table =
            csv::WriterBuilder::new().delimiter(b",;\t"[round % 3]).from_writer(Vec::new());
        table.write_record(["id", "name", "price"]).unwrap();
        names
            .iter()
            .enumerate()
            .for_each(|(id, name)| table.write_record([&format!("p{id}"), name, "1"]).unwrap());
        let table = String::from_utf8(table.into_inner().unwrap()).unwrap();
        let shop = engine_of(&[("p.csv", &table)]);
        assert_eq!(
            Vec::from_iter((0..4).map(|id| shop.show(&format!("p{id}")).unwrap().name)),
            names,
            "{table}"
        );
    }
}

#[test]
fn hints_second_headers_and_notes() {
    for table in [
        "# Required | A code,# Required | The title,# Optional,# Optional\nid,title,price,shade\nA1,Saw,2,red\n",
        "id,title,price,shade\nRequired,Required,Optional,Optional\nA1,Saw,2,red\n",
        "Code,Name,Price,\n,,Retail,Trade\nA1,Saw,2,1\n",
        "Code,Name,Price\n,,$\nA1,Saw,2\n",
        "Code;Name;Price\nA1;Saw;2\n\nPrices are valid until May 2030\n",
    ] {
        assert_reads(table, &["A1|Saw||2.00|"]);
    }
    let (products, said) =
        catalogue("Code,Name,Price\nSaws,,\nA1,Saw,2\nA2,,\n,Files:,\nB1,File,1\n", &[]);
    assert_eq!(products, ["A1|Saw|Saws|2.00|", "A2|A2|Saws||", "B1|File|Files|1.00|"]);
    assert_has(&said, &["heading or a note", "\"Saws\" (line 2)"]);
    let options = ["--header-row", "2", "--map", "name=wat"];
    assert_eq!(catalogue("id,name\nnr,wat\n1,Saw\n", &options).0, ["Saw|Saw|||"]);
}

#[test]
fn a_missing_sku_gives_way_to_the_name() {
    assert_reads("SKU,Title,Price\n,Saw,2\nF1,File,1\n", &["F1|File||1.00|", "Saw|Saw||2.00|"]);
    assert_has(&catalogue("SKU,Title\n4.00638E+12,Saw\n", &[]).1, &["rounded by a spreadsheet"]);
    assert_reads("SKU,Code,Title\n,S1,Saw\n", &["S1|Saw|||"]);
}

#[test]
fn the_stronger_header_wins_unless_its_cells_say_no() {
    assert_reads("id,Unit price,Price (EUR)\na,40,4\n", &["a|a||4.00|"]);
    assert_reads("id,Price (per kg),Net price,Price incl. VAT\na,40,4,4.80\n", &["a|a||4.80|"]);
    assert_reads(
        "id,price,rrp\na,low,1\nb,high,2\nc,low,3\n",
        &["a|a||1.00|", "b|b||2.00|", "c|c||3.00|"],
    );
    assert_reads("Code,Description,Quantity,Archived\na,Saw,500 g,Y\n", &["a|Saw||||hidden"]);
    assert_reads(
        "id,price,sale price,on sale\na,4,3,no\nb,4,5,yes\n",
        &["a|a||4.00|", "b|b||4.00|"],
    );
    assert_reads(
        "Item #,Item Description,Unit Cost,Sell Price,Status\n7,Saw,2,4,Sold out\n",
        &["7|Saw||4.00||sold out"],
    );
    let markup =
        "@prefix : <urn:x#> . :a a <https://schema.org/Product> ; :nombre 'Sierra' ; :precio 4 .";
    assert_reads(markup, &["urn:x#a|Sierra||4.00|"]);
}

#[test]
fn columns_that_look_like_a_missing_field_are_named() {
    let (_, said) = catalogue("id,name,Web price,Stock in Leeds,Takings\na,Saw,4,2,£9\n", &[]);
    assert_has(
        &said,
        &["as the price; if \"Web price\" or \"Takings\"", "--map price=", "\"Stock in Leeds\""],
    );
    assert_eq!(
        catalogue("id,name,Web price\na,Saw,4\n", &["--map", "price=Web price"]),
        (vec!["a|Saw||4.00|".into()], String::new())
    );
}

#[test]
fn a_legacy_encoding_is_named_and_can_be_given() {
    let shop = Scratch::new();
    shop.write("p.csv", encoding_rs::WINDOWS_1250.encode("id;name\nA;Żółta łódź ręczna\n").0);
    assert_has(&shop.ok(&["load", "p.csv"]).stdout, &["(CSV, windows-1250)"]);
    assert_eq!(show(&shop, "A")["name"], "Żółta łódź ręczna");
    assert_eq!(
        catalogue(encoding_rs::GBK.encode("id;name\nA;锯\n").0, &["--encoding", "gbk"]).0,
        ["A|锯|||"]
    );
    assert_has(
        &shop.error(&["load", "p.csv", "--encoding", "klingon"]),
        &["--encoding takes a label"],
    );
}

#[test]
fn an_error_names_the_spreadsheets_row_and_the_product() {
    for end in ["\n", "\r\n", "\r"] {
        let table = "id,note,price\na,\"two\nlines\",1\n\nsaw,,cheap\n".replace('\n', end);
        assert_has(
            &refusal("p.csv", table),
            &["line 5: row 4, \"saw\": \"cheap\" under \"price\""],
        );
    }
}

#[test]
fn a_load_that_keeps_nothing_is_an_error() {
    let shop = Scratch::new();
    shop.write("p.csv", "id,price\na,cheap\n");
    assert_has(
        &shop.error(&["load", "p.csv", "--skip-bad-rows"]),
        &["no row can be read", "cheap"],
    );
    for nothing in ["id,price\n", ""] {
        assert_has(&refusal("p.csv", nothing), &["nothing in it"]);
    }
    assert!(!shop.path(".goeswith").exists());
}

#[test]
fn needs_with_remarks_are_no_products() {
    let shop = Scratch::loaded(&[("n.csv", "id,need,Checked by\nSaws,Blades,Ada\n")]);
    assert_eq!(counts(&shop, ["products", "needs"]), [0, 1]);
}

#[test]
fn a_load_counts_the_products_that_have_each_field() {
    let shop = Scratch::new();
    shop.write(
        "p.csv",
        "id,name,category,price,stock\na,Saw,Tools,,\nb,File,,,0\nc,Rule,,POA,4\nd,,,2,\n",
    );
    let counts = serde_json::json!({"products": 4, "name": 3, "price": 1, "class": 1, "stock": 2});
    assert_eq!(shop.json(&["load", "p.csv"])["completeness"], counts);
}
