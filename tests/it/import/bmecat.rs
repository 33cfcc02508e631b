//! BMEcat, in both of its versions.

use serde_json::json;

use super::{counts, degree, refusal, show};
use crate::support::{Scratch, assert_has};

const OLDER: &str = r#"<?xml version="1.0"?><!DOCTYPE BMECAT SYSTEM "bmecat_new_catalog_1_2.dtd">
<BMECAT version="1.2"><HEADER><CATALOG><LANGUAGE>eng</LANGUAGE><CURRENCY>EUR</CURRENCY>
<MIME_ROOT>https://shop.example/pictures/</MIME_ROOT></CATALOG></HEADER><T_NEW_CATALOG><CATALOG_GROUP_SYSTEM>
<CATALOG_STRUCTURE type="root"><GROUP_ID>1</GROUP_ID><GROUP_NAME>All</GROUP_NAME><PARENT_ID>0</PARENT_ID></CATALOG_STRUCTURE>
<CATALOG_STRUCTURE type="leaf"><GROUP_ID>2</GROUP_ID><GROUP_NAME>Printing</GROUP_NAME><PARENT_ID>1</PARENT_ID></CATALOG_STRUCTURE>
</CATALOG_GROUP_SYSTEM>
<ARTICLE><SUPPLIER_AID>007</SUPPLIER_AID>
 <ARTICLE_DETAILS><DESCRIPTION_SHORT lang="deu">Drucker</DESCRIPTION_SHORT><DESCRIPTION_SHORT>Printer</DESCRIPTION_SHORT>
  <EAN>4001</EAN><MANUFACTURER_NAME>Ink &amp; Co</MANUFACTURER_NAME></ARTICLE_DETAILS>
 <ARTICLE_FEATURES><REFERENCE_FEATURE_SYSTEM_NAME>UNSPSC-7.0901</REFERENCE_FEATURE_SYSTEM_NAME>
  <REFERENCE_FEATURE_GROUP_ID>43212105</REFERENCE_FEATURE_GROUP_ID>
  <FEATURE><FNAME>Weight</FNAME><FVALUE>7,5</FVALUE><FUNIT>KGM</FUNIT></FEATURE>
  <FEATURE><FNAME>Ports</FNAME><FVALUE>USB</FVALUE><FVALUE>LAN</FVALUE></FEATURE></ARTICLE_FEATURES>
 <ARTICLE_PRICE_DETAILS><DATETIME type="valid_end_date"><DATE>2020-12-31</DATE></DATETIME>
  <ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>250</PRICE_AMOUNT></ARTICLE_PRICE></ARTICLE_PRICE_DETAILS>
 <ARTICLE_PRICE_DETAILS><DATETIME type="valid_start_date"><DATE>2021-01-01</DATE></DATETIME>
  <ARTICLE_PRICE price_type="net_customer"><PRICE_AMOUNT>120</PRICE_AMOUNT></ARTICLE_PRICE>
  <ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>180</PRICE_AMOUNT><LOWER_BOUND>10</LOWER_BOUND></ARTICLE_PRICE>
  <ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>199.00</PRICE_AMOUNT></ARTICLE_PRICE></ARTICLE_PRICE_DETAILS>
 <MIME_INFO><MIME><MIME_TYPE>image/jpeg</MIME_TYPE><MIME_SOURCE>007.jpg</MIME_SOURCE></MIME>
  <MIME><MIME_TYPE>application/pdf</MIME_TYPE><MIME_SOURCE>007.pdf</MIME_SOURCE></MIME></MIME_INFO>
 <ARTICLE_REFERENCE type="accessories"><ART_ID_TO>P</ART_ID_TO></ARTICLE_REFERENCE>
 <ARTICLE_REFERENCE type="followup"><ART_ID_TO>008</ART_ID_TO></ARTICLE_REFERENCE></ARTICLE>
<ARTICLE><SUPPLIER_AID>P</SUPPLIER_AID><ARTICLE_DETAILS><DESCRIPTION_SHORT>Paper</DESCRIPTION_SHORT></ARTICLE_DETAILS>
 <ARTICLE_FEATURES><REFERENCE_FEATURE_SYSTEM_NAME>ECLASS-5.1</REFERENCE_FEATURE_SYSTEM_NAME>
  <REFERENCE_FEATURE_GROUP_ID>24260601</REFERENCE_FEATURE_GROUP_ID></ARTICLE_FEATURES>
 <ARTICLE_ORDER_DETAILS><PRICE_QUANTITY>100</PRICE_QUANTITY></ARTICLE_ORDER_DETAILS>
 <ARTICLE_PRICE_DETAILS><ARTICLE_PRICE price_type="net_customer"><PRICE_AMOUNT>500</PRICE_AMOUNT>
  <PRICE_FACTOR>0.8</PRICE_FACTOR></ARTICLE_PRICE></ARTICLE_PRICE_DETAILS></ARTICLE>
<ARTICLE_TO_CATALOGGROUP_MAP><ART_ID>P</ART_ID><CATALOG_GROUP_ID>2</CATALOG_GROUP_ID></ARTICLE_TO_CATALOGGROUP_MAP>
</T_NEW_CATALOG></BMECAT>"#;

#[test]
fn both_versions_give_the_same_catalogue() {
    let newer = (OLDER
        .replace("ARTICLE", "PRODUCT")
        .replace("_AID", "_PID")
        .replace("ART_ID", "PROD_ID"))
    .replace("version=\"1.2\"", "version=\"2005\" xmlns=\"http://www.bmecat.org/bmecat/2005\"")
    .replace(
        "<DATETIME type=\"valid_end_date\"><DATE>2020-12-31</DATE></DATETIME>",
        "<VALID_END_DATE>2020-12-31</VALID_END_DATE>",
    );
    for file in [OLDER, &newer] {
        let shop = Scratch::loaded(&[("catalogue.xml", file)]);
        assert_eq!(counts(&shop, ["products", "needs"]), [2, 1]);
        let summary = |id| {
            let thing = show(&shop, id);
            json!([thing["id"], thing["name"], thing["price"], thing["currency"], thing["classes"]])
        };
        assert_eq!(summary("4001"), json!(["007", "Printer", 199.0, "EUR", ["43212105"]]));
        assert_eq!(
            summary("P"),
            json!(["P", "Paper", 4.0, "EUR", ["ECLASS-5.1 24260601", "Printing"]])
        );
        let attributes =
            json!({"Ports": ["USB", "LAN"], "Weight": "7.5 kg", "manufacturer": "Ink & Co"});
        assert_eq!(show(&shop, "007")["attributes"], attributes);
        assert_eq!(degree(&shop, "007", "P"), 1.0);
        let pictures =
            shop.ok(&["query", "SELECT ?o { ?s schema:image ?o }", "--format", "csv"]).stdout;
        assert_eq!(
            pictures.lines().skip(1).collect::<Vec<_>>(),
            ["https://shop.example/pictures/007.jpg"]
        );
    }
}

#[test]
fn a_bad_product_is_named() {
    let said = refusal("c.xml", OLDER.replace("199.00", "dear"));
    assert_has(&said, &["line 7", "\"007\"", "\"dear\" in PRICE_AMOUNT"]);
}
