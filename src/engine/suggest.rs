//! `needs suggest`.

use std::io::{self, Write};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::write::lasting_name;
use super::{Engine, Error};
use crate::algorithms::suggest::{self, Draft, Grounds, OrderEvidence, Thresholds};
use crate::data::rdf::iri;
use crate::data::rdf::vocab::gw;
use crate::semantic::export::{list, spreadsheet_text};

/// Which needs should be drafted?
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct SuggestRequest {
    /// What to draft from (repeatable) [default: all; for a shop with 1,000 orders or more, orders]
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', ignore_case = true))]
    pub grounds: Vec<Grounds>,
    /// From orders: the least lift over baskets of the same sizes [default: 1.5]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIFT"))]
    pub min_lift: Option<f64>,
    /// From orders: the least share of a class's orders that hold its need [default: 0.1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub min_confidence: Option<f64>,
    /// At most this many [default: all]
    #[cfg_attr(feature = "cli", arg(short))]
    pub n: Option<usize>,
}

/// Needs for a person to review. Nothing is stored until they are loaded or set.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Suggestions {
    /// Those from orders come first, the strongest leading.
    pub items: Vec<Suggestion>,
    /// Why there are few or none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A need that the catalogue does not state.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Suggestion {
    /// The class or product that has the need, as [`Engine::set_needs`] takes it.
    pub from: String,
    /// Its name.
    pub from_name: String,
    /// The class or product that is needed.
    pub to: String,
    /// Its name.
    pub to_name: String,
    /// Whether it only goes well with the first.
    pub optional: bool,
    /// What the suggestion rests on.
    pub grounds: Grounds,
    /// The evidence in words.
    pub reason: String,
    /// The figures, where it rests on orders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<OrderEvidence>,
}

impl Engine {
    /// Drafts needs from orders, from the starter needs and from the names of classes.
    pub fn suggest_needs(&self, request: &SuggestRequest) -> Result<Suggestions, Error> {
        /// A declared need leads every list, so guesses stay out where orders can speak.
        const ORDERS_ENOUGH: usize = 1000;
        let thresholds = Thresholds {
            lift: request.min_lift.unwrap_or(1.5),
            confidence: request.min_confidence.unwrap_or(0.1),
        };
        if !(1.0..f64::INFINITY).contains(&thresholds.lift) {
            return Err(Error::refused("the least lift must be 1 or more"));
        }
        if !(0.0..=1.0).contains(&thresholds.confidence) {
            return Err(Error::refused("the least confidence must be from 0 to 1"));
        }
        self.read(|view| {
            let (catalogue, orders) = (&*view.catalogue, view.history().order_count());
            let draft = |grounds: &[Grounds]| suggest::draft(catalogue, view.history(), view.encoder(), grounds, thresholds);
            let (mut drafts, mut notes) = (Vec::new(), Vec::new());
            if request.grounds.is_empty() && orders >= ORDERS_ENOUGH {
                drafts = draft(&[Grounds::Orders]);
                notes.extend((!drafts.is_empty()).then(|| "drafted from orders alone; `--grounds starter,names` gives more".into()));
            }
            if drafts.is_empty() {
                drafts = draft(if request.grounds.is_empty() { Grounds::value_variants() } else { &request.grounds });
            }
            if orders > 0 && drafts.iter().all(|draft| draft.evidence.is_none()) && (request.grounds.is_empty() || request.grounds.contains(&Grounds::Orders)) {
                notes.push(format!("the {orders} orders show no new need that is both strong and beyond chance"));
            }
            if drafts.is_empty() {
                notes.push("nothing new to suggest; write a table with the columns id and need, or load orders".into());
            }
            let suggestion = |draft: Draft| Suggestion {
                from: lasting_name(catalogue, draft.from),
                from_name: catalogue.name(draft.from).into(),
                to: lasting_name(catalogue, draft.to),
                to_name: catalogue.name(draft.to).into(),
                optional: draft.is_optional,
                grounds: draft.grounds,
                reason: draft.reason,
                evidence: draft.evidence,
            };
            Ok(Suggestions { items: drafts.into_iter().take(request.n.unwrap_or(usize::MAX)).map(suggestion).collect(), notes })
        })
    }
}

impl Suggestion {
    /// The reason, led by the names of the ends where their ids do not show them.
    fn note(&self) -> String {
        let is_plain = self.from.ends_with(&self.from_name) && self.to.ends_with(&self.to_name);
        if is_plain {
            self.reason.clone()
        } else {
            format!("{} → {}: {}", self.from_name, self.to_name, self.reason)
        }
    }
}

impl Suggestions {
    /// Writes a needs table that can be edited and loaded.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(["id", "need", "optional", "reason"])?;
        for item in &self.items {
            let need = list([&item.to]);
            let cells: [&str; 4] =
                [&item.from, &need, if item.optional { "yes" } else { "no" }, &item.note()];
            table.write_record(cells.map(|cell| spreadsheet_text(cell).into_owned()))?;
        }
        table.flush()
    }

    /// Writes Turtle that can be edited and loaded, with each reason as a comment.
    pub fn write_turtle(&self, mut out: impl Write) -> io::Result<()> {
        for item in &self.items {
            let [from, to] = [&item.from, &item.to].map(|name| iri::mint(iri::REFERENCE, name));
            let verb = if item.optional { gw::OPTIONALLY_NEEDS } else { gw::NEEDS };
            writeln!(
                out,
                "# {}\n<{from}> <{verb}> <{to}> .\n",
                item.note().replace(char::is_control, " ")
            )?;
        }
        Ok(())
    }
}
