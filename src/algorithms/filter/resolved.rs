//! [`Filters`] with their names looked up.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashSet;

use super::condition::Condition;
use super::error::FilterError;
use super::request::Filters;
use crate::algorithms::encode::Encoder;
use crate::data::catalogue::{Catalogue, Node, Prefer, Viewer};
use crate::data::money::Money;

/// One serves any number of requests.
#[derive(Default)]
pub struct Filter {
    pub viewer: Viewer,
    pub min_score: f64,
    pub notes: Vec<String>,
    /// Once this is raised no product passes, which ends any search soon.
    pub stop: Arc<AtomicBool>,
    pub(super) max_price: Option<Money>,
    pub(super) min_year: Option<i32>,
    /// The classes asked for, and all below them.
    pub(super) classes: Option<FxHashSet<Node>>,
    pub(super) conditions: Vec<Condition>,
    pub(super) only: Option<FxHashSet<Node>>,
    /// Products, and classes with all below them.
    pub(super) excluded: FxHashSet<Node>,
    pub unseen: bool,
    pub(super) other_classes: bool,
    pub(super) max_per_class: Option<usize>,
}

impl Filter {
    /// `encoder` is called only if there is a condition.
    pub fn new<'a>(
        catalogue: &Catalogue,
        encoder: impl Fn() -> &'a Encoder,
        filters: &Filters,
        viewer: Viewer,
    ) -> Result<Self, FilterError> {
        let mut classes = FxHashSet::default();
        for name in &filters.class {
            let class = catalogue.find_for(viewer, name, Prefer::Class, true)?;
            if !classes.contains(&class) {
                classes.extend(catalogue.subtree(class));
            }
        }
        let mut notes = Vec::new();
        let mut look_up = |ids: &[String], role: &str| {
            let (mut nodes, mut unknown) = (FxHashSet::default(), Vec::new());
            for id in ids {
                let found = catalogue.candidates_for(viewer, id, Prefer::Product);
                unknown.extend(found.is_empty().then_some(id));
                nodes.extend(found);
            }
            let note = |first| {
                format!("{} of the {role} ids are unknown, such as {first:?}", unknown.len())
            };
            notes.extend(unknown.first().map(note));
            nodes
        };
        let only = filters.only.as_deref().map(|ids| look_up(ids, "allowed"));
        let mut excluded = FxHashSet::default();
        for node in look_up(&filters.exclude, "excluded") {
            if !excluded.contains(&node) {
                excluded.extend(catalogue.subtree(catalogue.group(node)));
            }
        }
        let conditions = filters
            .conditions
            .iter()
            .map(|text| Condition::parse(catalogue, encoder(), text, viewer));
        Ok(Self {
            viewer,
            min_score: filters.min_score.unwrap_or(0.0),
            stop: Arc::default(),
            max_price: filters.max_price,
            min_year: filters.min_year,
            classes: (!filters.class.is_empty()).then_some(classes),
            conditions: conditions.collect::<Result<_, _>>()?,
            unseen: filters.unseen,
            other_classes: filters.other_classes,
            max_per_class: filters.max_per_class,
            notes,
            only,
            excluded,
        })
    }

    /// Whether what passes depends on the product that a list is about, or on the rest of the list.
    pub fn is_relative(&self) -> bool {
        self.other_classes
            || self.max_per_class.is_some()
            || self.conditions.iter().any(|c| c.is_relative)
    }

    /// Fails if a condition says `this`.
    pub fn check_without_anchor(&self) -> Result<(), FilterError> {
        let relative = self.conditions.iter().find(|condition| condition.is_relative);
        relative.map_or(Ok(()), |condition| Err(FilterError::NoAnchor(condition.text.clone())))
    }
}
