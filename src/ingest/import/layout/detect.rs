//! Tells a table's format from its header or, where it has none, from the shape of its rows.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Field::{self, *};
use super::formats::{self, Format};
use super::{Layout, names, shops};
use crate::data::number::Number;
use crate::data::unspsc::UnspscCode;
use crate::ingest::import::cells::{is_missing, key};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::table::{Record, Table};
use crate::ingest::import::{ImportOptions, TableKind};

/// Those with a signature come first, in the order in which they are tried.
const FORMATS: [&Format; 18] = [
    &shops::SHOPIFY_ORDERS,
    &shops::SHOPIFY,
    &shops::MAGENTO,
    &shops::WOOCOMMERCE,
    &shops::GOOGLE_MERCHANT,
    &shops::LINKS,
    &formats::RULES,
    &shops::CROSS_SELLS,
    &shops::UP_SELLS,
    &formats::ORDERS,
    &formats::UNSPSC,
    &formats::NEEDS,
    &formats::CLASSES,
    &formats::CUSTOMERS,
    &formats::TAXONOMY,
    &formats::PRODUCTS,
    &formats::BASKETS,
    &formats::WIDE_UNSPSC,
];

/// Rows past the sample may have more levels than those in it.
const DEEPEST_LEVEL: usize = 16;

/// Whether some format knows a column of this name.
pub fn is_known_name(name: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let lists = FORMATS.iter().flat_map(|format| {
            format.fields.iter().map(|field| field.1).chain(format.signature.iter().copied())
        });
        lists
            .flat_map(str::split_ascii_whitespace)
            .map(|name| name.trim_start_matches('?'))
            .collect()
    });
    names::keys(name).iter().any(|key| {
        let numbered = key.trim_end_matches(|c: char| c.is_ascii_digit());
        KNOWN.contains(key.as_str()) || KNOWN.contains(format!("{numbered}#").as_str())
    })
}

pub fn layout(table: &Table, file_name: &str, options: &ImportOptions) -> Result<Layout> {
    let format = match options.kind {
        Some(TableKind::Unspsc) if is_wide_unspsc(table) => &formats::WIDE_UNSPSC,
        Some(kind) => {
            FORMATS.iter().find(|format| format.kind == kind).expect("a format of each kind")
        }
        None => detect(table, file_name, options)?,
    };
    let mut layout = Layout::new(format, table, options)?;
    if format.kind == TableKind::Unspsc && !table.heading.is_given && !layout.has(Id) {
        (layout.columns[Id as usize], layout.columns[Name as usize]) = (vec![0], vec![1]);
    }
    if format.kind == TableKind::Taxonomy
        && !table.heading.is_given
        && layout.lacks().is_some()
        && starts_with_ids(table)
    {
        layout.columns[Id as usize] = vec![0];
        layout.columns[Level as usize] = (1..layout.names.len().max(DEEPEST_LEVEL)).collect();
    }
    match layout.lacks() {
        Some(field) => Err(Fault::unrecognised(format!(
            "this looks like {}, but no column gives the {name}; add --map {name}=COLUMN ({})",
            format.title,
            layout.listed(),
            name = field.name(),
        ))),
        None => Ok(layout),
    }
}

fn is_signed(format: &Format, table: &Table) -> bool {
    let keys: Vec<_> = table.heading.names.iter().map(|name| names::keys(name)).collect();
    let is_there = |known: &&str| keys.iter().any(|keys| names::is_among(keys, known));
    // A table with needs is one of ours, whatever else it has.
    !format.signature.is_empty()
        && format.signature.iter().all(is_there)
        && !is_there(&"need needs")
}

fn detect(table: &Table, file_name: &str, options: &ImportOptions) -> Result<&'static Format> {
    if table.is_feed() {
        return Ok(&shops::GOOGLE_MERCHANT);
    }
    if !table.heading.is_given && options.map.is_empty() {
        return by_shape(table);
    }
    if is_wide_unspsc(table) {
        return Ok(&formats::WIDE_UNSPSC);
    }
    match FORMATS[..7].iter().find(|format| is_signed(format, table)) {
        Some(format) if format.kind == TableKind::Related => links(file_name),
        Some(format) => Ok(format),
        None => by_fields(table, options),
    }
}

fn links(file_name: &str) -> Result<&'static Format> {
    let named = [
        ("upsell", &shops::UP_SELLS),
        ("crosssell", &shops::CROSS_SELLS),
        ("related", &shops::LINKS),
    ];
    let name = key(file_name);
    match named.iter().filter(|kind| name.contains(kind.0)).collect::<Vec<_>>()[..] {
        [kind] => Ok(kind.1),
        _ => Err(Fault::unrecognised(
            "these are Magento links, but the file's name does not say of which kind; \
             add --as related, --as crosssell or --as upsell",
        )),
    }
}

fn by_fields(table: &Table, options: &ImportOptions) -> Result<&'static Format> {
    let fits = |format, test: &dyn Fn(&Layout) -> bool| {
        Layout::new(format, table, options).is_ok_and(|layout| test(&layout))
    };
    let any = |layout: &Layout, fields: &[Field]| fields.iter().any(|&field| layout.has(field));
    let spare = |layout: &Layout| {
        let is_named = |&at: &usize| !table.heading.names[at].is_empty();
        let unused = (0..layout.names.len()).filter(|&at| layout.field_of(at).is_none());
        unused.filter(is_named).map(|at| layout.keys[at].clone()).collect::<Vec<_>>()
    };
    let is_sold = fits(&formats::PRODUCTS, &|products| {
        any(products, &[Price, Stock, Availability, Sku])
            || products.column_named("sku productid brand").is_some()
    });
    let is_filed = fits(&formats::PRODUCTS, &|products| any(products, &[Category, Level]));
    let is_orders = |orders: &Layout| {
        let has_buyer = any(orders, &[CustomerId, Contact]);
        // A catalogue may have a column "order" that sorts it.
        let is_sorted = orders.columns(OrderId).iter().all(|&at| orders.keys[at][0] == "order")
            && orders.column_named("id name title").is_some();
        orders.has(OrderId) && (has_buyer || !is_sorted)
            || orders.has(CustomerId) && any(orders, &[ProductId, Products, Quantity])
            || has_buyer && any(orders, &[ProductId, Products, Name]) && orders.has(Date)
    };
    let is_unspsc = |list: &Layout| {
        list.columns(Id).iter().any(|&at| holds_codes(table, at))
            && spare(list)
                .iter()
                .all(|keys| names::is_among(keys, "level* type version synonym* acronym id"))
    };
    let is_needs = |needs: &Layout| {
        let is_detailed = any(needs, &[Optional, MetBy]) && !is_sold;
        needs.lacks().is_none() && (is_detailed || spare(needs).is_empty())
    };
    let is_customers = |customers: &Layout| {
        customers.has(CustomerId)
            || !is_sold && !is_filed && any(customers, &[Contact])
            || !is_sold && !is_filed && customers.column_named("*segment customer*").is_some()
    };
    let is_taxonomy = |taxonomy: &Layout| {
        let names_category =
            taxonomy.column_named("path categorypath fullpath categoryid").is_some();
        spare(taxonomy).is_empty()
            && taxonomy.lacks().is_none()
            && (names_category || !taxonomy.has(Id))
    };
    let is_baskets =
        |baskets: &Layout| baskets.columns(Item).len() >= baskets.names.len().max(3) - 1;
    Ok(if fits(&formats::BASKETS, &is_baskets) {
        &formats::BASKETS
    } else if fits(&formats::ORDERS, &is_orders) {
        &formats::ORDERS
    } else if fits(&formats::UNSPSC, &is_unspsc) {
        &formats::UNSPSC
    } else if fits(&formats::NEEDS, &is_needs) {
        &formats::NEEDS
    } else if !is_sold && fits(&formats::CLASSES, &|classes| classes.has(IsA)) {
        &formats::CLASSES
    } else if fits(&formats::CUSTOMERS, &is_customers) {
        &formats::CUSTOMERS
    } else if fits(&formats::TAXONOMY, &is_taxonomy) {
        &formats::TAXONOMY
    } else {
        let products = Layout::new(&formats::PRODUCTS, table, options)?;
        if !any(&products, &[Id, Name, Price, Category, Level]) && !is_numeric(table) {
            return Err(Fault::unrecognised(format!(
                "no column is known by its name; add --map id=COLUMN or --map name=COLUMN for \
                 products, or --as KIND ({})",
                products.listed()
            )));
        }
        &formats::PRODUCTS
    })
}

fn by_shape(table: &Table) -> Result<&'static Format> {
    let extents = || table.sample.iter().map(Record::extent);
    let is_ragged = extents().min() != extents().max();
    let has_gaps = table.sample.iter().any(|row| row.filled().count() < row.extent());
    let cells = || table.sample.iter().flat_map(Record::filled);
    // Products recur in baskets, and phrases do not in prose.
    let recurs = cells().collect::<FxHashSet<_>>().len() < cells().count();
    let is_item = |cell: &str| {
        cell.len() < 120 && (cell.parse::<u64>().is_ok() || cell.parse::<f64>().is_err())
    };
    if extents().all(|extent| extent == 2) && holds_codes(table, 0) && !is_numeric(table) {
        Ok(&formats::UNSPSC)
    } else if is_ragged && starts_with_ids(table) && are_levels(table) {
        Ok(&formats::TAXONOMY)
    } else if is_ragged && !has_gaps && cells().all(is_item) && recurs && !starts_with_ids(table) {
        Ok(&formats::BASKETS)
    } else if is_numeric(table) {
        Ok(&formats::PRODUCTS)
    } else {
        Err(Fault::unrecognised(
            "the table has no header, so its columns mean nothing; add a header row, or --as KIND \
             with --map FIELD=NUMBER for each column, or --as baskets if each line is an order",
        ))
    }
}

/// Whether the first cell is a number and the second is not, which no list of items has throughout.
fn starts_with_ids(table: &Table) -> bool {
    let is_number = |cell: &str| cell.parse::<u64>().is_ok();
    table.sample.iter().all(|row| is_number(row.get(0)) && !is_number(row.get(1)))
}

/// Whether the cells after each id go one step beyond those of another row, as in Google's workbook.
fn are_levels(table: &Table) -> bool {
    let paths: Vec<Vec<_>> =
        table.sample.iter().map(|row| row.filled().skip(1).collect()).collect();
    let is_listed = |above: &[&str]| above.is_empty() || paths.iter().any(|path| path == above);
    paths.iter().all(|path| path.split_last().is_some_and(|(_, above)| is_listed(above)))
}

/// Whether most columns hold nothing but numbers.
fn is_numeric(table: &Table) -> bool {
    let is_number = |cell: &str| is_missing(cell) || Number::parse(cell).is_some();
    let width = table.heading.names.len();
    let numeric = (0..width).filter(|&at| table.sample.iter().all(|row| is_number(row.get(at))));
    numeric.count() * 2 > width
}

fn holds_codes(table: &Table, column: usize) -> bool {
    // The UN's export starts with groups named by letters.
    let cells = || table.sample.iter().map(|row| row.get(column)).filter(|cell| cell.len() > 1);
    let codes = cells().filter(|cell| UnspscCode::parse(cell.trim_end_matches(".0")).is_some());
    codes.count() * 2 > cells().count()
}

fn is_wide_unspsc(table: &Table) -> bool {
    let is_level =
        |name: &String| names::is_among(&names::keys(name), formats::WIDE_UNSPSC.signature[0]);
    let is_priced = |name: &String| names::is_among(&names::keys(name), "price sku productid");
    let mut names = table.heading.names.iter().enumerate();
    is_signed(&formats::WIDE_UNSPSC, table)
        && !table.heading.names.iter().any(is_priced)
        && names.any(|(at, name)| is_level(name) && holds_codes(table, at))
}
