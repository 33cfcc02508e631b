//! The catalogue as one viewer may know it. To a shopper, a draft or a private attribute does not
//! exist: asking for one gives the same answer as asking for nonsense.

use rustc_hash::FxHashSet;

use super::{Attribute, Catalogue, Flags, Kind, LookupError, Node, Prefer};

/// Who is asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewer {
    /// The shop itself, which may know everything.
    #[default]
    Merchant,
    /// Anybody, who may learn only what the shop shows.
    Shopper,
}

impl Catalogue {
    /// Whether a shopper can see a product or variant, sold out or not, or a product of a class.
    pub fn is_on_show(&self, node: Node) -> bool {
        let is_shown = |node| {
            let flags = self.row(node).flags;
            !flags.has(Flags::HIDDEN) && !flags.has(Flags::UNLISTED)
        };
        match self.kind(node) {
            Kind::Undescribed => false,
            Kind::Variant => is_shown(node) && is_shown(self.group(node)),
            Kind::Product => {
                let variants = self.variants(node);
                is_shown(node) && (variants.is_empty() || variants.iter().any(|&v| is_shown(v)))
            }
            Kind::Class if self.sells_classes() => true,
            Kind::Class => {
                let (mut pending, mut seen) = (vec![node], FxHashSet::default());
                while let Some(class) = pending.pop() {
                    if self.members(class).iter().any(|&product| self.is_on_show(product)) {
                        return true;
                    }
                    pending.extend(self.subclasses(class).iter().filter(|&&sub| seen.insert(sub)));
                }
                false
            }
        }
    }

    fn is_known_to(&self, viewer: Viewer, node: Node) -> bool {
        viewer == Viewer::Merchant || self.is_on_show(node)
    }

    /// As [`Catalogue::candidates`], among what the viewer may know.
    pub fn candidates_for(&self, viewer: Viewer, text: &str, prefer: Prefer) -> Vec<Node> {
        self.candidates_among(text, prefer, |node| self.is_known_to(viewer, node))
    }

    /// As [`Catalogue::find`], among what the viewer may know. Near names take a scan, so they are
    /// suggested only to a merchant, and only `with_hints`.
    pub fn find_for(
        &self,
        viewer: Viewer,
        text: &str,
        prefer: Prefer,
        with_hints: bool,
    ) -> Result<Node, LookupError> {
        if with_hints && viewer == Viewer::Merchant {
            return self.find(text, prefer);
        }
        let what = if prefer == Prefer::Class { "class" } else { "product or class" };
        let found = self.try_find_among(text, prefer, |node| self.is_known_to(viewer, node))?;
        found.ok_or_else(|| LookupError::unknown(what, text, std::iter::empty()))
    }

    /// As [`Catalogue::find_attribute`], among what the viewer may know.
    pub fn find_attribute_for(&self, viewer: Viewer, name: &str) -> Result<Attribute, LookupError> {
        match (viewer, self.find_attribute(name)) {
            (Viewer::Merchant, found) => found,
            (_, Ok(attribute)) if self.is_public(attribute) => Ok(attribute),
            _ => Err(LookupError::unknown("public attribute", name, std::iter::empty())),
        }
    }

    /// The values of an attribute, less those that only a hidden variant has.
    pub fn shown_values(&self, product: Node, attribute: Attribute) -> impl Iterator<Item = &str> {
        self.values(product, attribute).filter(move |&value| {
            let has_it = |&&variant: &&Node| self.values(variant, attribute).any(|v| v == value);
            let mut holders = self.variants(product).iter().filter(has_it).peekable();
            holders.peek().is_none() || holders.any(|&variant| self.is_on_show(variant))
        })
    }
}
