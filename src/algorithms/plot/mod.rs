//! Charts as SVG text: a [`Figure`] holds [`Panel`]s, which are drawn on in the data's own units.

mod axis;
mod bars;
mod figure;

pub use axis::Axis;
pub use bars::{Bar, BarGroup, bar_chart};
pub use figure::{Figure, GREY, Panel, colour};
