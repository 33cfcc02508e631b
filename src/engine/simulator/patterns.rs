//! The weighted patterns that a simulated shop is drawn from.

use crate::algorithms::encode::Quantity;
use crate::data::catalogue::attribute_key;
use crate::ingest::import::{self, ImportError, Input};

/// The table of patterns that is used unless another is given.
pub const BUILT_IN: &str = include_str!("patterns.csv");

/// One kind of product, and who buys it.
pub struct Pattern {
    pub segments: Vec<String>,
    pub weight: f64,
    pub category: String,
    /// Of a new product with the first of every choice.
    pub price: f64,
    /// For each attribute the values to choose from, cheapest first; none if it has no value.
    pub choices: Vec<Vec<String>>,
}

pub struct Patterns {
    pub attributes: Vec<String>,
    /// At least one.
    pub patterns: Vec<Pattern>,
}

const COLUMNS: [&str; 4] = ["segment", "weight", "category", "price"];
/// Columns of the products that the simulator fills itself.
const MADE: [&str; 4] = ["id", "name", "stock", "year"];

impl Patterns {
    pub fn read(input: &Input) -> Result<Self, ImportError> {
        let (header, rows) = import::plain_table(input, &COLUMNS)?;
        let fault = |line, cause: String| ImportError::Invalid { file: input.label(), line, cause };
        let keys: Vec<_> = header.iter().map(|name| attribute_key(name)).collect();
        let [segment, weight, category, price] = COLUMNS.map(|c| keys.iter().position(|k| k == c));
        if segment.is_none() || price.is_none() || rows.is_empty() {
            let cause = "patterns need the columns segment and price, and at least one row; \
                         the built-in ones, which `show_patterns` gives, are an example";
            return Err(fault(None, cause.into()));
        }
        if let Some(made) = keys.iter().find(|key| MADE.contains(&key.as_str())) {
            return Err(fault(None, format!("the simulator makes the column {made}; remove it")));
        }
        let is_attribute = |&at: &usize| !keys[at].is_empty() && !COLUMNS.contains(&&*keys[at]);
        let attributes: Vec<_> = (0..keys.len()).filter(is_attribute).collect();
        let pattern = |(line, cells): &(u32, Vec<String>)| {
            let cell =
                |at: Option<usize>| at.and_then(|at| cells.get(at)).map_or("", String::as_str);
            let amount = |name: &str, text: &str| {
                let digits = text.replace(char::is_whitespace, "");
                if digits
                    .split_once('.')
                    .is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3)
                {
                    let cause = format!(
                        "the point in the {name} {text:?} may group thousands or mark decimals; write it with two decimals or none"
                    );
                    return Err(fault(Some(*line), cause));
                }
                let read = Quantity::parse(&digits).map(|quantity| quantity.written);
                let cause =
                    format!("the {name} {text:?} is not a number above 0 and below a billion");
                read.filter(|&n| n > 0.0 && n < 1e9).ok_or_else(|| fault(Some(*line), cause))
            };
            if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                let cause = "the row has more cells than the header; separate choices with |";
                return Err(fault(Some(*line), cause.into()));
            }
            let segments = Some(choices(cell(segment))).filter(|named| !named.is_empty());
            Ok(Pattern {
                segments: segments
                    .ok_or_else(|| fault(Some(*line), "no segment is named".into()))?,
                weight: weight.map_or(Ok(1.0), |_| amount("weight", cell(weight)))?,
                category: cell(category).into(),
                price: amount("price", cell(price))?,
                choices: attributes.iter().map(|&at| choices(cell(Some(at)))).collect(),
            })
        };
        Ok(Self {
            patterns: rows.iter().map(pattern).collect::<Result<_, _>>()?,
            attributes: attributes.iter().map(|&at| header[at].clone()).collect(),
        })
    }
}

fn choices(cell: &str) -> Vec<String> {
    cell.split(['|', ';']).map(str::trim).filter(|c| !c.is_empty()).map(String::from).collect()
}
