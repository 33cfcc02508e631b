//! Hides some of a shop's purchases, and measures how well lists find them again.

mod judge;
mod metrics;
mod random;
mod split;
mod task;
mod ties;
mod time;

pub use judge::{Judge, Tally};
pub use metrics::{Estimate, summarise};
pub use random::random_split;
pub use split::{Case, Split, training};
pub use task::Task;
pub use ties::{Baseline, Period, exposure, tie_recall};
pub use time::{default_cut, time_splits};
