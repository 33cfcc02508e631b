//! What `benches/fit_ties.rs` needs to fit the general weights of `complete`. Not for users.

use rayon::prelude::*;

use super::ties::lists;
use crate::algorithms::evaluate::{exposure, tie_recall};
use crate::algorithms::filter::{Eligibility, Filter};
use crate::algorithms::listwise::TrainingQuery;
use crate::algorithms::recommend::training_rows;
use crate::algorithms::ties::{FEATURE_COUNT, Weights};
use crate::data::catalogue::Node;
use crate::engine::Engine;

const LENGTH: usize = 10;

/// A shop with the known ties of some of its products.
#[doc(hidden)]
pub struct TieCase {
    shop: Engine,
    anchors: Vec<Node>,
    truths: Vec<Vec<Node>>,
    queries: Vec<TrainingQuery<FEATURE_COUNT>>,
}

#[doc(hidden)]
pub struct TieWeights(Weights);

impl TieCase {
    /// `truth` gives the ids of anchors and of their ties.
    pub fn new(shop: Engine, truth: &[(String, Vec<String>)]) -> Self {
        let view = shop.view();
        let find =
            |id: &String| view.catalogue.product_with_id(id).expect("the truth is of this shop");
        let (anchors, truths): (Vec<_>, Vec<Vec<_>>) =
            truth.iter().map(|(id, ties)| (find(id), ties.iter().map(find).collect())).unzip();
        let filter = Filter::default();
        view.model();
        let query = |(&anchor, ties): (&Node, &Vec<Node>)| {
            let basket = [anchor];
            let eligible =
                Eligibility::new(&view.catalogue, &filter, view.rules(), &basket, Vec::new);
            let mut rows = training_rows(&view.ask(&basket, &eligible));
            rows.sort_by_key(|row| !ties.contains(&row.0));
            let positives = rows.partition_point(|row| ties.contains(&row.0));
            (!rows.is_empty()).then(|| TrainingQuery {
                multiples: vec![1.0; rows.len()],
                rows: rows.into_iter().map(|row| row.1).collect(),
                weight: 1.0 / positives.max(ties.len().min(LENGTH)) as f32,
                positives,
                is_calibrated: true,
                is_first: true,
            })
        };
        let queries = anchors.par_iter().zip(&truths).filter_map(query).collect();
        Self { shop, anchors, truths, queries }
    }

    /// The recall and the exposure of `complete` with these weights.
    pub fn score(&self, weights: &TieWeights) -> (f64, f64) {
        let lists = lists(&self.shop.view(), &weights.0, &self.anchors, LENGTH);
        let recalls =
            self.truths.iter().zip(&lists).map(|(ties, list)| tie_recall(ties, list, LENGTH));
        (recalls.sum::<f64>() / lists.len() as f64, exposure(&lists))
    }
}

impl TieWeights {
    /// Each case counts by its factor, however many queries and ties it has.
    pub fn fit<'a>(cases: impl Iterator<Item = (&'a TieCase, f32)> + Clone) -> Self {
        let weighed = |(case, factor): (&'a TieCase, f32)| {
            let total: f32 =
                case.queries.iter().map(|query| query.weight * query.positives as f32).sum();
            case.queries.iter().map(move |query| TrainingQuery {
                weight: query.weight * factor / total,
                ..query.clone()
            })
        };
        let of_kind = |has_orders| {
            let cases =
                cases.clone().filter(|case| case.0.shop.view().model().has_orders() == has_orders);
            cases.flat_map(weighed).collect()
        };
        Self(Weights::fit([false, true].map(of_kind)))
    }

    /// The text of `weights.txt`.
    pub fn file(&self) -> String {
        self.0.file()
    }
}
