//! Products as TF-IDF vectors of their terms, with an inverted index.
//!
//! The terms are the words of the name, its first few words as one, the words of the classes, and
//! short attribute values. A value and a word are one term, so a socket of "AM5" meets "AM5" in a
//! name. A brand counts as the first word, since that is where most names have it.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::algorithms::encode::{Value, each_word, given_name};
use crate::algorithms::sparse::{Accumulator, Weighted, position};
use crate::data::catalogue::{Attribute, Catalogue, Node, attribute_key};
use crate::data::columns::{Column, Json, Lists, ListsBuilder, persisted};

/// What attributes that hold a brand are called.
const BRANDS: [&str; 12] = [
    "brand",
    "vendor",
    "manufacturer",
    "maker",
    "marke",
    "hersteller",
    "marque",
    "fabricant",
    "marca",
    "fabricante",
    "merk",
    "produttore",
];
/// A term that more than this share of the products have says nothing of any two.
const COMMON_SHARE: f32 = 0.15;
const MAX_WORDS: usize = 24;
const MAX_PREFIX_WORDS: usize = 3;
const MAX_VALUES: usize = 32;
/// A longer value is a description, which no two products share.
const MAX_VALUE_LENGTH: usize = 40;

/// Where a product has a term from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Word,
    /// A word that starts with a digit, such as a size.
    Figure,
    /// The first words of the name, in their order.
    Prefix,
    Value,
    Class,
}

/// One term of one product.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Posted {
    pub term: u32,
    source: u8,
    /// For a word its place in the name, and for a prefix that of its last word.
    pub place: u8,
    /// The factor on the term's idf, in 255ths.
    strength: u16,
}

impl Posted {
    #[inline]
    pub fn source(&self) -> Source {
        use Source::*;
        [Word, Figure, Prefix, Value, Class][usize::from(self.source)]
    }

    #[inline]
    pub fn is_in_name(&self) -> bool {
        self.source <= Source::Figure as u8
    }

    #[inline]
    pub fn strength(&self) -> f32 {
        f32::from(self.strength) * (1.0 / 255.0)
    }

    /// Early words say what a product is, and late ones are small print.
    #[inline]
    pub fn earliness(&self) -> f32 {
        3.0 / (3.0 + f32::from(self.place))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TermStatistics {
    /// 1 for a term of one product, and near 0 for one that all have.
    pub idf: f32,
    /// The share of its uses that start a name, as a brand's do.
    pub leading: f32,
}

/// The lengths of a product's vector, in which terms that no other product has count too.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Norms {
    pub whole: f32,
    pub name: f32,
    /// Of the name, with each word weighed by its earliness.
    pub early: f32,
    /// The sum of the idfs of the name's words.
    pub name_sum: f32,
}

/// A product's terms that others have too, the name's words first and in their order.
pub struct Document<'a> {
    pub terms: Cow<'a, [Posted]>,
    pub norms: Norms,
}

persisted! {
    /// See the [module](self).
    pub struct TermIndex {
        brand: Column<Attribute>,
        /// The sorted hashes of the terms that several products have.
        hashes: Column<u64>,
        statistics: Column<TermStatistics>,
        /// By term, in the order of their nodes, each with its strength over its norm.
        postings: Lists<Weighted>,
        /// By node.
        documents: Lists<Posted>,
        norms: Column<Norms>,
        size: Json<usize>,
        min_telling_idf: Json<f32>,
    }
}

/// A term before it has a number.
type Raw = (u64, Posted);

fn joined(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(&second.to_le_bytes(), first)
}

fn idf(uses: f32, products: f32) -> f32 {
    (1.0 + (products / uses).ln()) / (1.0 + products.ln())
}

/// All the words of a value as one term.
fn phrase(text: &str) -> Option<u64> {
    let mut whole = None;
    each_word(text, |hash, _| whole = Some(whole.map_or(hash, |start| joined(start, hash))));
    whole
}

/// Of the attributes that are named as a brand is, the one with the most values.
fn brand_attribute(catalogue: &Catalogue, products: &[Node]) -> Option<Attribute> {
    let named = (0..catalogue.attribute_count() as u32).map(Attribute);
    let named = named.filter(|&at| BRANDS.contains(&&*attribute_key(catalogue.attribute_name(at))));
    let sample = products.iter().step_by(products.len() / 1000 + 1);
    named.rev().max_by_key(|&attribute| {
        let values = sample.clone().flat_map(|&product| catalogue.values(product, attribute));
        values.collect::<FxHashSet<_>>().len()
    })
}

/// Appends a product's distinct terms to `terms`.
fn read_terms(
    catalogue: &Catalogue,
    brand: Option<Attribute>,
    product: Node,
    terms: &mut Vec<Raw>,
) {
    let start = terms.len();
    let mut add = |hash: u64, source: Source, place: usize, strength: f32| {
        if terms[start..].iter().all(|held| held.0 != hash) {
            let (source, place, strength) = (source as u8, place as u8, (255.0 * strength) as u16);
            terms.push((hash, Posted { term: 0, source, place, strength }));
        }
    };
    let mut words = Vec::with_capacity(MAX_WORDS);
    each_word(&given_name(catalogue, product).unwrap_or_default(), |hash, word| {
        let is_figure = word.starts_with(|c: char| c.is_ascii_digit());
        words.push((hash, if is_figure { Source::Figure } else { Source::Word }));
    });
    if let Some(text) = brand.and_then(|brand| catalogue.values(product, brand).next()) {
        let mut repeated = 0;
        each_word(text, |hash, _| {
            repeated += usize::from(words.get(repeated).is_some_and(|w| w.0 == hash))
        });
        // A maker's number is not that number in a name.
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let hash = phrase(text).map(|hash| if is_number { joined(hash, 0) } else { hash });
        words.splice(..repeated, hash.map(|hash| (hash, Source::Word)));
    }
    words.truncate(MAX_WORDS);
    words.iter().enumerate().for_each(|(place, &(hash, source))| add(hash, source, place, 1.0));
    let mut prefix = 0;
    for (place, word) in words.iter().take(MAX_PREFIX_WORDS).enumerate() {
        prefix = joined(prefix, word.0);
        add(prefix, Source::Prefix, place, 0.6);
    }
    let mut room = MAX_VALUES;
    for set in catalogue.facts(product).chunk_by(|a, b| a.attribute == b.attribute) {
        let is_telling = |text: &&str| {
            let is_word = |word: &str| !["yes", "no", "none"].contains(&word);
            text.len() <= MAX_VALUE_LENGTH
                && !Value::is_missing(text)
                && matches!(Value::parse(text), Value::Text(word) if is_word(&word))
        };
        let strength = 0.6 / (set.len() as f32).sqrt();
        let texts = set.iter().map(|fact| catalogue.text(fact.value)).filter(is_telling);
        for text in texts {
            let mut hashes = Vec::new();
            // "LGA 1200" must meet the two words that it is in a name.
            match text.contains(|c: char| c.is_ascii_digit()) {
                true => each_word(text, |hash, _| hashes.push(hash)),
                false => hashes.extend(phrase(text)),
            }
            hashes.truncate(room);
            room -= hashes.len();
            hashes.into_iter().for_each(|hash| add(hash, Source::Value, 0, strength));
        }
    }
    let class = catalogue.main_class(product);
    for class in [class, class.and_then(|class| catalogue.main_class(class))].into_iter().flatten()
    {
        add(joined(0, class.0.into()), Source::Class, 0, 0.5);
        each_word(&catalogue.name(class), |hash, _| add(hash, Source::Class, 0, 0.5));
    }
}

/// Numbers the terms that `look_up` knows, and measures them all.
fn measure(
    raw: &[Raw],
    look_up: impl Fn(u64) -> Option<(u32, f32)>,
    mut keep: impl FnMut(Posted),
) -> Norms {
    let mut sums = Norms::default();
    for &(hash, posted) in raw {
        let found = look_up(hash);
        // A barcode or a prefix that nothing shares says nothing of how special a name is.
        let idf = found.map_or(f32::from(u8::from(posted.is_in_name())), |found| found.1);
        sums.whole += (idf * posted.strength()).powi(2);
        if posted.is_in_name() {
            sums.name += idf * idf;
            sums.early += (idf * posted.earliness()).powi(2);
            sums.name_sum += idf;
        }
        found.into_iter().for_each(|(term, _)| keep(Posted { term, ..posted }));
    }
    let root = |sum: f32| (sum + 1e-6).sqrt();
    Norms {
        whole: root(sums.whole),
        name: root(sums.name),
        early: root(sums.early),
        name_sum: sums.name_sum + 1e-3,
    }
}

impl TermIndex {
    /// `products` are sorted.
    pub(super) fn new(catalogue: &Catalogue, products: &[Node]) -> Self {
        const CHUNK: usize = 1024;
        let brand = brand_attribute(catalogue, products);
        let read = |products: &[Node]| {
            let (mut terms, mut ends) = (Vec::new(), vec![0]);
            for &product in products {
                read_terms(catalogue, brand, product, &mut terms);
                ends.push(terms.len());
            }
            (terms, ends)
        };
        let chunks: Vec<_> = products.par_chunks(CHUNK).map(read).collect();
        let mut counts = FxHashMap::<u64, [u32; 2]>::default();
        for (hash, posted) in chunks.iter().flat_map(|chunk| &chunk.0) {
            let [uses, leads] = counts.entry(*hash).or_default();
            *uses += 1;
            *leads += u32::from(posted.is_in_name() && posted.place == 0);
        }
        let mut shared: Vec<_> = counts.into_iter().filter(|term| term.1[0] > 1).collect();
        shared.par_sort_unstable_by_key(|term| term.0);
        let size = products.len() as f32;
        let of_term = |&(_, [uses, leads]): &(u64, [u32; 2])| TermStatistics {
            idf: idf(uses as f32, size),
            leading: leads as f32 / (uses + 1) as f32,
        };
        let statistics: Vec<_> = shared.iter().map(of_term).collect();
        let numbers: FxHashMap<_, _> = (shared.iter().zip(0..).zip(&statistics))
            .map(|((term, number), statistics)| (term.0, (number, statistics.idf)))
            .collect();

        let (mut documents, mut kept) = (ListsBuilder::default(), Vec::new());
        let mut norms = Vec::with_capacity(catalogue.len());
        for ((terms, ends), products) in chunks.into_iter().zip(products.chunks(CHUNK)) {
            for (ends, product) in ends.windows(2).zip(products) {
                (norms.len()..product.index()).for_each(|_| documents.push([]));
                norms.resize(product.index(), Norms::default());
                let look_up = |hash| numbers.get(&hash).copied();
                norms.push(measure(&terms[ends[0]..ends[1]], look_up, |posted| kept.push(posted)));
                documents.push(kept.drain(..));
            }
        }
        let documents = documents.finish();
        let posting = |(node, posted): (usize, Posted)| {
            let weight = posted.strength() / norms[node].whole;
            (posted.term as usize, Weighted { number: node as u32, weight })
        };
        Self {
            brand: brand.into_iter().collect(),
            postings: Lists::from_pairs(shared.len(), documents.pairs().map(posting)),
            hashes: shared.iter().map(|term| term.0).collect(),
            statistics: statistics.into(),
            documents,
            norms: norms.into(),
            size: Json(products.len()),
            min_telling_idf: Json(idf((COMMON_SHARE * size).max(4.5), size.max(2.0)).max(0.01)),
        }
    }

    /// The number of published products.
    pub fn size(&self) -> usize {
        *self.size
    }

    /// A term with a lower idf is too common to tie two products.
    pub fn min_telling_idf(&self) -> f32 {
        *self.min_telling_idf
    }

    /// The attribute that holds brands.
    pub fn brand(&self) -> Option<Attribute> {
        self.brand.all().first().copied()
    }

    #[inline]
    pub fn statistics(&self, term: u32) -> TermStatistics {
        self.statistics.get(term as usize)
    }

    /// The hash that [`each_word`] gives a term.
    pub fn hash(&self, term: u32) -> u64 {
        self.hashes.get(term as usize)
    }

    /// A class, a draft, or a product that a live write has added is read when it is asked for.
    #[inline]
    pub fn document(&self, catalogue: &Catalogue, node: Node) -> Document<'_> {
        let norms = (node.index() < self.norms.len()).then(|| self.norms.get(node.index()));
        match norms.filter(|norms| norms.whole > 0.0) {
            Some(norms) => Document { terms: self.documents.row(node.index()).into(), norms },
            None => self.read(catalogue, node),
        }
    }

    fn read(&self, catalogue: &Catalogue, node: Node) -> Document<'_> {
        let (mut raw, mut terms) = (Vec::new(), Vec::new());
        read_terms(catalogue, self.brand(), node, &mut raw);
        let look_up = |hash| {
            let term = position(&self.hashes, hash)? as u32;
            Some((term, self.statistics(term).idf))
        };
        let norms = measure(&raw, look_up, |posted| terms.push(posted));
        Document { terms: terms.into(), norms }
    }

    /// Fills `cosines` with each product's cosine to the document of `node`, as far as `reach`
    /// postings of its rarest terms show it.
    pub fn search(
        &self,
        catalogue: &Catalogue,
        (node, document): (Node, &Document),
        mut reach: usize,
        cosines: &mut Accumulator<f32>,
    ) {
        let list = |posted: &Posted| (self.postings.range(posted.term as usize), *posted);
        let mut lists: Vec<_> = document.terms.iter().map(list).collect();
        lists.sort_by_key(|list| list.0.len());
        cosines.reset(catalogue.len());
        for (list, posted) in lists {
            if list.len() > reach && !cosines.is_empty() {
                break;
            }
            // Where even the rarest term is common, products spread over its postings.
            let start = list.start + node.index() % (list.len().saturating_sub(reach) + 1);
            let postings = self.postings.values().slice(start..list.end.min(start + reach));
            let idf = self.statistics(posted.term).idf;
            let weight = idf * idf * posted.strength() / document.norms.whole;
            postings.iter().for_each(|other| *cosines.entry(other.number) += weight * other.weight);
            reach -= postings.len();
        }
    }
}
