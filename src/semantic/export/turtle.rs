//! Readable Turtle through sophia.
//!
//! Its pretty printer is quadratic, so it gets one subject at a time, together with the blank
//! nodes that it must see to nest or label them rightly.

use std::io::{self, Write};

use oxigraph::model::{TermRef, TripleRef};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use sophia_api::prefix::Prefix;
use sophia_api::serializer::TripleSerializer;
use sophia_api::source::IntoSource;
use sophia_api::term::{BnodeId, IriRef, LanguageTag, SimpleTerm};
use sophia_turtle::serializer::turtle::{TurtleConfig, TurtleSerializer};

use super::as_quad;
use crate::data::columns::Lists;
use crate::data::rdf::{TermId, Terms, Triple, vocab};

/// Above this many triples, a piece is written a triple a line.
const MAX_PIECE: usize = 1000;
const PIECES_AT_ONCE: usize = 4096;

pub fn write(terms: &Terms, triples: &[Triple], mut out: impl Write) -> io::Result<()> {
    let mut joined = UnionFind::<u32>::new(terms.len());
    for &[subject, _, object] in triples.iter().filter(|triple| terms.is_blank(triple[2])) {
        joined.union(subject.0, object.0);
    }
    let labels = joined.into_labeling();
    let pieces = Lists::from_pairs(
        terms.len(),
        triples.iter().map(|&triple| (labels[triple[0].index()] as usize, triple)),
    );
    let pieces: Vec<&[Triple]> = pieces.iter().filter(|piece| !piece.is_empty()).collect();

    let prefixes = vocab::PREFIXES.map(|(prefix, iri)| {
        (Prefix::new_unchecked(prefix.into()), sophia_api::prelude::Iri::new_unchecked(iri.into()))
    });
    let config = TurtleConfig::new().with_pretty(true).with_own_prefix_map(prefixes.into());
    let header = pretty(terms, &[], &config)?;
    out.write_all(&header)?;
    for batch in pieces.chunks(PIECES_AT_ONCE) {
        let spell = |piece: &&[Triple]| match piece.len() > MAX_PIECE {
            true => Ok(plain(terms, piece).into_bytes()),
            false => Ok(pretty(terms, piece, &config)?.split_off(header.len())),
        };
        for text in batch.par_iter().map(spell).collect::<io::Result<Vec<_>>>()? {
            out.write_all(&text)?;
        }
    }
    out.flush()
}

fn plain(terms: &Terms, piece: &[Triple]) -> String {
    let quads = piece.iter().filter_map(|&triple| as_quad(terms, triple, TermId::NONE));
    quads.fold("\n".into(), |text, quad| text + &TripleRef::from(quad).to_string() + " .\n")
}

fn pretty(terms: &Terms, piece: &[Triple], config: &TurtleConfig) -> io::Result<Vec<u8>> {
    let triples = piece.iter().map(|triple| triple.map(|id| simple(terms.get(id))));
    let mut text = Vec::new();
    let mut serializer = TurtleSerializer::new_with_config(&mut text, config.clone());
    serializer.serialize_triples(triples.into_source()).map_err(io::Error::other)?;
    Ok(text)
}

fn simple(term: TermRef<'_>) -> SimpleTerm<'_> {
    match term {
        TermRef::NamedNode(node) => SimpleTerm::Iri(IriRef::new_unchecked(node.as_str().into())),
        TermRef::BlankNode(node) => {
            SimpleTerm::BlankNode(BnodeId::new_unchecked(node.as_str().into()))
        }
        TermRef::Literal(literal) => match literal.language() {
            Some(tag) => SimpleTerm::LiteralLanguage(
                literal.value().into(),
                LanguageTag::new_unchecked(tag.into()),
                None,
            ),
            None => SimpleTerm::LiteralDatatype(
                literal.value().into(),
                IriRef::new_unchecked(literal.datatype().as_str().into()),
            ),
        },
    }
}
