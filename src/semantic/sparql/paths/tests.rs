use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use spareval::{QueryEvaluator, QueryResults};

use super::*;
use crate::data::rdf::{Index, TermId};
use crate::semantic::sparql::Extended;

fn path(random: &mut Pcg64, depth: u32) -> String {
    let form = if depth == 0 { 0 } else { random.random_range(0..10) };
    let mut inner = || path(random, depth.saturating_sub(1));
    match form {
        0 => (*[":p", ":p", ":q", ":q", ":absent", "!:p"].choose(random).unwrap()).into(),
        1 => format!("^({})", inner()),
        2 => format!("({}|{})", inner(), inner()),
        3..=5 => format!("({}){}", inner(), ["?", "*", "+"][form - 3]),
        _ => format!("({}/{})", inner(), inner()),
    }
}

fn rows<'a>(query: &Query, data: Extended<'a, Paths>) -> Vec<String> {
    let results = QueryEvaluator::new().prepare(query).execute(data).unwrap();
    let QueryResults::Solutions(rows) = results else { panic!("the query selects") };
    let mut rows: Vec<_> = rows.map(|row| format!("{:?}", row.unwrap().values())).collect();
    rows.sort();
    rows
}

#[test]
fn rows_are_those_of_the_evaluators_own_paths() {
    let (mut random, mut folded) = (Pcg64::seed_from_u64(1), 0);
    for _ in 0..1500 {
        let mut terms = Terms::default();
        let [p, q, nodes @ ..] =
            ["p", "q", "a", "b", "c", "d", "e"].map(|name| terms.iri(&format!("urn:{name}")));
        let mut triples: Vec<_> = (0..4)
            .map(|n| [nodes[n], [p, q][n % 2], *nodes.choose(&mut random).unwrap()])
            .collect();
        triples.extend((0..4).map(|_| {
            [&nodes[..], &[p, q], &nodes].map(|terms| *terms.choose(&mut random).unwrap())
        }));
        let index = Index::new(terms.len(), triples.iter().map(|&triple| (triple, TermId::NONE)));
        let data = Dataset { terms: &terms, index: &index };

        let pattern = |random: &mut Pcg64, ends: &[&str]| {
            let [subject, object] = [(); 2].map(|()| *ends.choose(random).unwrap());
            format!("{subject} {} {object}", path(random, 3))
        };
        let [first, second] =
            [(); 2].map(|()| pattern(&mut random, &["?x", "?y", "?z", ":a", ":b", "_:m", "_:m"]));
        let third = pattern(&mut random, &["?x", "?y", ":a"]);
        let body = match random.random_range(0..4) {
            0 => first,
            1 => format!("{first} . {second}"),
            2 => format!("{first} OPTIONAL {{ {third} }}"),
            _ => format!("{{ {first} }} UNION {{ {third} }} ?x :q ?w"),
        };
        let text = format!("PREFIX : <urn:> SELECT ?x ?y ?z {{ {body} }}");
        let mut query = crate::semantic::sparql::parse(&text).unwrap();
        let expected = rows(&query, Extended(data, Paths::default()));
        let paths = Paths::take_from(&mut query, data.terms);
        folded += paths.0.len();
        assert_eq!(rows(&query, Extended(data, paths)), expected, "{text}\n{triples:?}");
    }
    assert!(folded > 1000);
}
