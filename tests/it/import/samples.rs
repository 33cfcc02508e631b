//! Public files of every kind, against counts made with rdflib, pyoxigraph and Python's csv.

use super::{counts, degree, show};
use crate::support::{Scratch, assert_has, data};

#[track_caller]
fn loaded(paths: &[&str], options: &[&str]) -> Scratch {
    let (shop, paths) = (Scratch::new(), Vec::from_iter(paths.iter().map(|path| data(path))));
    let paths = paths.iter().map(String::as_str);
    shop.ok(&Vec::from_iter(["load"].into_iter().chain(paths).chain(options.iter().copied())));
    shop
}

#[track_caller]
fn assert_counts(what: &str, expected: &[(&str, u64)]) {
    for &(path, count) in expected {
        assert_eq!(counts(&loaded(&[path], &[]), [what]), [count], "{what} in {path}");
    }
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
fn ontologies() {
    assert_counts(
        "triples",
        &[
            ("ontologies/goodrelations-v1.owl", 1834),
            ("ontologies/schemaorg-30.0.ttl", 17949),
            ("ontologies/pizza.owl", 2332),
            ("ontologies/wine.rdf", 1839 + 870),
            ("ontologies/food.rdf", 1839 + 870),
            ("ontologies/owl2-primer/primer.rdf", 304),
            ("ontologies/skos-dfc-product-types.rdf", 1540),
            ("rdf-catalogues/schemaorg-examples", 732),
            ("rdf-catalogues/pc-parts-protege.rdf", 4294),
            ("rdf-catalogues/yapo-it-catalogue.rdf", 2423),
            ("rdf-catalogues/goodrelations-demo", 179 + 51 + 89),
        ],
    );
    let malformed = data("ontologies/owl2-primer/primer.ttl");
    assert_has(&Scratch::new().error(&["load", &malformed]), &["line 84"]);
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
#[cfg(feature = "owl-syntaxes")]
fn owl_syntaxes() {
    let count = |path: &str, pattern: &str| {
        let query = format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}");
        let answer = loaded(&[path], &[]).ok(&["query", &query, "--format", "csv"]).stdout;
        answer.lines().last().unwrap().parse::<u32>().unwrap()
    };
    let family = "<http://example.com/owl/families/Mother> rdfs:subClassOf <http://example.com/owl/families/Woman>";
    for syntax in ["ofn", "owx", "omn"] {
        assert_eq!(
            count(&format!("ontologies/owl2-primer/primer.{syntax}"), family),
            1,
            "{syntax}"
        );
    }
    let declared = "?entity a ?kind FILTER(isIRI(?entity)) VALUES ?kind { owl:Class owl:ObjectProperty \
        owl:DatatypeProperty owl:AnnotationProperty owl:NamedIndividual }";
    assert_eq!(count("ontologies/pizza.owx", declared), 122);
    assert_eq!(count("rdf-catalogues/supermarket-protege.owl", declared), 28);
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
fn catalogues_in_rdf() {
    let camera = loaded(&["rdf-catalogues/goodrelations-demo/datasheets.rdf"], &[]);
    let complements = camera.json(&["complements", "CANON_EOS550D-KIT"]);
    let items = complements["items"].as_array().unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|item| item["degree"].as_f64())), [Some(1.0); 2]);
    let phones = loaded(&["rdf-catalogues/yapo-it-catalogue.rdf"], &["--class", "Product"]);
    assert_eq!(show(&phones, "AirPods_wirelessCharge")["price"], 229.0);
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
fn taxonomies() {
    assert_counts(
        "classes",
        &[
            ("taxonomies/google-taxonomy-with-ids.en-US.txt", 5582),
            ("taxonomies/shopify-categories.txt", 10595),
            ("groceries/items.csv", 55 + 10),
        ],
    );
    for (path, summary) in [
        ("unspsc/ungm-export.xlsx", format!("{} classes", 13317 - 19)),
        ("unspsc/ungm-export.csv", format!("{} classes", 13310 - 19)),
        ("unspsc/wide-subset.xlsx", "5327 classes".into()),
        ("unspsc/wide-subset.csv", "5327 classes".into()),
    ] {
        assert_has(&Scratch::new().ok(&["load", &data(path)]).stdout, &["UNSPSC", &summary]);
    }
    let shop = Scratch::new();
    shop.write("p.csv", "id,category,need\nlaptop,43211503,43211700\nmouse,43211708,\n");
    assert_has(
        &shop.ok(&["load", &data("unspsc/full-2022.csv.gz"), "p.csv"]).stderr,
        &["malformed"],
    );
    assert_eq!((counts(&shop, ["classes"]), degree(&shop, "laptop", "mouse")), ([156_515], 0.5));
    assert_has(&shop.error(&["load", &data("taxonomies/gs1-gpc-hier.tsv.gz")]), &["no header"]);
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
fn products() {
    assert_counts(
        "products",
        &[
            ("shop-exports/shopify/apparel.csv", 25),
            ("shop-exports/shopify/bicycles.csv", 284),
            ("shop-exports/shopify/home-and-garden.csv", 20),
            ("shop-exports/shopify/products_export_packt.csv", 20),
            ("shop-exports/woocommerce/sample_products.csv", 25 - 7),
            ("shop-exports/woocommerce/importer-sample.csv", 7 - 2),
            ("shop-exports/magento/configurable", 147),
            ("shop-exports/magento/gear", 14 + 9 + 9 + 9 + 3),
            // Two of its six items share a group.
            ("shop-exports/google-merchant/example_feed_rss.xml", 5),
            ("shop-exports/google-merchant/feed.tsv", 3),
            ("pc/laptop_price.csv", 1302),
            ("pc/pc-part-dataset", 1413 + 4973 + 13553 + 6626 + 3438 + 6636 + 6461 + 2851),
            ("pc/buildcores", 789 + 3699 + 4828 + 3749 + 3295 + 3835 + 2398),
            ("clustering/iris.data", 150),
            ("clustering/r-cluster/votes.repub.tab", 50),
        ],
    );
    assert_counts(
        "needs",
        &[
            ("shop-exports/magento/configurable/related.csv", 393),
            ("shop-exports/magento/configurable/crosssell.csv", 588),
            ("shop-exports/magento/configurable/upsell.csv", 0),
        ],
    );
}

#[test]
#[ignore = "needs GOESWITH_TEST_DATA"]
fn orders() {
    let summary = |path| Scratch::new().ok(&["load", "--dry-run", &data(path)]).stdout;
    assert_has(&summary("shop-exports/shopify/orders_export.csv"), &["19 orders, 40 lines"]);
    assert_has(&summary("groceries/baskets.csv"), &["9835 orders, 43367 lines, 169 products"]);
    assert_has(
        &summary("groceries/groceries-ragged.csv"),
        &["9835 orders, 43367 lines, 169 products"],
    );
    let purchases = format!("{} lines, 10624 returned", 541_909 - 10_624);
    assert_has(&summary("online-retail/invoices.csv.gz"), &[&purchases]);
}
