//! Feeds the readers damaged copies of a sample of each kind. They may refuse, but never panic.
//! `GOESWITH_FUZZ` sets the number of rounds for each sample.

use std::io::{Cursor, Write};
use std::panic::catch_unwind;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{ImportOptions, Input, read};
use crate::data::progress::Progress;
use crate::data::rdf::GraphBuilder;
use crate::ingest::normalise;

const WORKSHEET: &str = "<worksheet><dimension ref='A1:C2'/><sheetData><row r='1'><c r='A1' t='s'><v>0</v></c>\
    <c r='C1' t='inlineStr'><is><t>price</t></is></c></row><row r='2'><c r='A2' s='1'><v>45000.5</v></c>\
    <c r='C2' t='n'><v>1.5</v></c></row></sheetData></worksheet>";

const SAMPLES: [&str; 27] = [
    WORKSHEET,
    "id,name,category,price,stock,year,size,need\n007,\"Té, 1\",A > B,\"1,299.5\",3,2021,8GB;x,b\nb,B,43211503,2 €,0,,1.5e3,\n",
    "Title\n\nname;price;level1;level2;parent\na;1.250;x;y;b\nb;3,5;x;z;\nTotal;4\n",
    "id,name,is-a,need\na,A,,b|c\nb,B,a;c,\n",
    "id,need,quantity,optional,met_by\na,b,2,yes,c\n",
    "class,attribute,test,other_class,other_attribute,factor,plus,value\na,w,at_most,b,w,0.8,-5,\n",
    "order_id,customer_id,product_id,quantity,price,date\n1,c,a,2,3.1,21/02/2024 9:05 PM\n2,,b,-1,1,13 Feb 2024\n3,c,a,1,1,2024-03-25T20:00:00+05:30\n",
    "milk,jam\njam,tea,milk\ntea\n",
    "email,segment,age\na@b,x,3\n",
    "Key,Parent key,Code,Title\n1,,A,G\n2,1,43000000,IT\n3,2,43210000,C\n",
    "Segment,Family,Class,Class Name,Commodity\n43000000,43210000,43211500,C,43211503\n",
    "# v\n1 - A\n2 - A > B\n3 - A > C > D\n",
    "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant SKU,Variant Price\nt,T,<p>é&amp;<style>x</style>,Size,S,'1,2\nt,,,,M,,3\n",
    "ID,Type,SKU,Name,Sale price,Regular price,Date sale price ends,Categories,Parent,Cross-sells,Attribute 1 name,Attribute 1 value(s)\n1,variable,t,T,1,2,2001-01-01,\"a\\, b\",,id:2,C,\"x, y\"\n2,variation,,,,,,,id:1,,C,x\n",
    "sku,attribute_set_code,categories,additional_attributes,configurable_variations\nt,x,Default Category/a\\/b,\"a=é,b=1|2\",\"sku=u,s=1|sku=t\"\nu,x,,,\n",
    "handleId,fieldType,name,price,surcharge,discountMode,discountValue,productOptionName1,productOptionDescription1\np,Product,é,9,,PERCENT,5,C,#f:x;y\np,Variant,,,1,,,,#f:x\np,Variant,,,,,,,y\n",
    "Item,ID,Name,SKU,Options,Price,Inventory Tracking\nProduct,1,A,a,,2,product\nVariant,2,,b,Type=Radio|Name=S|Value=é[#c],,\nImage,3,,,,,\n",
    "Order #,Product(s),line_item_1\n1,\"1× a, 2× é\",\n2,,name:b|quantity:2|total:3\n",
    "SKU\tName\tPrice\tsale price\tsale end\n\t\t(EUR)\t\t\nCUPS\na\t\"Big\" é\t4\t3\t2030-01-01\nb\t\"Tall\tPOA\t\t\nc\t['x', 'y\\\"']\t5\t\t\n",
    "<BMECAT><HEADER/><CATALOG_STRUCTURE><GROUP_ID>1</GROUP_ID><GROUP_NAME>é</GROUP_NAME><PARENT_ID>1</PARENT_ID></CATALOG_STRUCTURE><ARTICLE><SUPPLIER_AID>a</SUPPLIER_AID><ARTICLE_DETAILS/><ARTICLE_PRICE_DETAILS><ARTICLE_PRICE><PRICE_AMOUNT>1.5</PRICE_AMOUNT></ARTICLE_PRICE></ARTICLE_PRICE_DETAILS></ARTICLE><ARTICLE_TO_CATALOGGROUP_MAP><ART_ID>a</ART_ID><CATALOG_GROUP_ID>1</CATALOG_GROUP_ID></ARTICLE_TO_CATALOGGROUP_MAP></BMECAT>",
    "<rss xmlns:g=\"urn:g\"><item><g:id>a</g:id><title><![CDATA[é]]>&amp;</title><g:price>1 USD</g:price></item></rss>",
    "{\"products\": [{\"id\": 1, \"price\": {\"amount\": 2}, \"tags\": [\"a\", {\"b\": null}]}, {\"id\": \"é\", \"variants\": [{\"s\": [{\"name\": \"n\", \"value\": 1}]}]}]}",
    "@prefix : <urn:x#> . @prefix s: <https://schema.org/> .\n:a a s:Product ; s:name \"é\"@fr ; s:offers [ s:price \"1,5 €\" ] ; <urn:goeswith:vocab#needs> ( :b ) ; s:isVariantOf :a .\n",
    "<?xml version='1.0'?><!DOCTYPE r [<!ENTITY e 'urn:é'>]><r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:x:'><A r:about=' &e;'><b xml:lang='en'>&e;</b></A></r:RDF>",
    "{\"@context\": \"https://schema.org\", \"@type\": \"Product\", \"name\": \"a\", \"offers\": {\"price\": \"1,299\"}}",
    "<Ontology xmlns='http://www.w3.org/2002/07/owl#' xml:base='urn:o'><SubClassOf><Class IRI='#a'/><Class IRI='#b'/></SubClassOf></Ontology>",
    "Prefix: : <urn:o#>\nOntology:\nClass: a SubClassOf: p max 1 and q some integer[> 1]\n",
];

const SPLINTERS: [&str; 28] = [
    ",",
    ";",
    "\t",
    "|",
    "\"",
    "'",
    "\n",
    "\r",
    " ",
    "\\",
    "<",
    ">",
    "&",
    "[",
    "{",
    "}",
    "(",
    ":",
    ".",
    "-",
    "#",
    "\0",
    "é",
    "€",
    "０",
    "1e308",
    "99999999999999999999",
    "\u{feff}",
];

fn damage(bytes: &mut Vec<u8>, random: &mut Pcg64) {
    let start = random.random_range(0..=bytes.len());
    let end = bytes.len().min(start + random.random_range(0..12));
    let other = SAMPLES[random.random_range(0..SAMPLES.len())].as_bytes();
    let (range, new) = match random.random_range(0..12) {
        0 => (start..bytes.len(), Vec::new()),
        1 => (start..start, vec![random.random()]),
        2 | 3 => (start..end, Vec::new()),
        4 => (start..start, bytes[start..end].repeat(random.random_range(1..40))),
        5 => (
            start..end,
            other[random.random_range(0..other.len())..].iter().take(20).copied().collect(),
        ),
        _ => (start..start, SPLINTERS[random.random_range(0..SPLINTERS.len())].into()),
    };
    bytes.splice(range, new);
}

/// The least that makes an XLSX file of a sheet.
fn workbook(sheet: &[u8]) -> Vec<u8> {
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, target| {
        format!(
            "<Relationships><Relationship Id='r' Type='{relations}/{kind}' Target='{target}'/></Relationships>"
        )
    };
    let index = format!(
        "<workbook xmlns:r='{relations}'><sheets><sheet name='S' r:id='r'/></sheets></workbook>"
    );
    let parts: [(&str, Vec<u8>); 6] = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").into()),
        ("xl/workbook.xml", index.into()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/s.xml").into()),
        ("xl/sharedStrings.xml", "<sst><si><t>id</t></si></sst>".into()),
        (
            "xl/styles.xml",
            "<styleSheet><cellXfs><xf/><xf numFmtId='22'/></cellXfs></styleSheet>".into(),
        ),
        ("xl/worksheets/s.xml", sheet.into()),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn loads(bytes: &[u8], skip_bad_rows: bool) -> bool {
    let input = Input::Bytes { name: "sample".into(), bytes: bytes.to_vec().into() };
    let options = ImportOptions { skip_bad_rows, ..ImportOptions::default() };
    let files = read(&[input], &options, &Progress::default());
    let Some(source) = files.ok().and_then(|mut files| files.pop()).map(|file| file.source) else {
        return false;
    };
    let mut graph = GraphBuilder::default();
    graph.add(&source.name, source.document);
    normalise::warnings(&normalise::catalogue(graph.finish(), &source.orders.products));
    true
}

#[test]
fn damaged_files_never_panic() {
    let rounds = std::env::var("GOESWITH_FUZZ").map_or(40, |rounds| rounds.parse().unwrap());
    let without_owl = if cfg!(feature = "owl-syntaxes") { 0 } else { 2 };
    let mut failures = Vec::new();
    for (seed, sample) in (0..).zip(&SAMPLES[..SAMPLES.len() - without_owl]) {
        let file =
            |bytes: &[u8]| if *sample == WORKSHEET { workbook(bytes) } else { bytes.to_vec() };
        assert!(loads(&file(sample.as_bytes()), false), "{sample}");
        let mut random = Pcg64::seed_from_u64(seed);
        for round in 0..rounds {
            let mut bytes = sample.as_bytes().to_vec();
            (0..=round % 4).for_each(|_| damage(&mut bytes, &mut random));
            if catch_unwind(|| loads(&file(&bytes), round % 3 == 0)).is_err() {
                failures.push(bytes.escape_ascii().to_string());
            }
        }
    }
    assert!(failures.is_empty(), "{} inputs panic, such as {}", failures.len(), failures[0]);
}
