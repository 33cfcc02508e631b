//! The shops' exports, and the link files that go back to them.

use serde_json::json;

use super::{counts, degree, refusal, show};
use crate::support::{Scratch, assert_has, ids};

#[track_caller]
fn assert_available(shop: &Scratch, available: &[&str], unavailable: &[&str]) {
    for id in available.iter().chain(unavailable) {
        assert_eq!(show(shop, id)["available"], available.contains(id), "{id}");
    }
}

#[test]
fn shopify() {
    let export = "Handle,Title,Type,Published,Option1 Name,Option1 Value,Variant SKU,\
        Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,Status\n\
        tee,,,,,M,TEE-M,shopify,3,deny,12,,\n\
        tee,Tee,Tops,true,Size,S,TEE-S,shopify,0,deny,10,,active\n\
        tee,,,,,,,,,,,back.jpg,\n\
        untracked,Untracked,Tops,true,Title,Default Title,,,0,deny,5,,active\n\
        later,Later,Tops,true,Title,Default Title,,shopify,-2,continue,5,,active\n\
        gone,Gone,Tops,true,Title,Default Title,,shopify,0,deny,5,,active\n\
        draft,Draft,Tops,true,Title,Default Title,,shopify,9,deny,5,,draft\n\
        secret,Secret,Tops,FALSE,Title,Default Title,,shopify,9,deny,5,,active\n";
    let shop = Scratch::loaded(&[("export.csv", export)]);
    assert_eq!(counts(&shop, ["products", "variants"]), [6, 2]);
    assert_available(&shop, &["tee", "untracked", "later"], &["gone", "draft", "secret"]);
    assert_eq!(show(&shop, "TEE-M")["name"], "Tee - M");
    let similar = shop.json(&["similar", "later"]);
    assert_eq!(ids(&similar).len(), 2, "{similar}");
}

const WOOCOMMERCE: &str = "ID,Type,SKU,Name,Published,Visibility in catalog,In stock?,Stock,\
    Backorders allowed?,Sale price,Date sale price ends,Regular price,Categories,Parent,Upsells,Cross-sells\n\
    1,variable,tee,Tee,1,visible,1,,0,,,,\"Tops\\, light > Tees\",,coat,\"id:4, cap\"\n\
    2,variation,,Tee - S,1,visible,0,0,0,,,10,,tee,,\n\
    3,variation,,Tee - M,1,visible,1,2,0,8,,10,,id:1,,\n\
    4,simple,,Belt,1,visible,backorder,0,notify,1,2001-01-01,7,Belts,,,cap\n\
    5,simple,cap,Cap,1,visible,1,,0,,,6,Caps,,,tee\n\
    6,simple,coat,Coat,-1,visible,1,,0,,,60,Coats,,,\n\
    7,simple,scarf,Scarf,1,hidden,1,,0,,,9,Coats,,,\n\
    8,simple,sock,Sock,1,visible,0,,0,,,2,Socks,,,\n";

#[test]
fn woocommerce() {
    let shop = Scratch::loaded(&[("export.csv", WOOCOMMERCE)]);
    assert_eq!(counts(&shop, ["products", "variants"]), [6, 2]);
    assert_available(&shop, &["tee", "4", "cap"], &["coat", "scarf", "sock"]);
    assert_eq!(show(&shop, "tee")["classes"], json!(["Tops, light > Tees"]));
    assert_eq!([&show(&shop, "tee")["price"], &show(&shop, "belt")["price"]], [8.0, 7.0]);
    assert_eq!(["Belt", "cap", "coat"].map(|to| degree(&shop, "tee", to)), [1.0, 1.0, 0.0]);
}

#[test]
fn link_files_name_products_as_each_shop_does() {
    let shop = Scratch::loaded(&[("export.csv", WOOCOMMERCE)]);
    let links = |format| shop.ok(&["recommend", "--all", "-n", "2", "--format", format]).stdout;
    let woocommerce = links("woocommerce");
    assert_has(&woocommerce, &["ID,Cross-sells\n4,", "id:4"]);
    assert_has(&links("magento"), &["sku,crosssell_skus,"]);
    shop.write("links.csv", woocommerce);
    shop.ok(&["load", "links.csv"]);
    assert_eq!(counts(&shop, ["products"]), [6]);
    assert_eq!(degree(&shop, "cap", "belt"), 1.0);
}

#[test]
fn magento() {
    let export = "sku,store_view_code,product_type,categories,name,product_online,visibility,price,qty,\
        is_in_stock,manage_stock,use_config_manage_stock,additional_attributes,configurable_variations,crosssell_skus,upsell_skus\n\
        T-S,,simple,,Tee S,1,Not Visible Individually,10,4,1,1,1,size=S,,,\n\
        T,,configurable,\"Default Category/Men/Tops,Default Category\",Tee,1,\"Catalog, Search\",,0,1,1,1,\"fit=slim, long,style=a|b\",\"sku=T-S,size=S\",\"free,off\",part\n\
        T,de,configurable,,Hemd,,,,,,,,,,,\n\
        part,,simple,,Part,1,Not Visible Individually,1,4,1,1,1,,,,\n\
        off,,simple,,Off,2,Catalog,1,4,1,1,1,,,,\n\
        empty,,simple,,Empty,1,Catalog,1,0,0,1,1,,,,\n\
        free,,virtual,,Free,1,Catalog,1,0,0,0,0,,,,\n";
    let links = "sku,linked_sku\nfree,\"empty\npart\"\n";
    let shop = Scratch::loaded(&[("export.csv", export), ("upsell.csv", links)]);
    assert_eq!(counts(&shop, ["products", "variants", "classes", "needs"]), [5, 1, 2, 2]);
    assert_available(&shop, &["T", "free"], &["part", "off", "empty"]);
    let tee = show(&shop, "T");
    assert_eq!(tee["name"], "Tee");
    assert_eq!(tee["attributes"], json!({"fit": "slim, long", "size": "S", "style": ["a", "b"]}));
    assert_has(&refusal("links.csv", links), &["--as crosssell"]);
    shop.ok(&["load", "upsell.csv", "--as", "related"]);
    assert_eq!(counts(&shop, ["needs"]), [4]);
}

#[test]
fn google_feeds() {
    let items = [
        ("a", "in stock", "g"),
        ("b", "out_of_stock", "g"),
        ("c", "out of stock", ""),
        ("d", "preorder", ""),
    ];
    let xml = |tag: &str| {
        let item = |(id, state, group)| {
            format!(
                "<{tag}><g:id>{id}</g:id><title>R &amp; D</title><g:price>9.50 EUR</g:price>\
                <g:shipping><g:price>1 EUR</g:price></g:shipping><g:availability>{state}</g:availability>\
                <g:item_group_id>{group}</g:item_group_id></{tag}>"
            )
        };
        items.map(item).concat()
    };
    let google = r#"xmlns:g="http://base.google.com/ns/1.0""#;
    let rows =
        items.map(|(id, state, group)| format!("{id}\tR & D\t9.50 EUR\t{state}\t{group}\tx\n"));
    for feed in [
        format!("<rss {google}><channel><title>Shop</title>{}</channel></rss>", xml("item")),
        format!(r#"<feed xmlns="http://www.w3.org/2005/Atom" {google}>{}</feed>"#, xml("entry")),
        format!("id\ttitle\tprice\tavailability\titem_group_id\tlink\n{}", rows.concat()),
    ] {
        let shop = Scratch::loaded(&[("feed", &feed)]);
        assert_eq!(counts(&shop, ["products", "variants"]), [3, 2], "{feed}");
        assert_available(&shop, &["g", "d"], &["c"]);
        let product = show(&shop, "d");
        assert_eq!((&product["name"], &product["price"]), (&json!("R & D"), &json!(9.5)));
    }
}
