//! Link files: lists as the rows that a shop's product importer takes, changing nothing else.
//!
//! - WooCommerce writes a blank `SKU` over the product's own, so a file has `SKU` or `ID`, never both.
//! - Magento skips a position of 0, and only adds links until a cell says `__EMPTY__VALUE__`.
//! - Shopify needs the title, and replaces a product's variants unless their options are repeated.
//!
//! Not all of them take off the apostrophe that guards a spreadsheet from a formula, so a product
//! that would need one is left out.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::spreadsheet_text;
use crate::data::catalogue::{Catalogue, Node, Prefer};
use crate::data::rdf::vocab::{gw, schema};

/// The most that Shopify's Search & Discovery takes in either list.
const MAX_SHOPIFY_LINKS: usize = 10;
const SHOPIFY_OPTIONS: [&str; 9] = [
    "Option1 Name",
    "Option1 Value",
    "Option1 Linked To",
    "Option2 Name",
    "Option2 Value",
    "Option2 Linked To",
    "Option3 Name",
    "Option3 Value",
    "Option3 Linked To",
];

/// A shop system that imports link files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Complementary and related products, in the metafields of Search & Discovery.
    Shopify,
    /// Cross-sells and up-sells.
    Woocommerce,
    /// Cross-sells and up-sells, with their positions.
    Magento,
}

/// What a list's products are to the product that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// They go with it.
    CrossSell,
    /// They are like it.
    UpSell,
}

/// A variant's row in Shopify's export: the title, then the cells of [`SHOPIFY_OPTIONS`].
type ShopifyRow = [String; 10];

/// A product as the shop knows it.
#[derive(Default)]
struct Listing {
    /// What names it at the start of its row.
    key: Option<String>,
    /// What names it in another product's list.
    link: Option<String>,
    /// The links that the shop's export gave it: as written, and the id of the product so named.
    existing: Vec<(String, Option<String>)>,
    variants: Vec<ShopifyRow>,
}

/// Lays out the rows of one link file. [`Engine::link_file`](crate::Engine::link_file) makes one.
pub struct LinkFile {
    platform: Platform,
    header: Vec<&'static str>,
    /// The places in [`SHOPIFY_OPTIONS`] of those that the file has.
    options: Vec<usize>,
    listings: FxHashMap<String, Listing>,
    left_out: BTreeSet<String>,
}

fn is_plain(cell: &str) -> bool {
    spreadsheet_text(cell) == cell
}

/// The literals of a product's property from each source that states any, the latest source first.
fn by_source<'a>(catalogue: &'a Catalogue, product: Node, property: &str) -> Vec<Vec<&'a str>> {
    let graph = catalogue.graph();
    let Some(property) = graph.terms.find_iri(property) else { return Vec::new() };
    let positions = graph.positions(catalogue.term(product)).iter().map(|&at| at as usize);
    let stating = Vec::from_iter(positions.filter(|&at| graph.statement(at).predicate == property));
    let sources = stating.chunk_by(|&a, &b| graph.source_of(a) == graph.source_of(b)).rev();
    sources
        .map(|own| own.iter().map(|&at| catalogue.text(graph.statement(at).object)).collect())
        .collect()
}

fn latest<'a>(catalogue: &'a Catalogue, product: Node, property: &str) -> Vec<&'a str> {
    by_source(catalogue, product, property).into_iter().next().unwrap_or_default()
}

fn woocommerce_number(catalogue: &Catalogue, product: Node) -> Option<&str> {
    let aliases = by_source(catalogue, product, gw::ALIAS).into_iter().flatten();
    aliases
        .filter_map(|alias| alias.strip_prefix("id:"))
        .find(|number| number.parse::<u64>().is_ok())
}

/// The stated SKU or else the id, unless that is only WooCommerce's number.
fn sku(catalogue: &Catalogue, product: Node) -> Option<String> {
    let id = catalogue.id(product);
    let own = (woocommerce_number(catalogue, product) != Some(&id)).then(|| id.into_owned());
    latest(catalogue, product, schema::SKU)
        .first()
        .map(|&sku| sku.into())
        .or(own)
        .filter(|sku| is_plain(sku))
}

/// From the latest export that has the product's options, if any has, with the titled row first.
fn shopify_rows(catalogue: &Catalogue, product: Node) -> Vec<ShopifyRow> {
    let parse = |rows: Vec<&str>| {
        rows.into_iter().map(serde_json::from_str).collect::<Result<Vec<ShopifyRow>, _>>().ok()
    };
    let mut exports = Vec::from_iter(
        by_source(catalogue, product, gw::SHOPIFY_ROW).into_iter().filter_map(parse),
    );
    let title = exports.iter().flatten().map(|row| row[0].clone()).find(|title| !title.is_empty());
    exports.sort_by_key(|rows| rows.iter().any(|row| row[2].is_empty()));
    let (Some(title), Some(mut rows)) = (title, exports.into_iter().next()) else {
        return Vec::new();
    };
    rows.sort_by_key(|row| row[1].is_empty());
    rows.iter_mut().for_each(|row| row[0].clear());
    rows[0][0] = title;
    rows
}

impl LinkFile {
    /// `None` for Shopify, if none of the products is from its export.
    pub(crate) fn new(
        catalogue: &Catalogue,
        platform: Platform,
        relation: Relation,
    ) -> Option<Self> {
        let products = Vec::from_iter(catalogue.listed_products());
        let count =
            |has: &dyn Fn(Node) -> bool| products.iter().filter(|&&product| has(product)).count();
        // PHP takes "0" for empty, and the importer takes `id:` for a number.
        let woocommerce_sku =
            |product| sku(catalogue, product).filter(|sku| sku != "0" && !sku.starts_with("id:"));
        let by_number = platform == Platform::Woocommerce
            && count(&|product| woocommerce_number(catalogue, product).is_some())
                > count(&|product| woocommerce_sku(product).is_some());
        let listing = |product| {
            let mut variants = Vec::new();
            let (key, link) = match platform {
                Platform::Woocommerce => {
                    let (sku, number) =
                        (woocommerce_sku(product), woocommerce_number(catalogue, product));
                    let link =
                        sku.as_ref().filter(|_| !by_number).map(|sku| sku.replace(',', "\\,"));
                    (
                        if by_number { number.map(String::from) } else { sku },
                        link.or(number.map(|number| format!("id:{number}"))),
                    )
                }
                Platform::Magento => {
                    let sku = sku(catalogue, product);
                    (sku.clone(), sku.filter(|sku| !sku.contains(',')))
                }
                Platform::Shopify => {
                    variants = shopify_rows(catalogue, product);
                    let handle = (!variants.is_empty()).then(|| catalogue.id(product).into_owned());
                    (handle.clone(), handle.filter(|handle| is_plain(handle)))
                }
            };
            let named = |text: &str| {
                let known = catalogue.candidates(text, Prefer::Product).first().copied();
                let written = if platform == Platform::Woocommerce {
                    text.replace(',', "\\,")
                } else {
                    text.into()
                };
                (written, known.map(|node| catalogue.id(catalogue.group(node)).into()))
            };
            let property =
                if relation == Relation::CrossSell { gw::CROSS_SELL } else { gw::UPSELL };
            let existing = latest(catalogue, product, property).into_iter().map(named).collect();
            (catalogue.id(product).into_owned(), Listing { key, link, existing, variants })
        };
        let listings: FxHashMap<_, _> = products.iter().copied().map(listing).collect();

        let variants = || listings.values().flat_map(|listing| &listing.variants);
        let is_used = |&option: &usize| variants().any(|row| !row[option + 1].is_empty());
        let options = Vec::from_iter((0..SHOPIFY_OPTIONS.len()).filter(is_used));
        let header = match (platform, relation) {
            (Platform::Woocommerce, Relation::CrossSell) => {
                vec![if by_number { "ID" } else { "SKU" }, "Cross-sells"]
            }
            (Platform::Woocommerce, Relation::UpSell) => {
                vec![if by_number { "ID" } else { "SKU" }, "Upsells"]
            }
            (Platform::Magento, Relation::CrossSell) => {
                vec!["sku", "crosssell_skus", "crosssell_position"]
            }
            (Platform::Magento, Relation::UpSell) => vec!["sku", "upsell_skus", "upsell_position"],
            (Platform::Shopify, _) => {
                variants().next()?;
                let metafield = match relation {
                    Relation::CrossSell => {
                        "Complementary products (product.metafields.shopify--discovery--product_recommendation.complementary_products)"
                    }
                    Relation::UpSell => {
                        "Related products (product.metafields.shopify--discovery--product_recommendation.related_products)"
                    }
                };
                let options = options.iter().map(|&option| SHOPIFY_OPTIONS[option]);
                ["Handle", "Title"].into_iter().chain(options).chain([metafield]).collect()
            }
        };
        Some(Self { platform, header, options, listings, left_out: BTreeSet::new() })
    }

    /// The first row.
    pub fn header(&self) -> &[&'static str] {
        &self.header
    }

    /// The rows that link `product` to `items`, which are ids; none if there is nothing to link.
    /// With `keep_existing`, the links of the shop's export come first, and `items` fill up to `n`.
    pub fn linking<'a>(
        &mut self,
        product: &str,
        items: impl IntoIterator<Item = &'a str>,
        n: usize,
        keep_existing: bool,
    ) -> Vec<Vec<String>> {
        let existing = self
            .listings
            .get(product)
            .filter(|_| keep_existing)
            .map_or(&[][..], |listing| &listing.existing);
        let n = if self.platform == Platform::Shopify { n.min(MAX_SHOPIFY_LINKS) } else { n };
        let mut links = Vec::from_iter(existing.iter().map(|link| link.0.clone()));
        let mut has_items = false;
        for item in items {
            has_items = true;
            if links.len() >= n || existing.iter().any(|link| link.1.as_deref() == Some(item)) {
                continue;
            }
            match self.listings.get(item).and_then(|listing| listing.link.clone()) {
                Some(link) => links.push(link),
                None => drop(self.left_out.insert(item.into())),
            }
        }
        if has_items && !links.is_empty() { self.rows(product, &links) } else { Vec::new() }
    }

    /// The rows that take all links of this kind from `product`.
    pub fn clearing(&mut self, product: &str) -> Vec<Vec<String>> {
        self.rows(product, &[])
    }

    /// The ids of the products that a row or list had to do without, since the importer would have
    /// misread or harmed them.
    pub fn left_out(&self) -> impl ExactSizeIterator<Item = &str> {
        self.left_out.iter().map(String::as_str)
    }

    fn rows(&mut self, product: &str, links: &[String]) -> Vec<Vec<String>> {
        let lay_out = |listing: &Listing| {
            let key = listing.key.clone()?;
            let rows = match self.platform {
                Platform::Woocommerce => vec![vec![key, links.join(",")]],
                Platform::Magento if links.is_empty() => {
                    vec![vec![key, "__EMPTY__VALUE__".into(), String::new()]]
                }
                Platform::Magento => {
                    let positions =
                        Vec::from_iter((1..=links.len()).map(|position| position.to_string()));
                    vec![vec![key, links.join(","), positions.join(",")]]
                }
                Platform::Shopify => {
                    // A blank option would be taken as said, where the file has that column.
                    let count = if self.options.is_empty() { 1 } else { listing.variants.len() };
                    (self.options.is_empty()
                        || listing.variants.iter().all(|row| !row[2].is_empty()))
                    .then_some(())?;
                    let mut list = Some(links.join("; "));
                    let row = |variant: &ShopifyRow| {
                        let options =
                            self.options.iter().map(|&option| variant[option + 1].clone());
                        [key.clone(), variant[0].clone()]
                            .into_iter()
                            .chain(options)
                            .chain([list.take().unwrap_or_default()])
                            .collect()
                    };
                    listing.variants[..count].iter().map(row).collect()
                }
            };
            rows.iter().flatten().all(|cell| is_plain(cell)).then_some(rows)
        };
        let rows = self.listings.get(product).and_then(lay_out);
        self.left_out.extend(rows.is_none().then(|| product.into()));
        rows.unwrap_or_default()
    }
}
