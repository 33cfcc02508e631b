//! Link files, which take lists into a shop through its product importer.

use super::{Engine, Error};
use crate::data::field::FieldProblem;
use crate::semantic::export::{LinkFile, Platform, Relation};

impl Engine {
    /// What lays out lists as the rows of a file for this platform's importer.
    pub fn link_file(&self, platform: Platform, relation: Relation) -> Result<LinkFile, Error> {
        let cause = "Shopify's importer needs each product's title and options; load Shopify's product export";
        self.read(|view| {
            let file = LinkFile::new(&view.catalogue, platform, relation);
            Ok(file.ok_or_else(|| FieldProblem::Invalid(cause.into()).of("format"))?)
        })
    }
}
