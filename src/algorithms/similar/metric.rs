//! How alike two products are, as a number and in words.

use rustc_hash::FxHashSet;

use crate::algorithms::encode::{
    Encoder, Feature, Field, MAX_QUOTE, Weights, differences, each_word,
};
use crate::data::catalogue::{Catalogue, Node};

/// How many fields or words a reason names on each side.
const NAMED: usize = 3;

/// The weighted distance between products. The class counts as much as all else together, since a
/// bag in a laptop's brand and colour is still no laptop.
pub struct Metric<'a> {
    pub(super) catalogue: &'a Catalogue,
    encoder: &'a Encoder,
    weights: Weights,
    total: f64,
}

impl<'a> Metric<'a> {
    pub fn new(catalogue: &'a Catalogue, encoder: &'a Encoder, mut weights: Weights) -> Self {
        weights.multiply(Field::CLASS, encoder.breadth());
        Self { catalogue, encoder, total: weights.total(encoder), weights }
    }

    pub fn vector(&self, product: Node) -> Vec<Feature> {
        self.weights.apply(self.encoder.encode(self.catalogue, product))
    }

    /// Distances that differ only by the order of their sums become equal.
    pub(super) fn rounded(distance: f64) -> f64 {
        f64::from(distance as f32)
    }

    /// From a squared distance: 1 for equal products, and about 1/3 for unrelated ones.
    pub fn score(&self, distance: f64) -> f64 {
        1.0 / (1.0 + distance / self.total)
    }

    /// What `found` has in common with `asked`, and where it differs most.
    pub fn compare(&self, asked: (Node, &[Feature]), found: (Node, &[Feature])) -> String {
        let (mut same, mut differing) = (Vec::new(), Vec::with_capacity(asked.1.len()));
        for (field, gap) in field_gaps(asked.1, found.1) {
            if gap < 1e-20 { same.push(field) } else { differing.push((field, gap)) }
        }

        let differs_in = |wanted| differing.iter().any(|held| held.0 == wanted);
        let mut parts = Vec::new();
        if !same.is_empty() {
            let values = same.iter().map(|&field| self.with_value(field, found.0));
            parts.push(format!("same {}", listing(values)));
        }
        if differs_in(Field::CLASS) {
            parts.extend(self.shared_class(asked.0, found.0));
        }
        if differs_in(Field::NAME) && same.len() < NAMED {
            parts.extend(self.shared_words(asked.0, found.0));
        }
        // Names nearly always differ, and the list shows them.
        differing.retain(|held| held.0 != Field::NAME);
        if !differing.is_empty() {
            let widest_first =
                |a: &(Field, f64), b: &(Field, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
            let named = differing.len().min(NAMED);
            differing.select_nth_unstable_by(named - 1, widest_first);
            differing[..named].sort_unstable_by(widest_first);
            let changes = differing.iter().map(|held| self.change(held.0, asked.0, found.0));
            parts.push(format!("differs in {}", listing(changes)));
        }
        if parts.is_empty() { "nothing in common is known".into() } else { parts.join("; ") }
    }

    fn is_quoted(&self, field: Field, value: &str) -> bool {
        value.len() <= MAX_QUOTE && !field.is_confidential(self.catalogue)
    }

    fn with_value(&self, field: Field, product: Node) -> String {
        let (name, value) = (field.name(self.catalogue), field.show(self.catalogue, product));
        let is_quoted = field != Field::NAME && self.is_quoted(field, &value);
        if is_quoted { format!("{name} ({})", value.trim()) } else { name.into() }
    }

    fn change(&self, field: Field, asked: Node, found: Node) -> String {
        let name = field.name(self.catalogue);
        let [old, new] = [asked, found].map(|product| field.show(self.catalogue, product));
        match (old.trim(), new.trim()) {
            (old, new)
                if !self.is_quoted(field, std::cmp::max_by_key(old, new, |text| text.len())) =>
            {
                name.into()
            }
            ("", new) => format!("{name} ({new}, not unknown)"),
            (old, "") => format!("{name} (unknown, not {old})"),
            (old, new) => format!("{name} ({new}, not {old})"),
        }
    }

    fn shared_class(&self, asked: Node, found: Node) -> Option<String> {
        let above = self.catalogue.lineage(asked);
        let class =
            self.catalogue.lineage(found).into_iter().find(|class| above.contains(class))?;
        Some(format!("both under {}", self.catalogue.name(class)))
    }

    fn shared_words(&self, asked: Node, found: Node) -> Option<String> {
        let (name, mut held, mut shared) =
            (self.catalogue.name(found), FxHashSet::default(), Vec::new());
        each_word(&self.catalogue.name(asked), |hash, _| held.extend([hash]));
        each_word(&name, |hash, word| shared.extend(held.remove(&hash).then_some(word)));
        let quoted = shared.iter().map(|word| format!("\"{word}\""));
        (!shared.is_empty()).then(|| format!("{} in both names", listing(quoted)))
    }
}

/// The squared distance in each field that either product has.
fn field_gaps(a: &[Feature], b: &[Feature]) -> impl Iterator<Item = (Field, f64)> {
    let mut gaps = Vec::<(Field, f64, bool)>::with_capacity(a.len());
    for Feature { dimension, value } in differences(a, b) {
        let (field, square, is_held) =
            (dimension.field(), value * value, !dimension.is_exception());
        match gaps.last_mut().filter(|last| last.0 == field) {
            Some(last) => *last = (field, last.1 + square, last.2 || is_held),
            None => gaps.push((field, square, is_held)),
        }
    }
    gaps.into_iter().filter(|gap| gap.2).map(|gap| (gap.0, gap.1))
}

/// "a, b, c and 4 more".
fn listing(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
