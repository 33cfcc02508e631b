//! What can be wrong with one field of a request. Each interface spells the fields its own way.

/// A field of a request, by its name in JSON, and its problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.worded(|field| format!("`{field}`")))]
pub struct FieldError {
    /// The field at fault.
    pub field: &'static str,
    /// What is wrong with it.
    pub problem: FieldProblem,
}

/// What is wrong with a field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldProblem {
    /// It is missing, and this work needs it.
    RequiredBy(String),
    /// It means something only when another field has one of these values.
    OnlyWith {
        /// The other field.
        field: &'static str,
        /// Its values, in words.
        values: &'static str,
    },
    /// A number is outside these bounds, which are included.
    OutOfRange {
        /// The least allowed.
        min: u64,
        /// The most allowed.
        max: u64,
    },
    /// A list has more than this many entries.
    TooMany(usize),
    /// Its value cannot be used, for this cause.
    Invalid(String),
}

impl FieldProblem {
    pub(crate) fn of(self, field: &'static str) -> FieldError {
        FieldError { field, problem: self }
    }
}

impl FieldError {
    /// The message, with each field's name as `spell` gives it.
    pub fn worded(&self, spell: impl Fn(&str) -> String) -> String {
        let name = spell(self.field);
        match &self.problem {
            FieldProblem::RequiredBy(work) => format!("{work} needs {name}"),
            FieldProblem::OnlyWith { field, values } => {
                format!("{name} goes with {} {values}", spell(field))
            }
            FieldProblem::OutOfRange { min, max } => format!("{name} must be from {min} to {max}"),
            FieldProblem::TooMany(max) => format!("{name} takes at most {max} entries"),
            FieldProblem::Invalid(cause) => format!("{name}: {cause}"),
        }
    }
}
