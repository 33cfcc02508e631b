//! Writing products and stock.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Engine, Error, Written, checked_id, checked_price, invalid, lasting_name};
use crate::data::catalogue::{Catalogue, Flags, Prefer};
use crate::data::edit::{Edit, Field, NeedState};
use crate::data::field::FieldError;
use crate::data::money::Money;
use crate::data::rdf::iri;
use crate::data::wire;

/// A new product, or changes to one. What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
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

impl ProductWrite {
    fn fields(&self) -> Result<Vec<Field>, FieldError> {
        let mut fields = Vec::from_iter(self.name.clone().map(Field::Name));
        if let Some(cells) = &self.category {
            let cells = cells.iter().map(|cell| checked_id("category", cell).map(String::from));
            let cells: Vec<_> = cells.collect::<Result<_, _>>()?;
            if cells.is_empty() {
                return Err(invalid(
                    "category",
                    "the list is empty; name a class, or leave it out",
                ));
            }
            fields.push(Field::Categories(cells));
        }
        fields.extend(checked_price("price", self.price)?.map(Field::Price));
        fields.extend(self.stock.map(Field::Stock));
        fields.extend(self.year.map(Field::Year));
        fields.extend(self.hidden.map(Field::Hidden));
        for (name, value) in &self.attributes {
            let refusal = || {
                invalid(
                    "attributes",
                    format!("{name:?} must be text, a number, true or false, or a list of those"),
                )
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
            fields.push(Field::Attribute(checked_id("attributes", name)?.into(), values));
        }
        Ok(fields)
    }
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
                return Err(invalid("id", format!(
                    "{id:?} takes its price and stock from its variants; write to each, such as {example:?}"
                )).into());
            }
            _ => edits.push(edit(id, field.clone())),
        }
    }
    Ok(edits)
}

impl Engine {
    /// Adds a product, or changes the given fields of one. A field holds until a file changes it.
    pub fn put_product(&self, id: &str, product: &ProductWrite) -> Result<Written, Error> {
        let id = checked_id("id", id)?;
        if product.id.as_deref().is_some_and(|given| given.trim() != id) {
            return Err(invalid(
                "id",
                format!("it differs from {id:?}; a product's id cannot change"),
            )
            .into());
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
                .ok_or_else(|| invalid("id", format!("{product:?} is not a product")))?;
            product_edits(catalogue, &id, &[Field::Stock(stock)])
        })
    }
}
