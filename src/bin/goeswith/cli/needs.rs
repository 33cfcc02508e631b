//! `needs suggest` and `needs starter`.

use goeswith::{Starter, SuggestRequest};

use super::failure::Outcome;
use super::output;
use super::shop::Shop;

#[derive(clap::Subcommand)]
pub enum Needs {
    /// Draft a needs table from orders, product types and class names, to review and load
    #[command(
        after_help = "Example:\n  goeswith needs suggest > needs.csv\n  goeswith load needs.csv"
    )]
    Suggest {
        #[command(flatten)]
        request: SuggestRequest,
        /// How the needs are written
        #[arg(long, default_value = "csv", ignore_case = true)]
        format: Format,
    },
    /// Print the model-labelled starter needs of a public taxonomy, to review and load
    #[command(
        after_help = "Example:\n  goeswith needs starter unspsc > starter.csv\n  goeswith load starter.csv"
    )]
    Starter {
        /// The taxonomy that the shop's classes come from
        #[arg(ignore_case = true)]
        taxonomy: Starter,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Csv,
    Turtle,
}

impl Needs {
    pub fn run(self, shop: &Shop) -> Outcome {
        let (request, format) = match self {
            Self::Suggest { request, format } => (request, format),
            Self::Starter { taxonomy } => {
                return output::stream(|out| Ok(out.write_all(taxonomy.table().as_bytes())?));
            }
        };
        let suggestions = shop.engine()?.suggest_needs(&request)?;
        let outcome = match format {
            _ if shop.json => shop.print(&suggestions, |_, _| ()),
            Format::Csv => output::stream(|out| Ok(suggestions.write_csv(out)?)),
            Format::Turtle => output::stream(|out| Ok(suggestions.write_turtle(out)?)),
        };
        output::notes(&suggestions.notes);
        outcome
    }
}
