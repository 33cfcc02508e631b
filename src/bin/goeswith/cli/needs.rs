//! `needs`: drafting needs, and settling them.

use goeswith::{Engine, NeedState, NeedWrite, Starter, SuggestRequest};

use super::failure::Outcome;
use super::output;
use super::shop::Shop;

#[derive(clap::Subcommand)]
pub enum Needs {
    /// List the guessed needs that affect most products, to confirm or reject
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
    /// State that one class or product needs another, which then leads its lists
    Confirm {
        #[command(flatten)]
        ends: Ends,
        /// It only goes well with it
        #[arg(long)]
        optional: bool,
    },
    /// State that it does not, so that it is never guessed or suggested again
    Reject(Ends),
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

#[derive(clap::Args)]
pub struct Ends {
    /// The class or product that has the need
    owner: String,
    /// The class or product that it needs
    need: String,
}

impl Ends {
    fn set(self, shop: &Shop, state: NeedState) -> Outcome {
        let need = NeedWrite { from: self.owner, to: self.need, state };
        let written = Engine::open(shop.location()?)?.set_needs(std::slice::from_ref(&need))?;
        let verdict = if state == NeedState::Removed { "Rejected" } else { "Confirmed" };
        shop.print(&written, |_, page| {
            page.line(format_args!("{verdict}: {} → {}", need.from, need.to))
        })
    }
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
            Self::Confirm { ends, optional: true } => return ends.set(shop, NeedState::Optional),
            Self::Confirm { ends, optional: false } => return ends.set(shop, NeedState::Required),
            Self::Reject(ends) => return ends.set(shop, NeedState::Removed),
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
