//! A semantic ontology engine that tells a shop what goes with what, and why.
//!
//! [`Engine`] is the entry point. Make one from [`Files`] or from a store, and ask it:
//!
//! ```
//! use goeswith::{Engine, Files, RecommendRequest};
//!
//! let shop = Engine::from_files(Files::example("supermarket")?);
//! let request = RecommendRequest { basket: vec!["burger".into()], ..Default::default() };
//! for item in shop.recommend(&request)?.items {
//!     println!("{}: {}", item.name, item.reason);
//! }
//! # Ok::<(), goeswith::Error>(())
//! ```
//!
//! The command line and the HTTP API use the same request and response types. Build a request
//! with `..Default::default()`, since later releases may add fields. A thing is named by its id,
//! its IRI, its UNSPSC code, or its name in any letter case.
#![warn(missing_docs)]

mod catalogue;
mod cluster;
mod columns;
mod configure;
mod degree;
mod edit;
mod encode;
mod engine;
mod evaluate;
mod export;
mod filter;
mod history;
mod import;
mod learn;
mod money;
mod normalise;
mod plot;
mod rdf;
mod reason;
mod recommend;
mod similar;
mod simulate;
mod source;
mod sparql;
mod store;
mod suggest;
mod unspsc;
mod validate;
mod view;
mod wire;

pub use catalogue::{Kind, LookupError, Treatment};
pub use cluster::{Chart, ClusterError, ClusterIndex, KRange, Linkage, Method};
pub use degree::{DegreeError, spell as spell_score};
pub use edit::NeedState;
pub use encode::Trait;
pub use engine::*;
pub use evaluate::{Estimate, Task};
pub use export::{ExportFormat, spreadsheet_text};
pub use filter::{FilterError, Filters};
pub use import::{ColumnUse, DateOrder, DecimalMark, ImportError, ImportOptions, Input, TableKind};
pub use money::{Money, ParseMoneyError};
pub use recommend::Strategy;
pub use sparql::{QueryError, ResultFormat};
pub use store::{Location, SourceInfo, StoreError};
pub use suggest::{Grounds, OrderEvidence, Starter};
pub use validate::{Cause, Checked, Checks, Coverage, Finding, Severity, ShapeError, Validation};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
