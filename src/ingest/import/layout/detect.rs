//! Tells a table's format from its header or, where it has none, from the shape of its rows.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Field::*;
use super::format::{FORMATS, Format, Mark};
use super::{Holds, Layout, Names, names};
use crate::data::number::Number;
use crate::data::unspsc::UnspscCode;
use crate::ingest::import::ImportOptions;
use crate::ingest::import::cells::{is_missing, key};
use crate::ingest::import::error::{Fault, Result};
use crate::ingest::import::table::{Record, Table};

/// Rows past the sample may have more levels than those in it.
const MAX_LEVELS: usize = 16;

/// Whether some format knows a column of this name.
pub fn is_known_name(name: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let lists = FORMATS.iter().flat_map(|format| {
            let signed = format.signatures.iter().flatten().map(|mark| &mark.header);
            format.fields.values().chain(signed)
        });
        lists.flat_map(Names::iter).map(|name| name.pattern()).collect()
    });
    names::keys(name).iter().any(|key| {
        let numbered = key.trim_end_matches(|c: char| c.is_ascii_digit());
        KNOWN.contains(key.as_str()) || KNOWN.contains(format!("{numbered}#").as_str())
    })
}

pub fn layout(table: &Table, file_name: &str, options: &ImportOptions) -> Result<Layout> {
    let given = options.kind.map(|kind| kind.format());
    let format = match given {
        // A kind may have a variety, such as UNSPSC with a column for each level.
        Some(given) => {
            let is_variety = |format: &&Format| {
                format.title == given.title && signature(format, table).is_some()
            };
            FORMATS.iter().find(is_variety).unwrap_or(given)
        }
        None => detect(table, file_name, options)?,
    };
    let mut layout = Layout::new(format, table, options)?;
    if !table.heading.is_given && layout.lacks().is_some() {
        if format.holds == Holds::Unspsc && layout.names.len() > 1 {
            layout.assign(Id, 0);
            layout.assign(Name, 1);
        } else if format.holds == Holds::Taxonomy && starts_with_ids(table) {
            layout.assign(Id, 0);
            layout.columns[Level as usize] = (1..layout.names.len().max(MAX_LEVELS)).collect();
        }
    }
    if let Some(field) = layout.lacks() {
        return Err(Fault::unrecognised(format!(
            "this looks like {}, but no column gives the {name}; add `map={name}=COLUMN` ({})",
            format.title,
            layout.listed(),
            name = field.name(),
        )));
    }
    layout.prepare(table);
    Ok(layout)
}

/// The keys of each column. If the columns stand in the format's order, its names for them count too.
pub fn keys(format: &Format, table: &Table) -> Vec<Vec<String>> {
    let mut keys: Vec<_> = table.heading.names.iter().map(|name| names::keys(name)).collect();
    let version = |lacking: u32| {
        let mut optional = 0..;
        let is_there = |name: &&str| {
            !name.starts_with('?') || lacking >> optional.next().unwrap_or(0) & 1 == 0
        };
        let names = format.order.split_whitespace().filter(is_there);
        names.map(|name| name.trim_start_matches('?')).collect::<Vec<_>>()
    };
    let is_borne_out = |order: &Vec<&str>| {
        let holds = |(at, name): (usize, &&str)| {
            format
                .cells
                .get(*name)
                .is_none_or(|values| table.sample.iter().all(|row| values.has_cell(row.get(at))))
        };
        order.len() <= keys.len() && !table.sample.is_empty() && order.iter().enumerate().all(holds)
    };
    let order = (0..1 << format.order.matches('?').count()).map(version).find(is_borne_out);
    keys.iter_mut().zip(order.unwrap_or_default()).for_each(|(keys, name)| keys.push(name.into()));
    keys
}

/// How many columns make the signature that the table has of a format.
fn signature(format: &Format, table: &Table) -> Option<usize> {
    let keys = &table.heading.names.iter().map(|name| names::keys(name)).collect::<Vec<_>>();
    signature_among(format, table, keys)
}

fn signature_among(format: &Format, table: &Table, keys: &[Vec<String>]) -> Option<usize> {
    let has = |Mark { header, cells }: &Mark| {
        let mostly_holds = |at: usize, values: &Names| {
            let filled =
                || table.sample.iter().map(|row| row.get(at)).filter(|cell| !cell.is_empty());
            // A long cell is none of a few known words.
            filled().filter(|cell| cell.len() < 40 && values.has_cell(cell)).count() * 2
                > filled().count()
        };
        (0..keys.len()).any(|at| {
            header.has(&keys[at]) && cells.as_ref().is_none_or(|values| mostly_holds(at, values))
        })
    };
    let found = format.signatures.iter().find(|marks| marks.iter().all(has))?;
    keys.iter().all(|keys| !format.foreign.has(keys)).then_some(found.len())
}

fn detect(table: &Table, file_name: &str, options: &ImportOptions) -> Result<&'static Format> {
    if table.is_feed() {
        return Ok(Format::named("google-merchant"));
    }
    if !table.heading.is_given && options.map.is_empty() {
        return by_shape(table);
    }
    let keys: Vec<_> = table.heading.names.iter().map(|name| names::keys(name)).collect();
    // A table with needs is one of ours, whatever else it has.
    let is_ours = keys.iter().any(|keys| ["need", "needs"].contains(&keys[0].as_str()));
    let signed = FORMATS.iter().filter(|_| !is_ours);
    let mut signed: Vec<_> = signed
        .filter_map(|format| Some((format, signature_among(format, table, &keys)?)))
        .collect();
    if signed.iter().any(|found| found.0.file_name.is_some()) {
        let kinds: Vec<_> = signed.iter().map(|found| format!("`as={}`", found.0.name)).collect();
        signed.retain(|found| {
            found.0.file_name.as_ref().is_some_and(|name| name.has(&[key(file_name)]))
        });
        if signed.len() != 1 {
            let cause =
                "several kinds of file have this header, and the file's name does not say which";
            return Err(Fault::unrecognised(format!("{cause}; add {}", kinds.join(" or "))));
        }
    }
    // An export of stock has much of the header of its products, so the longer signature comes first.
    let merit = |&(format, marks): &(&'static Format, usize)| {
        let read = Layout::new(format, table, options)
            .map(|layout| layout.fields.iter().flatten().count());
        Reverse((marks * usize::from(format.holds != Holds::Products), read.ok(), marks))
    };
    match signed.into_iter().min_by_key(merit) {
        Some((format, _)) => Ok(format),
        None => by_fields(table, options),
    }
}

fn by_fields(table: &Table, options: &ImportOptions) -> Result<&'static Format> {
    let fits = |name, test: &dyn Fn(&Layout) -> bool| {
        Layout::new(Format::named(name), table, options).is_ok_and(|layout| test(&layout))
    };
    let spare = |layout: &Layout| {
        let is_named = |&at: &usize| !table.heading.names[at].is_empty();
        let unused = (0..layout.names.len()).filter(|&at| layout.field_of(at).is_none());
        unused.filter(is_named).map(|at| layout.keys[at].clone()).collect::<Vec<_>>()
    };
    let is_sold = fits("products", &|products| {
        products.has_any(&[Price, Stock, Availability, Sku])
            || products.column_named("sku productid brand").is_some()
    });
    let is_filed = fits("products", &|products| products.has_any(&[Category, Level]));
    let is_orders = |orders: &Layout| {
        let has_buyer = orders.has_any(&[CustomerId, Contact]);
        // A catalogue may have a column "order" that sorts it.
        let is_sorted = orders.columns(OrderId).iter().all(|&at| orders.keys[at][0] == "order")
            && orders.column_named("id name title").is_some();
        orders.has(OrderId) && (has_buyer || !is_sorted)
            || orders.has(CustomerId) && orders.has_any(&[ProductId, Products, Item, Quantity])
            || has_buyer && orders.has_any(&[ProductId, Products, Name]) && orders.has(Date)
    };
    let is_unspsc = |list: &Layout| {
        list.columns(Id).iter().any(|&at| holds_codes(table, at))
            && spare(list)
                .iter()
                .all(|keys| Names::new("level* type version synonym* acronym id").has(keys))
    };
    let has_parents = |classes: &Layout| classes.has(IsA);
    let is_needs = |needs: &Layout| {
        let is_detailed = needs.has_any(&[Optional, MetBy]) && !is_sold;
        let describes = |products: &Layout| products.has_any(&[Name, Year, VariantOf]);
        let is_described =
            is_sold || is_filed || fits("products", &describes) || fits("classes", &has_parents);
        // People add a column or two of their own, for remarks.
        let spare = spare(needs).len();
        needs.lacks().is_none() && (is_detailed || spare == 0 || spare <= 2 && !is_described)
    };
    let is_customers = |customers: &Layout| {
        customers.has(CustomerId)
            || !is_sold && !is_filed && customers.has_any(&[Contact])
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
    Ok(Format::named(if fits("baskets", &is_baskets) {
        "baskets"
    } else if fits("orders", &is_orders) {
        "orders"
    } else if fits("unspsc", &is_unspsc) {
        "unspsc"
    } else if fits("needs", &is_needs) {
        "needs"
    } else if !is_sold && fits("classes", &has_parents) {
        "classes"
    } else if fits("customers", &is_customers) {
        "customers"
    } else if fits("taxonomy", &is_taxonomy) {
        "taxonomy"
    } else {
        let products = Layout::new(Format::named("products"), table, options)?;
        if !products.has_any(&[Id, Name, Price, Category, Level]) && !is_numeric(table) {
            return Err(Fault::unrecognised(format!(
                "no column is known by its name; add `map=id=COLUMN` or `map=name=COLUMN` for \
                 products, or `as=KIND`, or `header_row=NUMBER` ({})",
                products.listed()
            )));
        }
        "products"
    }))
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
        Ok(Format::named("unspsc"))
    } else if is_ragged && starts_with_ids(table) && are_levels(table) {
        Ok(Format::named("taxonomy"))
    } else if is_ragged && !has_gaps && cells().all(is_item) && recurs && !starts_with_ids(table) {
        Ok(Format::named("baskets"))
    } else if is_numeric(table) {
        Ok(Format::named("products"))
    } else {
        Err(Fault::unrecognised(
            "the table has no header, so its columns mean nothing; add a header row, or `as=KIND` \
             with `map=FIELD=NUMBER` for each column, or `as=baskets` if each line is an order",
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
