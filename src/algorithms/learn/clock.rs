//! The shop's own clock, on which orders age.

use crate::data::history::History;

/// Seconds in a day.
pub const DAY: i64 = 86_400;
/// A longer pause between orders counts as this many days, so that a closed season or one
/// mistyped year does not make every other order ancient.
const MAX_PAUSE: f64 = 14.0;
/// Undated orders are spread over this many days: their sequence is only a hint of their age.
const UNDATED_SPAN: f64 = 20.0;

/// The day of each order, counted from the first.
pub fn days(history: &History) -> Vec<f32> {
    let orders = 0..history.order_count();
    let undated = orders.clone().take_while(|&order| history.time(order).is_none()).count();
    let (mut day, mut previous) = (0.0, None);
    let advance = |order| {
        let time = history.time(order);
        day += match (previous, time) {
            (Some(previous), Some(time)) => {
                (time.saturating_sub(previous) as f64 / DAY as f64).min(MAX_PAUSE)
            }
            _ => UNDATED_SPAN / undated.max(1) as f64,
        };
        previous = time;
        day as f32
    };
    orders.map(advance).collect()
}

/// The weight of something `age` days old. It halves at `half_life` and then falls more slowly,
/// so a slow shop keeps its past.
pub fn fade(age: f32, half_life: f32) -> f32 {
    let stretch = 1.0 + (std::f32::consts::SQRT_2 - 1.0) * age / half_life;
    1.0 / (stretch * stretch)
}
