//! Degrees against the definition: by the walk, by our SPARQL, and by a stock Oxigraph store.

use std::collections::{BTreeMap, BTreeSet};

use goeswith::{
    ComplementsRequest, DegreeRequest, Engine, ExportFormat, QueryRequest, RecommendRequest,
    ResultFormat, Strategy,
};
use oxigraph::io::RdfFormat;
use oxigraph::model::{NamedNode, Term};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use rand::{RngExt, SeedableRng};

use crate::support::{Scratch, assert_has, data, engine_of, ids};

pub const WORKED_EXAMPLE: &str = "id,is-a,need
food,,
bread,food,
vegetable,food,
sauce,food,
cheese,food,
butter,food,
dressing,food,
burger,food,buns; vegetable; sauce
cheeseburger,burger,cheese
buns,bread,butter
sesame-buns,buns,
lettuce,vegetable,dressing
ketchup,sauce,
spicy-ketchup,ketchup,
";

#[test]
fn the_worked_example_holds() {
    let shop = Scratch::loaded(&[("classes.csv", WORKED_EXAMPLE)]);
    let table = [
        ("burger", "buns", 1.0),
        ("cheeseburger", "buns", 1.0),
        ("burger", "sesame-buns", 0.5),
        ("burger", "spicy-ketchup", 0.25),
        ("burger", "butter", 0.5),
        ("burger", "dressing", 0.25),
        ("burger", "bread", 0.0),
        ("burger", "cheese", 0.0),
        ("buns", "burger", 0.0),
        ("burger", "burger", 0.0),
    ];
    for (a, b, degree) in table {
        assert_eq!(shop.json(&["degree", a, b])["degree"], degree, "{a} {b}");
        assert_eq!(shop.json(&["degree", a, b, "--sparql"])["degree"], degree, "{a} {b}");
    }
    assert_eq!(shop.json(&["degree", "BURGER", "spicy-ketchup", "--decay", "4"])["degree"], 0.0625);
    let direct = shop.json(&["complements", "burger", "--min-degree", "1"]);
    assert_eq!(ids(&direct), ["buns", "sauce", "vegetable"]);
    assert_has(
        &shop.ok(&["degree", "burger", "ketchup"]).stdout,
        &["burger needs sauce; ketchup is a sauce"],
    );
    assert_has(&shop.error(&["degree", "burgr", "buns"]), &["did you mean \"burger\""]);
    assert_has(&shop.error(&["degree", "burger", "buns", "--decay", "1"]), &["above 1"]);
}

/// Things below `classes` are classes, and the rest are products.
struct Shop {
    classes: usize,
    parents: Vec<BTreeSet<usize>>,
    needs: Vec<BTreeSet<usize>>,
}

impl Shop {
    /// With diamonds, cycles of needs, and chains deeper than the query files.
    fn random(seed: u64) -> Self {
        let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
        let (classes, products) = (random.random_range(4..14), random.random_range(0..5));
        let count = classes + products;
        let mut shop = Self {
            classes,
            parents: vec![BTreeSet::new(); count],
            needs: vec![BTreeSet::new(); count],
        };
        for thing in 1..count {
            for _ in 0..[0, 1, 1, 1, 2][random.random_range(0..5)] {
                let nearest = if thing < classes && seed.is_multiple_of(2) {
                    thing.saturating_sub(2)
                } else {
                    0
                };
                shop.parents[thing].insert(random.random_range(nearest..thing.min(classes)));
            }
        }
        for _ in 0..random.random_range(1..count) {
            shop.needs[random.random_range(0..count)].insert(random.random_range(0..count));
        }
        shop
    }

    fn things(&self) -> std::ops::Range<usize> {
        0..self.parents.len()
    }

    fn turtle(&self) -> String {
        let mut text = String::from(
            "@prefix : <urn:t:> . @prefix gw: <urn:goeswith:vocab#> . @prefix s: <https://schema.org/> .
             @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n",
        );
        for thing in self.things() {
            let (kind, is_a) = if thing < self.classes {
                ("owl:Class", "rdfs:subClassOf")
            } else {
                ("s:Product", "a")
            };
            text += &format!(":n{thing} a {kind} .\n");
            text.extend(
                self.parents[thing].iter().map(|parent| format!(":n{thing} {is_a} :n{parent} .\n")),
            );
            for &need in &self.needs[thing] {
                let filler = if need < self.classes { "someValuesFrom" } else { "hasValue" };
                text += &match (thing + need) % 3 {
                    0 => format!(":n{need} s:isAccessoryOrSparePartFor :n{thing} .\n"),
                    1 if thing < self.classes => {
                        format!(
                            ":n{thing} {is_a} [ a owl:Restriction; owl:onProperty gw:needs; owl:{filler} :n{need} ] .\n"
                        )
                    }
                    _ => format!(":n{thing} gw:needs :n{need} .\n"),
                };
            }
        }
        text
    }

    fn inherited_needs(&self, thing: usize) -> BTreeSet<usize> {
        let inherited = self.parents[thing].iter().flat_map(|&parent| self.inherited_needs(parent));
        inherited.chain(self.needs[thing].iter().copied()).collect()
    }

    /// The definition, read as plainly as can be: all that each number of moves reaches.
    fn moves(&self, a: usize, b: usize) -> Option<i32> {
        let own_classes = self.parents[b].iter().copied().filter(|_| b >= self.classes);
        let ends: BTreeSet<_> = own_classes.chain([b]).filter(|&end| end != a && b != a).collect();
        let mut reached = self.inherited_needs(a);
        for moves in 0..=self.parents.len() as i32 {
            if !reached.is_disjoint(&ends) {
                return Some(moves);
            }
            let mut next = BTreeSet::new();
            for &thing in &reached {
                next.extend(self.inherited_needs(thing));
                for child in self.things().filter(|&child| self.parents[child].contains(&thing)) {
                    next.extend(if child < self.classes {
                        [child].into()
                    } else {
                        self.inherited_needs(child)
                    });
                }
            }
            reached = next;
        }
        None
    }

    fn degree(&self, a: usize, b: usize, k: f64) -> f64 {
        self.moves(a, b).map_or(0.0, |moves| k.powi(-moves))
    }

    /// What `complements` lists: classes, and products that a route reaches by name.
    fn class_degrees(&self, a: usize, least: f64) -> BTreeMap<String, f64> {
        (0..self.classes)
            .map(|b| (iri(b), self.degree(a, b, 2.0)))
            .filter(|found| found.1 >= least)
            .collect()
    }
}

fn iri(thing: usize) -> String {
    format!("urn:t:n{thing}")
}

fn shops(count: u64) -> impl Iterator<Item = (Shop, Engine)> {
    (0..count).map(Shop::random).map(|shop| {
        let engine = engine_of(&[("shop.ttl", &shop.turtle())]);
        (shop, engine)
    })
}

#[test]
fn the_walk_and_sparql_agree_with_the_definition() {
    let mut deepest = 0;
    for (number, (shop, engine)) in shops(150).enumerate() {
        let methods: &[_] = if number < 12 { &[false, true] } else { &[false] };
        for (a, &sparql) in
            shop.things().flat_map(|a| methods.iter().map(move |sparql| (a, sparql)))
        {
            for b in shop.things() {
                let request = DegreeRequest { a: iri(a), b: iri(b), decay: Some(4.0), sparql };
                assert_eq!(
                    engine.degree(&request).unwrap().degree,
                    shop.degree(a, b, 4.0),
                    "{request:?}\n{}",
                    shop.turtle()
                );
                deepest = deepest.max(shop.moves(a, b).unwrap_or(0));
            }
        }
        for (a, sparql) in shop
            .things()
            .flat_map(|a| [(a, false), (a, true)])
            .take(if number < 60 { 99 } else { 4 })
        {
            let request = ComplementsRequest {
                a: iri(a),
                min_degree: Some(1e-9),
                sparql,
                ..Default::default()
            };
            let mut found: BTreeMap<_, _> = engine
                .complements(&request)
                .unwrap()
                .items
                .into_iter()
                .map(|item| (item.id, item.degree))
                .collect();
            for b in shop.classes..shop.parents.len() {
                assert!(
                    found.remove(&iri(b)).is_none_or(|degree| degree == shop.degree(a, b, 2.0)),
                    "{request:?}\n{}",
                    shop.turtle()
                );
            }
            assert_eq!(found, shop.class_degrees(a, 1e-9), "{request:?}\n{}", shop.turtle());
        }
    }
    assert!(deepest > 5, "the shops must go deeper than the query files");
}

#[test]
fn the_degree_function_agrees_with_the_definition() {
    let query = "SELECT ?a ?b (gw:degree(?a, ?b) AS ?d) { VALUES ?s { owl:Class schema:Product } VALUES ?t { owl:Class schema:Product } ?a a ?s . ?b a ?t }";
    for (shop, engine) in shops(40) {
        let mut csv = Vec::new();
        engine
            .query(
                &QueryRequest {
                    query: query.into(),
                    formats: vec![ResultFormat::Csv],
                    ..Default::default()
                },
                &mut csv,
            )
            .unwrap();
        let rows: Vec<(String, String, f64)> =
            csv::Reader::from_reader(&*csv).deserialize().map(Result::unwrap).collect();
        assert_eq!(rows.len(), shop.things().len().pow(2));
        for (a, b, degree) in rows {
            let thing = |iri: &str| iri["urn:t:n".len()..].parse().unwrap();
            assert_eq!(degree, shop.degree(thing(&a), thing(&b), 2.0));
        }
    }
}

#[test]
fn cspopt_offers_each_complement_at_its_degree() {
    for (shop, engine) in shops(80).filter(|(shop, _)| shop.classes < shop.parents.len()) {
        for (a, sparql) in shop.things().flat_map(|a| [(a, false), (a, true)]) {
            let request = RecommendRequest {
                basket: vec![iri(a)],
                strategy: Some(Strategy::Cspopt),
                sparql,
                ..Default::default()
            };
            let found: BTreeMap<_, _> = engine
                .recommend(&request)
                .unwrap()
                .items
                .into_iter()
                .map(|item| (item.id, item.score))
                .collect();
            let products =
                (shop.classes..shop.parents.len()).map(|b| (iri(b), shop.degree(a, b, 2.0)));
            assert_eq!(
                found,
                products.filter(|product| product.1 >= 0.0625).collect(),
                "{a} {sparql}\n{}",
                shop.turtle()
            );
        }
    }
}

#[test]
fn stock_oxigraph_gets_our_degrees_from_the_export() {
    for (shop, engine) in shops(25) {
        let (mut export, store) = (Vec::new(), Store::new().unwrap());
        engine.export(ExportFormat::Turtle, &mut export).unwrap();
        store.load_from_reader(RdfFormat::Turtle, &*export).unwrap();
        for a in shop.things() {
            // As a user of another endpoint would: the variable gives way to a constant.
            let text = include_str!("../../queries/complements.rq")
                .replace("SELECT ?a ", "SELECT ")
                .replace("BY ?a ", "BY ");
            let text = text.replace("?a ", &format!("{} ", NamedNode::new(iri(a)).unwrap()));
            let results = SparqlEvaluator::new()
                .parse_query(&text)
                .unwrap()
                .on_store(&store)
                .execute()
                .unwrap();
            let QueryResults::Solutions(rows) = results else { panic!("the query selects") };
            let mut found: BTreeMap<_, f64> = (rows.map(Result::unwrap))
                .map(|row| match (&row["b"], &row["degree"]) {
                    (Term::NamedNode(b), Term::Literal(degree)) => {
                        (b.as_str().to_owned(), degree.value().parse().unwrap())
                    }
                    other => panic!("{other:?}"),
                })
                .collect();
            found.retain(|b, _| (0..shop.classes).any(|class| iri(class) == *b));
            assert_eq!(found, shop.class_degrees(a, 0.0625), "{a}\n{}", shop.turtle());
        }
    }
}

#[test]
fn an_id_that_a_class_and_a_product_share_is_ambiguous() {
    let shop = Scratch::loaded(&[
        ("classes.csv", "id,is-a,need\n7,,8\n8,,\n"),
        ("products.csv", "id,name,category\n7,Seven,8\n8,Eight,8\n"),
    ]);
    assert_has(
        &shop.error(&["degree", "7", "8"]),
        &["urn:goeswith:class:7", "urn:goeswith:product:7"],
    );
    assert_eq!(shop.json(&["degree", "class:7", "8"])["degree"], 1.0);
}

#[test]
fn an_is_a_cycle_ends() {
    let shop =
        Scratch::loaded(&[("classes.csv", "id,is-a,need\na,b,x\nb,c,\nc,a,\nx,y,\ny,x,a\n")]);
    assert_eq!(shop.json(&["degree", "c", "x"])["degree"], 1.0);
    assert_eq!(shop.json(&["degree", "c", "x", "--sparql"])["degree"], 1.0);
    assert!(ids(&shop.json(&["recommend", "--basket", "b"])).contains(&"x"));
}

#[test]
fn codes_give_their_parents_and_equivalent_classes_are_one() {
    let ontology = "@prefix : <urn:t:> . @prefix gw: <urn:goeswith:vocab#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :Laptop a owl:Class; gw:unspsc '43211503'; owl:equivalentClass :Notebook .";
    let shop = Scratch::loaded(&[
        ("laptop.ttl", ontology),
        ("needs.csv", "id,need\n43211500,43211700\n"),
        ("products.csv", "id,name,category\n007,Mouse,43211708\n7,Stapler,44121615\n"),
    ]);
    for flags in [&[][..], &["--sparql"]] {
        assert_eq!(
            shop.json(&[&["degree", "urn:t:Notebook", "007"], flags].concat())["degree"],
            0.5
        );
        assert_eq!(shop.json(&[&["degree", "urn:t:Laptop", "7"], flags].concat())["degree"], 0.0);
    }
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn the_full_unspsc_list_answers() {
    let shop = Scratch::new();
    shop.write("needs.csv", "id,need\n43211500,43211700\n");
    shop.write("products.csv", "id,name,category\nL1,Laptop,43211503\nM1,Mouse,43211708\n");
    let load = shop.ok(&["load", &data("unspsc/full-2022.csv.gz"), "needs.csv", "products.csv"]);
    assert_has(&load.stderr, &["warning"]);
    assert_eq!(ids(&shop.json(&["recommend", "--basket", "L1"])), ["M1"]);
    let list = shop.json(&["recommend", "--basket", "L1", "--strategy", "cspopt"]);
    assert_eq!((ids(&list)[0], &list["items"][0]["score"]), ("M1", &0.5.into()));
    assert_eq!(shop.json(&["degree", "notebook computers", "43211708", "--sparql"])["degree"], 0.5);
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn a_goodrelations_camera_needs_its_battery_and_bag() {
    let file = data("rdf-catalogues/goodrelations-demo/datasheets.rdf");
    let (shop, from) = (Scratch::new(), ["--from", &file]);
    let cameras =
        "SELECT DISTINCT ?camera { ?part gr:isAccessoryOrSparePartFor|gr:isConsumableFor ?camera }";
    let cameras = shop.json(&[&from[..], &["query", cameras]].concat());
    let camera = cameras["results"]["bindings"][0]["camera"]["value"].as_str().unwrap();
    let found = shop.json(&[&from[..], &["complements", camera]].concat());
    assert_eq!(ids(&found).len(), 2);
    assert_has(&found.to_string().to_lowercase(), &["batter", "bag"]);
    assert!(found["items"].as_array().unwrap().iter().all(|item| item["degree"] == 1.0));
}
