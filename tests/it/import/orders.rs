//! Orders and customers.

use super::{counts, refusal, show};
use crate::support::{Scratch, assert_has, ids};

/// Everything that the store's folder holds.
fn stored(shop: &Scratch) -> String {
    let files = walkdir::WalkDir::new(shop.path(".goeswith")).into_iter().flatten();
    let contents = files.filter_map(|file| std::fs::read(file.path()).ok());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).to_lowercase()).collect()
}

/// Whether an order of this time is stored, in the record's little-endian form.
fn has_time(orders: &str, time: i64) -> bool {
    let shop = Scratch::loaded(&[("o.csv", orders)]);
    let record = std::fs::read(shop.path(".goeswith/record.sqlite")).unwrap();
    memchr::memmem::find(&record, &time.to_le_bytes()).is_some()
}

#[test]
fn returns_are_no_purchases_and_guests_no_customers() {
    let invoices = "InvoiceNo,StockCode,Description,Quantity,UnitPrice,CustomerID\n\
        1,A,Mug,2,2.5,17\n2,A,Mug,1,2.5,\n1,B,Pot,1,9,17\nC3,Z,Vase,-1,4,18\n";
    let shop = Scratch::loaded(&[("invoices.csv", invoices)]);
    assert_eq!(counts(&shop, ["orders", "products", "customers"]), [2, 2, 1]);
    assert_eq!(show(&shop, "mug")["price"], 2.5);
}

#[test]
fn the_whole_column_settles_day_and_month() {
    // `date -ud 2024-02-01 +%s` and `date -ud 2024-01-02 +%s`
    let (first_of_february, second_of_january) = (1_706_745_600, 1_704_153_600);
    let orders = |last| format!("order_id,product_id,date\n1,a,01/02/2024\n2,a,{last}\n");
    assert!(has_time(&orders("13/02/2024"), first_of_february));
    assert!(has_time(&orders("02/13/2024"), second_of_january));
    assert_has(&refusal("o.csv", orders("03/04/2024")), &["line 2", "--dates day-first"]);
    assert_has(
        &refusal("o.csv", orders("13/02/2024\n3,a,02/13/2024")),
        &["line 4", "order of the others"],
    );
}

#[test]
fn baskets_load_in_each_layout() {
    for baskets in [
        "milk,bread\nbread,jam,milk\njam\n",
        "item1,item2\nitem2,item3,item1\nitem3\n",
        "1 2\n2 3 1\n3\n1 2\n",
        "Item(s),Item 1,Item 2,Item 3\n2,milk,bread,\n3,bread,jam,milk\n1,jam,,\n",
        "order_id,items\n1,\"milk, bread\"\n2,bread;jam;milk\n3,jam\n",
        r#"[{"id": 1, "customer": "c", "items": [{"sku": "a"}, {"sku": "b"}]},
            {"id": 2, "customer": "c", "items": [{"sku": "c"}]}, {"id": 3, "customer": "d", "items": [{"sku": "a"}]}]"#,
        "Member_number,Date,itemDescription\n1,21-07-2015,milk\n1,21-07-2015,jam\n1,22-07-2015,tea\n2,21-07-2015,jam\n",
    ] {
        let shop = Scratch::loaded(&[("baskets", baskets)]);
        shop.ok(&["load", "baskets"]);
        let orders = 3 + u64::from(baskets.starts_with('1'));
        assert_eq!(counts(&shop, ["orders", "products"]), [orders, 3], "{baskets}");
    }
}

#[test]
fn shopify_orders_match_by_name_and_keep_no_contacts() {
    let products = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price\n\
        tee,Tee,Size,S,,10\ntee,,,M,,10\ncap,Cap,Title,Default Title,'0042,5\n";
    let header =
        "Name,Email,Billing Name,Lineitem quantity,Lineitem name,Lineitem sku,Cancelled at\n";
    let orders = |cancelled| {
        format!(
            "{header}#1,Ada@shop.example,Ada Quill,1,Tee - M,,\n#1,,,1,Old cap,0042,\n\
                 #2,bo@shop.example,Bo,1,Cap,,{cancelled}\n#2,,,1,Tee - S,,\n"
        )
    };
    let customers = "Email,First Name,Phone,Segment\nada@shop.example,Quill,5550199,gold\n";
    let shop =
        Scratch::loaded(&[("p.csv", products), ("o.csv", &orders("")), ("c.csv", customers)]);
    assert_eq!(counts(&shop, ["products", "orders", "customers"]), [2, 2, 2]);
    let liked = shop.json(&["recommend", "--customer", "ada@shop.example", "--strategy", "likely"]);
    assert_eq!(ids(&liked).len(), 2);
    let stored = stored(&shop);
    assert!(stored.contains("gold"));
    assert!(!["shop.example", "quill", "5550199"].iter().any(|private| stored.contains(private)));
    shop.write("later.csv", orders("2026-01-05 10:00:00 +0100"));
    shop.ok(&["load", "later.csv"]);
    assert_eq!(counts(&shop, ["orders"]), [1]);
    shop.ok(&["forget", "ada@shop.example"]);
    assert_eq!(counts(&shop, ["orders"]), [0]);
}
