//! Pictures of a clustering.

mod dendrogram;
mod map;

use serde::{Deserialize, Serialize};

use super::{ClusterIndex, Clustering, Points, Silhouettes};
use crate::algorithms::plot::{Axis, Figure, GREY, Panel, colour};

/// A picture of a clustering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Chart {
    /// All that apply, on one page.
    #[default]
    All,
    /// The index against k, when there was a choice of k.
    Index,
    /// The silhouette width of each product, by cluster.
    Silhouette,
    /// The products in two dimensions.
    Map,
    /// The tree of AGNES or DIANA.
    Dendrogram,
}

/// All that the pictures show.
pub struct Scene<'a> {
    pub title: &'a str,
    pub points: &'a Points,
    pub clustering: &'a Clustering,
    pub silhouettes: &'a Silhouettes,
    pub index: ClusterIndex,
    /// What the columns measure, if the points lie in a plane.
    pub axes: Option<[String; 2]>,
    /// A line about each cluster.
    pub legend: Vec<String>,
    /// The name of a row.
    pub name: &'a dyn Fn(usize) -> String,
}

/// The room of one chart, with its heading and axes.
const CELL: (f64, f64) = (560.0, 420.0);
const LEGEND_LINES: usize = 24;

/// The place of one chart in a figure.
struct Cell<'a> {
    figure: &'a mut Figure,
    corner: (f64, f64),
    width: f64,
}

impl<'a> Cell<'a> {
    /// `right` is the room for labels beside the panel.
    fn panel(self, heading: &str, x: Axis, y: Axis, right: f64) -> Panel<'a> {
        let (left, top) = (self.corner.0 + 84.0, self.corner.1 + 30.0);
        self.figure.heading((left, top - 18.0), heading);
        self.figure.panel((left, top), (self.width - 110.0 - right, CELL.1 - 84.0), x, y)
    }
}

impl Scene<'_> {
    /// An SVG document; `None` if the chart does not apply to this clustering.
    pub fn draw(&self, wanted: Chart) -> Option<String> {
        let charts = [
            (Chart::Map, true),
            (Chart::Silhouette, self.silhouettes.mean().is_some()),
            (Chart::Index, !self.clustering.scores.is_empty()),
            (Chart::Dendrogram, self.clustering.tree.is_some()),
        ];
        let is_drawn = |&(chart, applies): &_| applies && (chart == wanted || wanted == Chart::All);
        let charts: Vec<_> = charts.into_iter().filter(is_drawn).map(|held| held.0).collect();
        let (width, cell) = match charts.len() {
            0 => return None,
            1 => (CELL.0 * 1.4, CELL.0 * 1.4),
            _ => (CELL.0 * 2.0, CELL.0),
        };
        let lines = if wanted == Chart::Index { 0 } else { self.legend.len().min(LEGEND_LINES) };
        let bottom = 48.0 + CELL.1 * charts.len().div_ceil(2) as f64;
        let mut figure = Figure::new(self.title, width, bottom + 18.0 * lines as f64 + 12.0);
        for (at, chart) in charts.into_iter().enumerate() {
            let corner = (cell * (at % 2) as f64, 48.0 + CELL.1 * (at / 2) as f64);
            let cell = Cell { figure: &mut figure, corner, width: cell };
            match chart {
                Chart::Index => self.index(cell),
                Chart::Silhouette => self.silhouettes(cell),
                Chart::Dendrogram => self.dendrogram(cell),
                Chart::Map | Chart::All => self.map(cell),
            }
        }
        for (cluster, line) in self.legend[..lines].iter().enumerate() {
            let text = shortened(&format!("{cluster}: {line}"), (width / 6.8) as usize - 8);
            figure.key((24.0, bottom + 8.0 + 18.0 * cluster as f64), colour(cluster), &text);
        }
        Some(figure.finish())
    }

    fn index(&self, cell: Cell) {
        let (scores, k) = (&self.clustering.scores, self.clustering.k);
        let finite = scores.iter().filter_map(|&(k, value)| Some((k as f64, value?)));
        let curve: Vec<_> = finite.filter(|point| point.1.is_finite()).collect();
        let marks = scores.iter().step_by(scores.len() / 20 + 1);
        let (least, most) = (scores[0].0 as f64, scores[scores.len() - 1].0 as f64);
        let ticks = marks.map(|&(k, _)| (k as f64, k.to_string())).collect();
        let x = Axis::marked("k", least - 0.5, most + 0.5, ticks);
        let label = match self.index {
            ClusterIndex::Silhouette => "mean silhouette",
            ClusterIndex::CalinskiHarabasz => "Calinski-Harabasz",
        };
        let y = Axis::covering(label, curve.iter().map(|point| point.1));
        let mut panel = cell.panel(&format!("The index is highest at k = {k}"), x, y, 0.0);
        panel.line(&curve, GREY, 1.5);
        for &point in &curve {
            let (radius, colour) = if point.0 == k as f64 { (6.0, colour(4)) } else { (3.0, GREY) };
            panel.dot(point, radius, colour);
        }
    }

    fn silhouettes(&self, cell: Cell) {
        /// More steps than a panel has pixels would only make the file larger.
        const STEPS: usize = 400;
        let Silhouettes { labels, widths } = self.silhouettes;
        let mut sorted: Vec<_> = labels.iter().zip(widths).collect();
        sorted.sort_by(|a, b| a.0.cmp(b.0).then(b.1.total_cmp(a.1)));
        let (count, step) = (sorted.len() as f64, sorted.len() / STEPS + 1);
        let gap = count * 0.1 / self.clustering.k.max(8) as f64;
        let (mut top, mut shapes, mut ticks) = (gap, Vec::new(), Vec::new());
        for cluster in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (label, size) = (*cluster[0].0 as usize, cluster.len() as f64);
            if size > count / 30.0 {
                ticks.push((top + size / 2.0, label.to_string()));
            }
            let mut corners = vec![(0.0, top)];
            for run in cluster.chunks(step) {
                let width = *run[run.len() / 2].1;
                corners.extend([(width, top), (width, top + run.len() as f64)]);
                top += run.len() as f64;
            }
            corners.push((0.0, top));
            shapes.push((corners, colour(label)));
            top += gap;
        }
        let mean = self.silhouettes.mean().unwrap_or(0.0);
        let x = Axis::covering("silhouette width", widths.iter().copied().chain([0.0]));
        let y = Axis::marked("cluster", top, 0.0, ticks);
        let mut panel =
            cell.panel(&format!("Silhouettes, with their mean of {mean:.3}"), x, y, 0.0);
        shapes.iter().for_each(|(corners, colour)| panel.area(corners, colour));
        panel.line(&[(mean, 0.0), (mean, top)], "black", 1.0);
    }
}

fn shortened(text: &str, most: usize) -> String {
    let cut = text.char_indices().nth(most);
    cut.map_or_else(|| text.into(), |(at, _)| format!("{}…", &text[..at]))
}
