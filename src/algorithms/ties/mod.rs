//! How strong a particular tie one product has to another. Selling well is no tie.
//!
//! An [`Anchor`] proposes `candidates` by its words, its orders and its guessed needs. Each is
//! described by the same `features`, and a listwise ranker turns those into a chance. Its weights
//! are general ones, fitted to public shops with all, few and none of their orders, so one method
//! serves a shop from its first day. What no public shop teaches (audience, price range, shared
//! attributes) is added by `suitability`.

mod anchor;
mod candidates;
mod features;
mod grounds;
mod overlap;
mod reasons;
mod suitability;
mod weights;

pub use anchor::{Anchor, Knowledge, Tie};
pub use features::FEATURE_COUNT;
pub use grounds::Ground;
pub use weights::{Weights, general_weights};
