//! Live writes. Each is durable when it returns, and the catalogue's count in the next answer.

mod links;
mod order;
mod product;
mod publish;

use serde::Serialize;

pub use links::{NeedWrite, RuleWrite};
pub(super) use order::parse_time;
pub use order::{OrderItem, OrderWrite};
pub use product::ProductWrite;

use super::{Engine, Error, lock};
use crate::data::catalogue::{Catalogue, Node, Prefer};
use crate::data::edit::Edit;
use crate::data::money::Money;

const LONGEST_ID: usize = 500;

/// A write that is durable.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Written {
    /// The store's version with the write in it.
    pub version: i64,
    /// False for an order that was stored before.
    pub stored: bool,
}

fn checked_id<'a>(what: &str, id: &'a str) -> Result<&'a str, Error> {
    let is_sound = (1..=LONGEST_ID).contains(&id.trim().len()) && !id.contains(char::is_control);
    let refusal = || {
        Error::Refused(format!(
            "{what} must be 1 to {LONGEST_ID} bytes of text, with no control character"
        ))
    };
    is_sound.then(|| id.trim()).ok_or_else(refusal)
}

fn checked_price(price: Option<Money>) -> Result<Option<Money>, Error> {
    if price.is_some_and(|price| price.units() < 0) {
        Err(Error::refused("a price cannot be negative"))
    } else {
        Ok(price)
    }
}

/// A name that calls `node` in every later snapshot.
pub(super) fn lasting_name(catalogue: &Catalogue, node: Node) -> String {
    let id = catalogue.id(node);
    let is_unique = catalogue.candidates(&id, Prefer::Neither) == [node];
    if is_unique { id.into() } else { catalogue.text(catalogue.term(node)).into() }
}

impl Engine {
    fn edit(
        &self,
        edits: impl Fn(&Catalogue) -> Result<Vec<Edit>, Error>,
    ) -> Result<Written, Error> {
        let stored = self.stored()?;
        // The edits may name what another process has just added.
        self.show_writes()?;
        let edits = self.read(|view| edits(&view.catalogue))?;
        let version = lock(&stored.store)
            .write(|record| record.edit(&edits).map(|()| record.head.version))?;
        self.show_writes()?;
        Ok(Written { version, stored: true })
    }

    fn show_writes(&self) -> Result<(), Error> {
        self.catch_up(self.stored()?)?;
        if self.view().is_whole { Ok(()) } else { self.checkpoint() }
    }
}
