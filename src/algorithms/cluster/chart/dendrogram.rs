//! The top of a tree, lying on its side so that its leaves can be named.

use petgraph::unionfind::UnionFind;

use super::{Cell, Scene, shortened};
use crate::algorithms::plot::{Axis, GREY, colour};

/// As many labels as fit beside a panel.
const LEAVES: usize = 26;

struct Branch {
    height: f64,
    /// `None` above the cut.
    cluster: Option<u32>,
    shape: Shape,
}

enum Shape {
    Leaf { row: usize, size: usize },
    Fork(Box<[Branch; 2]>),
}

/// From a branch along to its parent's height, then up or down to the joint.
type Elbow = [(f64, f64); 3];

/// What is to be drawn, as (height, place down the page).
#[derive(Default)]
struct Strokes {
    lines: Vec<(Elbow, Option<u32>)>,
    leaves: Vec<(usize, usize, Option<u32>)>,
}

impl Strokes {
    /// Gives the point at which the branch joins its parent.
    fn trace(&mut self, branch: &Branch) -> (f64, f64) {
        match &branch.shape {
            &Shape::Leaf { row, size } => {
                self.leaves.push((row, size, branch.cluster));
                (0.0, self.leaves.len() as f64)
            }
            Shape::Fork(parts) => {
                let ends = parts.each_ref().map(|part| self.trace(part));
                let joint = (branch.height, ends[0].1.midpoint(ends[1].1));
                for (end, part) in ends.into_iter().zip(parts.iter()) {
                    self.lines.push(([end, (joint.0, end.1), joint], part.cluster));
                }
                joint
            }
        }
    }
}

impl Scene<'_> {
    fn top_of_tree(&self) -> Option<Branch> {
        let (merges, labels) = (&self.clustering.tree.as_ref()?.merges, &self.clustering.labels);
        let (hidden, below_cut) =
            (labels.len().saturating_sub(LEAVES), labels.len() - self.clustering.k);
        let leaf = |row: usize| {
            let shape = Shape::Leaf { row, size: 1 };
            Some(Branch { height: 0.0, cluster: Some(labels[row]), shape })
        };
        let mut branches: Vec<_> = (0..labels.len()).map(leaf).collect();
        let mut sets = UnionFind::<usize>::new(labels.len());
        for (at, merge) in merges.iter().enumerate() {
            let [a, b] = merge.points.map(|point| branches[sets.find_mut(point)].take());
            let parts = [a?, b?];
            let cluster = parts[0].cluster.filter(|_| at < below_cut);
            let shape = match (&parts[0].shape, &parts[1].shape) {
                (&Shape::Leaf { row, size }, Shape::Leaf { size: more, .. }) if at < hidden => {
                    Shape::Leaf { row, size: size + more }
                }
                _ => Shape::Fork(parts.into()),
            };
            sets.union(merge.points[0], merge.points[1]);
            branches[sets.find(merge.points[0])] =
                Some(Branch { height: merge.height, cluster, shape });
        }
        branches.into_iter().flatten().next()
    }

    pub(super) fn dendrogram(&self, cell: Cell) {
        let Some(root) = self.top_of_tree() else { return };
        let mut strokes = Strokes::default();
        strokes.trace(&root);
        let x = Axis::covering("height", [0.0, root.height]).reversed();
        let y = Axis::marked("", strokes.leaves.len() as f64 + 0.7, 0.3, Vec::new());
        let heading = match self.points.len() > LEAVES {
            true => format!("Dendrogram, down to {LEAVES} branches"),
            false => "Dendrogram".into(),
        };
        let mut panel = cell.panel(&heading, x, y, 120.0);
        let ink = |cluster: Option<u32>| cluster.map_or(GREY, |cluster| colour(cluster as usize));
        strokes.lines.iter().for_each(|(line, cluster)| panel.line(line, ink(*cluster), 1.5));
        for (&(row, size, cluster), place) in strokes.leaves.iter().zip(1..) {
            let name = if size == 1 { (self.name)(row) } else { format!("{size} products") };
            panel.dot((0.0, place.into()), 2.5, ink(cluster));
            panel.label((0.0, place.into()), &shortened(&name, 18));
        }
    }
}
