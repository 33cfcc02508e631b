//! The search against a look at every set of parts, on small random shops given as tables.

use std::cell::Cell;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::data::progress::Progress;
use crate::{ConfigureRequest, Engine, Files, ImportOptions, Input, Money};

/// Class 0 is what is configured. Class 5 is a subclass of class 1.
const CLASSES: usize = 6;

struct Product {
    classes: Vec<usize>,
    price: Option<i64>,
    stock: u32,
    plug: Option<u32>,
    plugs: Vec<u32>,
    size: Option<u32>,
    merit: u32,
}

struct Need {
    from: usize,
    to: usize,
    quantity: u32,
    is_optional: bool,
    met_by: Option<usize>,
}

struct Rule {
    test: &'static str,
    class: usize,
    other: Option<usize>,
    factor: u32,
    plus: u32,
}

/// What a rule with no other class compares with.
const CONSTANT: u32 = 7;

struct Shop {
    products: Vec<Product>,
    needs: Vec<Need>,
    rules: Vec<Rule>,
}

impl Product {
    fn is_a(&self, class: usize) -> bool {
        self.classes.contains(&class) || class == 1 && self.classes.contains(&5)
    }
}

impl Shop {
    fn random(random: &mut Pcg64) -> Self {
        // A part that stands in is reached only through a need of its own, so the two are kept apart.
        let has_overlaps = random.random_bool(0.5);
        let product = |number: usize| Product {
            classes: [1 + number % 5]
                .into_iter()
                .chain(
                    (has_overlaps && random.random_bool(0.2))
                        .then(|| random.random_range(1..CLASSES)),
                )
                .collect(),
            price: random.random_bool(0.95).then(|| random.random_range(0..30)),
            stock: [0, 1, 5, 5, 5, 5, 5, 5][random.random_range(0..8)],
            plug: random.random_bool(0.95).then(|| random.random_range(0..2)),
            plugs: (0..2).filter(|_| random.random_bool(0.7)).collect(),
            size: random.random_bool(0.95).then(|| random.random_range(1..10)),
            merit: random.random_range(1..6),
        };
        let products = (0..12).map(product).collect();
        let mut needs = Vec::new();
        for (from, to) in (0..5).flat_map(|from| (1..CLASSES).map(move |to| (from, to))) {
            if (from, to) == (0, 1)
                || from != to
                    && (has_overlaps || to != 5)
                    && random.random_bool(if from == 0 { 0.4 } else { 0.15 })
            {
                let met_by = (!has_overlaps && to != 1 && random.random_bool(0.3)).then_some(5);
                needs.push(Need {
                    from,
                    to,
                    quantity: if random.random_bool(0.2) { 2 } else { 1 },
                    is_optional: to != 1 && random.random_bool(0.1),
                    met_by,
                });
            }
        }
        let count = random.random_range(0..5);
        let rule = |_| {
            let test = ["equals", "in", "at_most", "sum_at_most", "sum_at_most"]
                [random.random_range(0..5)];
            let is_numeric = test.ends_with("at_most");
            let other = (!is_numeric || random.random_bool(0.8)).then(|| random.random_range(2..4));
            let [factor, plus] =
                [1, 0].map(|usual| usual + u32::from(is_numeric && random.random_bool(0.2)));
            Rule { test, class: random.random_range(1..CLASSES), other, factor, plus }
        };
        Self { products, needs, rules: (0..count).map(rule).collect() }
    }

    fn tables(&self) -> [String; 4] {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let class = |class: usize| format!("c{class}");
        let mut products = "id,category,price,stock,plug,plugs,size,merit\n".to_owned();
        for (number, it) in self.products.iter().enumerate() {
            let classes = Vec::from_iter(it.classes.iter().copied().map(class)).join(";");
            let plugs =
                Vec::from_iter(it.plugs.iter().map(|plug| format!("type {plug}"))).join(";");
            let (plug, size) = (cell(it.plug.map(|plug| format!("Type{plug}"))), cell(it.size));
            writeln!(
                products,
                "p{number},{classes},{},{},{plug},{plugs},{size},{}",
                cell(it.price),
                it.stock,
                it.merit
            )
            .unwrap();
        }
        let mut needs = "id,need,quantity,optional,met_by\n".to_owned();
        for it in &self.needs {
            writeln!(
                needs,
                "c{},c{},{},{},{}",
                it.from,
                it.to,
                it.quantity,
                it.is_optional,
                cell(it.met_by.map(class))
            )
            .unwrap();
        }
        let mut rules =
            "class,attribute,test,other_class,other_attribute,factor,plus,value\n".to_owned();
        for it in &self.rules {
            let (left, right) = match it.test {
                "equals" => ("plug", "plug"),
                "in" => ("plug", "plugs"),
                _ => ("size", "size"),
            };
            let (other, right, value) = (
                cell(it.other.map(class)),
                cell(it.other.map(|_| right)),
                cell(it.other.is_none().then_some(CONSTANT)),
            );
            writeln!(
                rules,
                "c{},{left},{},{other},{right},{},{},{value}",
                it.class, it.test, it.factor, it.plus
            )
            .unwrap();
        }
        ["id,name,is-a\nc0,,\nc1,,\nc2,,\nc3,,\nc4,,\nc5,,c1\n".into(), products, needs, rules]
    }

    fn needs_of(&self, parts: &[usize]) -> impl Iterator<Item = &Need> {
        let is_raised = move |need: &&Need| {
            need.from == 0 || parts.iter().any(|&part| self.products[part].is_a(need.from))
        };
        self.needs.iter().filter(|need| !need.is_optional).filter(is_raised)
    }

    fn is_whole(&self, parts: &[usize]) -> bool {
        self.needs_of(parts).all(|need| {
            parts.iter().any(|&part| {
                [need.to]
                    .into_iter()
                    .chain(need.met_by)
                    .any(|class| self.products[part].is_a(class))
            })
        })
    }

    fn quantity(&self, parts: &[usize], part: usize) -> u32 {
        self.needs_of(parts)
            .filter(|need| self.products[part].is_a(need.to))
            .map(|need| need.quantity)
            .max()
            .unwrap_or(1)
    }

    fn obeys(&self, parts: &[usize], rule: &Rule) -> bool {
        let under =
            |class| parts.iter().copied().filter(move |&part| self.products[part].is_a(class));
        let others: Vec<_> =
            rule.other.map_or(vec![None], |class| under(class).map(Some).collect());
        others.into_iter().all(|other| {
            let right = other.map(|other| &self.products[other]);
            let is_within = |amount: Option<u32>| {
                amount
                    .zip(right.map_or(Some(CONSTANT), |right| right.size))
                    .is_some_and(|(amount, limit)| amount <= limit)
            };
            if rule.test == "sum_at_most" {
                let rows = self
                    .rules
                    .iter()
                    .filter(|row| (row.test, row.other) == (rule.test, rule.other));
                let load = |row: &Rule| {
                    under(row.class)
                        .map(|part| {
                            Some(
                                self.products[part].size? * row.factor * self.quantity(parts, part),
                            )
                        })
                        .chain([Some(row.plus)])
                        .sum::<Option<u32>>()
                };
                let is_idle =
                    other.is_none() && rows.clone().all(|row| under(row.class).next().is_none());
                return is_idle || is_within(rows.map(load).sum());
            }
            under(rule.class)
                .filter(|&part| Some(part) != other)
                .map(|part| &self.products[part])
                .all(|left| match rule.test {
                    "equals" => left.plug.is_some() && left.plug == right.unwrap().plug,
                    "in" => left.plug.is_some_and(|plug| right.unwrap().plugs.contains(&plug)),
                    _ => is_within(left.size.map(|size| size * rule.factor + rule.plus)),
                })
        })
    }

    /// Every build around `with`, as its parts and total.
    fn builds(&self, with: Option<usize>) -> Vec<(Vec<usize>, i64)> {
        let parts =
            |set: u32| Vec::from_iter((0..self.products.len()).filter(|part| set >> part & 1 == 1));
        let mut lean: Vec<u32> = Vec::new();
        for set in (0..1u32 << self.products.len())
            .filter(|set| with.is_none_or(|part| set >> part & 1 == 1))
        {
            if lean.iter().all(|smaller| smaller & set != *smaller) && self.is_whole(&parts(set)) {
                lean.push(set);
            }
        }
        let build = |parts: Vec<usize>| {
            let is_stocked = parts.iter().all(|&part| {
                Some(part) == with || self.products[part].stock >= self.quantity(&parts, part)
            });
            let is_wanted = parts.iter().all(|&part| {
                Some(part) == with
                    || self.needs_of(&parts).any(|need| {
                        self.products[part].is_a(need.to)
                            && !with.is_some_and(|with| self.products[with].is_a(need.to))
                    })
                    || self.needs.iter().all(|need| need.met_by.is_none())
            });
            let total = parts
                .iter()
                .map(|&part| {
                    Some(self.products[part].price? * i64::from(self.quantity(&parts, part)))
                })
                .sum::<Option<i64>>()?;
            (is_stocked && is_wanted && self.rules.iter().all(|rule| self.obeys(&parts, rule)))
                .then_some((parts, total))
        };
        lean.into_iter().map(parts).filter_map(build).collect()
    }
}

#[test]
fn the_search_agrees_with_trying_every_set_of_parts() {
    let (mut random, mut answered, mut refused) = (Pcg64::seed_from_u64(99), 0, 0);
    let mut cut_short = 0;
    for _ in 0..300 {
        let shop = Shop::random(&mut random);
        let tables = shop.tables();
        let input = |(name, text): (usize, &String)| Input::Bytes {
            name: format!("{name}.csv"),
            bytes: text.clone().into_bytes().into(),
        };
        let inputs: Vec<_> = tables.iter().enumerate().map(input).collect();
        let engine = Engine::from_files(
            Files::read_with(&inputs, &ImportOptions::default(), &Progress::default()).unwrap(),
        );
        let with = random.random_bool(0.3).then(|| random.random_range(0..shop.products.len()));
        let builds = shop.builds(with);
        for (sign, prefer) in [(0, None), (1, Some("merit")), (-1, Some("low:merit"))] {
            let budget = random.random_bool(0.6).then(|| random.random_range(10..90));
            let request = ConfigureRequest {
                id: "c0".into(),
                with: Vec::from_iter(with.map(|part| format!("p{part}"))),
                budget: budget.and_then(|budget| Money::from_f64(budget as f64)),
                prefer: Vec::from_iter(prefer.map(String::from)),
                ..ConfigureRequest::default()
            };
            let rank = |(parts, total): &(Vec<usize>, i64)| {
                (
                    -sign
                        * parts
                            .iter()
                            .map(|&part| i64::from(shop.products[part].merit))
                            .sum::<i64>(),
                    *total,
                )
            };
            let best = builds
                .iter()
                .filter(|build| budget.is_none_or(|budget| build.1 <= budget))
                .map(rank)
                .min();
            let answer = engine.configure(&request).unwrap();
            let context = format!("{}\n{request:?}\n{answer:?}", tables.join("\n"));
            let build = |items: &[crate::BuildItem], total: Money| {
                let mut parts: Vec<usize> =
                    items.iter().map(|item| item.id[1..].parse().unwrap()).collect();
                parts.sort_unstable();
                let build = (parts, total.to_f64() as i64);
                assert!(builds.contains(&build), "{build:?} is no build: {context}");
                build
            };
            assert_eq!(
                answer.total.map(|total| rank(&build(&answer.items, total))),
                best,
                "{context}"
            );
            answer
                .alternatives
                .iter()
                .for_each(|other| assert!(Some(rank(&build(&other.items, other.total))) >= best));
            if let (None, Some(cheapest)) = (best, builds.iter().map(|build| build.1).min()) {
                assert!(
                    answer.reason.unwrap().contains(&format!("total is {cheapest}.00")),
                    "{context}"
                );
            }
            // Wherever the time runs out, what the answer claims still holds.
            let top =
                shop.products.iter().map(|product| f64::from(product.merit)).fold(0.0, f64::max);
            for steps in [1, 3, 5] {
                let taken = Cell::new(0);
                let is_late = || taken.replace(taken.get() + 1) >= steps;
                let cut = engine.configure_until(&request, &is_late).unwrap();
                let found = cut.total.map(|total| rank(&build(&cut.items, total)));
                let context = format!("{context}\n{cut:?}");
                match found.zip(best) {
                    Some(_) if cut.optimal => assert_eq!(found, best, "{context}"),
                    Some((found, best)) => {
                        let behind = match prefer {
                            None => (found.1 - best.1) as f64,
                            Some(_) => (found.0 - best.0) as f64 / top,
                        };
                        assert!(behind <= cut.gap.unwrap() + 1e-6, "{context}");
                        assert!(cut.notes.iter().any(|note| note.contains("time limit cut")));
                        cut_short += usize::from(behind > 0.0);
                    }
                    None if best.is_some() => {
                        assert!(cut.reason.unwrap().contains("cut short"), "{context}")
                    }
                    None => assert!(found.is_none(), "{context}"),
                }
            }
            *if best.is_some() { &mut answered } else { &mut refused } += 1;
        }
    }
    assert!(answered > 200 && refused > 100, "{answered} answered and {refused} refused");
    assert!(cut_short > 0, "no search was cut before its best build");
}
