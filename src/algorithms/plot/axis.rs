//! The range of an axis and its round tick marks.

/// What one side of a panel measures.
pub struct Axis {
    pub(super) label: String,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis from one round number to another that covers `values`.
    pub fn covering(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let bounds = finite.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, mut high) = bounds.unwrap_or_default();
        if high - low <= low.abs() * 1e-9 {
            high = low + low.abs().max(1.0);
        }
        let step = round_step((high - low) / 6.0);
        let (first, last) = ((low / step).floor() as i64, (high / step).ceil() as i64);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let tick = |multiple: i64| match multiple as f64 * step {
            at if multiple == 0 => (at, "0".into()),
            at if (1e-5..1e6).contains(&step) => (at, format!("{at:.decimals$}")),
            at => (at, format!("{at:.1e}")),
        };
        let ticks = (first..=last).map(tick).collect();
        Self { label: label.into(), low: first as f64 * step, high: last as f64 * step, ticks }
    }

    /// An axis from `low` to `high`, either way round, with its own marks.
    pub fn marked(label: &str, low: f64, high: f64, ticks: Vec<(f64, String)>) -> Self {
        Self { label: label.into(), low, high, ticks }
    }

    /// The same axis, running the other way.
    pub fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        if self.high == self.low { 0.5 } else { (value - self.low) / (self.high - self.low) }
    }
}

/// The least of 1, 2 or 5 times a power of ten that reaches `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= rough).unwrap_or(10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        let marks = |values: &[f64]| {
            let ticks = Axis::covering("", values.iter().copied()).ticks.into_iter();
            ticks.map(|tick| tick.1).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(marks(&[0.03, 0.41]), "0 0.1 0.2 0.3 0.4 0.5");
        assert_eq!(marks(&[-7.0, 12.0, f64::NAN]), "-10 -5 0 5 10 15");
        assert_eq!(marks(&[]), "0 0.2 0.4 0.6 0.8 1.0");
    }
}
