//! What the terms of two products have in common.

use crate::algorithms::content::{Document, Norms, Posted, Source, TermIndex};

/// More than a document has terms.
const SLOTS: usize = 256;

#[derive(Clone, Copy)]
struct Own {
    posted: Posted,
    idf: f32,
    leading: f32,
}

/// One product's terms, ready to be compared with those of many others.
pub struct Probe {
    terms: Vec<Own>,
    /// An open-addressed table of places in `terms`, plus one.
    slots: [u8; SLOTS],
    norms: Norms,
}

/// Cosines and idfs, each from 0 to about 1.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    pub cosine: f32,
    pub name_cosine: f32,
    pub early_cosine: f32,
    /// The part of `name_cosine` from sizes and other numbers.
    pub figure_cosine: f32,
    /// The part of `cosine` from words of a class.
    pub class_cosine: f32,
    /// The shares of the two names that the other holds.
    pub coverage: [f32; 2],
    /// The sum of the idfs of the other's name.
    pub length: f32,
    /// The idfs of shared words that follow each other in both names.
    pub phrases: f32,
    /// The idf of the rarest shared word, and of the rarest that is no number and not the first of both.
    pub rarest: f32,
    pub rarest_later: f32,
    /// The greatest idf times how often the word starts a name.
    pub brand: f32,
    /// The idf of a first word that is the other's first too, or a later word of the other.
    pub first: f32,
    pub first_inside: f32,
    /// The idf and the words of the longest shared start.
    pub prefix: f32,
    pub prefix_words: u8,
    /// The idfs of attribute values that the other has too, as a value or in its name.
    pub values: f32,
}

impl Probe {
    pub fn new(index: &TermIndex, document: &Document) -> Self {
        let mut probe = Self { terms: Vec::new(), slots: [0; SLOTS], norms: document.norms };
        for &posted in document.terms.iter().take(SLOTS / 2) {
            let statistics = index.statistics(posted.term);
            probe.terms.push(Own { posted, idf: statistics.idf, leading: statistics.leading });
            let free =
                (posted.term as usize..).map(|at| at % SLOTS).find(|&at| probe.slots[at] == 0);
            probe.slots[free.expect("half are free")] = probe.terms.len() as u8;
        }
        probe
    }

    #[inline]
    fn find(&self, term: u32) -> Option<&Own> {
        let mut slot = term as usize;
        loop {
            let own = self.terms.get(usize::from(self.slots[slot % SLOTS]).checked_sub(1)?)?;
            if own.posted.term == term {
                return Some(own);
            }
            slot += 1;
        }
    }

    /// The words of `other`'s name that this name has too, each with its idf.
    pub fn shared_words(&self, other: &Document) -> Vec<(u32, f32)> {
        let words = other.terms.iter().filter(|posted| posted.is_in_name());
        let shared =
            words.filter_map(|posted| self.find(posted.term).filter(|own| own.posted.is_in_name()));
        shared.map(|own| (own.posted.term, own.idf)).collect()
    }

    pub fn overlap(&self, other: &Document) -> Overlap {
        let (mut sums, mut shared) = (Overlap::default(), 0.0);
        // The places and the idf of the last shared word.
        let mut last = ([u8::MAX; 2], 0.0);
        for theirs in other.terms.iter() {
            let Some(&Own { posted: own, idf, leading }) = self.find(theirs.term) else { continue };
            let (square, strength) = (idf * idf, own.strength() * theirs.strength());
            sums.cosine += square * strength;
            if own.is_in_name() && theirs.is_in_name() {
                let places = [own.place, theirs.place];
                shared += idf;
                sums.name_cosine += square;
                sums.early_cosine += square * own.earliness() * theirs.earliness();
                sums.figure_cosine += if own.source() == Source::Figure { square } else { 0.0 };
                sums.rarest = sums.rarest.max(idf);
                sums.brand = sums.brand.max(idf * leading);
                if places == [0, 0] {
                    sums.first = idf;
                } else {
                    sums.rarest_later =
                        sums.rarest_later.max(if own.source() == Source::Word { idf } else { 0.0 });
                    sums.first_inside =
                        sums.first_inside.max(if places.contains(&0) { idf } else { 0.0 });
                }
                if places.map(|place| place.wrapping_sub(1)) == last.0 && places != [0, 0] {
                    sums.phrases += idf + last.1;
                }
                last = (places, idf);
            } else if own.source() == Source::Prefix {
                sums.prefix = sums.prefix.max(idf);
                sums.prefix_words = sums.prefix_words.max(own.place + 1);
            } else if own.source() == Source::Class || theirs.source() == Source::Class {
                sums.class_cosine += square * strength;
            } else {
                sums.values += idf * strength.sqrt();
            }
        }
        let (own, theirs) = (self.norms, other.norms);
        Overlap {
            cosine: sums.cosine / (own.whole * theirs.whole),
            class_cosine: sums.class_cosine / (own.whole * theirs.whole),
            name_cosine: sums.name_cosine / (own.name * theirs.name),
            figure_cosine: sums.figure_cosine / (own.name * theirs.name),
            early_cosine: sums.early_cosine / (own.early * theirs.early),
            coverage: [own, theirs].map(|norms| shared / norms.name_sum),
            length: theirs.name_sum,
            ..sums
        }
    }
}
