//! The exports of shop systems.

use super::Field::*;
use super::formats::{Attributes, Format, PLAIN};
use crate::ingest::import::TableKind;

/// Both the header of Shopify's exports and that of its newer import template.
pub const SHOPIFY: Format = Format {
    kind: TableKind::Shopify,
    title: "Shopify products",
    signature: &["handle urlhandle", "option#value variantsku variantprice bodyhtml"],
    fields: &[
        (Id, "handle urlhandle"),
        (Name, "title"),
        (Description, "bodyhtml description"),
        (Category, "productcategory standardizedproducttype googleshoppinggoogleproductcategory"),
        (ProductType, "type customproducttype"),
        (Published, "published publishedononlinestore status"),
        (AttributeName, "option#name"),
        (AttributeValue, "option#value"),
        (Sku, "variantsku sku"),
        (Alias, "variantbarcode barcode"),
        (Tracked, "variantinventorytracker inventorytracker"),
        (Stock, "variantinventoryqty inventoryquantity"),
        (Backorders, "variantinventorypolicy continuesellingwhenoutofstock inventorypolicy"),
        (Price, "variantprice price"),
        (OptionalNeed, "complementaryproducts relatedproducts"),
    ],
    required: &[&[Id]],
    attributes: Attributes::Only(
        "vendor tags googleshoppinggender googleshoppingagegroup *productmetafieldsshopify* \
         *productmetafieldscustom*",
    ),
    public: "vendor googleshoppinggender googleshoppingagegroup *productmetafieldsshopify*",
    separators: &[',', ';'],
};

pub const SHOPIFY_ORDERS: Format = Format {
    kind: TableKind::ShopifyOrders,
    title: "Shopify orders",
    signature: &["name", "lineitemname", "lineitemquantity"],
    fields: &[
        (OrderId, "name"),
        (ProductId, "lineitemsku"),
        (Name, "lineitemname"),
        (Contact, "email"),
        (Quantity, "lineitemquantity"),
        (Price, "lineitemprice"),
        (Date, "createdat paidat"),
        (Status, "financialstatus"),
        (Cancelled, "cancelledat"),
    ],
    required: &[&[OrderId], &[ProductId, Name]],
    ..PLAIN
};

pub const WOOCOMMERCE: Format = Format {
    kind: TableKind::Woocommerce,
    title: "WooCommerce products",
    signature: &[
        "id sku",
        "visibilityincatalog visibilityincatalogue crosssells upsells regularprice",
        WOO_OWN,
    ],
    fields: &[
        (Id, "id"),
        (Sku, "sku"),
        (Alias, "gtinupceanorisbn"),
        (Name, "name"),
        (ProductType, "type"),
        (Description, "description shortdescription"),
        (Category, "categories"),
        (Published, "published visibilityincatalog visibilityincatalogue"),
        (Price, "regularprice"),
        (SalePrice, "saleprice"),
        (SaleFrom, "datesalepricestarts"),
        (SaleUntil, "datesalepriceends"),
        (Stock, "stock"),
        (Availability, "instock"),
        (Backorders, "backordersallowed"),
        (VariantOf, "parent"),
        (OptionalNeed, "crosssells"),
        (AttributeName, "attribute#name"),
        (AttributeValue, "attribute#value attribute#values"),
    ],
    required: &[&[Id, Sku, Name]],
    attributes: Attributes::Only("tags brands weight length width height"),
    public: "tags brands weight length width height",
    separators: &[','],
};

const WOO_OWN: &str = "visibilityincatalog visibilityincatalogue isfeatured backordersallowed \
    taxstatus attribute#name categories crosssells upsells";

/// The import layout, and that of the sample data, whose lists have a value on each line.
pub const MAGENTO: Format = Format {
    kind: TableKind::Magento,
    title: "Magento products",
    signature: &[
        "sku",
        "attributesetcode attributeset storeviewcode productonline configurablevariations \
         relatedskus crosssellskus upsellskus",
    ],
    fields: &[
        (Id, "sku"),
        (StoreView, "storeviewcode"),
        (Name, "name"),
        (ProductType, "producttype"),
        (Description, "description shortdescription"),
        (Category, "categories category"),
        (Published, "productonline status"),
        (Visibility, "visibility"),
        (Price, "price"),
        (SalePrice, "specialprice"),
        (SaleFrom, "specialpricefromdate"),
        (SaleUntil, "specialpricetodate"),
        (Stock, "qty"),
        (Availability, "isinstock"),
        (Backorders, "allowbackorders"),
        (Tracked, "managestock"),
        (TrackedByDefault, "useconfigmanagestock"),
        (Attributes, "additionalattributes"),
        (Variants, "configurablevariations"),
        (OptionalNeed, "relatedskus crosssellskus"),
    ],
    required: &[&[Id]],
    attributes: Attributes::AllBut(
        "attributeset* product* tax* url* meta* *image* *date *updatedat createdat display* map* \
         msrp* gift* custom* page* useconfig* *qty* notify* isdecimal* website* configurable* \
         bundle* associated* downloadable* upsell* *position shortdescription deferred* hidefrom*",
    ),
    public: "brand manufacturer color size",
    separators: &['\n', '|'],
};

pub const GOOGLE_MERCHANT: Format = Format {
    kind: TableKind::GoogleMerchant,
    title: "Google Merchant feed",
    signature: &["id", "title", "availability", "link imagelink", "price"],
    fields: &[
        (Id, "id"),
        (Alias, "gtin mpn"),
        (Name, "title structuredtitlecontent"),
        (Description, "description summary"),
        (Category, "googleproductcategory category"),
        (ProductType, "producttype"),
        (Price, "price"),
        (SalePrice, "saleprice"),
        (SaleFrom, "salepriceeffectivedate"),
        (Availability, "availability"),
        (Stock, "quantity sellongooglequantity"),
        (VariantOf, "itemgroupid"),
    ],
    required: &[&[Id]],
    attributes: Attributes::AllBut(
        "*link* guid shipping* tax* identifierexists *date updated published *destination* \
         customlabel# adwords* ads* promotionid installment* loyalty* costofgoodssold *handlingtime",
    ),
    public: "brand color colour size material pattern condition gender agegroup sizetype sizesystem",
    ..PLAIN
};

pub const LINKS: Format = Format {
    kind: TableKind::Related,
    title: "Magento related links",
    signature: &["sku", "linkedsku linkedskus"],
    fields: &[(Id, "sku"), (OptionalNeed, "linkedsku linkedskus")],
    required: &[&[Id], &[OptionalNeed]],
    separators: &['\n', ',', '|'],
    ..PLAIN
};

pub const CROSS_SELLS: Format =
    Format { kind: TableKind::Crosssell, title: "Magento cross-sell links", ..LINKS };

pub const UP_SELLS: Format = Format {
    kind: TableKind::Upsell,
    title: "Magento up-sell links, which state no need",
    ..LINKS
};
