//! Each stated limit, tried under a cap on memory and processor time.

#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};

use super::gzip;
use crate::support::{BINARY, Run, Scratch, assert_has};

const RDF: &str =
    r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x:">"#;

fn capped(shop: &Scratch, content: impl AsRef<[u8]>) -> Run {
    shop.write("input", content);
    let script = "ulimit -d 500000 && ulimit -t 30 && exec \"$0\" load input";
    let mut command = shop.program("sh");
    command.args(["-c", script, BINARY]).env("RAYON_NUM_THREADS", "2").output().unwrap().into()
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, cause: &str) {
    let run = capped(&Scratch::new(), content);
    assert_eq!(run.code, Some(2), "{run:?}");
    assert_has(&run.stderr, &[cause]);
}

fn with_entities(declarations: &str, text: &str) -> String {
    format!("<!DOCTYPE r [{declarations}]>{RDF}<Thing><name>{text}</name></Thing></rdf:RDF>")
}

#[test]
fn entity_expansion() {
    let level = |n: u32| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10));
    let doubling = format!("<!ENTITY e0 \"\">{}", (1..12).map(level).collect::<String>());
    assert_refused(with_entities(&doubling, "&e11;"), "entities expand past the limit");
    assert_refused(with_entities("<!ENTITY a '&a;'>", "&a;"), "entities expand past the limit");
    let wide = format!("<!ENTITY a '{}'>", "x".repeat(60_000));
    assert_refused(with_entities(&wide, &"&a;".repeat(50_000)), "entities expand past the limit");
}

#[test]
fn external_entities_are_never_read() {
    let shop = Scratch::new();
    shop.write("note.txt", "private");
    let run = capped(&shop, with_entities("<!ENTITY a SYSTEM 'note.txt'>", "&a;"));
    assert_has(&run.stderr, &["external entity"]);
    assert_eq!(run.code, Some(2));
}

#[test]
fn nesting() {
    let deep = |open: &str| open.repeat(50_000);
    assert_refused(format!("{RDF}{}", deep("<a><b>")), "limit of 128");
    assert_refused(format!("<rss><item>{}", deep("<a>")), "limit of 128");
    assert_refused(format!("[{{\"id\": {}", deep("[")), "limit of 128");
    assert_refused(format!("{{\"@id\": \"urn:a\", {}", deep("\"urn:p\": {")), "limit of 128");
    assert_refused(format!("1 - a\n2 - {}", deep("a > ")), "1 to 128 steps");
    if cfg!(feature = "owl-syntaxes") {
        assert_refused(
            format!("Ontology(SubClassOf({}", deep("ObjectComplementOf(")),
            "limit of 64",
        );
        assert_refused(
            format!("Ontology: Class: <urn:a> SubClassOf: {}", deep("(")),
            "limit of 64",
        );
    }
}

#[test]
fn nesting_within_the_limits_loads() {
    let nested = |open: &str, close: &str, count| {
        format!("{}<urn:b>{}", open.repeat(count), close.repeat(count))
    };
    let mut documents = vec![
        format!("id,category\na,{}", "a > ".repeat(50_000)),
        format!("<urn:a> <urn:p> {} .", nested("[ <urn:p> ", " ]", 20_000)),
        format!(
            "{{\"@id\": \"urn:a\", {}\"urn:q\": 1{}}}",
            "\"urn:p\": {".repeat(120),
            "}".repeat(120)
        ),
    ];
    if cfg!(feature = "owl-syntaxes") {
        documents.push(format!(
            "Ontology(SubClassOf(<urn:a> {}))",
            nested("ObjectComplementOf(", ")", 60)
        ));
        documents.push(format!(
            "Ontology: Class: <urn:a> SubClassOf: {}",
            nested("(<urn:p> some ", ")", 60)
        ));
    }
    for document in documents {
        let run = capped(&Scratch::new(), &document);
        assert_eq!(run.code, Some(0), "{}: {run:?}", &document[..40]);
    }
}

#[test]
fn cells_rows_and_columns() {
    let long = |mebibytes: usize| "x".repeat((mebibytes << 20) + 1);
    assert_refused(
        format!("id,name\na,{}\n", long(1)),
        "line 2: a cell is larger than the limit of 1 MiB",
    );
    assert_refused(format!("id,name\na,{}\n", long(16)), "limit of 16 MiB");
    assert_refused(format!("[{{\"id\": \"{}\"}}]", long(16)), "limit of 16 MiB");
    assert_refused(format!("{RDF}<a>{}", long(16)), "limit of 16 MiB");
    assert_refused(format!("<urn:a> <urn:b> \"{}\" .", long(17)), "line 1");
    assert_refused(format!("id{}\n", ",a".repeat(16_384)), "limit of 16384");
}

#[test]
fn decompression() {
    let rows = gzip(format!("#{}\n", " ".repeat(1 << 16)).repeat(16).as_bytes());
    assert_refused(
        [gzip(b"id,name\n"), rows.repeat(4000)].concat(),
        "unpacked, the file is larger",
    );
    let mut workbook = zip::ZipWriter::new(Cursor::new(Vec::new()));
    workbook.start_file("xl/workbook.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..65).for_each(|_| workbook.write_all(&[b' '; 1 << 20]).unwrap());
    assert_refused(workbook.finish().unwrap().into_inner(), "unpacked, the workbook is larger");
}
