//! What a column can mean.

use clap::ValueEnum;

/// Each is named in `--map` as it is spelt here, in lower case with underscores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[cfg_attr(feature = "cli", value(rename_all = "snake_case"))]
pub enum Field {
    Id,
    Sku,
    Alias,
    Name,
    Description,
    Category,
    /// One step of a category's path.
    Level,
    Path,
    IsA,
    Need,
    OptionalNeed,
    Optional,
    MetBy,
    Price,
    SalePrice,
    SaleFrom,
    SaleUntil,
    Stock,
    Availability,
    Backorders,
    Tracked,
    /// Magento's sign that the shop's own setting decides whether stock is tracked.
    TrackedByDefault,
    Year,
    Published,
    Visibility,
    Hidden,
    VariantOf,
    Variants,
    ProductType,
    /// Magento's `name=value` list.
    Attributes,
    AttributeName,
    AttributeValue,
    StoreView,
    OrderId,
    ProductId,
    /// All the products of an order, in one cell.
    Products,
    /// One product of a basket.
    Item,
    CustomerId,
    /// Tells customers apart, but must not be stored.
    Contact,
    Quantity,
    Date,
    Status,
    Cancelled,
    Segment,
    Key,
    ParentKey,
    Class,
    Attribute,
    Test,
    OtherClass,
    OtherAttribute,
    Factor,
    Plus,
    Value,
}

impl Field {
    pub const COUNT: usize = Self::Value as usize + 1;

    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    /// Whether every column with a fitting name is read, and not just the best.
    pub fn takes_many(self) -> bool {
        use Field::*;
        matches!(
            self,
            Alias | Item | Level | OptionalNeed | Published | AttributeName | AttributeValue
        )
    }
}
