//! Asks an OWL catalogue, in SPARQL, which classes complement which.
//!
//! `cargo run --release --example sparql`

use goeswith::{Engine, Error, Files, QueryRequest, ResultFormat};

const QUERY: &str = "
SELECT ?owned ?needed ?degree WHERE {
  { SELECT DISTINCT ?a WHERE { ?a gw:needs [] } }
  ?a rdfs:label ?owned .
  ?b a owl:Class ; rdfs:label ?needed .
  BIND(gw:degree(?a, ?b) AS ?degree)
  FILTER(?degree > 0)
}
ORDER BY ?owned DESC(?degree) ?needed
LIMIT 20";

fn main() -> Result<(), Error> {
    let shop = Engine::from_files(Files::example("office")?);
    let request = QueryRequest {
        query: QUERY.into(),
        formats: vec![ResultFormat::Csv],
        ..Default::default()
    };
    shop.query(&request, std::io::stdout()).map(drop)
}
