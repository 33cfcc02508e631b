//! What a shopper may ask for, and be told. Lookups and filters hide drafts and private attributes
//! by themselves; this bounds the work of a request, and takes the merchant's part out of an answer.

use super::List;
use crate::algorithms::filter::Filters;
use crate::data::field::{FieldError, FieldProblem};

/// The longest list and basket, the most ids in a filter, and the most classes, conditions and
/// alternatives of one condition.
pub(super) const MAX_LENGTH: usize = 200;
const MAX_IDS: usize = 2000;
const MAX_TERMS: usize = 20;
/// The longest name or condition, in bytes.
pub(super) const MAX_TEXT: usize = 500;

pub(super) fn refuse_any(fields: &[(&'static str, bool)]) -> Result<(), FieldError> {
    fields
        .iter()
        .find(|field| field.1)
        .map_or(Ok(()), |field| Err(FieldProblem::Private.of(field.0)))
}

pub(super) fn exceeds(texts: &[String], count: usize) -> bool {
    texts.len() > count || texts.iter().any(|text| text.len() > MAX_TEXT)
}

pub(super) fn check_filters(filters: &Filters) -> Result<(), FieldError> {
    let is_wide = |condition: &String| condition.split('|').count() > MAX_TERMS;
    refuse_any(&[
        ("class", exceeds(&filters.class, MAX_TERMS)),
        (
            "where",
            exceeds(&filters.conditions, MAX_TERMS) || filters.conditions.iter().any(is_wide),
        ),
        ("only", filters.only.as_deref().is_some_and(|ids| exceeds(ids, MAX_IDS))),
        ("exclude", exceeds(&filters.exclude, MAX_IDS)),
    ])
}

/// Takes out the figures, routes and notes. `unknown` names the basket's items that were left out.
pub(super) fn redact(list: &mut List, unknown: Vec<String>) {
    list.items.iter_mut().for_each(|item| item.details = None);
    list.notes = unknown;
}
