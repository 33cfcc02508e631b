//! `cluster`.

use std::path::PathBuf;

use goeswith::{Chart, ClusterRequest, Clusters, Method};

use super::failure::{Failure, Outcome};
use super::output::{self, Page, cell};
use super::shop::Shop;

#[derive(clap::Args)]
pub struct Cluster {
    #[command(flatten)]
    request: ClusterRequest,
    /// Draw the clustering in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// What `--plot` draws [default: all]
    #[arg(long, requires = "plot", ignore_case = true)]
    chart: Option<Chart>,
}

impl Cluster {
    pub fn run(mut self, shop: &Shop) -> Outcome {
        let chart = self.chart.unwrap_or_default();
        if let Some(path) = &self.plot {
            if path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("svg")) {
                let why = format!("{}: a plot is SVG, so end its name with .svg", path.display());
                return Err(Failure::Refused(why));
            }
            self.request.charts.push(chart);
        }
        let engine = shop.engine()?;
        let progress = output::progress("clustering");
        let mut answer = engine.cluster(&self.request)?;
        drop(progress);
        if let Some(path) = &self.plot {
            let svg = answer.charts.remove(&chart).ok_or_else(|| inapplicable(chart))?;
            std::fs::write(path, svg).map_err(Failure::at(path))?;
        }
        shop.print(&answer, lay_out)
    }
}

fn inapplicable(chart: Chart) -> Failure {
    Failure::Refused(String::from(match chart {
        Chart::Dendrogram => "a dendrogram needs a tree; add --method agnes or --method diana",
        Chart::Index => "the index is drawn against k; give a range such as -k 2..12",
        _ => "silhouettes need at least two clusters",
    }))
}

fn lay_out(answer: &Clusters, page: &mut Page) {
    let figure = |value: f64| format!("{value:.*}", if value.abs() < 1000.0 { 3 } else { 0 });
    let choice = answer.scores.first().zip(answer.scores.last());
    let choice = choice.map(|(a, b)| format!(", the best of {}..{} by {}", a.k, b.k, answer.index));
    let (count, method, k) = (answer.assignments.len(), answer.method, answer.k);
    page.line(format!("{count} products by {method}, k = {k}{}", choice.unwrap_or_default()));
    let basis = answer.silhouette_sample.map_or("exact".into(), |size| format!("sample of {size}"));
    let tree = if method == Method::Diana { "divisive" } else { "agglomerative" };
    let measures = [
        answer.silhouette.map(|value| format!("silhouette {} ({basis})", figure(value))),
        answer.calinski_harabasz.map(|value| format!("Calinski-Harabasz {}", figure(value))),
        Some(format!("inertia {}", figure(answer.inertia))),
        answer.coefficient.map(|value| format!("{tree} coefficient {}", figure(value))),
    ];
    page.line(Vec::from_iter(measures.into_iter().flatten()).join(", "));
    page.line("");
    let rows = answer.clusters.iter().map(|cluster| {
        let example = &cluster.representative;
        [
            cluster.cluster.to_string(),
            cluster.size.to_string(),
            cell(cluster.silhouette.map(figure)),
            example.id.clone(),
            if example.name == example.id { String::new() } else { example.name.clone() },
            cluster.description.clone(),
        ]
    });
    page.table(&["cluster", "size", "silhouette", "example", "name", "typical"], rows);
}
