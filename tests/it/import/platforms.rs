//! The layouts of the shop systems, beyond their plainest exports.

use serde_json::json;

use super::{assert_reads, catalogue, counts, degree, show};
use crate::support::{Scratch, assert_has};

#[test]
fn shopify_lists_and_current_headers() {
    let list = "(product.metafields.shopify--discovery--product_recommendation";
    let export = format!(
        "Title,URL handle,Vendor,Tags,Option1 name,Option1 value,SKU,Barcodes,Price,Inventory tracker,\
         Related products {list}.related_products),Complementary products {list}.complementary_products)\n\
         Desk &amp; shelf,desk,\"Oak, Ltd\",\"wood, tall\",Title,Default Title,D1,4001,90,shopify,table,chair\n\
         Table,table,Oak,,Title,Default Title,T1,,70,shopify,,\n\
         Chair,chair,Oak,,Size,Low,C1,,20,shopify,,\n,chair,,,,High,,,25,shopify,,\n"
    );
    let shop = Scratch::new();
    shop.write("p.csv", export);
    assert_has(&shop.ok(&["load", "p.csv"]).stderr, &["the stock is unknown", "inventory export"]);
    let attributes = json!({"Tags": ["wood", "tall"], "Vendor": "Oak, Ltd"});
    assert_eq!(show(&shop, "4001")["attributes"], attributes);
    assert_eq!(["chair", "table"].map(|to| degree(&shop, "desk", to)), [1.0, 0.0]);
    let kept = "SELECT ?o { product:desk gw:upsell|gw:shopifyRow ?o }";
    assert_has(
        &shop.ok(&["query", kept, "--format", "csv"]).stdout,
        &["table", "Desk &amp; shelf"],
    );

    let by_row = "Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,Location,Available (not editable),On hand (current)\n\
        desk,Desk,Title,Default Title,D1,,,Shop,2,9\ndesk,Desk,Title,Default Title,D1,,,Depot,3,9\n\
        chair,Chair,Size,Low,C1,,,Shop,0,1\nchair,Chair,Size,Low,C1,,,Depot,not stocked,not stocked\n\
        chair,Chair,Size,High,,,,Shop,4,4\nstool,Stool,Title,Default Title,S1,,,Shop,1,1\n";
    let by_column = "Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,Shop,Depot\n\
        desk,Desk,Title,Default Title,D1,9403,,2,3\nchair,Chair,Size,Low,C1,,,0,not stocked\nchair,Chair,Size,High,,,,4,0\n";
    for inventory in [by_row, by_column] {
        shop.write("stock.csv", inventory);
        shop.ok(&["load", "stock.csv"]);
        assert_eq!(["desk", "C1", "chair"].map(|id| show(&shop, id)["stock"].take()), [5, 0, 4]);
        assert_eq!(counts(&shop, ["products"]), [3]);
    }
}

#[test]
fn test_and_expired_orders_are_no_sales() {
    let orders = "Name,Financial Status,Lineitem quantity,Lineitem name,Payment Method\n\
        #1,paid,1,Desk,Bogus Gateway\n#1,,1,Stool,\n#2,expired,1,Desk,manual\n#3,paid,1,Chair,manual\n";
    assert_eq!(counts(&Scratch::loaded(&[("o.csv", orders)]), ["orders", "products"]), [1, 1]);
}

#[test]
fn woocommerce_in_other_languages_and_with_chosen_columns() {
    let rows = "7,variable,V,Vase,1,1,,Glas &amp; Ton,\n8,variation,V-1,Vase - 1,1,1,\"7,50\",,V\n9,simple,,Topf,2,1,3,,\n";
    for header in [
        "ID,Type,SKU,Name,Published,In stock?,Regular price,Categories,Parent",
        "ID,Typ,Artikelnummer,Name,Veröffentlicht,Vorrätig?,Regulärer Preis,Kategorien,Übergeordnetes Produkt",
        "ID,Type,UGS,Nom,Publié,En stock ?,Tarif régulier,Catégories,Parent",
        "ID,Tipo,SKU,Nombre,Publicado,¿Existencias?,Precio normal,Categorías,Superior",
        "ID,Tipo,SKU,Nome,Pubblicato,In stock?,Prezzo di listino,Categorie,Genitore",
    ] {
        let expected = ["9|Topf||3.00||hidden", "V-1|Vase - 1||7.50||V", "V|Vase|Glas & Ton|7.50|"];
        assert_reads(format!("{header}\n{rows}"), &expected);
    }
    assert_reads("ID,Type,SKU,Name\n7,simple,V,Vase\n8,simple,V,Pot\n", &["8|Pot|||", "V|Vase|||"]);
}

#[test]
fn woocommerce_in_an_unknown_language_is_read_by_its_order() {
    assert_has(
        &catalogue("ID,Τύπος,Τιμή\n1,simple,5\n", &[]).1,
        &["price is unknown", "export all columns"],
    );
    for (gtin, low_stock) in [("", ""), ("4001,", ","), ("", "2,")] {
        let row = |id, published| {
            format!(
                "{id},simple,S{id},{gtin}Βάζο,{published},0,visible,,,,,taxable,,1,6,{low_stock}0,0,\"1,5\",,,,1,,4,5,Σπίτι,,,,,,,,,,,,0\n"
            )
        };
        let width = row(1, 1).split(',').count() - 1;
        let header = Vec::from_iter(
            (0..width).map(|at| format!("Στήλη {}", char::from(b'A' + at as u8 % 26))),
        );
        let export = format!("ID,{}\n{}{}", header[1..].join(","), row(1, 1), row(2, -1));
        assert_reads(export, &["S1|Βάζο|Σπίτι|4.00|6", "S2|Βάζο|Σπίτι|4.00|6|hidden"]);
    }
}

#[test]
fn woocommerce_measures_sales_and_hidden_attributes() {
    let export = "ID,Type,SKU,Name,Visibility in catalog,Date sale price ends,Sale price,Regular price,Weight (kg),\
        Attribute 1 name,Attribute 1 value(s),Attribute 1 visible,Attribute 2 name,Attribute 2 value(s),Attribute 2 visible\n\
        1,simple,A,Vase,search,2020-01-01 23:59:59,4,5,\",25\",Colour,\"Red, Blue\",1,Supplier,Depot,0\n\
        2,simple,B,Pot,visible,2999-01-01 23:59:59,4,5,\"2,5\",,,,,,\n";
    assert_reads(export, &["A|Vase||5.00||hidden", "B|Pot||4.00|"]);
    let shop = Scratch::loaded(&[("p.csv", export)]);
    assert_eq!(
        ["A", "B"].map(|id| show(&shop, id)["attributes"]["Weight (kg)"].take()),
        ["0.25", "2.5"]
    );
    assert_eq!(shop.json(&["info"])["private_attributes"], json!(["Supplier"]));
}

#[test]
fn orders_that_list_their_lines_in_cells() {
    for orders in [
        "Order #,Customer,Product(s),Items sold\n1,Ada Quill,\"1× Vase, tall, 2× Pot\",3\n2,Bo,3× Pot,3\n",
        "order_id,line_item_1,line_item_2\n1,\"name:Vase, tall|sku:|quantity:1\",name:Pot|quantity:2\n2,name:Pot|quantity:3,\n",
        "order_id,items\n1,\"['Vase, tall', 'Pot']\"\n2,['Pot']\n",
        "order_id,items\n1,\"Vase, tall x 1; Pot x 2\"\n2,Pot × 3\n",
    ] {
        assert_reads(orders, &["Pot|Pot|||", "Vase, tall|Vase, tall|||"]);
        let shop = Scratch::loaded(&[("o.csv", orders)]);
        assert_eq!(counts(&shop, ["orders"]), [2]);
        let record = std::fs::read(shop.path(".goeswith/record.sqlite")).unwrap();
        assert!(!String::from_utf8_lossy(&record).contains("Quill"));
    }
}

#[test]
fn magento_bundles_short_dates_and_stock_settings() {
    let export = "sku,attribute_set_code,product_type,categories,price,special_price,special_price_from_date,\
        special_price_to_date,qty,is_in_stock,manage_stock,use_config_manage_stock\n\
        kit,D,bundle,Default Category/Kits|Default Category/Gifts,200,75,,,0,1,1,1\n\
        on,D,simple,,10,6,1/2/20,3/4/69,0,1,0,1\nover,D,simple,,10,6,,2/1/20,3,0,1,1\n";
    assert_reads(
        export,
        &["kit|kit|Kits; Gifts|150.00|", "on|on||6.00|0", "over|over||10.00|3|sold out"],
    );
}

#[test]
fn feeds_keep_periods_paths_and_entries_with_no_id() {
    let feed = "id\ttitle\tavailability\tcondition\tprice\tsale_price\tsale_price_effective_date\tproduct_type\tmpn\t\
        quantity_to_sell_on_facebook\tstatus\n\
        a\tVase\tin stock\tnew\t9 EUR\t4 EUR\t2020-01-01T00:00Z/2020-02-01T10:00+01:00\tHome > Pots, pans,Gifts\t\t3\tactive\n\
        a\tPot\tin stock\tnew\t1 EUR\t\t\t\t\t\t\n\
        \tJar\tin stock\tnew\t2 EUR\t\t\t\tJ-1\t\tarchived\n";
    let (products, said) = catalogue(feed, &[]);
    assert_eq!(products, ["J-1|Jar||2.00||hidden", "a|Vase|Home > Pots, pans; Gifts|9.00|3"]);
    assert_has(&said, &["repeated with another name"]);
}

#[test]
fn prestashop() {
    let export = "Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Discount percent;Quantity;\
        Visibility;Unit price;Feature(Name:Value:Position)\n\
        1;1;Coffee;Shop,Beans;8;25;4;both;32;Roast:Dark:1,Origin:Peru:2\n2;0;Mill;Shop;30;;1;both;;\n3;1;Cup;Shop;3;;1;none;;\n";
    assert_reads(
        export,
        &["1|Coffee|Shop; Beans|6.00|4", "2|Mill|Shop|30.00|1|hidden", "3|Cup|Shop|3.00|1|hidden"],
    );
    let attributes = show(&Scratch::loaded(&[("p.csv", export)]), "1")["attributes"].take();
    assert_eq!(attributes, json!({"Origin": "Peru", "Roast": "Dark"}));
}

#[test]
fn bigcommerce() {
    let modern = "Item,ID,Name,SKU,Options,Inventory Tracking,Current Stock,Price,Sale Price,Is Visible\n\
        Product,1,Cap,CAP,,product,5,12,0.00,TRUE\n\
        Variant,1,,CAP-R,Type=Swatch|Name=Colour|Value=Red[#f00]Type=Radio|Name=Size|Value=S,,0,,,\n\
        Image,9,,,,,,,,\nProduct,2,Hat,,,none,0,20,15,FALSE\n";
    assert_reads(
        modern,
        &["2|Hat||15.00||hidden", "CAP-R|Cap - Red / S||12.00||CAP", "CAP|Cap||12.00|"],
    );
    let older = "Item Type,Product ID,Product Name,Product Code/SKU,Price,Track Inventory,Current Stock Level,Category\n\
        Product,1,Cap,CAP,12,by option,0,Wear/Caps;Sale\n  SKU,4,[S]Colour=Red,CAP-R,,,2,\n  Rule,7,,CAP-R,[ADD]2,,,\n";
    assert_reads(older, &["CAP-R|Cap - Red||12.00|2|CAP", "CAP|Cap|Wear > Caps; Sale|12.00|"]);
}

#[test]
fn wix() {
    let older = "handleId,fieldType,name,collection,sku,price,surcharge,visible,discountMode,discountValue,inventory,\
        productOptionName1,productOptionDescription1\n\
        p1,Product,Cap,Wear;Sale,,20,,true,PERCENT,10,InStock,Colour,\"#f00:Red;rgb(0,0,9):Blue\"\n\
        p1,Variant,,,C-R,,,true,,,0,,#f00:Red\np1,Variant,,,C-B,,5,true,,,2,,\"rgb(0,0,9):Blue\"\n\
        p2,Product,Hat,,HAT,9,,false,AMOUNT,1,3,,\n";
    let variants = ["C-B|Cap - Blue||22.50|2|p1", "C-R|Cap - Red||18.00|0|sold out|p1"];
    assert_reads(
        older,
        &[variants[0], variants[1], "HAT|Hat||8.00|3|hidden", "p1|Cap|Wear; Sale|22.50|"],
    );
    let newer = "handle,fieldType,name,price,inventory,media\np1,PRODUCT,Cap,20,OUT_OF_STOCK,\np1,MEDIA,,,,a.jpg\n";
    assert_reads(newer, &["p1|Cap||20.00||sold out"]);
}

#[test]
fn squarespace() {
    let export = "Product ID [Non Editable],Variant ID [Non Editable],Title,SKU,Option Name 1,Option Value 1,Price,\
        Sale Price,On Sale,Stock,Categories,Visible\n\
        a1,v1,Cap,C-S,Size,S,12,9,No,Unlimited,\"/wear/caps, sale\",Yes\n,v2,,C-L,Size,L,14,10,Yes,0,,\n\
        a2,v3,Hat,H,,,20,0.00,No,2,,No\n";
    let variants = ["C-L|Cap - L||10.00|0|sold out|a1", "C-S|Cap - S||12.00||a1"];
    assert_reads(
        export,
        &[variants[0], variants[1], "a1|Cap|wear > caps; sale|12.00|", "a2|Hat||20.00|2|hidden"],
    );
}

#[test]
fn square() {
    let export = "Token,Item Name,Variation Name,SKU,Categories,Price,Archived,Current Quantity North,Current Quantity South\n\
        t1,Tea,Pot,T-P,Hot,4,N,1,2\nt2,Tea,Cup,,Hot,variable,N,5,\nt3,Bun,Regular,B,Food,2,Y,1,1\n";
    assert_reads(
        export,
        &[
            "Bun|Bun|Food|2.00|2|hidden",
            "T-P|Tea - Pot||4.00|3|Tea",
            "Tea/Cup|Tea - Cup|||5|Tea",
            "Tea|Tea|Hot|4.00|",
        ],
    );
}

#[test]
fn etsy() {
    let export = "TITLE,PRICE,CURRENCY_CODE,QUANTITY,MATERIALS,VARIATION 1 TYPE,VARIATION 1 NAME,VARIATION 1 VALUES,SKU\n\
        Ring,18,GBP,5,\"Brass,Tin\",Ring size,Size,\"L,M\",\"R-L,R-M\"\nHoop,9,GBP,1,,,,,\n";
    assert_reads(export, &["Hoop|Hoop||9.00|1", "R-L|Ring||18.00|5"]);
    let ring = show(&Scratch::loaded(&[("p.csv", export)]), "R-M");
    assert_eq!(ring["attributes"], json!({"MATERIALS": ["Brass", "Tin"], "Size": ["L", "M"]}));
    assert_eq!(ring["currency"], "GBP");
}
