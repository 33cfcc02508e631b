//! What is wrong with a filter.

use crate::data::catalogue::LookupError;

/// A filter that cannot be understood.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// It names an unknown class or attribute.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// A condition lacks its attribute, sign or value.
    #[error("{0:?} is not a condition; write ATTRIBUTE=VALUE, or use one of != < <= > >= ~")]
    Condition(String),
    /// A condition orders by something that is not a number.
    #[error("{0:?} compares with something that is not a number; write it like ram>=16GB")]
    NotANumber(String),
    /// A condition says `this`, and the request is about no product.
    #[error("{0:?} compares with the basket, and there is none; give a `basket`")]
    NoAnchor(String),
}
