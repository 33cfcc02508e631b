//! Clusters for each k in a range, and keeps the one with the highest index.

use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::kmeans::{kmeans, minibatch};
use super::partition::{Spread, canonical};
use super::tree::{Tree, agnes, diana};
use super::{ClusterError, ClusterIndex, KRange, Method, Points, Settings, sample, silhouette};
use crate::data::columns::Lists;

/// Silhouettes are exact up to this many points, and from a sample of half as many beyond.
const EXACT_SILHOUETTE: usize = 20_000;
const DEFAULT_MAX_K: usize = 12;

/// Points divided into clusters.
pub struct Clustering {
    /// The number of clusters, none of them empty.
    pub k: usize,
    /// By row. Clusters are numbered from 0 by falling size, then by first member.
    pub labels: Vec<u32>,
    /// The index at each k that was tried, if there was a choice. `None` where it is undefined.
    pub scores: Vec<(usize, Option<f64>)>,
    /// For AGNES and DIANA.
    pub tree: Option<Tree>,
    silhouettes: Option<Silhouettes>,
    seed: u64,
}

/// The silhouette widths of all points, or of a sample.
#[derive(Clone)]
pub struct Silhouettes {
    /// The cluster of each point that was measured.
    pub labels: Vec<u32>,
    /// Parallel to `labels`.
    pub widths: Vec<f64>,
}

impl Silhouettes {
    /// `None` for a single cluster.
    pub fn mean(&self) -> Option<f64> {
        let is_divided = self.labels.iter().any(|&label| label != self.labels[0]);
        is_divided.then(|| self.widths.iter().sum::<f64>() / self.widths.len() as f64)
    }

    /// The mean in each of `k` clusters, where there is one.
    pub fn by_cluster(&self, k: usize) -> Vec<Option<f64>> {
        let mut totals = vec![(0.0, 0.0); k];
        for (&label, width) in self.labels.iter().zip(&self.widths) {
            let (sum, count) = &mut totals[label as usize];
            (*sum, *count) = (*sum + width, *count + 1.0);
        }
        totals.into_iter().map(|(sum, count)| (k > 1 && count > 0.0).then(|| sum / count)).collect()
    }

    fn of_each(points: &Points, labellings: &[Vec<u32>], seed: u64) -> Vec<Self> {
        let size = EXACT_SILHOUETTE / if points.len() > EXACT_SILHOUETTE { 2 } else { 1 };
        let rows = sample(points.len(), size, &mut Pcg64::seed_from_u64(seed));
        let some = (rows.len() < points.len()).then(|| points.select(&rows));
        let of_rows = |labels: &Vec<u32>| rows.iter().map(|&row| labels[row]).collect();
        let labellings: Vec<Vec<_>> = labellings.iter().map(of_rows).collect();
        let widths = silhouette::widths(some.as_ref().unwrap_or(points), &labellings);
        labellings.into_iter().zip(widths).map(|(labels, widths)| Self { labels, widths }).collect()
    }
}

impl Clustering {
    /// Of equally good k, the least is taken. A range stops at the number of distinct points.
    pub fn fit(points: &Points, settings: &Settings) -> Result<Self, ClusterError> {
        settings.check(points.len())?;
        let KRange { least, most } = feasible(points, settings.k)?;
        let tree = match settings.method {
            Method::Kmeans | Method::Minibatch => None,
            Method::Agnes => Some(agnes(points, settings.linkage)),
            Method::Diana => Some(diana(points)),
        };
        let seed = settings.seed;
        let divide = |k| match &tree {
            Some(tree) => canonical(points, tree.cut(k), k),
            None if settings.method == Method::Kmeans => {
                canonical(points, kmeans(points, k, seed), k)
            }
            None => canonical(points, minibatch(points, k, seed), k),
        };
        let mut labellings: Vec<_> = (least..=most).into_par_iter().map(divide).collect();
        let mut silhouettes = Vec::new();
        let values: Vec<_> = match settings.index {
            _ if least == most => Vec::new(),
            ClusterIndex::Silhouette => {
                silhouettes = Silhouettes::of_each(points, &labellings, seed);
                silhouettes.iter().map(Silhouettes::mean).collect()
            }
            ClusterIndex::CalinskiHarabasz => (labellings.par_iter().enumerate())
                .map(|(at, labels)| Spread::of(points, labels, least + at).calinski_harabasz())
                .collect(),
        };
        let best =
            (0..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best });
        Ok(Self {
            k: least + best,
            labels: labellings.swap_remove(best),
            scores: (least..).zip(values).collect(),
            tree,
            silhouettes: silhouettes.into_iter().nth(best),
            seed,
        })
    }

    /// The rows of each cluster, rising.
    pub fn members(&self) -> Lists<usize> {
        let rows = self.labels.iter().enumerate();
        Lists::from_pairs(self.k, rows.map(|(row, &label)| (label as usize, row)))
    }

    /// The centres and the sums of squares.
    pub fn spread(&self, points: &Points) -> Spread {
        Spread::of(points, &self.labels, self.k)
    }

    /// The silhouettes, measured now unless they chose k.
    pub fn silhouettes(&self, points: &Points) -> Silhouettes {
        let measure =
            || Silhouettes::of_each(points, std::slice::from_ref(&self.labels), self.seed);
        self.silhouettes.clone().unwrap_or_else(|| measure().remove(0))
    }
}

fn feasible(points: &Points, asked: Option<KRange>) -> Result<KRange, ClusterError> {
    let distinct = points.distinct(asked.map_or(DEFAULT_MAX_K, |range| range.most));
    match asked.map_or(distinct.min(2), |range| range.least) {
        k if k > distinct => Err(ClusterError::TooFew { k, distinct }),
        least => Ok(KRange { least, most: distinct }),
    }
}
