//! One thing that validation found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much a finding matters.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumString,
)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[strum(ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing
    Info,
    /// Probably a mistake
    #[cfg_attr(feature = "cli", value(alias = "warn"))]
    #[strum(serialize = "warning", serialize = "warn")]
    Warning,
    /// Wrong
    #[cfg_attr(feature = "cli", value(alias = "violation"))]
    #[strum(serialize = "error", serialize = "violation")]
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["info", "warning", "error"][*self as usize])
    }
}

/// What is wrong, and where.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Finding {
    /// The stable code of the check, such as `is-a-cycle`.
    #[cfg_attr(feature = "cli", schema(value_type = String))]
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The id or IRI of the thing that it is about.
    pub focus: String,
    /// What is wrong.
    pub message: String,
    /// The source that says so.
    pub file: Option<String>,
    /// The line in it, where the syntax gives one.
    pub line: Option<u32>,
    /// For a contradiction, the axioms that together cause it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// The IRI of the SHACL constraint component.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The focus in N-Triples; empty for a finding about the whole.
    #[serde(skip)]
    pub(crate) term: String,
    /// For a result of the user's shapes, its other properties in Turtle.
    #[serde(skip)]
    pub(crate) result: Option<ShaclResult>,
}

#[derive(Clone, Debug)]
pub(crate) struct ShaclResult {
    pub properties: String,
    pub has_message: bool,
    /// A severity that the shape's author made up.
    pub own_severity: Option<String>,
}

/// An axiom behind a contradiction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Cause {
    /// In Manchester syntax, as Protégé shows it.
    pub axiom: String,
    /// The source that states it.
    pub file: Option<String>,
    /// The line in it, where the syntax gives one.
    pub line: Option<u32>,
}

/// A file's name from the working folder, if it lies in it.
pub(super) fn relative(file: &str) -> String {
    let (file, here) = (std::path::Path::new(file), std::env::current_dir().unwrap_or_default());
    file.strip_prefix(here).unwrap_or(file).display().to_string()
}

fn place(file: Option<&str>, line: Option<u32>) -> String {
    relative(file.unwrap_or_default()) + &line.map(|line| format!(":{line}")).unwrap_or_default()
}

impl Finding {
    /// `file:line`, with a file in the working folder given relative to it.
    pub fn place(&self) -> String {
        place(self.file.as_deref(), self.line)
    }
}

impl Cause {
    /// `file:line`, with a file in the working folder given relative to it.
    pub fn place(&self) -> String {
        place(self.file.as_deref(), self.line)
    }
}
