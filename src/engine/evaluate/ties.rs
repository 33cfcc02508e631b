//! The task `ties`: `complete` for one product, beside simple baselines.

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use strum::VariantArray;

use crate::algorithms::evaluate::{Baseline, Estimate, Period, exposure, tie_recall, training};
use crate::algorithms::ties::{Weights, general_weights};
use crate::data::catalogue::Node;
use crate::engine::view::View;

/// How one method did at the list on a product's page.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct TieScore {
    /// `complete`, or one of the baselines `llr`, `lift`, `cosine` and `tfidf`.
    pub method: String,
    /// Whether the method is a baseline.
    pub baseline: bool,
    /// Whether it was given the training orders.
    pub with_orders: bool,
    /// How many of the products asked about have a tie.
    pub requests: usize,
    /// Ties found, over the most that a list could hold.
    pub recall: Estimate,
    /// The largest share of lists that show one product in their first four places.
    pub exposure: f64,
    /// Wall time over requests, with all cores at work.
    pub seconds_per_request: f64,
}

impl TieScore {
    /// The method, and whether it went without orders.
    pub fn label(&self) -> String {
        format!("{}{}", self.method, if self.with_orders { "" } else { ", no orders" })
    }
}

/// The products of `complete`'s list for each anchor.
pub(super) fn lists(view: &View, weights: &Weights, anchors: &[Node], n: usize) -> Vec<Vec<Node>> {
    let list = |&anchor: &Node| {
        view.completion(anchor, weights, n).ranking.picks.iter().map(|pick| pick.node).collect()
    };
    anchors.par_iter().map(list).collect()
}

/// Learns from the orders before `cut`. Empty if the later ones show no tie.
pub(super) fn scores(view: &View, cut: usize, n: usize, seed: u64, limit: usize) -> Vec<TieScore> {
    let (catalogue, history) = (&*view.catalogue, view.history());
    let (anchors, truths): (Vec<_>, Vec<_>) =
        Period::new(catalogue, history, cut..history.order_count())
            .ties(seed, limit)
            .into_iter()
            .unzip();
    if truths.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let score = |method: String, with_orders, make: &dyn Fn() -> Vec<Vec<Node>>| {
        let (start, lists) = (Instant::now(), make());
        let seconds_per_request = start.elapsed().as_secs_f64() / anchors.len() as f64;
        let judged = truths.iter().zip(&lists).filter(|(ties, _)| !ties.is_empty());
        let recalls: Vec<_> = judged.map(|(ties, list)| tie_recall(ties, list, n)).collect();
        TieScore {
            baseline: method != "complete",
            method,
            with_orders,
            requests: recalls.len(),
            recall: Estimate::of(&recalls),
            exposure: exposure(&lists),
            seconds_per_request,
        }
    };
    let (earlier, mut scores) = (Period::new(catalogue, history, 0..cut), Vec::new());
    for (with_orders, cut) in [(true, cut), (false, 0)] {
        let trained = view.with_history(training(catalogue, history, |order, _| order < cut));
        trained.model();
        scores.push(score("complete".into(), with_orders, &|| {
            lists(&trained, general_weights(), &anchors, n)
        }));
        for &baseline in
            Baseline::VARIANTS.iter().filter(|&&it| (it != Baseline::Tfidf) == with_orders)
        {
            let lists = || earlier.lists(baseline, &view.content().terms, &anchors, n);
            scores.push(score(baseline.to_string(), with_orders, &lists));
        }
    }
    scores
}
