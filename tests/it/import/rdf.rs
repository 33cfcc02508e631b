//! RDF and OWL.

use super::{counts, degree, refusal, show};
use crate::support::{Scratch, assert_has};

const NAMESPACES: &str = r#"xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:gw="urn:goeswith:vocab#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#""#;

#[test]
fn the_content_tells_the_syntax() {
    let (needs, is_a) =
        ("urn:goeswith:vocab#needs", "http://www.w3.org/2000/01/rdf-schema#subClassOf");
    let shop = "http://shop.example/o";
    let lines = |graph| {
        format!(
            "<{shop}#Burger> <{needs}> <{shop}#Sauce> {graph} .\n<{shop}#Ketchup> <{is_a}> <{shop}#Sauce> {graph} .\n"
        )
    };
    let mut documents = vec![
        ("N-Triples", lines("")),
        ("N-Quads", lines("<urn:g>")),
        ("TriG", format!("<urn:g> {{ {} }}", lines(""))),
        (
            "Turtle",
            format!(
                "# A shop\nBASE <{shop}>\n<#Burger> <{needs}> <#Sauce> . <#Ketchup> <{is_a}> <#Sauce> ."
            ),
        ),
        (
            "JSON-LD",
            format!(
                r#"[{{"@id": "{shop}#Burger", "{needs}": {{"@id": "{shop}#Sauce"}}}},
            {{"@id": "{shop}#Ketchup", "{is_a}": {{"@id": "{shop}#Sauce"}}}}]"#
            ),
        ),
        (
            "RDF/XML",
            format!(
                r##"<!DOCTYPE rdf:RDF [<!ENTITY o '{shop}#'>]><rdf:RDF {NAMESPACES} xml:base="{shop}">
            <owl:Class rdf:ID="Burger"><gw:needs rdf:resource="&o;Sauce "/></owl:Class>
            <owl:Class rdf:about="#Ketchup"><rdfs:subClassOf rdf:resource=" &o;Sauce"/></owl:Class></rdf:RDF>"##
            ),
        ),
    ];
    if cfg!(feature = "owl-syntaxes") {
        documents.extend([
            ("OWL/XML", format!(r##"<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://shop.example" ontologyIRI="urn:other">
                <SubClassOf><Class IRI="/o#Ketchup"/><Class IRI="{shop}#Sauce"/></SubClassOf>
                <SubClassOf><Class IRI="/o#Burger"/><ObjectSomeValuesFrom><ObjectProperty IRI="{needs}"/>
                <Class IRI="/o#Sauce"/></ObjectSomeValuesFrom></SubClassOf></Ontology>"##)),
            ("functional", format!(r#"Prefix(:=<{shop}#>) Ontology(SubClassOf(:Ketchup :Sauce)
                AnnotationAssertion(rdfs:comment :Sauce "wet") SubClassOf(:Burger ObjectSomeValuesFrom(<{needs}> :Sauce)))"#)),
            ("Manchester", format!("Prefix: : <{shop}#>\nOntology:\nClass: Ketchup SubClassOf: Sauce\n\
                Class: Burger SubClassOf: lid max 1 and <{needs}> some Sauce\n")),
        ]);
    }
    for (syntax, text) in documents {
        let scratch = Scratch::new();
        scratch.write("shop.owl", text);
        assert_has(&scratch.ok(&["load", "shop.owl"]).stdout, &[syntax]);
        assert_eq!(degree(&scratch, &format!("{shop}#Burger"), "Ketchup"), 0.5, "{syntax}");
    }
}

#[test]
fn a_declared_encoding_is_obeyed() {
    let text = format!(
        r#"<?xml version="1.0" encoding="ISO-8859-7"?><rdf:RDF {NAMESPACES}>
        <owl:Class rdf:about="urn:tea" rdfs:label="Τσάι"/></rdf:RDF>"#
    );
    let shop = Scratch::new();
    shop.write("greek.rdf", encoding_rs::ISO_8859_7.encode(&text).0);
    shop.ok(&["load", "greek.rdf"]);
    assert_eq!(show(&shop, "urn:tea")["name"], "Τσάι");
}

#[test]
fn a_syntax_error_names_its_line() {
    let turtle = "@prefix : <urn:x:> .\n:a :b :c .\n:a :b \"open .\n:d :e :f .\n";
    assert_has(&refusal("a.ttl", turtle), &["a.ttl, line 3"]);
    let xml =
        format!("<rdf:RDF {NAMESPACES}>\n<owl:Class rdf:about='urn:a'>\n</owl:Thing></rdf:RDF>");
    assert_has(&refusal("a.rdf", xml), &["a.rdf, line 4"]);
}

#[test]
fn imports_are_found_beside_the_importer() {
    let ontology = |name: &str, imports: &str| {
        format!(
            "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n\
            <urn:o:{name}> a owl:Ontology ; owl:imports {imports} . <urn:c:{name}> a owl:Class ."
        )
    };
    let shop = Scratch::new();
    shop.write("main.ttl", ontology("main", "<urn:o:second>, <urn:o:lost>"));
    shop.write("any name.ttl", ontology("second", "<urn:o:main>, <urn:o:third>"));
    shop.write("parts/3.ttl", ontology("third", "<urn:o:main>"));
    shop.write(
        "catalog-v001.xml",
        r#"<catalog><uri id="x" name="urn:o:third" uri="parts/3.ttl"/></catalog>"#,
    );
    shop.write("unrelated.ttl", ontology("unrelated", "<urn:o:second>"));
    let warnings = shop.ok(&["load", "main.ttl"]).stderr;
    assert_has(&warnings, &["<urn:o:lost>"]);
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert_eq!(counts(&shop, ["classes"]), [3]);
}

#[test]
fn schema_org_needs_no_network() {
    let product = r#"{"@context": "https://schema.org", "@type": "Product", "name": "Kettle",
        "offers": {"@type": "Offer", "price": "55.00", "availability": "https://schema.org/OutOfStock"}}"#;
    let kettle = show(&Scratch::loaded(&[("p.json", product)]), "kettle");
    assert_eq!((kettle["id"].as_str(), kettle["price"].as_f64()), (Some("Kettle"), Some(55.0)));
    assert_eq!(kettle["available"], false);
    let other = product.replace("https://schema.org\"", "urn:example:context\"");
    assert_has(&refusal("p.json", other), &["never fetched"]);
}

#[test]
fn a_home_made_catalogue_is_told_its_product_class() {
    let catalogue = "@prefix : <urn:x#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n\
        :Phone a owl:Class . :Maker a owl:Class . :acme a :Maker .\n\
        :one a :Phone ; :madeBy :acme ; :hasPrice [ :hasValue 200 ] ; :pairsWith :two .\n\
        :two a :Phone ; :hasPrice [ :hasValue 90 ] .";
    let shop = Scratch::new();
    shop.write("c.ttl", catalogue);
    assert_has(&shop.ok(&["load", "c.ttl"]).stderr, &["--class \"Phone\""]);
    shop.ok(&["load", "c.ttl", "--class", "Phone"]);
    assert_eq!(counts(&shop, ["products"]), [2]);
    let phone = show(&shop, "one");
    assert_eq!(phone["price"], 200.0);
    assert_eq!(phone["attributes"], serde_json::json!({"madeBy": "acme", "pairsWith": "two"}));
}

#[test]
fn an_offering_prices_its_goods_or_stands_for_them() {
    let offers = "@prefix gr: <http://purl.org/goodrelations/v1#> .\n\
        [] a gr:Offering ; gr:name 'Deal' ; gr:hasPriceSpecification [ gr:hasCurrencyValue 19 ] ;\n\
           gr:includes [ a gr:SomeItems ; gr:name 'Kettle' ] .\n\
        [] a gr:Offering ; gr:name 'Tea' ; gr:hasPriceSpecification [ gr:hasCurrencyValue 3 ] .";
    let shop = Scratch::loaded(&[("offers.ttl", offers)]);
    assert_eq!(counts(&shop, ["products"]), [2]);
    assert_eq!([&show(&shop, "kettle")["price"], &show(&shop, "tea")["price"]], [19.0, 3.0]);
}

#[test]
fn the_class_of_products_need_not_be_declared_but_must_exist() {
    let shop = Scratch::new();
    shop.write("p.ttl", "@prefix : <urn:x#> . :s1 a :Saw ; :price 9 .");
    assert_has(&shop.error(&["load", "p.ttl", "--class", "Sae"]), &["no class", "\"Saw\""]);
    assert_has(&shop.error(&["--from", "p.ttl", "--class", "Drill", "info"]), &["no class"]);
    assert_has(&shop.ok(&["load", "p.ttl"]).stderr, &["likely classes: Saw"]);
    for class in ["saw", "urn:x#Saw"] {
        shop.ok(&["load", "p.ttl", "--class", class]);
        assert_eq!(show(&shop, "s1")["price"], 9.0);
    }
    shop.write("tools.csv", "id,is-a\nTool,\nurn:x#Saw,Tool\n");
    shop.ok(&["load", "tools.csv"]);
    shop.write("more.ttl", "@prefix : <urn:x#> . :s2 a :Saw .");
    shop.ok(&["load", "more.ttl", "--class", "Tool"]);
}

#[test]
fn stray_characters_in_an_iri_are_encoded() {
    let shop = Scratch::new();
    let class = |name| format!("<urn:x#{name}> a <http://www.w3.org/2002/07/owl#Class> .\n");
    shop.write("c.ttl", class("Wool_80%") + &class("Saw[2]") + &class("A%20B"));
    assert_has(&shop.ok(&["load", "c.ttl"]).stderr, &["percent-encoded"]);
    let iris = ["Wool_80%", "Saw[2]", "A B"].map(|name| show(&shop, name)["iri"].take());
    assert_eq!(iris, ["urn:x#Wool_80%25", "urn:x#Saw%5B2%5D", "urn:x#A%20B"]);
}
