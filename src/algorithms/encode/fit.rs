//! One pass over a catalogue for its scales and word frequencies.

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::field::given_name;
use super::scale::{Kind, Scale, is_known};
use super::vector::Dimension;
use super::words::each_word;
use super::{Encoder, Field};
use crate::data::catalogue::{Catalogue, Flags, Node};
use crate::data::columns::{Column, Json, Lists};
use crate::data::rdf::TermId;

/// How many products hold a word in a field. Words held by one are not kept.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Frequency {
    pub word: Dimension,
    pub holders: u64,
}

/// With this many values and not one word repeated, a text field is some kind of id.
const UNREPEATED: u32 = 50;

impl Encoder {
    pub fn fit(catalogue: &Catalogue) -> Self {
        // Drafts are left out, so that they change no score, unless there is nothing else.
        let is_draft = |&product: &Node| catalogue.row(product).flags.has(Flags::HIDDEN);
        let (drafts, published): (Vec<_>, Vec<_>) = catalogue.products().partition(is_draft);
        let products = if published.is_empty() { drafts } else { published };
        let (built_in, (attributes, plain_numbers)) = rayon::join(
            || fit_built_in(catalogue, &products),
            || fit_attributes(catalogue, &products),
        );
        let (scales, words): (Vec<_>, Vec<_>) = built_in.into_iter().chain(attributes).unzip();
        let buckets = words.iter().map(Vec::len).sum::<usize>() / 2 + 1;
        let placed = words.iter().flatten().map(|&held| (held.word.bucket(buckets), held));
        let size = products.len() as u32;
        let used = scales[1..].iter().filter(|scale| scale.kind() != Kind::Ignored);
        let held: f64 = used.map(|scale| f64::from(scale.holders)).sum();
        let common = Field::all(catalogue).filter(|field| scales[field.index()].is_common(size));
        Self {
            frequencies: Lists::from_pairs(buckets, placed),
            plain_numbers,
            common_numbers: common
                .clone()
                .filter(|f| scales[f.index()].kind() == Kind::Number)
                .collect(),
            common: common.collect(),
            scales: scales.into(),
            size: Json(size),
            breadth: Json((held / f64::from(size.max(1))).round().max(1.0) as u32),
        }
    }
}

impl Scale {
    pub(super) fn is_common(&self, products: u32) -> bool {
        self.kind() != Kind::Ignored && self.holders > products / 2
    }
}

type Fitted = (Scale, Vec<Frequency>);

fn fit_built_in(catalogue: &Catalogue, products: &[Node]) -> [Fitted; 4] {
    let classed = products.iter().filter(|&&product| !catalogue.parents(product).is_empty());
    let names: Vec<_> = products.iter().filter_map(|&p| given_name(catalogue, p)).collect();
    let numbers = |of: &dyn Fn(Node) -> Option<f64>| {
        let counted: Vec<_> = products.iter().filter_map(|&p| Some((of(p)?, 1))).collect();
        (Scale::of_numbers(&counted), Vec::new())
    };
    let name_scale = Scale::of_kind(Kind::Words, names.len() as u32);
    [
        (Scale::of_kind(Kind::Words, classed.count() as u32), Vec::new()),
        (name_scale, count_words(Field::NAME, names.iter().map(|name| (name.as_ref(), 1)))),
        numbers(&|product| catalogue.comparable_regular_price(product).map(|price| price.to_f64())),
        numbers(&|product| catalogue.year(product).map(f64::from)),
    ]
}

/// With the plain numbers among the values, by term.
fn fit_attributes(catalogue: &Catalogue, products: &[Node]) -> (Vec<Fitted>, Column<f64>) {
    let mut columns = vec![(Vec::<TermId>::new(), 0u32); catalogue.attribute_count()];
    for &product in products {
        for set in catalogue.facts(product).chunk_by(|a, b| a.attribute == b.attribute) {
            let (values, holders) = &mut columns[set[0].attribute.0 as usize];
            values.extend(set.iter().map(|fact| fact.value));
            *holders += 1;
        }
    }
    let fields: Vec<_> = Field::all(catalogue).filter(|f| f.attribute().is_some()).collect();
    let plain = Mutex::new(Vec::new());
    let fit = |(field, (mut terms, holders)): (Field, (Vec<TermId>, u32))| {
        terms.sort_unstable();
        let distinct = terms.chunk_by(|a, b| a == b);
        let counted = distinct.map(|run| (run[0], (catalogue.text(run[0]), run.len() as u32)));
        let (known, values): (Vec<_>, Vec<_>) = counted.filter(|held| is_known(held.1.0)).unzip();
        let blanks = terms.len() as u32 - values.iter().map(|value| value.1).sum::<u32>();
        let mut numbers = Vec::new();
        let note = |at: usize, number| numbers.push((known[at].index(), number));
        let scale =
            Scale::fit(field.name(catalogue), &values, holders.saturating_sub(blanks), note);
        if scale.kind() != Kind::Words {
            let mut plain = plain.lock().expect("no holder panics");
            let length = numbers.last().map_or(0, |last| last.0 + 1).max(plain.len());
            plain.resize(length, f64::NAN);
            numbers.into_iter().for_each(|(term, number)| plain[term] = number);
            return (scale, Vec::new());
        }
        let words = count_words(field, values.into_iter());
        let is_id = words.is_empty() && scale.holders >= UNREPEATED;
        (if is_id { Scale::of_kind(Kind::Ignored, 0) } else { scale }, words)
    };
    let fitted = fields.into_par_iter().zip(columns).map(fit).collect();
    (fitted, plain.into_inner().expect("no holder panics").into())
}

fn count_words<'a>(field: Field, values: impl Iterator<Item = (&'a str, u32)>) -> Vec<Frequency> {
    let (mut counts, mut words) = (FxHashMap::<Dimension, u32>::default(), Vec::new());
    for (text, count) in values {
        each_word(text, |hash, _| words.push(Dimension::word(field, hash)));
        words.sort_unstable();
        words.dedup();
        words.drain(..).for_each(|word| *counts.entry(word).or_default() += count);
    }
    let repeated = counts.into_iter().filter(|&(_, holders)| holders > 1);
    let mut kept: Vec<_> =
        repeated.map(|(word, n)| Frequency { word, holders: n.into() }).collect();
    kept.sort_unstable_by_key(|held| held.word);
    kept
}
