//! A customer's id: one reading of it for files, live orders, requests and erasure.
//!
//! A contact is never kept. A reader turns it into a *pseudonym* (`c-…`), and a store turns that
//! into an id of its own (`p-…`) with its [`Secret`], so that nobody can test a guessed address
//! against an id that they have seen.

use std::borrow::Cow;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use crate::data::columns::Interner;
use crate::data::source::{Customer, Order, whole_id};

const PSEUDONYM: &str = "c-";
const SEALED: &str = "p-";
/// The length of either kind, prefix included.
const HASHED_LEN: usize = 18;

/// The customer that `text` stands for; `None` for a guest.
pub fn customer_id(text: &str) -> Option<Cow<'_, str>> {
    const NOBODY: [&str; 10] =
        ["", "guest", "anonymous", "gast", "null", "nan", "na", "n/a", "#n/a", "-"];
    let text = text.trim();
    if NOBODY.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return None;
    }
    Some(if text.contains('@') { pseudonym(text).into() } else { whole_id(text).into() })
}

/// The id of a customer whom a file knows only by e-mail address or name.
pub fn pseudonym(contact: &str) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(contact.trim().to_lowercase().as_bytes());
    format!("{PSEUDONYM}{hash:016x}")
}

/// Whether an id stands in for a contact.
pub fn is_pseudonym(id: &str) -> bool {
    id.len() == HASHED_LEN
        && (id.starts_with(PSEUDONYM) || id.starts_with(SEALED))
        && id.bytes().skip(SEALED.len()).all(|byte| byte.is_ascii_hexdigit())
}

/// What a customer's or an order's id is sorted by. Pseudonyms tie, so that no store's secret
/// has a say in an answer.
pub fn sort_key(id: &str) -> &str {
    if id.get(..HASHED_LEN).is_some_and(is_pseudonym) { PSEUDONYM } else { id }
}

/// The ids that a shop may hold for whoever is called `text`: as an id, then as a name.
pub fn spellings(text: &str, secret: Option<Secret>) -> Vec<String> {
    let Some(id) = customer_id(text) else { return Vec::new() };
    let mut ids = vec![id.into_owned(), pseudonym(text)];
    ids.dedup();
    if let Some(secret) = secret {
        ids.iter_mut().for_each(|id| secret.seal(id));
    }
    ids
}

impl Customer {
    /// Each customer once, sorted by id. A later file adds to what an earlier one says of them;
    /// within a file, the last row holds.
    pub fn merge(files: impl IntoIterator<Item = Vec<Self>>) -> Vec<Self> {
        let (mut ids, mut merged) = (Interner::default(), Vec::<Self>::new());
        for file in files {
            let mut seen = Interner::default();
            for mut customer in file.into_iter().rev() {
                if seen.len() != seen.intern(&customer.id) as usize {
                    continue;
                }
                match merged.get_mut(ids.intern(&customer.id) as usize) {
                    Some(held) => {
                        held.segment = customer.segment.or(held.segment.take());
                        held.attributes.append(&mut customer.attributes);
                    }
                    None => merged.push(customer),
                }
            }
        }
        merged.sort_by(|a, b| sort_key(&a.id).cmp(sort_key(&b.id)));
        merged
    }
}

/// The key of a store's hashes of customers. It is made with the store, and goes with its backups.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(pub [u8; 16]);

impl Secret {
    /// SipHash-2-4 of the parts. It is part of the store format.
    pub fn hash(self, parts: &[&str]) -> u64 {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        for part in parts {
            hasher.write(part.as_bytes());
            // No text holds this byte.
            hasher.write(&[0xff]);
        }
        hasher.finish()
    }

    /// Turns a pseudonym into this store's id for it, and leaves any other id alone.
    pub fn seal(self, id: &mut String) {
        if id.starts_with(PSEUDONYM) && is_pseudonym(id) {
            *id = format!("{SEALED}{:016x}", self.hash(&["id", id]));
        }
    }

    /// Gives an order the customer that a store holds for `id`. An order with no id of its own is
    /// named after its customer, and is renamed.
    pub fn assign(self, order: &mut Order, mut id: Option<String>) {
        id.iter_mut().for_each(|id| self.seal(id));
        if let Some((old, new)) = order.customer.as_ref().zip(id.as_ref())
            && let Some(time) = order.id.strip_prefix(old).filter(|rest| rest.starts_with('@'))
        {
            order.id = format!("{new}{time}");
        }
        order.customer = id;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_customer_agree() {
        assert_eq!(customer_id(" Ann@Example.com"), customer_id("ann@example.com"));
        assert_eq!(customer_id("17850.0").as_deref(), Some("17850"));
        assert_eq!(customer_id("007").as_deref(), Some("007"));
        assert_eq!([customer_id("Guest"), customer_id(" ")], [None, None]);
    }

    #[test]
    fn each_store_has_its_own_id_for_a_contact_and_keeps_it() {
        let ids = [1, 2].map(|byte| spellings("ann@example.com", Some(Secret([byte; 16]))));
        assert_ne!(ids[0], ids[1]);
        for known in [pseudonym("ann@example.com"), ids[0][0].clone()] {
            assert_eq!(spellings(&known, Some(Secret([1; 16])))[0], ids[0][0]);
        }
    }
}
