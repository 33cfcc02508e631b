//! Compatibility rules, and whole builds that obey them.

use crate::catalogue::{Catalogue, Node};
use crate::columns::{Column, persisted};

persisted! {
    /// The catalogue's compatibility rules.
    pub struct Rules {
        rules: Column<u32>,
    }
}

impl Rules {
    pub fn read(_catalogue: &Catalogue) -> Self {
        Self { rules: Column::default() }
    }

    /// The rule that `candidate` (a product or variant) breaks together with the basket, in words.
    pub fn conflict(
        &self,
        _catalogue: &Catalogue,
        _basket: &[Node],
        _candidate: Node,
    ) -> Option<String> {
        None
    }
}
