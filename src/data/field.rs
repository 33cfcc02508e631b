//! What can be wrong with one field of a request.
//!
//! Every message of the library names a field in backticks, by its name in JSON and perhaps with a
//! value, as `time_limit` or `strategy=kcrs`. Each interface spells those its own way.

/// A field of a request, by its name in JSON, and its problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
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
    /// Only the merchant may ask this, or ask for so much of it.
    Private,
    /// Its value cannot be used, for this cause.
    Invalid(String),
}

impl FieldProblem {
    pub(crate) fn of(self, field: &'static str) -> FieldError {
        FieldError { field, problem: self }
    }
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.field;
        match &self.problem {
            FieldProblem::RequiredBy(work) => write!(f, "{work} needs `{name}`"),
            FieldProblem::OnlyWith { field, values } => {
                write!(f, "`{name}` goes with `{field}` {values}")
            }
            FieldProblem::OutOfRange { min, max } => {
                write!(f, "`{name}` must be from {min} to {max}")
            }
            FieldProblem::TooMany(max) => write!(f, "`{name}` takes at most {max} entries"),
            FieldProblem::Private => write!(f, "`{name}`, as given here, is only for the merchant"),
            FieldProblem::Invalid(cause) => write!(f, "`{name}`: {cause}"),
        }
    }
}
