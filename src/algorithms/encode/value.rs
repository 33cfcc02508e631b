//! Values and units as they are compared, everywhere in the product.

/// A value as it is compared: "8GB" equals "8192 MB", and "LGA1700" equals "lga 1700".
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// In the base unit of its dimension; the unit is empty for a plain number. Always finite.
    Number { amount: f64, unit: &'static str },
    /// In lower case, without the spaces, hyphens and underscores that spellings differ by.
    Text(String),
}

impl Value {
    pub fn parse(text: &str) -> Self {
        match Quantity::parse(text) {
            Some(quantity) => Self::Number { amount: quantity.amount(), unit: quantity.unit },
            None => Self::Text(squeeze(text)),
        }
    }

    /// Whether `text` is one of the ways in which tables say that there is no value.
    pub fn is_missing(text: &str) -> bool {
        const BLANKS: [&str; 13] = [
            "",
            "-",
            "–",
            "?",
            "na",
            "n/a",
            "#n/a",
            "nan",
            "null",
            "inf",
            "-inf",
            "infinity",
            "-infinity",
        ];
        let text = text.trim();
        BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text))
    }
}

fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    let mut gap = false;
    for c in text.chars() {
        if c.is_whitespace() || matches!(c, '-' | '_' | '‐' | '‑' | '–') {
            gap = true;
            continue;
        }
        // "1-2" is not "12".
        if gap && c.is_ascii_digit() && squeezed.ends_with(|last: char| last.is_ascii_digit()) {
            squeezed.push('-');
        }
        squeezed.extend(c.to_lowercase());
        gap = false;
    }
    // The grade "A-" is not "A".
    if text.trim_end().ends_with('-') {
        squeezed.push('-');
    }
    match squeezed.as_str() {
        "true" => "yes".into(),
        "false" => "no".into(),
        _ => squeezed,
    }
}

/// A number with its unit, as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// The 1.37 of "1.37kg".
    pub written: f64,
    /// How many base units the written unit holds.
    pub factor: f64,
    /// The base unit; empty for a plain number.
    pub unit: &'static str,
}

/// Squares and sums of amounts below this stay finite.
const LARGEST: f64 = 1e100;

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(written) = text.parse() {
            return Self::new(written, "");
        }
        if let Some(rest) = text.strip_prefix(['$', '€', '£']) {
            return Self::new(number(rest.trim())?, &text[..text.len() - rest.len()]);
        }
        let in_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '-' | '+' | '−');
        let (digits, unit) = text.split_at(text.find(|c| !in_number(c)).unwrap_or(text.len()));
        // The hyphen of "15.6-inch".
        let digits = digits.strip_suffix('-').filter(|_| !unit.is_empty()).unwrap_or(digits);
        Self::new(number(digits)?, unit)
    }

    /// `None` for an unknown unit.
    pub(super) fn new(written: f64, unit: &str) -> Option<Self> {
        let (unit, factor) = if unit.is_empty() { ("", 1.0) } else { base_unit(unit)? };
        (written.abs() < LARGEST).then_some(Self { written, factor, unit })
    }

    /// In the base unit. Rounded to 14 digits, so that "1.1 m" and "110 cm" are the same double.
    pub fn amount(self) -> f64 {
        let amount = self.written * self.factor;
        if self.factor == 1.0 || (amount.fract() == 0.0 && amount.abs() < 1e14) {
            return amount;
        }
        format!("{amount:.13e}").parse().unwrap_or(amount)
    }
}

/// Reads "1,200.5", "1.200,5" and "1,5". A comma before exactly three digits groups thousands.
pub(super) fn number(digits: &str) -> Option<f64> {
    if let Some(rest) = digits.strip_prefix('−') {
        return rest.parse::<f64>().ok().map(|amount| -amount);
    }
    let Some((before, after)) = digits.rsplit_once(',') else { return digits.parse().ok() };
    let grouped = |whole: &str, mark: char| {
        let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
        let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
        groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3)
    };
    let whole = digits.split('.').next().unwrap_or(digits);
    if !before.contains('.') && grouped(whole, ',') {
        return digits.replace(',', "").parse().ok();
    }
    let is_decimal = if before.contains('.') {
        grouped(before, '.')
    } else {
        (1..=2).contains(&after.len()) || before.trim_start_matches('-') == "0"
    };
    is_decimal.then(|| format!("{}.{after}", before.replace('.', "")).parse().ok())?
}

/// The base unit of a written unit, and how many of those it holds.
fn base_unit(written: &str) -> Option<(&'static str, f64)> {
    let mut spelt = [0; 16];
    let mut length = 0;
    for byte in written.bytes().filter(|byte| !matches!(byte, b' ' | b'.')) {
        *spelt.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    let unit = str::from_utf8(&spelt[..length]).ok()?.trim();
    let singular = || unit.strip_suffix('s').filter(|stem| stem.len() > 1).and_then(known_unit);
    known_unit(unit).or_else(singular)
}

fn known_unit(unit: &str) -> Option<(&'static str, f64)> {
    const KIBI: f64 = 1024.0;
    Some(match unit {
        "byte" => ("GB", 1.0 / (KIBI * KIBI * KIBI)),
        "kb" | "kib" | "kilobyte" => ("GB", 1.0 / (KIBI * KIBI)),
        "mb" | "mib" | "megabyte" => ("GB", 1.0 / KIBI),
        "gb" | "gib" | "gigabyte" => ("GB", 1.0),
        "tb" | "tib" | "terabyte" => ("GB", KIBI),
        "hz" => ("MHz", 1e-6),
        "khz" => ("MHz", 1e-3),
        "mhz" | "mt/s" => ("MHz", 1.0),
        "ghz" => ("MHz", 1e3),
        "mg" => ("g", 1e-3),
        "g" | "gr" | "gram" => ("g", 1.0),
        "kg" | "kilo" | "kilogram" => ("g", 1e3),
        "oz" | "ounce" => ("g", 28.349_523_125),
        "lb" | "pound" => ("g", 453.592_37),
        "nm" => ("mm", 1e-6),
        "mm" | "millimetre" | "millimeter" => ("mm", 1.0),
        "cm" | "centimetre" | "centimeter" => ("mm", 10.0),
        "m" | "metre" | "meter" => ("mm", 1e3),
        "km" => ("mm", 1e6),
        "in" | "inch" | "inches" | "\"" | "''" | "″" | "”" => ("mm", 25.4),
        "ft" | "foot" | "feet" => ("mm", 304.8),
        "ml" => ("ml", 1.0),
        "cl" => ("ml", 10.0),
        "dl" => ("ml", 100.0),
        "l" | "ltr" | "litre" | "liter" => ("ml", 1e3),
        "floz" => ("ml", 29.573_529_562_5),
        "w" | "watt" => ("W", 1.0),
        "kw" => ("W", 1e3),
        "wh" => ("Wh", 1.0),
        "kwh" => ("Wh", 1e3),
        "mah" => ("mAh", 1.0),
        "ah" => ("mAh", 1e3),
        "mv" => ("V", 1e-3),
        "v" | "volt" => ("V", 1.0),
        "ma" => ("A", 1e-3),
        "a" | "amp" => ("A", 1.0),
        "ns" => ("s", 1e-9),
        "ms" => ("s", 1e-3),
        "sec" | "second" => ("s", 1.0),
        "min" | "minute" => ("s", 60.0),
        "h" | "hr" | "hour" => ("s", 3600.0),
        "day" => ("s", 86_400.0),
        "month" => ("months", 1.0),
        "yr" | "year" => ("months", 12.0),
        "mbps" | "mbit/s" => ("Mbps", 1.0),
        "gbps" | "gbit/s" => ("Mbps", 1e3),
        "mb/s" => ("MB/s", 1.0),
        "gb/s" => ("MB/s", 1e3),
        "rpm" => ("rpm", 1.0),
        "db" | "dba" => ("dB", 1.0),
        "dpi" => ("dpi", 1.0),
        "mp" | "megapixel" => ("MP", 1.0),
        "gsm" => ("gsm", 1.0),
        "kcal" => ("kcal", 1.0),
        "°c" => ("°C", 1.0),
        "%" => ("%", 1.0),
        "$" | "usd" => ("$", 1.0),
        "€" | "eur" => ("€", 1.0),
        "£" | "gbp" => ("£", 1.0),
        "pc" | "piece" | "pack" | "core" | "thread" | "slot" | "sheet" => ("", 1.0),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [
            ("8GB", "8192 MB"),
            ("1.37kg", "1370 g"),
            ("1,37 KG", "1370\u{a0}grams"),
            ("1.1 m", "110cm"),
            ("15.6-inch", "15.6\""),
            ("1,200.50", "1.200,5"),
            ("0,125", "1.25e-1"),
            ("2 lbs", "32 oz."),
            ("3.2 GHz", "3,200MHz"),
            ("$5", "5 USD"),
            ("−4", "-4.0"),
            ("8 cores", "8"),
            ("LGA1700", "lga 1700"),
            ("Micro-ATX", "micro atx"),
            ("TRUE", "Yes"),
        ] {
            assert_eq!(Value::parse(a), Value::parse(b), "{a} and {b}");
        }
    }

    #[test]
    fn different_values_stay_apart() {
        for (a, b) in [
            ("AM3+", "AM3"),
            ("1-2", "12"),
            ("8 GB", "8"),
            ("1 kg", "1 l"),
            ("A-", "A"),
            ("5,6000", "5.6"),
            ("1,2,3", "123"),
        ] {
            assert_ne!(Value::parse(a), Value::parse(b), "{a} and {b}");
        }
    }

    #[test]
    fn any_text_gives_a_finite_value_whatever_its_case_and_margins() {
        let pieces = [
            "0", "1", "23", "456", ".", ",", "-", "+", "−", "e", "e308", " ", "\u{a0}", "GB", "kg",
            "s", "$", "€", "\"", "NaN", "inf", "é", "İ", "猫", "\0", "/", "%",
        ];
        let mut random = Pcg64::seed_from_u64(1);
        for _ in 0..50_000 {
            let length = random.random_range(0..7);
            let text: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            let value = Value::parse(&text);
            if let Value::Number { amount, .. } = value {
                assert!(amount.is_finite(), "{text:?}");
            }
            assert_eq!(
                value,
                Value::parse(&format!(" {} ", text.to_ascii_uppercase())),
                "{text:?}"
            );
            super::super::words::each_word(&text, |_, word| assert!(!word.is_empty()));
        }
    }

    #[test]
    fn an_amount_is_the_same_in_a_smaller_unit_and_with_either_decimal_mark() {
        let units = [
            ("kg", "g", 1000),
            ("m", "cm", 100),
            ("TB", "GB", 1024),
            ("GB", "MB", 1024),
            ("GHz", "MHz", 1000),
            ("lb", "oz", 16),
            ("ft", "in", 12),
            ("l", "cl", 100),
            ("h", "min", 60),
            ("kWh", "Wh", 1000),
        ];
        let mut random = Pcg64::seed_from_u64(3);
        for _ in 0..20_000 {
            let &(large, small, ratio) = units.choose(&mut random).unwrap();
            let (mark, space) = (
                *[".", ","].choose(&mut random).unwrap(),
                *["", " ", "\u{a0}"].choose(&mut random).unwrap(),
            );
            let spell =
                |cents: u64, unit| format!("{}{mark}{:02}{space}{unit}", cents / 100, cents % 100);
            let cents = random.random_range(1..100_000);
            let (a, b) = (spell(cents, large), spell(cents * ratio, small));
            assert!(matches!(Value::parse(&a), Value::Number { .. }), "{a}");
            assert_eq!(Value::parse(&a), Value::parse(&b), "{a} and {b}");
            assert_ne!(Value::parse(&a), Value::parse(&spell(cents * ratio + 1, small)), "{a}");
        }
    }

    #[test]
    fn plain_numbers_are_read_exactly() {
        let mut random = Pcg64::seed_from_u64(2);
        for _ in 0..5000 {
            let amount = random.random_range(-1.0..1.0) * 10f64.powi(random.random_range(-30..30));
            for text in [format!("{amount}"), format!("{amount:e}")] {
                assert_eq!(Value::parse(&text), Value::Number { amount, unit: "" });
            }
        }
    }
}
