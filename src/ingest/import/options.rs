//! What the user says where a file does not speak for itself.

use super::cells::date::DateOrder;
use crate::data::number::DecimalMark;

/// What to do where a file does not speak for itself.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ImportOptions {
    /// The name of the source, in place of its path
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub source: Option<String>,
    /// What a table holds, where its header does not tell
    #[cfg_attr(feature = "cli", arg(long = "as", value_name = "KIND", ignore_case = true))]
    pub kind: Option<TableKind>,
    /// Read a field from this column, given by name or number; `FIELD=` reads it from none
    #[cfg_attr(feature = "cli", arg(long, value_name = "FIELD=COLUMN"))]
    pub map: Vec<String>,
    /// The class of a table's products; in an ontology, the class whose instances are products
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub class: Vec<String>,
    /// Leave out rows that cannot be read, with a warning, and load the rest
    #[cfg_attr(feature = "cli", arg(long))]
    pub skip_bad_rows: bool,
    /// How to read 01/02/2024, where no date in the column settles it
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub dates: Option<DateOrder>,
    /// How to read 1,234, where no number in the column settles it
    #[cfg_attr(feature = "cli", arg(long, value_name = "MARK"))]
    pub decimal: Option<DecimalMark>,
    /// What relative IRIs resolve against, in place of the file's own address
    #[cfg_attr(feature = "cli", arg(long, value_name = "IRI"))]
    pub base: Option<String>,
}

/// What a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TableKind {
    /// One product a row
    Products,
    /// Classes with their parents and needs
    Classes,
    /// What needs what
    Needs,
    /// One order line a row
    Orders,
    /// One order a row, with a product in each cell
    Baskets,
    /// Customers and their segments
    Customers,
    /// Compatibility rules
    #[cfg_attr(feature = "cli", value(alias = "compatibility"))]
    Rules,
    /// A UNSPSC code list
    Unspsc,
    /// Categories, as paths or with one column a level
    Taxonomy,
    /// Shopify's product export
    Shopify,
    /// Shopify's order export
    ShopifyOrders,
    /// WooCommerce's product export
    Woocommerce,
    /// Magento's product export
    Magento,
    /// A Google Merchant feed
    #[cfg_attr(feature = "cli", value(alias = "google"))]
    GoogleMerchant,
    /// Magento's related links, which become optional needs
    Related,
    /// Magento's cross-sell links, which become optional needs
    #[cfg_attr(feature = "cli", value(aliases = ["cross-sell", "cross-sells", "crosssells"]))]
    Crosssell,
    /// Magento's up-sell links, which state no need
    #[cfg_attr(feature = "cli", value(aliases = ["up-sell", "up-sells", "upsells"]))]
    Upsell,
}
