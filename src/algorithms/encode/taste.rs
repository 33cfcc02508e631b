//! How well a product suits a basket or a customer, whatever its class.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::scale::is_known;
use super::words::each_word;
use super::{Dimension, Encoder, Feature, Field, MAX_QUOTE, Value};
use crate::data::catalogue::{Catalogue, Node};

/// The mean vector of some products. Price and year are left out: they don't compare across
/// classes, and a dear laptop is no wish for the dearest bag.
pub struct Taste<'a> {
    encoder: &'a Encoder,
    catalogue: &'a Catalogue,
    products: Vec<Node>,
    sums: FxHashMap<Dimension, f64>,
    /// How many of the products have each field.
    holders: BTreeMap<Field, u32>,
}

impl Encoder {
    /// What `products` (a basket, or a customer's purchases) have in common.
    pub fn taste<'a>(&'a self, catalogue: &'a Catalogue, products: &[Node]) -> Taste<'a> {
        let (mut sums, mut holders) = (FxHashMap::default(), BTreeMap::new());
        for &product in products {
            let own = self.traits(catalogue, product);
            // A variant has its own colour, and its group's brand.
            let group = catalogue.group(product);
            let mut inherited =
                if group == product { Vec::new() } else { self.traits(catalogue, group) };
            inherited.retain(|f| own.iter().all(|o| o.dimension.field() != f.dimension.field()));
            for features in by_field(&own).chain(by_field(&inherited)) {
                *holders.entry(features[0].dimension.field()).or_default() += 1;
                features.iter().for_each(|f| *sums.entry(f.dimension).or_default() += f.value);
            }
        }
        Taste { encoder: self, catalogue, products: products.to_vec(), sums, holders }
    }

    fn traits(&self, catalogue: &Catalogue, product: Node) -> Vec<Feature> {
        let mut features = Vec::with_capacity(16);
        self.push_name(catalogue, product, &mut features);
        self.push_attributes(catalogue, product, &mut features);
        self.standardise(&mut features);
        features
    }
}

fn by_field(features: &[Feature]) -> impl Iterator<Item = &[Feature]> {
    features.chunk_by(|a, b| a.dimension.field() == b.dimension.field())
}

impl Taste<'_> {
    /// In [0, 1], from attributes (colour, brand, size…) and not from classes.
    pub fn similarity(&self, product: Node) -> f32 {
        if self.holders.is_empty() {
            return 0.0;
        }
        let traits = self.encoder.traits(self.catalogue, product);
        let total = by_field(&traits).fold(0.0, |total, features| total + self.agreement(features));
        (total / self.holders.len() as f64).min(1.0) as f32
    }

    /// In [0, 1], for one field of a product.
    fn agreement(&self, features: &[Feature]) -> f64 {
        let Some(&holders) = self.holders.get(&features[0].dimension.field()) else { return 0.0 };
        let mean =
            |f: &Feature| self.sums.get(&f.dimension).map_or(0.0, |s| s / f64::from(holders));
        match features {
            [number] if number.dimension.is_number() => {
                (-(number.value - mean(number)).abs()).exp()
            }
            words => words.iter().map(|word| word.value * mean(word)).sum(),
        }
    }

    /// What `product` shares with the taste, such as "brand Acme", for a reason. Strongest first.
    pub fn shared(&self, product: Node) -> Vec<String> {
        let traits = self.encoder.traits(self.catalogue, product);
        let mut shared: Vec<_> = by_field(&traits)
            .map(|features| (self.agreement(features), features[0].dimension.field()))
            .filter(|&(agreement, _)| agreement > 0.0)
            .filter_map(|(agreement, field)| Some((agreement, self.shared_in(field, product)?)))
            .collect();
        shared.sort_by(|a, b| b.0.total_cmp(&a.0));
        shared.into_iter().map(|found| found.1).collect()
    }

    fn shared_in(&self, field: Field, product: Node) -> Option<String> {
        let catalogue = self.catalogue;
        let Some(attribute) = field.attribute() else { return self.shared_word(product) };
        let is_held = |text: &&str| {
            let value = Value::parse(text);
            let sources = self.products.iter().flat_map(|&p| [p, catalogue.group(p)]);
            sources.flat_map(|p| catalogue.values(p, attribute)).any(|v| Value::parse(v) == value)
        };
        let values = catalogue.values(product, attribute);
        let value =
            values.filter(|text| is_known(text) && text.len() <= MAX_QUOTE).find(is_held)?;
        Some(format!("{} {}", field.name(catalogue), value.trim()))
    }

    /// The rarest word of a product's name that the taste's names hold too.
    fn shared_word(&self, product: Node) -> Option<String> {
        let (name, mut words) = (self.catalogue.name(product), Vec::new());
        each_word(&name, |hash, word| words.push((Dimension::word(Field::NAME, hash), word)));
        words.retain(|word| word.1.len() > 2 && self.sums.contains_key(&word.0));
        let rarest = words.into_iter().min_by_key(|word| self.encoder.holders_of(word.0))?;
        Some(format!("\"{}\" in the name", rarest.1))
    }
}
