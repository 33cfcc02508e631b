//! `configure`, and compatibility rules in lists.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_has, ids};

fn pc(arguments: &[&str]) -> Vec<String> {
    ["--example", "pc-shop"].iter().chain(arguments).map(|argument| argument.to_string()).collect()
}

fn run(scratch: &Scratch, arguments: Vec<String>) -> crate::support::Run {
    scratch.run(&Vec::from_iter(arguments.iter().map(String::as_str).chain(["--json"])))
}

fn sorted(answer: &Value) -> Vec<&str> {
    let mut ids = ids(answer);
    ids.sort_unstable();
    ids
}

#[test]
fn no_recommender_offers_a_board_with_another_socket() {
    let scratch = Scratch::new();
    for strategy in ["auto", "cspopt", "complete", "likely", "popular"] {
        let list = run(
            &scratch,
            pc(&["recommend", "--basket", "CPU-2", "--class", "board", "--strategy", strategy]),
        )
        .json();
        assert!(
            sorted(&list).iter().all(|id| ["MB-2", "MB-3", "MB-4"].contains(id)),
            "{strategy}: {list}"
        );
        assert!(strategy != "cspopt" || ids(&list).len() == 3);
    }
    let list = run(&scratch, pc(&["recommend", "--basket", "CPU-2", "--why", "MB-5"])).json();
    assert_has(
        list["why"].as_str().unwrap(),
        &["Processor socket equals Motherboard socket", "Quillon Q6"],
    );
}

#[test]
fn a_processor_that_comes_with_its_cooler_is_offered_none() {
    let scratch = Scratch::new();
    let coolers = |cpu| {
        let flags = ["recommend", "--basket", cpu, "--class", "cooler", "--strategy", "cspopt"];
        ids(&run(&scratch, pc(&flags)).json()).len()
    };
    assert!(coolers("CPU-2") == 0 && coolers("CPU-3") > 0);
}

#[test]
fn with_no_build_the_answer_names_the_cause() {
    let scratch = Scratch::new();
    for (arguments, cause) in [
        (
            &["custom-pc", "--budget", "300"][..],
            "the cheapest possible total is 319.00, which is 19.00 over",
        ),
        (
            &["custom-pc", "--with", "CPU-2", "--with", "MB-5"],
            "meets the rule \"Processor socket equals Motherboard socket\"",
        ),
        (&["gaming-pc", "--with", "GPU-4", "--with", "PSU-1"], "is at most Power supply wattage"),
        (&["gaming-pc", "--with", "CPU-1", "--with", "CASE-4"], "these rules together"),
        (&["case"], "nothing to configure"),
    ] {
        let run = run(&scratch, pc(&[&["configure"], arguments].concat()));
        assert_eq!((run.code, &run.json()["total"]), (Some(1), &Value::Null), "{run:?}");
        assert_has(run.json()["reason"].as_str().unwrap(), &[cause]);
    }
    let shop = |products| {
        Scratch::loaded(&[
            ("classes.csv", "id,name,is-a,need\nkit,Kit,,tool\ntool,Tool,,\n"),
            ("products.csv", products),
        ])
    };
    for (products, cause) in [
        ("id,category,price,stock\nt,tool,,3\n", "no available product for it has a price"),
        ("id,category,price,stock\nt,tool,4,0\n", "no product for it is available"),
    ] {
        let run = shop(products).run(&["configure", "kit"]);
        assert_eq!(run.code, Some(1));
        assert_has(&run.stderr, &["Kit needs Tool", cause]);
    }
}

#[test]
fn a_search_with_no_time_says_so() {
    let run = run(&Scratch::new(), pc(&["configure", "gaming-pc", "--time-limit", "0"]));
    assert_eq!(run.code, Some(1));
    assert_has(&run.stderr, &["cut short"]);
}

/// A second domain, in RDF: links, a constant, units, a quantity and a cycle of needs.
const CAMERAS: &str = r#"@prefix : <http://photo.example/> . @prefix gw: <urn:goeswith:vocab#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix schema: <https://schema.org/> .
    :Kit a owl:Class ; gw:needs :Body , :Tripod .
    :Body a owl:Class ; gw:needs :Lens . :Lens a owl:Class ; gw:needs :Body .
    :Tripod a owl:Class . :Battery a owl:Class .
    [] a gw:Need ; gw:from :Body ; gw:to :Battery ; gw:quantity 3 .
    [] a gw:Rule ; gw:class :Lens ; gw:attribute :fits ; gw:test "linked" ; gw:otherClass :Body .
    [] a gw:Rule ; gw:class :Body ; gw:attribute :weight ; gw:test "sum_at_most" ; gw:otherClass :Tripod ; gw:otherAttribute :load .
    [] a gw:Rule ; gw:class :Lens ; gw:attribute :weight ; gw:test "sum_at_most" ; gw:otherClass :Tripod ; gw:otherAttribute :load .
    [] a gw:Rule ; gw:class :Battery ; gw:attribute :cells ; gw:test "in" ; gw:value "Li-ion" , "LiPo" .
    :small a :Body ; schema:price 400 ; :weight "400 g" .
    :large a :Body ; schema:price 900 ; :weight "0.7 kg" ; :fits :tele .
    :prime a :Lens ; schema:price 150 ; :weight "200 g" ; :reach 50 ; :fits :small , :large .
    :tele a :Lens ; schema:price 100 ; :weight "1.3 kg" ; :reach 400 .
    :desk a :Tripod ; schema:price 20 ; :load "600 g" .
    :field a :Tripod ; schema:price 80 ; :load "2 kg" .
    :lithium a :Battery ; schema:price 0.10 ; :cells "li ion" .
    :nickel a :Battery ; schema:price 0.05 ; :cells "NiMH" .
"#;

#[test]
fn a_camera_kit_is_configured_like_a_computer() {
    let scratch = Scratch::loaded(&[("cameras.ttl", CAMERAS)]);
    let kit = |options: &[&str]| {
        let answer = scratch.json(&[&["configure"], options].concat());
        (sorted(&answer).join(" ").replace("http://photo.example/", ""), answer["total"].clone())
    };
    assert_eq!(kit(&["Kit"]), ("desk lithium prime small".into(), json!(570.3)));
    assert_eq!(
        kit(&["Kit", "--prefer", "reach"]),
        ("field large lithium tele".into(), json!(1080.3))
    );
    assert_eq!(
        kit(&["Kit", "--prefer", "reach", "--budget", "1080.29"]).0,
        "desk lithium prime small"
    );
    assert_eq!(kit(&["Kit", "--with", "large"]).0, "field large lithium tele");
    assert_eq!(kit(&["small"]), ("lithium prime".into(), json!(150.3)));
    scratch.ok(&["validate"]);
}

#[test]
fn a_rule_that_cannot_be_read_stops_every_build() {
    let scratch = Scratch::loaded(&[(
        "cameras.ttl",
        &CAMERAS.replace("gw:class :Battery", "gw:class :Batery"),
    )]);
    assert_has(&scratch.error(&["configure", "Kit"]), &["Batery", "did you mean"]);
    assert_has(&scratch.run(&["validate"]).stdout, &["invalid-rule", "cameras.ttl:10"]);
}

#[test]
fn a_build_needs_no_table_of_classes_and_picks_among_variants() {
    let shirts = "Handle,Title,Type,Option1 Name,Option1 Value,Variant SKU,Variant Price\n\
        tee,Tee,Shirt,Colour,Red,tee-red,9\ntee,,,,Blue,tee-blue,11\n\
        cap,Cap,Hat,Colour,Blue,cap-blue,5\n";
    let scratch = Scratch::loaded(&[
        ("products.csv", shirts),
        ("needs.csv", "id,need,quantity\noutfit,Shirt,2\noutfit,Hat,\n"),
        (
            "rules.csv",
            "class,attribute,test,other_class,other_attribute\nShirt,colour,equals,Hat,colour\n",
        ),
    ]);
    let answer = scratch.json(&["configure", "outfit"]);
    assert!(ids(&answer).contains(&"tee-blue") && answer["total"] == 27.0, "{answer}");
    assert_has(&scratch.error(&["configure", "outfit", "--with", "tee"]), &["tee-red", "tee-blue"]);
}

#[test]
fn a_power_or_length_of_zero_is_unknown_but_a_count_of_zero_is_none() {
    for (own, other, zero, expected) in [
        ("use", "wattage", "0", "known"),
        ("Use (W)", "limit", "0.0", "known"),
        ("maxLength", "room", "0", "known"),
        ("use", "limit", "0 kW", "known"),
        ("power_plugs", "sockets", "0", "zero"),
        ("sugar", "limit", "0 g", "zero"),
    ] {
        let parts = format!(
            "id,category,price,{own},{other}\nzero,lamp,1,{zero},\nknown,lamp,2,40,\nbox,supply,5,,60\n"
        );
        let rules = format!(
            "class,attribute,test,other_class,other_attribute\nlamp,{own},sum_at_most,supply,{other}\n"
        );
        let scratch = Scratch::loaded(&[
            ("parts.csv", &parts),
            ("needs.csv", "id,need\nrig,lamp;supply\n"),
            ("rules.csv", &rules),
        ]);
        assert_eq!(sorted(&scratch.json(&["configure", "rig"])), ["box", expected], "{own}");
        if expected == "known" {
            let refusal = scratch.run(&["configure", "rig", "--with", "zero"]).stderr;
            assert_has(&refusal, &["since zero has no value"]);
        }
    }
}

#[test]
fn a_cardinality_gives_a_need_its_quantity() {
    let tents = r#"@prefix : <http://camp.example/> . @prefix gw: <urn:goeswith:vocab#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix schema: <https://schema.org/> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :requires rdfs:subPropertyOf gw:needs . :Peg a owl:Class . :Pole a owl:Class .
        :Tent rdfs:subClassOf [ owl:onProperty gw:needs ; owl:qualifiedCardinality 2 ; owl:onClass :Pole ] ,
            [ owl:onProperty :holds ; owl:minQualifiedCardinality 5 ; owl:onClass :Pole ] ,
            [ owl:intersectionOf ( :Shelter
                [ owl:onProperty :requires ; owl:minQualifiedCardinality 8 ; owl:onClass :Peg ] ) ] .
        :peg a :Peg ; schema:price 1 . :pole a :Pole ; schema:price 100 .
    "#;
    assert_eq!(
        Scratch::loaded(&[("tents.ttl", tents)]).json(&["configure", "Tent"])["total"],
        208.0
    );
}

#[test]
fn taste_chooses_the_part() {
    let scratch = Scratch::loaded(&[
        ("classes.csv", "id,name,is-a,need\noutfit,Outfit,,shirt\nshirt,Shirt,,\nhat,Hat,,\n"),
        (
            "products.csv",
            "id,category,price,colour\nred,shirt,10,red\nblue,shirt,12,blue\ncap,hat,5,blue\n",
        ),
        ("orders.csv", "order_id,customer_id,product_id\n1,ann,cap\n"),
        ("customers.csv", "id,segment\nann,sailors\n"),
    ]);
    assert_eq!(ids(&scratch.json(&["configure", "outfit"])), ["red"]);
    for wish in [["--customer", "ann"], ["--segment", "sailors"], ["--prefer", "colour=blue"]] {
        let answer = scratch.json(&[&["configure", "outfit"], &wish[..]].concat());
        assert_eq!((ids(&answer), ids(&answer["alternatives"][0])), (vec!["blue"], vec!["red"]));
    }
    assert_has(&scratch.error(&["configure", "outfit", "--prefer", "colour"]), &["colour=VALUE"]);
}
