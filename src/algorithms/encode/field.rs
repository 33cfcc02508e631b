//! The things that products are compared by.

use bytemuck::{Pod, Zeroable};

use crate::data::catalogue::{Attribute, Catalogue, LookupError, Node, attribute_key};
use crate::data::rdf::iri;

/// The class, name, price or year of a product, or one of its attributes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct Field(pub u32);

/// Longer values are descriptions, which no reason quotes.
pub const MAX_QUOTE: usize = 48;

const BUILT_IN: [&str; 4] = ["class", "name", "price", "year"];

impl Field {
    pub const CLASS: Self = Self(0);
    pub const NAME: Self = Self(1);
    pub const PRICE: Self = Self(2);
    pub const YEAR: Self = Self(3);

    pub fn all(catalogue: &Catalogue) -> impl Iterator<Item = Self> + Clone + use<> {
        (0..(BUILT_IN.len() + catalogue.attribute_count()) as u32).map(Self)
    }

    pub fn of(attribute: Attribute) -> Self {
        Self(attribute.0 + BUILT_IN.len() as u32)
    }

    pub fn attribute(self) -> Option<Attribute> {
        self.0.checked_sub(BUILT_IN.len() as u32).map(Attribute)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn find(catalogue: &Catalogue, name: &str) -> Result<Self, LookupError> {
        if let Ok(attribute) = catalogue.find_attribute(name) {
            return Ok(Self::of(attribute));
        }
        let key = attribute_key(name);
        let key = if key == "category" { "class" } else { &key };
        let built_in = BUILT_IN.iter().position(|&held| held == key);
        built_in.map(|position| Self(position as u32)).ok_or_else(|| {
            let known = Self::all(catalogue).map(|field| field.name(catalogue));
            LookupError::unknown("attribute", name, known)
        })
    }

    pub fn name(self, catalogue: &Catalogue) -> &str {
        self.attribute().map_or_else(|| BUILT_IN[self.index()], |a| catalogue.attribute_name(a))
    }

    /// Whether a shopper may see the field.
    pub fn is_public(self, catalogue: &Catalogue) -> bool {
        self.attribute().is_none_or(|attribute| catalogue.is_public(attribute))
    }

    /// A product's value for people to read; empty when it has none.
    pub fn show(self, catalogue: &Catalogue, product: Node) -> String {
        match self.attribute() {
            Some(attribute) => {
                catalogue.shown_values(product, attribute).collect::<Vec<_>>().join(" | ")
            }
            None if self == Self::CLASS => {
                let classes = catalogue.parents(product).iter();
                classes.map(|&class| catalogue.name(class)).collect::<Vec<_>>().join(" | ")
            }
            None if self == Self::NAME => catalogue.name(product).into(),
            None if self == Self::PRICE => {
                catalogue.price(product).map(|price| price.to_string()).unwrap_or_default()
            }
            None => catalogue.year(product).map(|year| year.to_string()).unwrap_or_default(),
        }
    }
}

/// A product's name, unless it is only a table's id standing in for one.
pub fn given_name(catalogue: &Catalogue, product: Node) -> Option<std::borrow::Cow<'_, str>> {
    let row = catalogue.row(product);
    let has_own_iri =
        || catalogue.graph().terms.as_iri(row.id).is_some_and(|id| iri::minted_id(id).is_none());
    (row.name.present().is_some() || has_own_iri()).then(|| catalogue.name(product))
}
