//! `load` and `unload`.

use std::path::PathBuf;

use goeswith::{
    Change, Changes, Engine, Error, Files, ImportOptions, Input, LoadOptions, LoadReport, Preview,
    StoreError,
};
use serde_json::json;

use super::failure::{Failure, Outcome};
use super::output::{self, Page};
use super::shop::{Shop, input};

/// The changes that are named for people; JSON has them all.
const MAX_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Load {
    /// Files or folders; `-` is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Copy a catalogue from this SPARQL service; a user and password go in the address
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// A graph to copy from the service, in place of all
    #[arg(long, value_name = "IRI", requires = "endpoint")]
    graph: Vec<String>,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    load: LoadOptions,
}

impl Load {
    pub fn run(mut self, shop: &Shop) -> Outcome {
        // These two are not global, so they are the shop's when they come before the command.
        self.options.class.extend_from_slice(&shop.reading.class);
        self.options.source = self.options.source.or_else(|| shop.reading.source.clone());
        let mut inputs = shop.inputs()?;
        inputs.extend(self.paths.iter().map(|path| input(path)));
        inputs.extend(self.endpoint.map(|url| Input::Endpoint { url, graphs: self.graph }));
        if inputs.is_empty() {
            return Err(Failure::Refused(
                "name the files to load, or try `goeswith load --example supermarket`".into(),
            ));
        }
        let files = Files::read_with(&inputs, &self.options, &output::reading())?;
        if self.load.dry_run {
            return dry_run(shop, files, self.load);
        }
        let progress = output::progress("storing and learning");
        let report = Engine::create(shop.store())?.load_with(files, self.load)?;
        drop(progress);
        report.warnings.iter().for_each(|warning| output::warn(warning));
        shop.print(&report, lay_out)
    }
}

/// Shows how the files are read and, if there is a store, what they would change in it.
fn dry_run(shop: &Shop, files: Files, options: LoadOptions) -> Outcome {
    let preview = files.preview();
    let mut warnings: Vec<_> = files.warnings().map(String::from).collect();
    let report = match Engine::open(shop.store()) {
        Err(Error::Store(StoreError::Missing(_))) => files.check_classes().map(|()| None)?,
        engine => Some(engine?.load_with(files, options)?),
    };
    report.iter().for_each(|report| warnings.clone_from(&report.warnings));
    warnings.iter().for_each(|warning| output::warn(warning));
    let mut answer = report.as_ref().map_or_else(|| json!({}), |report| json!(report));
    answer["files"] = json!(preview.files);
    let loaded = report.iter().flat_map(|report| &report.files);
    for file in loaded.clone() {
        let at = preview.files.iter().position(|read| read.source == file.source);
        at.into_iter().for_each(|at| answer["files"][at]["replaces"] = json!(file.replaces));
    }
    shop.print(&answer, |_, page| {
        lay_out_preview(&preview, page);
        for file in loaded.filter(|file| !file.replaces.is_empty()) {
            let older = file.replaces.join(" and ");
            page.line(format_args!("{} would replace the older export {older}.", file.source));
        }
        report.iter().for_each(|report| lay_out_changes(report, page));
        page.line("Nothing was stored.");
    })
}

#[derive(clap::Args)]
pub struct Unload {
    /// A source as `info` lists it, the end of its path, or its folder
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
}

impl Unload {
    pub fn run(&self, shop: &Shop) -> Outcome {
        shop.print(&Engine::open(shop.location()?)?.unload(&self.sources)?, lay_out)
    }
}

fn lay_out(report: &LoadReport, page: &mut Page) {
    for file in &report.files {
        page.line(format_args!("{}: {}", file.source, file.summary));
    }
    lay_out_changes(report, page);
}

fn lay_out_changes(report: &LoadReport, page: &mut Page) {
    let kinds =
        [("classes", report.classes), ("products", report.products), ("orders", report.orders)];
    let changed = kinds.into_iter().filter(|kind| kind.1 != Changes::default());
    let row = |(kind, Changes { added, changed, removed }): (&str, _)| {
        [kind.into(), added.to_string(), changed.to_string(), removed.to_string()]
    };
    page.table(&["", "added", "changed", "removed"], changed.map(row));
    let mut changes: Vec<_> = report.changes.iter().collect();
    changes.sort_by_key(|one| one.change);
    let row = |one: &&Change| {
        [one.change.to_string(), one.id.clone(), one.name.clone(), one.fields.join(", ")]
    };
    page.table(&["", "id", "name", "in"], changes.iter().take(MAX_NAMED).map(row));
    if changes.len() > MAX_NAMED {
        page.line(format_args!("and {} more, which --json lists", changes.len() - MAX_NAMED));
    }
    let has = report.completeness;
    if has.products > 0 && report.products != Changes::default() {
        page.line(format_args!(
            "Products with a name: {} of {}; a price: {}; a class: {}; known stock: {}.",
            has.name, has.products, has.price, has.class, has.stock
        ));
    }
    if report.total == Changes::default() {
        page.line("No class, product or order was added, changed or removed.");
    }
}

fn lay_out_preview(preview: &Preview, page: &mut Page) {
    for file in &preview.files {
        page.line(format_args!("{}: {}", file.source, file.summary));
        let rows = file.columns.iter().map(|column| {
            let cell = |row| column.first_rows.get(row).cloned().unwrap_or_default();
            [column.column.clone(), column.read_as.clone(), cell(0), cell(1), cell(2)]
        });
        page.table(&["column", "read as", "row 1", "row 2", "row 3"], rows);
    }
}
