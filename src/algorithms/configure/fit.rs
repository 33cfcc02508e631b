//! Whether products fit together. Recommenders and the search both ask here.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rules::{Rule, Rules, Test};
use crate::algorithms::encode::Value;
use crate::data::catalogue::{Catalogue, Node};

/// One product's values for one side of one rule.
#[derive(Clone)]
struct Side {
    rule: usize,
    is_right: bool,
    /// Sorted hashes of the values, for the tests that compare them.
    tokens: Vec<u64>,
    /// For the tests that order them: the amount, times the factor on the left, and its unit.
    amount: Option<(f64, &'static str)>,
}

/// All that the rules ask of one product.
#[derive(Clone, Default)]
pub struct Fit(Vec<Side>);

/// A product or variant, its group, and every class above it.
pub fn lineage(catalogue: &Catalogue, offer: Node) -> Vec<Node> {
    let mut lineage = catalogue.lineage(catalogue.group(offer));
    lineage.extend((lineage[0] != offer).then_some(offer));
    lineage
}

fn token(text: &str, rule: &Rule, is_right: bool) -> u64 {
    match Value::parse(text) {
        Value::Text(text) => xxh3_64(text.as_bytes()),
        Value::Number { amount, unit } => {
            let amount = if is_right { amount } else { amount * rule.factor + rule.plus };
            xxh3_64_with_seed(unit.as_bytes(), (amount + 0.0).to_bits())
        }
    }
}

impl Side {
    fn read(
        catalogue: &Catalogue,
        (number, rule): (usize, &Rule),
        is_right: bool,
        offer: Node,
        lineage: &[Node],
    ) -> Self {
        let source = if is_right { &rule.right } else { &rule.left };
        let mut side = Self { rule: number, is_right, tokens: Vec::new(), amount: None };
        match rule.test {
            Test::AtMost | Test::SumAtMost => {
                let factor = if is_right { 1.0 } else { rule.factor };
                // The search relies on a sum never falling as parts are added.
                let amount = source
                    .amount(catalogue, offer, rule.is_measure)
                    .filter(|amount| is_right || rule.test == Test::AtMost || amount.0 >= 0.0);
                side.amount = amount.map(|(amount, unit)| (amount * factor, unit));
            }
            // A link either way is a token that the two sides share.
            Test::Linked => {
                let tagged = |tag: bool| move |node: &Node| u64::from(node.0) << 1 | u64::from(tag);
                side.tokens.extend(source.links(catalogue, offer).iter().map(tagged(is_right)));
                side.tokens.extend(lineage.iter().map(tagged(!is_right)));
            }
            Test::Equals | Test::In => source.each(catalogue, offer, |text| {
                // RDF and live writes may hold a list in one text, and people write one with commas.
                let items = text
                    .split([';', '|'])
                    .flat_map(|item| item.split(", "))
                    .filter(|item| !Value::is_missing(item));
                match rule.test {
                    Test::In => side.tokens.extend(items.map(|item| token(item, rule, is_right))),
                    _ => side.tokens.push(token(text, rule, is_right)),
                }
            }),
        }
        side.tokens.sort_unstable();
        side
    }
}

impl Fit {
    pub fn of(catalogue: &Catalogue, rules: &[Rule], offer: Node, lineage: &[Node]) -> Self {
        let mut sides = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            let other = rule.other_class.filter(|_| rule.pool == number);
            for (class, is_right) in [(Some(rule.class), false), (other, true)] {
                if class.is_some_and(|class| lineage.contains(&Node(class))) {
                    sides.push(Side::read(catalogue, (number, rule), is_right, offer, lineage));
                }
            }
        }
        Self(sides)
    }

    /// The right sides that are constants, as if they were a part of every build.
    pub fn of_constants(catalogue: &Catalogue, rules: &[Rule]) -> Self {
        let constant = rules
            .iter()
            .enumerate()
            .filter(|(number, rule)| rule.other_class.is_none() && rule.pool == *number);
        Self(constant.map(|rule| Side::read(catalogue, rule, true, Node::NONE, &[])).collect())
    }

    /// Hashes all but the amounts.
    pub fn hash_kind(&self, hasher: &mut impl Hasher) {
        self.0.iter().for_each(|side| {
            (side.rule, side.is_right, &side.tokens, side.amount.map(|amount| amount.1))
                .hash(hasher)
        });
    }

    /// Whether this fits wherever `other`, which is of the same kind, does.
    pub fn is_as_easy_as(&self, other: &Self) -> bool {
        let amount = |side: &Side| side.amount.map(|amount| amount.0);
        self.0.iter().zip(&other.0).all(|(own, other)| {
            if own.is_right { amount(own) >= amount(other) } else { amount(own) <= amount(other) }
        })
    }

    pub fn lacks_value(&self, rules: &[Rule], pool: usize) -> bool {
        self.0.iter().any(|side| {
            rules[side.rule].pool == pool && side.tokens.is_empty() && side.amount.is_none()
        })
    }
}

/// A plain number is taken to be in the other's base unit.
fn comparable(a: &str, b: &str) -> bool {
    a.is_empty() || b.is_empty() || a == b
}

/// Allows for the rounding in a product such as 1.1 × 500.
fn is_at_most(amount: f64, limit: f64) -> bool {
    amount <= limit + limit.abs() * 1e-12
}

/// The rules in force. Its answers are the first rule of a pool.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub rules: &'a [Rule],
    pub constants: &'a Fit,
    /// The pools that are set aside.
    pub waived: &'a [usize],
}

impl Judge<'_> {
    /// A rule other than a sum that two different products break.
    pub fn clash(&self, a: &Fit, b: &Fit) -> Option<usize> {
        for own in &a.0 {
            let Some(other) =
                b.0.iter().find(|other| other.rule == own.rule && other.is_right != own.is_right)
            else {
                continue;
            };
            let (rule, (left, right)) =
                (&self.rules[own.rule], if own.is_right { (other, own) } else { (own, other) });
            let is_shared = |token| right.tokens.binary_search(token).is_ok();
            let holds = match rule.test {
                Test::Equals | Test::Linked => left.tokens.iter().any(is_shared),
                Test::In => !left.tokens.is_empty() && left.tokens.iter().all(is_shared),
                Test::AtMost => left.amount.zip(right.amount).is_some_and(|(left, right)| {
                    comparable(left.1, right.1) && is_at_most(left.0 + rule.plus, right.0)
                }),
                Test::SumAtMost => true,
            };
            if !holds && !self.waived.contains(&own.rule) {
                return Some(own.rule);
            }
        }
        None
    }

    /// A sum that `part` takes part in, and that it breaks together with `others`. Each comes with
    /// its quantity.
    pub fn overload<'f>(
        &self,
        part: (&'f Fit, u32),
        others: impl Iterator<Item = (&'f Fit, u32)> + Clone,
    ) -> Option<usize> {
        let sums = part
            .0
            .0
            .iter()
            .map(|side| &self.rules[side.rule])
            .filter(|rule| rule.test == Test::SumAtMost);
        sums.map(|rule| rule.pool).filter(|pool| !self.waived.contains(pool)).find(|&pool| {
            let sides = others
                .clone()
                .chain([part])
                .flat_map(|(fit, quantity)| fit.0.iter().map(move |side| (side, quantity)));
            let sides = sides.filter(|(side, _)| self.rules[side.rule].pool == pool);
            let holds = |(limit, unit): (f64, &str)| {
                let mut terms = sides.clone().filter(|(side, _)| !side.is_right);
                let load = terms.try_fold(self.rules[pool].plus, |load, (side, quantity)| {
                    side.amount
                        .filter(|amount| comparable(amount.1, unit))
                        .map(|amount| load + amount.0 * f64::from(quantity))
                });
                load.is_some_and(|load| is_at_most(load, limit))
            };
            let constant = self.constants.0.iter().filter(|side| side.rule == pool);
            sides
                .clone()
                .map(|side| side.0)
                .chain(constant)
                .any(|side| side.is_right && !side.amount.is_some_and(holds))
        })
    }
}

impl Rules {
    /// The rule that `candidate` (a product or variant) breaks together with the basket, in words.
    #[inline]
    pub fn conflict(
        &self,
        catalogue: &Catalogue,
        basket: &[Node],
        candidate: Node,
    ) -> Option<String> {
        if self.all().is_empty() { None } else { self.first_conflict(catalogue, basket, candidate) }
    }

    fn first_conflict(
        &self,
        catalogue: &Catalogue,
        basket: &[Node],
        candidate: Node,
    ) -> Option<String> {
        let rules = self.all();
        // A class has no values to compare.
        let fit = |item| {
            (!catalogue.is_class(item))
                .then(|| (item, Fit::of(catalogue, rules, item, &lineage(catalogue, item))))
        };
        let (_, own) = fit(candidate).filter(|found| !found.1.0.is_empty())?;
        let held: Vec<_> = basket.iter().filter_map(|&item| fit(item)).collect();
        let constants = Fit::of_constants(catalogue, rules);
        let judge = Judge { rules, constants: &constants, waived: &[] };
        let with_item =
            held.iter().find_map(|(item, fit)| Some((judge.clash(&own, fit)?, Some(*item))));
        let otherwise = || {
            judge
                .clash(&own, &constants)
                .or_else(|| judge.overload((&own, 1), held.iter().map(|item| (&item.1, 1))))
        };
        let (rule, item) = with_item.or_else(|| Some((otherwise()?, None)))?;
        let mut words = format!("it breaks the rule \"{}\"", rules[rule].text());
        words.extend(item.map(|item| format!(" with {}", catalogue.name(item))));
        let involved = held
            .iter()
            .filter(|held| item.is_none_or(|item| item == held.0))
            .map(|held| (held.0, &held.1));
        let lacking = [(candidate, &own)]
            .into_iter()
            .chain(involved)
            .find(|(_, fit)| fit.lacks_value(rules, rule));
        words.extend(lacking.map(|(product, _)| {
            format!(", since {} has no value for it", catalogue.name(product))
        }));
        Some(words)
    }
}
