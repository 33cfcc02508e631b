//! The binary forms in the record, all little-endian. They are part of the store format.
//!
//! A source is a run of chunks: first its terms, each a length and [`Terms::encoded`] text, then
//! its statements, each five numbers. A chunk starts with a byte for its kind and ends with a
//! checksum. An order's lines are each a product number, a quantity and a price.
//!
//! [`Terms::encoded`]: crate::data::rdf::Terms::encoded

use xxhash_rust::xxh3::xxh3_64;

use crate::data::money::Money;
use crate::data::rdf::{Document, Statement, TermId};
use crate::data::source::Line;

const TERMS: u8 = b'T';
const STATEMENTS: u8 = b'S';
const CHUNK_BYTES: usize = 1 << 20;
const NO_PRICE: i64 = i64::MIN;

/// Gives the chunks of a document to `each`, in order.
pub fn encode_document<E>(
    document: &Document,
    mut each: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut chunk = Vec::with_capacity(2 * CHUNK_BYTES);
    let mut seal = |chunk: &mut Vec<u8>, next_kind| {
        if chunk.len() > 1 {
            chunk.extend(xxh3_64(chunk).to_le_bytes());
            each(chunk)?;
        }
        chunk.clear();
        chunk.push(next_kind);
        Ok(())
    };
    seal(&mut chunk, TERMS)?;
    for id in document.terms.ids() {
        let text = document.terms.encoded(id);
        chunk.extend((text.len() as u32).to_le_bytes());
        chunk.extend(text.as_bytes());
        if chunk.len() >= CHUNK_BYTES {
            seal(&mut chunk, TERMS)?;
        }
    }
    seal(&mut chunk, STATEMENTS)?;
    for statements in document.statements.chunks(CHUNK_BYTES / size_of::<Statement>()) {
        let numbers: &[u32] = bytemuck::cast_slice(statements);
        chunk.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        seal(&mut chunk, STATEMENTS)?;
    }
    Ok(())
}

/// Adds a chunk to a document; `None` if it is damaged.
pub fn decode_chunk(chunk: &[u8], document: &mut Document) -> Option<()> {
    let (body, checksum) = chunk.split_last_chunk()?;
    (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(())?;
    let (&kind, mut rest) = body.split_first()?;
    if kind == TERMS {
        while let Some((length, after)) = rest.split_first_chunk() {
            let (text, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            document.terms.intern_encoded(str::from_utf8(text).ok()?);
            rest = after;
        }
        return Some(());
    }
    let term_count = document.terms.len();
    for numbers in rest.as_chunks::<4>().0.as_chunks::<5>().0 {
        let statement: Statement = bytemuck::cast(numbers.map(u32::from_le_bytes));
        let mut terms = statement.triple().into_iter().chain(statement.graph.present());
        terms.all(|term: TermId| term.index() < term_count).then_some(())?;
        document.statements.push(statement);
    }
    Some(())
}

/// `numbers` gives the stored number of each product that the lines refer to.
pub fn encode_lines(lines: &[Line], numbers: &[u32], out: &mut Vec<u8>) {
    out.clear();
    for line in lines {
        out.extend(numbers[line.product as usize].to_le_bytes());
        out.extend(line.quantity.to_le_bytes());
        out.extend(line.price.map_or(NO_PRICE, Money::units).to_le_bytes());
    }
}

/// `places` gives the place in the list of products of each stored number.
pub fn decode_lines(bytes: &[u8], places: &[u32]) -> Option<Vec<Line>> {
    let (lines, []) = bytes.as_chunks::<16>() else { return None };
    let decode = |line: &[u8; 16]| {
        let (number, rest) = line.split_first_chunk()?;
        let (quantity, price) = rest.split_first_chunk()?;
        let price = i64::from_le_bytes(price.try_into().ok()?);
        Some(Line {
            product: *places
                .get(u32::from_le_bytes(*number) as usize)
                .filter(|&&place| place != u32::MAX)?,
            quantity: f32::from_le_bytes(*quantity),
            price: (price != NO_PRICE).then_some(Money::from_units(price)),
        })
    };
    let mut decoded = Vec::with_capacity(lines.len());
    for line in lines {
        decoded.push(decode(line)?);
    }
    Some(decoded)
}

/// A short stand-in for a source's name. No mark is found inside a run of others.
pub fn mark(source: &str) -> String {
    format!("{:016x};", xxhash_rust::xxh3::xxh3_64(source.as_bytes()))
}
