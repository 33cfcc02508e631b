//! One `--where` condition, such as `ram>=16GB` or `colour=red|blue`.

use std::cmp::Ordering;

use super::FilterError;
use crate::algorithms::encode::{Encoder, Field, Quantity, Scale, Value};
use crate::data::catalogue::{Attribute, Catalogue, Node, fold};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Is,
    IsNot,
    Contains,
    /// Met by the given ordering, or by equality if the flag is set.
    Orders(Ordering, bool),
}

/// Longer signs first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Test); 8] = [
    ("!=", Test::IsNot),
    ("<=", Test::Orders(Ordering::Less, true)),
    (">=", Test::Orders(Ordering::Greater, true)),
    ("==", Test::Is),
    ("=", Test::Is),
    ("~", Test::Contains),
    ("<", Test::Orders(Ordering::Less, false)),
    (">", Test::Orders(Ordering::Greater, false)),
];

#[derive(Clone, Copy)]
enum Subject {
    Attribute(Attribute),
    Name,
    Price,
    Stock,
    Year,
}

struct Wanted {
    folded: String,
    value: Value,
    quantity: Option<Quantity>,
}

pub struct Condition {
    pub text: String,
    subject: Subject,
    test: Test,
    wanted: Vec<Wanted>,
    /// Of an attribute; it knows the unit that a plain number stands for.
    scale: Option<Scale>,
}

impl Condition {
    pub fn parse(
        catalogue: &Catalogue,
        encoder: &Encoder,
        text: &str,
    ) -> Result<Self, FilterError> {
        let malformed = || FilterError::Condition(text.into());
        let signs = SIGNS.iter().filter_map(|&(sign, test)| Some((text.find(sign)?, sign, test)));
        let (at, sign, test) = signs.min_by_key(|found| found.0).ok_or_else(malformed)?;
        let (name, values) = (text[..at].trim(), text[at + sign.len()..].trim());
        if name.is_empty() || values.is_empty() {
            return Err(malformed());
        }
        let subject = match (catalogue.find_attribute(name), fold(name).as_str()) {
            (Ok(attribute), _) => Subject::Attribute(attribute),
            (_, "name") => Subject::Name,
            (_, "price") => Subject::Price,
            (_, "stock") => Subject::Stock,
            (_, "year") => Subject::Year,
            (Err(unknown), _) => return Err(unknown.into()),
        };
        let wanted = |text| Wanted {
            folded: fold(text),
            value: Value::parse(text),
            quantity: Quantity::parse(text),
        };
        let wanted: Vec<_> = values.split('|').map(str::trim).map(wanted).collect();
        if matches!(test, Test::Orders(..)) && wanted.iter().any(|wanted| wanted.quantity.is_none())
        {
            return Err(FilterError::NotANumber(text.into()));
        }
        let scale = match subject {
            Subject::Attribute(attribute) => Some(*encoder.scale(Field::of(attribute))),
            _ => None,
        };
        Ok(Self { text: text.into(), subject, test, wanted, scale })
    }

    /// A product with no value meets only `!=`. A variant takes from its group what it lacks.
    pub fn holds(&self, catalogue: &Catalogue, product: Node) -> bool {
        let group = catalogue.group(product);
        let matches = |held: &str| self.wanted.iter().any(|wanted| self.matches(held, wanted));
        let number =
            |number: Option<f64>| number.is_some_and(|number| matches(&number.to_string()));
        let is_met = match self.subject {
            Subject::Attribute(attribute) => {
                let has_own = catalogue.values(product, attribute).next().is_some();
                catalogue.values(if has_own { product } else { group }, attribute).any(matches)
            }
            Subject::Name => matches(&catalogue.name(product)) || matches(&catalogue.name(group)),
            Subject::Price => {
                number(catalogue.price(product).or(catalogue.price(group)).map(|p| p.to_f64()))
            }
            Subject::Stock => number(catalogue.row(product).stock().map(f64::from)),
            Subject::Year => {
                number(catalogue.year(product).or(catalogue.year(group)).map(f64::from))
            }
        };
        is_met != (self.test == Test::IsNot)
    }

    fn matches(&self, held: &str, wanted: &Wanted) -> bool {
        let order = || {
            let (held, wanted) = (Quantity::parse(held)?, wanted.quantity?);
            // A plain number is in the attribute's usual unit; with none, it is taken as written.
            let usual = |number| self.scale.as_ref()?.convert(number);
            match held.unit.is_empty() || wanted.unit.is_empty() {
                true => {
                    let converted = usual(held).zip(usual(wanted));
                    let (held, wanted) = converted.unwrap_or((held.written, wanted.written));
                    held.partial_cmp(&wanted)
                }
                false => {
                    held.amount().partial_cmp(&wanted.amount()).filter(|_| held.unit == wanted.unit)
                }
            }
        };
        match self.test {
            Test::Is | Test::IsNot => {
                order() == Some(Ordering::Equal) || Value::parse(held) == wanted.value
            }
            Test::Contains => fold(held).contains(&wanted.folded),
            Test::Orders(way, or_equal) => {
                order().is_some_and(|found| found == way || (or_equal && found.is_eq()))
            }
        }
    }
}
