//! The one filter that every list of products passes before it is cut to length.

mod condition;
mod eligibility;
mod error;
mod request;
mod resolved;

pub use condition::{Condition, offer_price};
pub use eligibility::{Eligibility, Refusal, narrowest_classes};
pub use error::FilterError;
pub use request::Filters;
pub use resolved::Filter;
