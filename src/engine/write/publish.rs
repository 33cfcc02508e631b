//! Publishing attributes.

use super::{Engine, Error, Written};
use crate::data::edit::Edit;

impl Engine {
    /// Lets callers with no key see and filter by these attributes, or keeps them from it, whatever
    /// the files say. [`Engine::info`] tells which are public.
    pub fn set_public(&self, attributes: &[String], public: bool) -> Result<Written, Error> {
        self.edit(|catalogue| {
            let edit = |name: &String| {
                let attribute = catalogue.attribute_name(catalogue.find_attribute(name)?).into();
                Ok(Edit::Publish { attribute, public })
            };
            attributes.iter().map(edit).collect()
        })
    }
}
