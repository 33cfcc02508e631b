//! No caller, and no damage to the snapshot, stops the server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use crate::server::{order, serve};
use crate::serving::Server;
use crate::support::{Scratch, assert_has, files_under};

fn connect(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn post_with_key(server: &Server, path: &str, body: &serde_json::Value) -> TcpStream {
    let (key, body) = (&server.key, body.to_string());
    let head = format!("POST {path} HTTP/1.1\r\nAuthorization: Bearer {key}\r\n");
    connect(server, &format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()))
}

fn until_closed(mut stream: TcpStream) -> String {
    let mut said = String::new();
    stream.read_to_string(&mut said).unwrap();
    said
}

const SLOW_BODY: &str = "POST /v1/recommend HTTP/1.1\r\nContent-Length: 100\r\n\r\n{";

#[test]
fn slow_headers_and_bodies_are_cut_off() {
    let (server, _shop) = serve(&[]);
    let [silent, headers, body] =
        ["", "GET /health HTTP/1.1\r\nHo", SLOW_BODY].map(|start| connect(&server, start));
    let mut kept = connect(&server, "GET /health HTTP/1.1\r\n\r\n");
    assert_eq!([until_closed(silent), until_closed(headers)], ["", ""]);
    assert_has(&until_closed(body), &["408", "too slowly"]);
    std::thread::sleep(Duration::from_secs(1));
    kept.write_all(b"GET /health HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
    assert_eq!(until_closed(kept).matches("200 OK").count(), 2, "an idle connection is kept");
    assert_has(&server.send("POST /v1/recommend", &[], &" ".repeat(65 << 10)).body, &["64 KiB"]);
}

#[test]
fn more_slow_strangers_than_it_keeps_hold_up_nobody() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let (server, _shop) = serve(&[]);
    let key = format!("Authorization: Bearer {}\r\n", server.key);
    let mut upload = connect(
        &server,
        &format!(
            "POST /v1/load?name=a.csv HTTP/1.1\r\n{key}Connection: close\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n"
        ),
    );
    upload.read_exact(&mut [0; 12]).unwrap();
    let _slow: Vec<_> = (0..4200).map(|_| connect(&server, SLOW_BODY)).collect();
    assert_eq!(server.send("GET /health", &[], "").status, 200);
    assert_eq!(server.send("POST /v1/similar", &[], r#"{"product": "N1"}"#).status, 200);
    server.ok("POST /v1/orders", order("o1"));
    upload.write_all(b"id\nZ1").unwrap();
    assert_has(&until_closed(upload), &["200 OK"]);
}

#[test]
fn a_job_stops_when_its_caller_leaves() {
    let shop = Scratch::new();
    let rows = (0..20_000u64).map(|n| format!("P{n},{},{}\n", n * 7919 % 10_007, n * n % 9973));
    shop.write("products.csv", format!("id,width,depth\n{}", String::from_iter(rows)));
    shop.ok(&["load", "products.csv"]);
    let server = Server::start(&shop, &[]);
    // Either would run for longer than a request waits for its turn, and two jobs run at once.
    let callers = [json!({ "k": "5000..5030" }), json!({ "k": "6000..6030" })]
        .map(|request| post_with_key(&server, "/v1/cluster", &request));
    assert_eq!(server.send("POST /v1/similar", &[], r#"{"product": "P1"}"#).status, 200);
    std::thread::sleep(Duration::from_millis(500));
    drop(callers);
    server.ok("POST /v1/configure", json!({ "id": "P1" }));
}

fn shape(pattern: &str) -> String {
    format!(
        "@prefix sh: <http://www.w3.org/ns/shacl#> .
         <urn:t:greedy> a sh:NodeShape ; sh:targetNode <urn:t:a> ;
           sh:sparql [ sh:select \"SELECT $this {{ {pattern} }}\" ] ."
    )
}

#[test]
fn greedy_shapes_are_stopped() {
    let (server, shop) = serve(&["--query-memory", "128"]);
    let refusal = |pattern: &str| {
        let answer = server
            .try_with_key("POST /v1/validate", &json!({ "shapes": [shape(pattern)] }))
            .unwrap();
        assert_eq!(answer.status, 422, "{}", answer.body);
        answer.body
    };
    let doubling = (0..40).map(|n| format!("BIND(CONCAT(?v{n}, ?v{n}) AS ?v{}) ", n + 1));
    assert_has(
        &refusal(&format!("BIND('ab' AS ?v0) {}", String::from_iter(doubling))),
        &["greedy", "over 1 MiB"],
    );
    assert_has(
        &refusal(&format!("FILTER(1{} > 0)", "+1".repeat(20_000))),
        &["greedy", "500 operators"],
    );
    // No value leaves this expression, so only the worker's limit can stop it.
    let widened = (0..5).fold("'ab'".to_owned(), |text, _| {
        format!("REPLACE({text}, '.+', '{}')", "$0".repeat(200))
    });
    assert_has(&refusal(&format!("FILTER(STRLEN({widened}) = 0)")), &["memory limit"]);
    assert_eq!(
        server.ok("POST /v1/validate", json!({}))["findings"],
        shop.run(&["validate", "--json"]).json()["findings"]
    );
}

#[test]
fn the_time_limit_holds_where_a_shape_never_reads_the_data() {
    let shop = Scratch::loaded(&[("products.csv", "id\nP1\n")]);
    let text = (0..3).fold("'ab'".to_owned(), |text, _| {
        format!("REPLACE({text}, '.+', '{}')", "$0".repeat(100))
    });
    let slow = vec![format!("STRLEN(REPLACE({text}, '(.)', '$1')) / 0"); 300].join(", ");
    shop.write("shapes.ttl", shape(&format!("FILTER(COALESCE({slow}))")));
    assert_has(
        &shop.error(&["validate", "--shapes", "shapes.ttl", "--time-limit", "1"]),
        &["greedy", "raise --time-limit"],
    );
}

#[test]
fn it_outlives_snapshot_files_that_are_cut_short_or_overwritten() {
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() / 50].to_vec();
    let scrambled = |mut bytes: Vec<u8>| {
        let half = bytes.len() / 2;
        bytes[..half].fill(0xAB);
        bytes
    };
    for damage in [cut, scrambled] {
        let shop = Scratch::new();
        shop.ok(&["load", "--example", "supermarket"]);
        let answers = |server: &Server, variable: &str| {
            let query =
                format!("SELECT (COUNT(DISTINCT STR(?{variable})) AS ?n) {{ ?s ?p ?{variable} }}");
            [
                server.ok("POST /v1/recommend", json!({ "basket": ["burger"] })),
                server.ok("POST /v1/similar", json!({ "product": "P101" })),
                server.get("/v1/search?q=milk"),
                server.sparql(&query).json(),
            ]
        };
        let used = Server::start(&shop, &[]);
        let expected = answers(&used, "first");
        let unused = Server::start(&shop, &[]);
        let spoil = || {
            for part in files_under(&shop.path(".goeswith/snapshot")) {
                std::fs::write(&part, damage(std::fs::read(&part).unwrap())).unwrap();
            }
        };
        for server in [&used, &unused] {
            spoil();
            assert_eq!(answers(server, "second"), expected);
        }
        spoil();
        assert_eq!(answers(&Server::start(&shop, &[]), "third"), expected);
    }
}

#[test]
fn deep_owl_is_refused_and_deep_enough_owl_loads() {
    let (server, _shop) = serve(&[]);
    let manchester = |body: String| {
        format!("Prefix: : <urn:t:>\nOntology: <urn:t:o>\nObjectProperty: p\nClass: A\n{body}")
    };
    let nested = |open: &str, core: &str, close: &str, depth| {
        [open.repeat(depth), core.into(), close.repeat(depth)].concat()
    };
    let files = |depth| {
        let restrictions =
            [(":p some ", ""), ("p MIN 1 not ", ""), ("and only ", ""), ("(p some ", ")")].map(
                |(open, close)| {
                    (
                        "a.omn",
                        manchester(format!("SubClassOf: {}", nested(open, "B", close, depth))),
                    )
                },
            );
        let annotations = [
            ("Annotations: ", " rdfs:label \"x\""),
            ("Annotations: rdfs:label \"y\"@en, ", " rdfs:label \"x\""),
        ]
        .map(|(open, close)| ("a.omn", manchester(nested(open, "", close, depth))));
        let functional = nested("ObjectSomeValuesFrom(:p ", ":B", ")", depth);
        let xml = nested(
            "<ObjectComplementOf>",
            "<Class IRI='urn:t:B'/>",
            "</ObjectComplementOf>",
            depth,
        );
        let others = [
            (
                "a.ofn",
                format!("Prefix(:=<urn:t:>)\nOntology(<urn:t:o>\nSubClassOf(:A {functional}))"),
            ),
            (
                "a.owx",
                format!(
                    "<Ontology xmlns='http://www.w3.org/2002/07/owl#' ontologyIRI='urn:t:o'><SubClassOf><Class IRI='urn:t:A'/>{xml}</SubClassOf></Ontology>"
                ),
            ),
        ];
        restrictions.into_iter().chain(annotations).chain(others)
    };
    let load = |(name, text): &(&str, String)| {
        server.send_with_key(&format!("POST /v1/load?name={name}&force=true"), &[], text)
    };
    for file in files(30_000) {
        assert_has(&load(&file).body, &["422", "deep"]);
    }
    let wide = Vec::from_iter((0..3000).map(|n| format!("p some C{n}")));
    let annotated = Vec::from_iter((0..100).map(|n| format!("Annotations: rdfs:label \"x\" C{n}")));
    let flat = [wide.join(" and "), annotated.join(", ")]
        .map(|list| ("a.omn", manchester(format!("SubClassOf: {list}"))));
    for file in files(60).chain(flat) {
        let answer = load(&file);
        assert_eq!(answer.status, 200, "{:.200}: {}", file.1, answer.body);
    }
}
