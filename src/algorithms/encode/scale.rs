//! What kind of values a field holds, and how its numbers are brought to one scale.

use bytemuck::{Pod, Zeroable};

use super::Field;
use super::value::{Quantity, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Ids, links, image addresses and fields with no values.
    Ignored,
    Number,
    /// Categories, sets and free text alike: a category is a text of one word.
    Words,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Scale {
    /// Base units in the unit that most values are written in. Numbers are held in that unit.
    factor: f64,
    /// Where a long tail starts to be read on a log scale; 0 for a linear scale.
    knee: f64,
    /// Of the numbers as they are.
    pub average: f64,
    /// On the scale, as is the deviation.
    mean: f64,
    deviation: f64,
    unit: [u8; 8],
    /// How many products have a value.
    pub holders: u32,
    kind: u32,
}

/// The share of a field's values that must be numbers of one dimension for it to be numeric.
const NUMERIC_SHARE: f64 = 0.8;
/// Skewness above which steps are ratios: 8 GB is as far from 16 as 32 is from 64.
const LONG_TAIL: f64 = 1.0;

fn unit_bytes(unit: &str) -> [u8; 8] {
    std::array::from_fn(|at| unit.as_bytes().get(at).copied().unwrap_or(0))
}

impl Scale {
    pub const fn of_kind(kind: Kind, holders: u32) -> Self {
        let (knee, average, mean, unit) = (0.0, 0.0, 0.0, [0; 8]);
        Self { kind: kind as u32, holders, factor: 1.0, deviation: 1.0, knee, average, mean, unit }
    }

    /// An attribute that a live write brought has no scale yet, and is compared as words.
    #[inline]
    pub fn among(scales: &[Self], field: Field) -> &Self {
        scales.get(field.index()).unwrap_or(const { &Self::of_kind(Kind::Words, 0) })
    }

    /// The scale of an attribute, from its distinct values and how often each occurs. `plain` is
    /// told the position and amount of each number that has no unit.
    pub fn fit(
        name: &str,
        values: &[(&str, u32)],
        holders: u32,
        mut plain: impl FnMut(usize, f64),
    ) -> Self {
        let total: u32 = values.iter().map(|value| value.1).sum();
        let links = values.iter().filter(|value| is_link(value.0)).map(|value| value.1);
        if links.sum::<u32>() * 2 >= total || is_bookkeeping(name) {
            return Self::of_kind(Kind::Ignored, 0);
        }
        if names_an_id(name) {
            // A brand's id is a category; a product's own id says nothing.
            let is_shared = values.len() * 2 <= total as usize;
            return Self::of_kind(if is_shared { Kind::Words } else { Kind::Ignored }, holders);
        }
        let parsed = values.iter().enumerate().filter_map(|(at, &(text, count))| {
            let quantity = Quantity::parse(text)?;
            if quantity.unit.is_empty() {
                plain(at, quantity.written);
            }
            Some((quantity, count))
        });
        let quantities: Vec<_> = parsed.collect();
        let mut scale = Self::of_kind(Kind::Number, holders);
        if let Some(usual) = usual_unit(&quantities) {
            (scale.unit, scale.factor) = (unit_bytes(usual.unit), usual.factor);
        }
        let converted = quantities.iter().filter_map(|&(q, n)| Some((scale.convert(q)?, n)));
        let numbers: Vec<_> = converted.collect();
        let numeric: u32 = numbers.iter().map(|number| number.1).sum();
        if f64::from(numeric) < NUMERIC_SHARE * f64::from(total) {
            return Self::of_kind(Kind::Words, holders);
        }
        scale.standardise(&numbers);
        scale
    }

    pub fn of_numbers(numbers: &[(f64, u32)]) -> Self {
        if numbers.is_empty() {
            return Self::of_kind(Kind::Ignored, 0);
        }
        let mut scale = Self::of_kind(Kind::Number, numbers.iter().map(|number| number.1).sum());
        scale.standardise(numbers);
        scale
    }

    fn standardise(&mut self, numbers: &[(f64, u32)]) {
        let (mut mean, mut deviation, skewness) = moments(numbers);
        self.average = mean;
        if skewness > LONG_TAIL && numbers.len() > 2 && numbers.iter().all(|n| n.0 >= 0.0) {
            let mut sizes: Vec<_> = numbers.iter().map(|number| number.0).collect();
            let median = *sizes.select_nth_unstable_by(numbers.len() / 2, f64::total_cmp).1;
            self.knee = (median / 20.0).max(1e-100);
            let bent: Vec<_> = numbers.iter().map(|&(x, n)| (self.bend(x), n)).collect();
            (mean, deviation, _) = moments(&bent);
        }
        self.mean = mean;
        // A constant still needs a scale, for the products that live writes bring.
        let is_constant = deviation <= mean.abs() * 1e-12;
        self.deviation = if is_constant { mean.abs().max(1.0) } else { deviation };
    }

    /// Logarithmic well above the knee, yet defined at and below zero.
    fn bend(&self, number: f64) -> f64 {
        if self.knee == 0.0 { number } else { (number / self.knee).asinh() }
    }

    pub fn kind(&self) -> Kind {
        [Kind::Ignored, Kind::Number, Kind::Words][self.kind as usize]
    }

    /// A value in the field's usual unit, which a bare number is taken to be in.
    pub fn read(&self, text: &str) -> Option<f64> {
        self.convert(Quantity::parse(text)?)
    }

    pub fn convert(&self, quantity: Quantity) -> Option<f64> {
        if quantity.unit.is_empty() {
            return Some(quantity.written);
        }
        let convert = || match quantity.factor == self.factor {
            true => quantity.written,
            false => quantity.amount() / self.factor,
        };
        (unit_bytes(quantity.unit) == self.unit).then(convert)
    }

    /// Standard deviations from the mean. The bound, which only a live write can reach, keeps
    /// squares finite in single precision.
    pub fn standard(&self, number: f64) -> f64 {
        ((self.bend(number) - self.mean) / self.deviation).clamp(-1e6, 1e6)
    }
}

/// A quantity in the unit that is written most often, bare numbers apart.
fn usual_unit(quantities: &[(Quantity, u32)]) -> Option<Quantity> {
    let mut units: Vec<(Quantity, u32)> = Vec::new();
    for &(quantity, count) in quantities.iter().filter(|held| !held.0.unit.is_empty()) {
        let same = |held: &&mut (Quantity, u32)| {
            held.0.unit == quantity.unit && held.0.factor == quantity.factor
        };
        match units.iter_mut().find(same) {
            Some(held) => held.1 += count,
            None => units.push((quantity, count)),
        }
    }
    units.into_iter().max_by_key(|unit| unit.1).map(|unit| unit.0)
}

/// Mean, standard deviation and skewness of counted numbers.
fn moments(numbers: &[(f64, u32)]) -> (f64, f64, f64) {
    let total: f64 = numbers.iter().map(|number| f64::from(number.1)).sum();
    let average = |of: &dyn Fn(f64) -> f64| {
        numbers.iter().map(|&(x, n)| of(x) * f64::from(n)).sum::<f64>() / total
    };
    let mean = average(&|x| x);
    let deviation = average(&|x| (x - mean).powi(2)).sqrt();
    (mean, deviation, average(&|x| ((x - mean) / deviation).powi(3)))
}

fn is_link(text: &str) -> bool {
    const IMAGES: [&str; 6] = ["jpg", "jpeg", "png", "gif", "webp", "svg"];
    let is_image = |(_, end): (&str, &str)| IMAGES.iter().any(|e| e.eq_ignore_ascii_case(end));
    ["http://", "https://", "www.", "//"].iter().any(|start| text.starts_with(start))
        || (!text.ends_with(|c: char| c.is_ascii_digit())
            && text.rsplit_once('.').is_some_and(is_image))
}

/// The words of an attribute's name, in lower case: "productID" has two.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn names_an_id(name: &str) -> bool {
    const IDS: [&str; 14] = [
        "id",
        "ids",
        "sku",
        "skus",
        "gtin",
        "ean",
        "upc",
        "isbn",
        "asin",
        "mpn",
        "barcode",
        "uuid",
        "slug",
        "identifier",
    ];
    name_words(name).last().is_some_and(|last| IDS.contains(&last.as_str()))
}

/// Links, and columns about the record and not the product.
fn is_bookkeeping(name: &str) -> bool {
    const WORDS: [&str; 7] =
        ["url", "urls", "permalink", "thumbnail", "unnamed", "created", "updated"];
    name_words(name).iter().any(|word| WORDS.contains(&word.as_str()))
}

/// Whether a value says anything.
pub(super) fn is_known(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) || !Value::is_missing(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(name: &str, values: &[&str]) -> Scale {
        let counted: Vec<_> = values.iter().map(|&value| (value, 1)).collect();
        Scale::fit(name, &counted, values.len() as u32, |_, _| ())
    }

    #[test]
    fn numbers_are_held_in_the_usual_unit() {
        let scale = fit("weight", &["1.5kg", "2 kg", "2500 g", "2"]);
        assert_eq!(scale.read("2500 g"), Some(2.5));
        assert_eq!(scale.read("3 GB"), None);
        // The mean is 2 and the variance 1/8.
        assert!((scale.standard(2.5) - 2f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn a_long_tail_is_read_in_ratios() {
        let scale = fit("ram", &["4", "6", "8", "12", "16", "32", "256"]);
        let step = |a, b| scale.standard(b) - scale.standard(a);
        assert!((step(8.0, 16.0) / step(32.0, 64.0) - 1.0).abs() < 0.01);
    }

    #[test]
    fn any_column_of_numbers_gets_finite_scores_in_their_order() {
        use rand::seq::IndexedRandom;
        use rand::{RngExt, SeedableRng};
        let amounts =
            ["0", "-0", "1", "1.5", "-7", "1e99", "-1e99", "1e-300", "5e-324", "0.1", "8192"];
        let mut random = rand_pcg::Pcg64::seed_from_u64(4);
        for _ in 0..5000 {
            let cell = |random: &mut rand_pcg::Pcg64| {
                format!(
                    "{}{}",
                    amounts.choose(random).unwrap(),
                    ["", "", "GB", " TB", "byte"].choose(random).unwrap()
                )
            };
            let cells: Vec<_> = (0..random.random_range(1..8)).map(|_| cell(&mut random)).collect();
            let scale = fit("size", &Vec::from_iter(cells.iter().map(String::as_str)));
            // The last stands for a live write, which the scale has not seen.
            let mut numbers: Vec<_> = cells
                .iter()
                .chain([&cell(&mut random)])
                .filter_map(|text| scale.read(text))
                .collect();
            numbers.sort_by(f64::total_cmp);
            let scores: Vec<_> = numbers.into_iter().map(|number| scale.standard(number)).collect();
            assert!(
                scores.is_sorted() && scores.iter().all(|score| score.is_finite()),
                "{cells:?}"
            );
        }
    }

    #[test]
    fn ids_and_links_are_no_attributes() {
        assert_eq!(fit("laptop_ID", &["1", "2", "3"]).kind(), Kind::Ignored);
        assert_eq!(fit("photo", &["a.JPG", "https://x.example/b"]).kind(), Kind::Ignored);
        assert_eq!(Scale::fit("brandId", &[("1", 5), ("2", 5)], 10, |_, _| ()).kind(), Kind::Words);
        assert_eq!(fit("acid", &["1", "2", "3"]).kind(), Kind::Number);
        assert_eq!(fit("size", &["S", "M", "42"]).kind(), Kind::Words);
    }
}
