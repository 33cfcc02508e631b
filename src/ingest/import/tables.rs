//! Reads each table of a file by its layout.

use super::cells::{JOINER, key};
use super::content::Content;
use super::error::{Fault, Result, Scope, quote};
use super::layout::{self, Holds, Layout};
use super::output::{ColumnUse, Output};
use super::rows::{self, Sheet};
use super::syntax::Syntax;
use super::table::{Hints, Table, is_total};
use super::{ImportError, ImportOptions, Input};
use crate::data::progress::Progress;

/// How many rows a preview shows.
const PREVIEWED: usize = 3;

/// Returns what the tables were taken to be, and the name of their syntax.
pub fn read(
    content: &Content,
    syntax: Syntax,
    options: &ImportOptions,
    out: &mut Output,
) -> Result<(String, &'static str)> {
    let is_mapped = |name: &str| {
        let mut columns = options.map.iter().filter_map(|pair| pair.split_once('='));
        name.parse::<usize>().is_err() && columns.any(|pair| pair.1.eq_ignore_ascii_case(name))
    };
    let is_name = |name: &str| is_mapped(name) || layout::is_known_name(name);
    let headless = options.kind.is_some_and(|kind| kind.format().holds == Holds::Baskets);
    let hints = Hints { is_name: &is_name, headless, header_row: options.header_row };
    let mut tables = Table::all(content, syntax, &hints)?;
    tables.retain(|table| !table.heading.names.is_empty());
    let name = out.file_name().to_owned();
    let layouts: Vec<_> =
        tables.iter().map(|table| layout::layout(table, &name, options)).collect();
    let (any_known, mut titles) = (layouts.iter().any(Result::is_ok), Vec::new());
    for (table, layout) in tables.iter().zip(layouts) {
        let sheet = table.sheet().filter(|_| tables.len() > 1);
        let place = sheet.map(|name| format!("sheet {}: ", quote(name))).unwrap_or_default();
        let outcome = layout.and_then(|layout| {
            out.columns.extend(preview(table, &layout));
            let warnings = layout.warnings(table, options).into_iter().chain(table.warning());
            out.warnings.extend(warnings.map(|warning| format!("{place}{warning}")));
            titles.push(layout.format.title.as_str());
            rows::read(&Sheet::new(table, &layout, options), out)
        });
        match outcome {
            Err(fault) if fault.scope == Scope::Kind && any_known => {
                out.warnings.push(format!("{place}left out, since {fault}"));
            }
            Err(mut fault) => {
                fault.cause.insert_str(0, &place);
                return Err(fault);
            }
            Ok(()) => {}
        }
    }
    titles.dedup();
    let title = if titles.is_empty() { "empty table".into() } else { titles.join(" and ") };
    Ok((title, tables.first().map_or("text", Table::syntax)))
}

fn preview(table: &Table, layout: &Layout) -> Vec<ColumnUse> {
    let reads_all = layout.format.fields.is_empty()
        || layout.format.holds == Holds::Baskets && !table.heading.is_given;
    let describe = |(at, name): (usize, &String)| {
        let attribute = layout.attributes.contains(&at).then(|| "attribute".to_owned());
        let whole = reads_all.then(|| layout.format.title.to_owned());
        let read_as = layout.field_of(at).map(|field| field.name().into()).or(attribute).or(whole);
        let shown = table.sample.iter().take(if read_as.is_some() { PREVIEWED } else { 0 });
        ColumnUse {
            column: name.clone(),
            read_as: read_as.unwrap_or_else(|| "not read".into()),
            first_rows: shown
                .map(|row| row.get(at).replace(JOINER, "; ").chars().take(60).collect())
                .collect(),
        }
    };
    layout.names.iter().enumerate().map(describe).collect()
}

/// A row's line and cells.
pub type PlainRow = (u32, Vec<String>);

/// The header and rows of a small table that is no part of a shop, such as a file of settings.
pub fn plain_table(
    input: &Input,
    known_columns: &[&str],
) -> Result<(Vec<String>, Vec<PlainRow>), ImportError> {
    let read = || {
        let content = input.open(None, &Progress::default())?;
        let is_name = |name: &str| known_columns.iter().any(|known| key(known) == key(name));
        let hints = Hints { is_name: &is_name, headless: false, header_row: None };
        let syntax = Syntax::of(&content)?.unwrap_or(Syntax::Delimited);
        let table = Table::all(&content, syntax, &hints)?.into_iter().next();
        let table = table.ok_or_else(|| Fault::unrecognised("the file holds no table"))?;
        let mut rows = Vec::new();
        table.scan(&mut |record| {
            if !is_total(record) {
                rows.push((record.line, record.iter().map(String::from).collect()));
            }
            record.damage.as_ref().map_or(Ok(true), |cause| Err(Fault::at(record.line, cause)))
        })?;
        Ok((table.heading.names, rows))
    };
    read().map_err(|fault: Fault| fault.in_file(&input.label()))
}
