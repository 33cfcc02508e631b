//! What a shop's importer needs to know of the products that a link file names.

use std::collections::BTreeSet;

use super::{Engine, Error};
use crate::data::rdf::vocab::gw;

impl Engine {
    /// The ids that are WooCommerce's own numbers, as those products have no SKU.
    pub fn woocommerce_numbers(&self) -> Result<BTreeSet<String>, Error> {
        self.read(|view| {
            let (catalogue, graph) = (&view.catalogue, view.catalogue.graph());
            let number = |product| {
                let id = catalogue.id(product);
                let mut aliases = graph.objects(catalogue.term(product), gw::ALIAS);
                let is_own = |alias| graph.terms.text(alias).strip_prefix("id:") == Some(&id);
                aliases.any(is_own).then(|| id.to_string())
            };
            Ok(catalogue.products().filter_map(number).collect())
        })
    }
}
