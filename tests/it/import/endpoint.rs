//! `load --endpoint`, against services that misbehave as real ones do, and against Virtuoso.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::counts;
use crate::support::{Run, Scratch, assert_has, checkout};

const CLASSES: usize = 25;

/// Answers up to 200 requests with what `answer` makes of the headers and the query.
fn serve(mut answer: impl FnMut(&str, &str) -> (&'static str, String) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().take(200) {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let mut form = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut form).unwrap();
            let (status, body) =
                answer(&head, &url::form_urlencoded::parse(&form).next().unwrap().1);
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}")
                .unwrap();
        }
    });
    format!("http://{address}/sparql")
}

/// What a service that holds `total` classes says, ten rows at most. `place` gives the class in a row.
fn results(query: &str, total: usize, place: impl Fn(usize) -> usize) -> (&'static str, String) {
    let iri = |iri: &str| json!({"type": "uri", "value": iri});
    let class = |row| {
        json!({"s": iri(&format!("urn:class:{}", place(row))), "o": iri("http://www.w3.org/2002/07/owl#Class"),
               "p": iri("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")})
    };
    let total = if query.contains("!(isBlank") { total } else { 0 };
    let rows: Vec<_> = match query.split_once("OFFSET ") {
        Some((_, offset)) => (offset.parse().unwrap()..total).take(10).map(class).collect(),
        None if query.contains("COUNT") => {
            vec![json!({"n": {"type": "typed-literal", "value": total.to_string()}})]
        }
        None => Vec::new(),
    };
    ("200 OK", json!({"results": {"bindings": rows}}).to_string())
}

fn load(shop: &Scratch, url: &str, options: &[&str]) -> Run {
    let mut command = shop.command(&[&["load", "--endpoint", url], options].concat());
    command.env("NO_PROXY", "127.0.0.1").output().unwrap().into()
}

#[track_caller]
fn assert_fails(url: &str, cause: &str) -> String {
    let shop = Scratch::new();
    let run = load(&shop, url, &[]);
    assert_eq!(run.code, Some(2), "{run:?}");
    assert_has(&run.stderr, &[cause]);
    assert!(!shop.path(".goeswith").exists());
    run.stderr
}

#[test]
fn cut_and_shuffled_answers_are_paged_to_the_end() {
    let mut turn = 0;
    let shuffling = serve(move |_, query| {
        turn += 3;
        results(query, CLASSES, |row| {
            if query.contains("ORDER BY") { row } else { (row + turn) % CLASSES }
        })
    });
    for url in [serve(|_, query| results(query, CLASSES, |row| row)), shuffling] {
        let shop = Scratch::new();
        assert_eq!(load(&shop, &url, &[]).code, Some(0));
        assert_eq!(counts(&shop, ["classes"]), [CLASSES as u64]);
    }
}

#[test]
fn a_copy_that_may_be_incomplete_fails() {
    assert_fails(&serve(|_, query| results(query, CLASSES, |row| row % 10)), "counts 25 triples");
    let mut total = CLASSES;
    let growing = serve(move |_, query| {
        let answer = results(query, total, |row| row);
        total += usize::from(query.contains("OFFSET 18"));
        answer
    });
    assert_fails(&growing, "changed while");
    assert_fails(&serve(|_, query| results(query, 0, |row| row)), "no triples");
    assert_fails(&serve(|_, _| ("200 OK\r\nX-SQL-State: S1TAT", String::new())), "ran out of time");
    assert_fails(&serve(|_, _| ("200 OK", r#"{"results": {"bindings": ["#.into())), "breaks off");
    assert_fails(&serve(|_, _| ("200 OK", "<html>".into())), "not SPARQL results");
    assert_fails(&serve(|_, _| ("302 Found\r\nlocation: /other", String::new())), "redirects");
}

#[test]
fn a_password_is_sent_but_never_shown() {
    // `printf 'ann:p@ss' | base64`
    let url = serve(|head, query| match head.contains("Basic YW5uOnBAc3M=") {
        true => results(query, CLASSES, |row| row),
        false => ("401 Unauthorized", String::new()),
    });
    assert!(!assert_fails(&url.replace("//", "//ann:hunter@"), "401").contains("hunter"));
    let shop = Scratch::new();
    assert_eq!(load(&shop, &url.replace("//", "//ann:p%40ss@"), &[]).code, Some(0));
    assert_eq!(shop.json(&["info"])["sources"][0]["name"], url);
}

#[test]
fn services_that_lack_named_graphs_or_are_busy() {
    let no_graphs = |_: &str, query: &str| match query.contains("GRAPH") {
        true => ("400 Bad Request", "this store holds triples, not quads".into()),
        false => results(query, CLASSES, |row| row),
    };
    let chosen = serve(|_, query| {
        results(query, if query.contains("GRAPH") { 0 } else { CLASSES }, |row| row)
    });
    let mut turn = 0;
    let busy = serve(move |_, query| {
        turn += 1;
        if turn % 2 == 1 {
            ("429 Too Many Requests\r\nRetry-After: 0", String::new())
        } else {
            results(query, CLASSES, |row| row)
        }
    });
    for url in [serve(no_graphs), format!("{chosen}?default-graph-uri=urn:shop"), busy] {
        let shop = Scratch::new();
        let run = load(&shop, &url, &[]);
        assert_eq!(run.code, Some(0), "{run:?}");
        assert_eq!(counts(&shop, ["classes"]), [CLASSES as u64]);
    }
    assert_fails(
        &serve(|_, _| ("429 Too Many Requests\r\nRetry-After: 3600", String::new())),
        "wait of 3600 s",
    );
}

struct Virtuoso(String);

impl Virtuoso {
    fn new() -> Self {
        Self(std::env::var("GOESWITH_TEST_VIRTUOSO").expect("run this under .ci/virtuoso"))
    }

    fn ask(&self, query: &str) -> Value {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .new_agent();
        let request = agent.post(&self.0).header("Accept", "application/sparql-results+json");
        let text =
            request.send_form([("query", query)]).unwrap().body_mut().read_to_string().unwrap();
        serde_json::from_str::<Value>(&text).unwrap_or_else(|_| panic!("{text:.300}"))["results"]["bindings"].take()
    }

    fn insert(&self, graph: &str, triples: &str) {
        for lines in Vec::from_iter(triples.lines()).chunks(50) {
            self.ask(&format!(
                "INSERT {{ GRAPH <{graph}> {{ {} }} }} WHERE {{}}",
                lines.join("\n")
            ));
        }
    }
}

#[test]
#[ignore = "needs .ci/virtuoso"]
fn virtuoso_hands_over_more_than_its_row_limit() {
    let virtuoso = Virtuoso::new();
    let product = |n| {
        format!(
            "<urn:p:{n}> a <https://schema.org/Product> ; <https://schema.org/name> \"Thé {n}\"@fr ; \
            <https://schema.org/offers> [ <https://schema.org/price> {n}.5 ] .\n"
        )
    };
    virtuoso.insert("urn:large", &(0..6000).map(product).collect::<String>());
    assert_eq!(
        virtuoso.ask("SELECT * { GRAPH <urn:large> { ?s ?p ?o } }").as_array().unwrap().len(),
        10_000
    );
    let shop = Scratch::new();
    let run = load(&shop, &virtuoso.0, &["--graph", "urn:large"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(counts(&shop, ["triples", "products"]), [24_000, 6000]);
    assert_eq!(super::show(&shop, "thé 5999")["price"], 5999.5);
}

#[test]
#[ignore = "needs .ci/virtuoso"]
fn virtuoso_gives_our_degrees() {
    let (virtuoso, shop) = (Virtuoso::new(), Scratch::new());
    shop.write("loops.csv", "id,need\nbutter,burger;P190\nP190,pasta\n");
    shop.ok(&["load", "--example", "supermarket", "loops.csv"]);
    virtuoso.insert("urn:goeswith:shop", &shop.ok(&["export", "--format", "ntriples"]).stdout);
    let file = |name| std::fs::read_to_string(checkout("queries/virtuoso").join(name)).unwrap();
    virtuoso.ask(&file("prepare.ru"));
    let degrees = |rows: &Value| -> BTreeMap<String, f64> {
        let text = |row: &Value, name| row[name]["value"].as_str().unwrap().to_owned();
        let rows = rows.as_array().unwrap().iter();
        rows.map(|row| (text(row, "b"), text(row, "degree").parse().unwrap())).collect()
    };
    for start in
        ["class:burger", "class:beef-burger", "class:butter", "class:pasta", "product:P101"]
    {
        let start = format!("<urn:goeswith:{start}>");
        let ours = format!(
            "SELECT ?b ?degree {{ {{ ?b a owl:Class }} UNION {{ ?b a schema:Product }} \
             BIND(gw:degree({start}, ?b) AS ?degree) FILTER(?degree >= 0.0625) }}"
        );
        let ours =
            degrees(&shop.ok(&["query", &ours, "--format", "json"]).json()["results"]["bindings"]);
        assert!(ours.len() > 5, "{start}");
        let theirs =
            virtuoso.ask(&file("degrees.rq").replace("<urn:goeswith:class:burger>", &start));
        assert_eq!(degrees(&theirs), ours, "{start}");
    }
}
