//! `simulate`.

use std::path::PathBuf;

use goeswith::{SimulateRequest, Simulation};
use serde_json::json;

use super::failure::{Failure, Outcome};
use super::output;
use super::shop::{Shop, input};

#[derive(clap::Args)]
pub struct Simulate {
    /// The folder for products.csv, customers.csv and orders.csv
    #[arg(value_name = "FOLDER", default_value = "simulated-shop")]
    folder: PathBuf,
    #[command(flatten)]
    request: SimulateRequest,
    /// A table of patterns, in place of the built-in computer shop's
    #[arg(long = "patterns", value_name = "FILE")]
    pattern_file: Option<PathBuf>,
    /// Print the built-in patterns, as a start for your own
    #[arg(long, exclusive = true)]
    show_patterns: bool,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

impl Simulate {
    pub fn run(mut self, shop: &Shop) -> Outcome {
        if self.show_patterns {
            return output::stream(|out| Ok(out.write_all(Simulation::PATTERNS.as_bytes())?));
        }
        let paths = ["products.csv", "customers.csv", "orders.csv"].map(|n| self.folder.join(n));
        if let Some(taken) = paths.iter().find(|path| !self.force && path.exists()) {
            let why = format!("{} exists; name another folder, or add --force", taken.display());
            return Err(Failure::Refused(why));
        }
        self.request.patterns = self.pattern_file.as_deref().map(input);
        let Simulation { products, customers, orders } = Simulation::new(&self.request)?;
        std::fs::create_dir_all(&self.folder).map_err(Failure::at(&self.folder))?;
        for (path, text) in paths.iter().zip([products, customers, orders]) {
            std::fs::write(path, text).map_err(Failure::at(path))?;
        }
        let files = paths.map(|path| path.display().to_string());
        shop.print(&json!({ "files": files }), |_, page| {
            page.line(format!("wrote {}", files.join(", ")));
            page.line(format!("try: goeswith --from {} cluster", self.folder.display()));
        })
    }
}
