//! One condition, such as `ram>=16GB`, `colour=red|blue` or `price<this`.

use std::cmp::Ordering;

use super::error::FilterError;
use crate::algorithms::encode::{Encoder, Field, Quantity, Scale, Value};
use crate::data::catalogue::{Attribute, Catalogue, Node, Viewer, fold};
use crate::data::money::Money;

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

/// The value that stands for that of the product which the list is about.
const THIS: &str = "this";

#[derive(Clone)]
struct Operand {
    folded: String,
    value: Value,
    quantity: Option<Quantity>,
}

impl Operand {
    fn new(text: &str) -> Self {
        Self { folded: fold(text), value: Value::parse(text), quantity: Quantity::parse(text) }
    }
}

#[derive(Clone)]
pub struct Condition {
    pub text: String,
    subject: Subject,
    test: Test,
    wanted: Vec<Operand>,
    /// Whether the values of the basket are wanted too.
    pub is_relative: bool,
    /// Of an attribute; it knows the unit that a plain number stands for.
    scale: Option<Scale>,
}

impl Condition {
    pub fn parse(
        catalogue: &Catalogue,
        encoder: &Encoder,
        text: &str,
        viewer: Viewer,
    ) -> Result<Self, FilterError> {
        let malformed = || FilterError::Condition(text.into());
        let signs = SIGNS.iter().filter_map(|&(sign, test)| Some((text.find(sign)?, sign, test)));
        let (at, sign, test) = signs.min_by_key(|found| found.0).ok_or_else(malformed)?;
        let (name, values) = (text[..at].trim(), text[at + sign.len()..].trim());
        if name.is_empty() || values.is_empty() {
            return Err(malformed());
        }
        let subject = match (catalogue.find_attribute_for(viewer, name), fold(name).as_str()) {
            (Ok(attribute), _) => Subject::Attribute(attribute),
            (_, "name") => Subject::Name,
            (_, "price") => Subject::Price,
            (_, "stock") if viewer == Viewer::Merchant => Subject::Stock,
            (_, "year") => Subject::Year,
            (Err(unknown), _) => return Err(unknown.into()),
        };
        let (relative, plain): (Vec<_>, Vec<_>) =
            values.split('|').map(str::trim).partition(|value| value.eq_ignore_ascii_case(THIS));
        let wanted: Vec<_> = plain.into_iter().map(Operand::new).collect();
        if matches!(test, Test::Orders(..)) && wanted.iter().any(|wanted| wanted.quantity.is_none())
        {
            return Err(FilterError::NotANumber(text.into()));
        }
        let scale = match subject {
            Subject::Attribute(attribute) => Some(*encoder.scale(Field::of(attribute))),
            _ => None,
        };
        Ok(Self {
            text: text.into(),
            subject,
            test,
            wanted,
            is_relative: !relative.is_empty(),
            scale,
        })
    }

    /// This condition with the values of `anchors` in the place of `this`.
    pub fn relative_to(&self, catalogue: &Catalogue, anchors: &[Node]) -> Self {
        let mut resolved = self.clone();
        for &anchor in anchors {
            self.any_value(catalogue, anchor, |value| {
                resolved.wanted.push(Operand::new(value));
                false
            });
        }
        resolved
    }

    /// A product with no value meets only `!=`.
    pub fn holds(&self, catalogue: &Catalogue, product: Node) -> bool {
        let matches = |text: &str| {
            let held = Operand::new(text);
            self.wanted.iter().any(|wanted| self.matches(&held, wanted))
        };
        self.any_value(catalogue, product, matches) != (self.test == Test::IsNot)
    }

    /// Whether `test` accepts a value of the subject. A variant takes from its group what it lacks.
    fn any_value(
        &self,
        catalogue: &Catalogue,
        product: Node,
        mut test: impl FnMut(&str) -> bool,
    ) -> bool {
        let group = catalogue.group(product);
        let number = match self.subject {
            Subject::Attribute(attribute) => {
                let has_own = catalogue.values(product, attribute).next().is_some();
                return catalogue
                    .shown_values(if has_own { product } else { group }, attribute)
                    .any(test);
            }
            Subject::Name => return test(&catalogue.name(product)) || test(&catalogue.name(group)),
            Subject::Price => offer_price(catalogue, product).map(|price| price.to_f64()),
            Subject::Stock => catalogue.row(product).stock().map(f64::from),
            Subject::Year => catalogue.year(product).or(catalogue.year(group)).map(f64::from),
        };
        number.is_some_and(|number| test(&number.to_string()))
    }

    fn matches(&self, held: &Operand, wanted: &Operand) -> bool {
        let order = || {
            let (held, wanted) = (held.quantity?, wanted.quantity?);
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
                order() == Some(Ordering::Equal) || held.value == wanted.value
            }
            Test::Contains => held.folded.contains(&wanted.folded),
            Test::Orders(way, or_equal) => {
                order().is_some_and(|found| found == way || (or_equal && found.is_eq()))
            }
        }
    }
}

/// The price of a variant, or else of its product, if it is in the shop's main currency.
pub fn offer_price(catalogue: &Catalogue, offer: Node) -> Option<Money> {
    let has_own = catalogue.price(offer).is_some();
    catalogue.comparable_price(if has_own { offer } else { catalogue.group(offer) })
}
