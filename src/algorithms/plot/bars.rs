//! Horizontal bars with margins of error.

use super::{Axis, Figure, GREY, colour};

/// One measured value.
pub struct Bar {
    /// What was measured.
    pub label: String,
    /// The length of the bar.
    pub value: f64,
    /// Drawn either side of the value; 0 for none.
    pub margin: f64,
    /// Whether the bar is grey, as a baseline's is.
    pub is_muted: bool,
}

/// Bars that share an axis.
pub struct BarGroup {
    /// Written above the bars.
    pub heading: String,
    /// From the top down.
    pub bars: Vec<Bar>,
}

const ROW: f64 = 26.0;
/// The room for a group's heading and axis.
const FRAME: f64 = 76.0;

/// An SVG document with a panel for each group, one below the other. `measure` names the axis.
pub fn bar_chart(title: &str, measure: &str, groups: &[BarGroup]) -> String {
    let height = |group: &BarGroup| ROW * group.bars.len() as f64;
    let labels = groups.iter().flat_map(|group| &group.bars).map(|bar| bar.label.chars().count());
    let left = 30.0 + 7.0 * labels.max().unwrap_or(0) as f64;
    let total: f64 = groups.iter().map(|group| height(group) + FRAME).sum();
    let mut figure = Figure::new(title, left + 620.0, 48.0 + total);
    let mut top = 48.0;
    for group in groups {
        figure.heading((left, top + 10.0), &group.heading);
        let rows = || (0..).map(f64::from).zip(&group.bars);
        let names = rows().map(|(row, bar)| (row, bar.label.clone())).collect();
        let y = Axis::marked("", group.bars.len() as f64 - 0.5, -0.5, names);
        let ends = group.bars.iter().map(|bar| bar.value + bar.margin);
        let x = Axis::covering(measure, ends.chain([0.0]));
        let mut panel = figure.panel((left, top + 24.0), (550.0, height(group)), x, y);
        for (row, Bar { value, margin, is_muted, .. }) in rows() {
            let (above, below) = (row - 0.35, row + 0.35);
            let corners = [(0.0, above), (*value, above), (*value, below), (0.0, below)];
            panel.area(&corners, if *is_muted { GREY } else { colour(0) });
            panel.line(&[((value - margin).max(0.0), row), (value + margin, row)], "black", 1.5);
            panel.label((value + margin, row), &format!("{value:.3}"));
        }
        top += height(group) + FRAME;
    }
    figure.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text() {
        let bar = Bar { label: "<b>&\0".into(), value: 0.25, margin: 0.01, is_muted: false };
        let svg = bar_chart("t", "F1", &[BarGroup { heading: "h".into(), bars: vec![bar] }]);
        assert!(svg.contains(">&lt;b&gt;&amp; </text>") && svg.contains(">0.250</text>"));
    }
}
