//! Live writes. Each is durable when it returns, and the catalogue's count in the next answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Engine, Error, despite_damage, lock};
use crate::catalogue::{Catalogue, Flags, Node, Prefer, Treatment};
use crate::edit::{Edit, Field, NeedState};
use crate::money::Money;
use crate::rdf::iri;
use crate::source::{Line, Order, OrderedProduct, Orders};

use crate::wire;

const LONGEST_ID: usize = 500;
const LARGEST_BOOST: f64 = 1000.0;

/// A new product, or changes to one. What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProductWrite {
    /// If given, it must be the id that the product is written under.
    #[serde(deserialize_with = "wire::optional_id")]
    pub id: Option<String>,
    /// Its name.
    #[serde(deserialize_with = "wire::optional_id")]
    pub name: Option<String>,
    /// Its classes, each a class id, a UNSPSC code or a path with `>`. One may stand alone.
    #[serde(alias = "categories", alias = "classes", deserialize_with = "wire::optional_ids")]
    pub category: Option<Vec<String>>,
    /// Its price.
    pub price: Option<Money>,
    /// How many are in stock; at 0 it is not recommended.
    pub stock: Option<i32>,
    /// Its year of production.
    pub year: Option<i32>,
    /// Whether it is off show.
    pub hidden: Option<bool>,
    /// Classes and products that it needs, beside those that it already does.
    #[serde(alias = "needs", deserialize_with = "wire::ids")]
    pub need: Vec<String>,
    /// Attributes to set, each to a value or a list of values.
    pub attributes: BTreeMap<String, Value>,
}

/// A need to state or take back.
#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NeedWrite {
    /// The class or product that has the need.
    #[serde(deserialize_with = "wire::id")]
    pub from: String,
    /// The class or product that it needs.
    #[serde(deserialize_with = "wire::id")]
    pub to: String,
    /// `required` unless given.
    #[serde(default)]
    pub state: NeedState,
}

/// A merchant rule. A class or product has at most one.
#[derive(Clone, Debug, Deserialize, Serialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleWrite {
    /// The class or product.
    #[serde(deserialize_with = "wire::id")]
    pub target: String,
    /// What to do with it; none removes the rule.
    pub treatment: Option<Treatment>,
}

/// One order.
#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderWrite {
    /// An order that is sent again under the same id is stored once.
    #[serde(deserialize_with = "wire::id")]
    pub order_id: String,
    /// None for a guest.
    #[serde(default, deserialize_with = "wire::optional_id")]
    pub customer_id: Option<String>,
    /// When it was placed, such as `2027-01-31` or `2027-01-31T09:30:00Z`; now, unless given.
    pub date: Option<String>,
    /// What was bought.
    pub items: Vec<OrderItem>,
}

/// One line of an order.
#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderItem {
    /// It may be one that the catalogue lacks.
    #[serde(deserialize_with = "wire::id")]
    pub product_id: String,
    /// Above 0; 1 unless given.
    pub quantity: Option<f32>,
    /// Paid for one.
    pub price: Option<Money>,
}

/// A write that is durable.
#[derive(Clone, Copy, Debug, Serialize, utoipa::ToSchema)]
pub struct Written {
    /// The store's version with the write in it.
    pub version: i64,
    /// False for an order that was stored before.
    pub stored: bool,
}

fn checked_id<'a>(what: &str, id: &'a str) -> Result<&'a str, Error> {
    let is_sound = (1..=LONGEST_ID).contains(&id.trim().len()) && !id.contains(char::is_control);
    let refusal = || {
        Error::Refused(format!(
            "{what} must be 1 to {LONGEST_ID} bytes of text, with no control character"
        ))
    };
    is_sound.then(|| id.trim()).ok_or_else(refusal)
}

fn checked_price(price: Option<Money>) -> Result<Option<Money>, Error> {
    if price.is_some_and(|price| price.units() < 0) {
        Err(Error::refused("a price cannot be negative"))
    } else {
        Ok(price)
    }
}

/// A name that calls `node` in every later snapshot.
pub(super) fn lasting_name(catalogue: &Catalogue, node: Node) -> String {
    let id = catalogue.id(node);
    let is_unique = catalogue.candidates(&id, Prefer::Neither) == [node];
    if is_unique { id.into() } else { catalogue.text(catalogue.term(node)).into() }
}

/// The edits that give the product of this id these fields, making it if the catalogue lacks it.
fn product_edits(catalogue: &Catalogue, id: &str, fields: &[Field]) -> Result<Vec<Edit>, Error> {
    let edit = |id: &str, field| Edit::Product { id: id.into(), field };
    let (held, mut edits) = (catalogue.product_with_id(id), Vec::new());
    let is_described = fields.iter().any(|field| !matches!(field, Field::Stock(_)));
    if held.is_none_or(|held| is_described && catalogue.row(held).flags.has(Flags::UNLISTED)) {
        let name = held.map(|held| Field::Name(catalogue.name(held).into()));
        let price = held.and_then(|held| catalogue.price(held)).map(Field::Price);
        edits.extend(
            [Some(Field::Created), name, price].into_iter().flatten().map(|field| edit(id, field)),
        );
    }
    let variants = held.map_or(&[][..], |held| catalogue.variants(held));
    for field in fields {
        match (field, variants) {
            (Field::Stock(..=0), [_, ..]) | (Field::Stock(_) | Field::Price(_), [_]) => {
                edits.extend(
                    variants.iter().map(|&variant| edit(&catalogue.id(variant), field.clone())),
                );
            }
            (Field::Stock(_) | Field::Price(_), [first, ..]) => {
                let example = catalogue.id(*first);
                return Err(Error::Refused(format!(
                    "{id:?} takes its price and stock from its variants; write to each, such as {example:?}"
                )));
            }
            _ => edits.push(edit(id, field.clone())),
        }
    }
    Ok(edits)
}

impl ProductWrite {
    fn fields(&self) -> Result<Vec<Field>, Error> {
        let mut fields = Vec::from_iter(self.name.clone().map(Field::Name));
        if let Some(cells) = &self.category {
            let cells = cells.iter().map(|cell| checked_id("a category", cell).map(String::from));
            let cells: Vec<_> = cells.collect::<Result<_, _>>()?;
            if cells.is_empty() {
                return Err(Error::refused(
                    "category is an empty list; name a class, or leave it out",
                ));
            }
            fields.push(Field::Categories(cells));
        }
        fields.extend(checked_price(self.price)?.map(Field::Price));
        fields.extend(self.stock.map(Field::Stock));
        fields.extend(self.year.map(Field::Year));
        fields.extend(self.hidden.map(Field::Hidden));
        for (name, value) in &self.attributes {
            let refusal = || {
                Error::Refused(format!(
                    "the attribute {name:?} must be text, a number, true or false, or a list of those"
                ))
            };
            let text = |value: &Value| match value {
                Value::String(text) => Ok(text.clone()),
                Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
                _ => Err(refusal()),
            };
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let values: Vec<_> = values.iter().map(text).collect::<Result<_, _>>()?;
            if values.is_empty() {
                return Err(refusal());
            }
            fields.push(Field::Attribute(checked_id("an attribute's name", name)?.into(), values));
        }
        Ok(fields)
    }
}

impl OrderWrite {
    fn checked(&self) -> Result<Orders, Error> {
        if self.items.is_empty() {
            return Err(Error::refused("an order needs at least one item"));
        }
        let (mut products, mut lines) = (Vec::new(), Vec::new());
        let mut places = rustc_hash::FxHashMap::default();
        for item in &self.items {
            let (key, price) =
                (checked_id("product_id", &item.product_id)?, checked_price(item.price)?);
            let quantity = Some(item.quantity.unwrap_or(1.0))
                .filter(|quantity| *quantity > 0.0 && quantity.is_finite());
            let quantity = quantity
                .ok_or_else(|| Error::refused("a quantity must be above 0; leave returns out"))?;
            let product = *places.entry(key).or_insert_with(|| {
                products.push(OrderedProduct { key: key.into(), name: None, price });
                products.len() as u32 - 1
            });
            lines.push(Line { product, quantity, price });
        }
        let customer = self.customer_id.as_deref().filter(|id| !id.trim().is_empty());
        let order = Order {
            id: checked_id("order_id", &self.order_id)?.into(),
            customer: customer
                .map(|id| checked_id("customer_id", id).map(String::from))
                .transpose()?,
            time: Some(
                self.date
                    .as_deref()
                    .map_or_else(|| Ok(jiff::Timestamp::now()), parse_time)?
                    .as_second(),
            ),
            lines,
        };
        Ok(Orders { products, orders: vec![order] })
    }
}

pub(super) fn parse_time(text: &str) -> Result<jiff::Timestamp, Error> {
    let in_utc = |_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?);
    text.parse().or_else(in_utc).map_err(|_| {
        Error::Refused(format!("{text:?} is not a date; write it like 2027-01-31T09:30:00Z"))
    })
}

impl Engine {
    /// Adds a product, or changes the given fields of one. A later load of the product wins.
    pub fn put_product(&self, id: &str, product: &ProductWrite) -> Result<Written, Error> {
        let id = checked_id("a product's id", id)?;
        if product.id.as_deref().is_some_and(|given| given.trim() != id) {
            return Err(Error::Refused(format!(
                "the body's id differs from {id:?}; a product's id cannot change"
            )));
        }
        let fields = product.fields()?;
        self.edit(|catalogue| {
            let held = catalogue.product_with_id(id);
            let from = held.map_or_else(
                || iri::mint(iri::PRODUCT, id),
                |node| lasting_name(catalogue, catalogue.group(node)),
            );
            let need = |name: &String| {
                let to = lasting_name(
                    catalogue,
                    catalogue.group(catalogue.find_either(name, Prefer::Class)?),
                );
                Ok(Edit::Need { from: from.clone(), to, state: NeedState::Required })
            };
            let edits = product_edits(catalogue, id, &fields)?;
            edits.into_iter().map(Ok).chain(product.need.iter().map(need)).collect()
        })
    }

    /// Sets the stock of a product or variant that the catalogue has.
    pub fn set_stock(&self, product: &str, stock: i32) -> Result<Written, Error> {
        self.edit(|catalogue| {
            let id = catalogue.id(catalogue.find(product, Prefer::Product)?);
            catalogue
                .product_with_id(&id)
                .ok_or_else(|| Error::Refused(format!("{product:?} is not a product")))?;
            product_edits(catalogue, &id, &[Field::Stock(stock)])
        })
    }

    /// States or takes back needs, all or none.
    pub fn set_needs(&self, needs: &[NeedWrite]) -> Result<Written, Error> {
        self.edit(|catalogue| {
            let edit = |need: &NeedWrite| {
                let find = |name| {
                    catalogue.find_either(name, Prefer::Class).map(|node| catalogue.group(node))
                };
                let (from, to) = (find(&need.from)?, find(&need.to)?);
                if from == to && need.state != NeedState::Removed {
                    return Err(Error::Refused(format!(
                        "{} cannot need itself",
                        catalogue.name(from)
                    )));
                }
                let owner = catalogue
                    .lineage(from)
                    .into_iter()
                    .find(|&owner| catalogue.needs(owner).contains(&to));
                if let Some(owner) =
                    owner.filter(|&owner| owner != from && need.state == NeedState::Removed)
                {
                    let (from, owner) = (catalogue.describe(from), catalogue.describe(owner));
                    return Err(Error::Refused(format!(
                        "{from} inherits this need; remove it from {owner}"
                    )));
                }
                Ok(Edit::Need {
                    from: lasting_name(catalogue, from),
                    to: lasting_name(catalogue, to),
                    state: need.state,
                })
            };
            needs.iter().map(edit).collect()
        })
    }

    /// Pins, blocks or boosts a class or product, or removes its rule.
    pub fn set_rule(&self, rule: &RuleWrite) -> Result<Written, Error> {
        if matches!(rule.treatment, Some(Treatment::Boost(by)) if !(1.0 / LARGEST_BOOST..=LARGEST_BOOST).contains(&by))
        {
            return Err(Error::refused(
                "a boost is a factor from 0.001 to 1000; block a product to hide it",
            ));
        }
        let treatment = rule.treatment.filter(|&treatment| treatment != Treatment::Boost(1.0));
        self.edit(|catalogue| {
            let target = catalogue.find_either(&rule.target, Prefer::Product)?;
            if catalogue.group(target) != target {
                let product = catalogue.describe(catalogue.group(target));
                return Err(Error::Refused(format!(
                    "{:?} is a variant, and a rule covers a whole product; name {product}",
                    rule.target
                )));
            }
            Ok(vec![Edit::Rule { target: lasting_name(catalogue, target), treatment }])
        })
    }

    /// The merchant rules in force.
    pub fn rules(&self) -> Result<Vec<RuleWrite>, Error> {
        self.read(|view| {
            let rules = view.catalogue.merchant_rules().iter();
            let target = |node| lasting_name(&view.catalogue, node);
            Ok(rules
                .map(|rule| RuleWrite {
                    target: target(rule.target()),
                    treatment: Some(rule.treatment),
                })
                .collect())
        })
    }

    /// Stores an order. It reaches the statistics at the next [`Engine::checkpoint`].
    pub fn add_order(&self, order: &OrderWrite) -> Result<Written, Error> {
        let order = order.checked()?;
        let mut store = lock(&self.stored()?.store);
        let written = store.write(|record| {
            Ok(Written { stored: record.add_order(&order)?, version: record.head.version })
        })?;
        drop(store);
        self.show_writes()?;
        Ok(written)
    }

    fn edit(
        &self,
        edits: impl Fn(&Catalogue) -> Result<Vec<Edit>, Error>,
    ) -> Result<Written, Error> {
        let stored = self.stored()?;
        // The edits may name what another process has just added.
        self.show_writes()?;
        let edits = self.read(|view| edits(&view.catalogue))?;
        let version = lock(&stored.store)
            .write(|record| record.edit(&edits).map(|()| record.head.version))?;
        self.show_writes()?;
        Ok(Written { version, stored: true })
    }

    fn show_writes(&self) -> Result<(), Error> {
        let store = &self.stored()?.store;
        despite_damage(|| self.catch_up(&mut lock(store)), || self.mend())?;
        if self.view().is_whole { Ok(()) } else { self.checkpoint() }
    }
}
