//! The nearest-neighbour chain: follow nearest neighbours until two are each other's, and merge
//! them. Under a linkage that no merge can lower, this gives the same tree as always merging the
//! closest pair, in a linear number of scans.

use super::Merge;
use super::pool::Pool;

/// The clusters of an agglomeration, at the positions of a [`Pool`].
pub(super) trait Clusters {
    fn pool(&self) -> &Pool<'_>;

    /// Sets `out` to the dissimilarities from the cluster at `from`.
    fn measure(&mut self, from: usize, out: &mut Vec<f64>);

    /// Puts the union at `kept` and removes `gone`. Both have been measured.
    fn merge(&mut self, kept: usize, gone: usize);
}

/// Heights are the dissimilarities. Ties go as in SciPy: to the chain, then to the lowest row.
pub(super) fn agglomerate(clusters: &mut dyn Clusters) -> Vec<Merge> {
    let (mut merges, mut chain, mut values) = (Vec::new(), Vec::<usize>::new(), Vec::new());
    // By row. Rounding must not put a cluster below its parts.
    let mut heights = vec![0.0f64; clusters.pool().len()];
    while clusters.pool().len() > 1 {
        if chain.is_empty() {
            let rows = clusters.pool().rows.iter().enumerate();
            chain.extend(rows.min_by_key(|held| held.1).map(|held| held.0));
        }
        let top = chain[chain.len() - 1];
        clusters.measure(top, &mut values);
        values[top] = f64::INFINITY;
        let nearest = clusters.pool().least(&values);
        // Only rounding can lead back to an earlier link, and then the previous one is as near.
        let is_mutual =
            |&&previous: &&usize| values[previous] <= values[nearest] || chain.contains(&nearest);
        let Some(&previous) = chain.iter().nth_back(1).filter(is_mutual) else {
            chain.push(nearest);
            continue;
        };
        let points = [previous, top].map(|at| clusters.pool().rows[at] as usize);
        let height = values[previous].max(heights[points[0]]).max(heights[points[1]]);
        heights[points[0].max(points[1])] = height;
        merges.push(Merge { points, height });
        chain.truncate(chain.len() - 2);
        clusters.merge(previous, top);
        let moved = clusters.pool().len();
        chain.iter_mut().filter(|at| **at == moved).for_each(|at| *at = top);
    }
    merges
}
