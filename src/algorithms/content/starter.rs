//! The starter needs of `ontology/starter`. A language model labelled them.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::data::catalogue::{Catalogue, Node};

/// A built-in, model-labelled table of needs between the classes of a public taxonomy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Starter {
    /// UNSPSC codes: office, computing, food, tools and cleaning
    Unspsc,
    /// The ids of Google's product taxonomy
    Google,
    /// The ids of Shopify's product taxonomy
    Shopify,
}

impl Starter {
    /// The needs, as a CSV table that can be loaded.
    pub fn table(self) -> &'static str {
        match self {
            Self::Unspsc => include_str!("../../../ontology/starter/unspsc.csv"),
            Self::Google => include_str!("../../../ontology/starter/google.csv"),
            Self::Shopify => include_str!("../../../ontology/starter/shopify.csv"),
        }
    }
}

#[derive(Deserialize)]
pub struct StarterNeed<Id> {
    pub id: Id,
    pub need: Id,
    pub optional: String,
}

pub fn rows<Row: DeserializeOwned>(table: &str) -> Vec<Row> {
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize();
    rows.collect::<Result<_, _>>().expect("a test reads every built-in table")
}

/// The UNSPSC needs whose two ends the shop stocks, each with whether it is optional.
pub fn unspsc_needs(catalogue: &Catalogue, stocked: &[Node]) -> Vec<(Node, Node, bool)> {
    let by_code: FxHashMap<_, _> =
        stocked.iter().map(|&class| (catalogue.row(class).code, class)).collect();
    let need = |row: StarterNeed<u32>| {
        Some((*by_code.get(&row.id)?, *by_code.get(&row.need)?, row.optional == "yes"))
    };
    rows(Starter::Unspsc.table()).into_iter().filter_map(need).collect()
}
