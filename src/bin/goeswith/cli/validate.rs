//! `validate`.

use std::path::PathBuf;
use std::process::ExitCode;

use goeswith::{Engine, Files, ImportOptions, ValidateRequest, Validation};

use super::failure::{Failure, Outcome};
use super::output::{self, Page};
use super::shop::{Shop, input};

/// How many findings of one code a terminal shows.
const SHOWN: usize = 10;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people, grouped by code
    Text,
    /// The same as --json
    Json,
    /// SARIF 2.1.0, for code review
    Sarif,
    /// One self-contained page
    Html,
    /// The standard SHACL report
    #[value(aliases = ["ttl", "rdf"])]
    Turtle,
}

#[derive(clap::Args)]
pub struct Validate {
    /// Files or folders to check, in place of the store; `-` is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A file of SHACL shapes (repeatable)
    #[arg(long = "shapes", value_name = "FILE")]
    shape_files: Vec<PathBuf>,
    #[command(flatten)]
    request: ValidateRequest,
    /// The form of the report
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,
    /// List every finding, not only the first ten of each code
    #[arg(long)]
    all: bool,
}

fn read(inputs: &[goeswith::Input]) -> Result<Option<Files>, Failure> {
    if inputs.is_empty() {
        return Ok(None);
    }
    let files = Files::read_with(inputs, &ImportOptions::default(), &output::reading())?;
    files.warnings().for_each(output::warn);
    Ok(Some(files))
}

impl Validate {
    pub fn run(&self, shop: &Shop) -> Outcome {
        let inputs = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| input(path)));
        let shapes = read(&inputs(&self.shape_files))?;
        let engine = match read(&[shop.inputs()?, inputs(&self.paths)].concat())? {
            Some(files) => Engine::from_files(files),
            None => Engine::open(shop.store())?,
        };
        let progress = output::progress("checking");
        let report = engine.validate_with(&self.request, shapes.as_ref())?;
        drop(progress);
        let printed = match self.format {
            Format::Text => shop.print(&report, |report, page| self.lay_out(report, page)),
            Format::Json => output::json(&report),
            Format::Sarif => output::stream(|out| Ok(report.write_sarif(out)?)),
            Format::Html => output::stream(|out| Ok(report.write_html(out)?)),
            Format::Turtle => output::stream(|out| Ok(report.write_turtle(out)?)),
        };
        // A reader that stops early, such as `head`, must not turn a failure into a pass.
        let code = printed.unwrap_or_else(output::report);
        Ok(if code == ExitCode::SUCCESS && !report.passed { ExitCode::FAILURE } else { code })
    }

    fn lay_out(&self, report: &Validation, page: &mut Page) {
        let placed = |place: String, text: &str| {
            if place.is_empty() { text.into() } else { format!("{place}: {text}") }
        };
        for group in report.groups() {
            page.line(format_args!("{} {} ({})", group[0].severity, group[0].code, group.len()));
            let shown = if self.all { group } else { &group[..group.len().min(SHOWN)] };
            for finding in shown {
                page.line(format_args!("  {}", placed(finding.place(), &finding.message)));
                for cause in &finding.causes {
                    page.line(format_args!("      {}", placed(cause.place(), &cause.axiom)));
                }
            }
            if shown.len() < group.len() {
                page.line(format_args!(
                    "  and {} more; --all lists them",
                    group.len() - shown.len()
                ));
            }
            page.message(&format!("  To mend: {}", group[0].remedy()));
            page.line("");
        }
        report.summary().iter().for_each(|line| page.line(line));
    }
}
