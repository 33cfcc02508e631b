//! `load` and `unload`.

use std::path::PathBuf;

use goeswith::{Changes, Engine, Files, ImportOptions, Input, LoadReport, Preview};

use super::failure::{Failure, Outcome};
use super::output::{self, Page};
use super::shop::{Shop, input};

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
    /// Show what each file is taken to be, how its columns are read and its first rows; store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Load {
    pub fn run(self, shop: &Shop) -> Outcome {
        let mut inputs = shop.inputs()?;
        inputs.extend(self.paths.iter().map(|path| input(path)));
        inputs.extend(self.endpoint.map(|url| Input::Endpoint { url, graphs: self.graph }));
        if inputs.is_empty() {
            return Err(Failure::Refused(
                "name the files to load, or try `goeswith load --example supermarket`".into(),
            ));
        }
        let files = Files::read_with(&inputs, &self.options, &output::reading())?;
        if self.dry_run {
            files.warnings().for_each(output::warn);
            return shop.print(&files.preview(), lay_out_preview);
        }
        let progress = output::progress("storing and learning");
        let report = Engine::create(shop.store())?.load(files)?;
        drop(progress);
        report.warnings.iter().for_each(|warning| output::warn(warning));
        shop.print(&report, lay_out)
    }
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
    let kinds =
        [("classes", report.classes), ("products", report.products), ("orders", report.orders)];
    let changed = kinds.into_iter().filter(|kind| kind.1 != Changes::default());
    let row = |(kind, Changes { added, changed, removed }): (&str, _)| {
        [kind.into(), added.to_string(), changed.to_string(), removed.to_string()]
    };
    page.table(&["", "added", "changed", "removed"], changed.map(row));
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
    page.line("Nothing was stored.");
}
