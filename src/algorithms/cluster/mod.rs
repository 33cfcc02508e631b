//! Clustering: k-means, mini-batch k-means, AGNES and DIANA, with the choice of k.
//!
//! The same seed gives the same clusters and cluster numbers on any number of threads: work is
//! divided by the size of the input alone, and partial sums are added in order.

mod centres;
mod chart;
mod choose;
mod kmeans;
mod partition;
mod points;
mod settings;
mod silhouette;
mod space;
#[cfg(test)]
mod tests;
mod tree;

pub use chart::{Chart, Scene};
pub use choose::{Clustering, Silhouettes};
pub use points::{Points, Stopped};
pub use settings::{ClusterError, ClusterIndex, KRange, Linkage, Method, Settings};
pub use space::Space;

/// How many points each cluster has.
fn sizes(labels: &[u32]) -> Vec<usize> {
    let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

/// Up to `size` different rows below `count`, rising.
fn sample(count: usize, size: usize, random: &mut rand_pcg::Pcg64) -> Vec<usize> {
    let mut rows = rand::seq::index::sample(random, count, size.min(count)).into_vec();
    rows.sort_unstable();
    rows
}
