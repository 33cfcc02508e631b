//! Hierarchical clustering, in double precision: AGNES from the bottom up, DIANA from the top down.

mod agnes;
mod chain;
mod diana;
mod pool;

use petgraph::unionfind::UnionFind;

pub use agnes::agnes;
pub use diana::diana;

/// The joining of two clusters, each named by any one of its points.
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    /// A point of each cluster.
    pub points: [usize; 2],
    /// The distance between them under the linkage; for DIANA, the diameter of their union.
    pub height: f64,
}

/// A dendrogram.
pub struct Tree {
    /// One fewer than there are points, from the lowest.
    pub merges: Vec<Merge>,
}

impl Tree {
    /// Merges of equal height keep their order, so a cluster must come after its parts.
    fn new(mut merges: Vec<Merge>) -> Self {
        merges.sort_by(|a, b| a.height.total_cmp(&b.height));
        Self { merges }
    }

    /// The cluster of each point, below `k`, when the highest `k - 1` merges are undone.
    pub fn cut(&self, k: usize) -> Vec<u32> {
        let count = self.merges.len() + 1;
        let mut sets = UnionFind::<usize>::new(count);
        for merge in &self.merges[..count - k] {
            sets.union(merge.points[0], merge.points[1]);
        }
        let roots = sets.into_labeling();
        let mut numbers = vec![0; count];
        (0..count).filter(|&p| roots[p] == p).zip(0..).for_each(|(root, n)| numbers[root] = n);
        roots.into_iter().map(|root| numbers[root]).collect()
    }

    /// The agglomerative or divisive coefficient: the mean over the points of 1 − the height of
    /// their first merge / the height of the last. `None` when all points are the same.
    pub fn coefficient(&self) -> Option<f64> {
        let top = self.merges.last().map(|merge| merge.height).filter(|&top| top > 0.0)?;
        let mut firsts = vec![top; self.merges.len() + 1];
        for merge in self.merges.iter().rev() {
            merge.points.iter().for_each(|&point| firsts[point] = merge.height);
        }
        Some(firsts.iter().map(|first| 1.0 - first / top).sum::<f64>() / firsts.len() as f64)
    }
}
