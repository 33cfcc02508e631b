//! The exact nearest products, by attributes and by closeness in the hierarchy.
//!
//! An [`Index`] of single-precision vectors is scanned for the few products that rounding leaves
//! in doubt. Those are ranked in double precision, together with the products that live writes
//! have changed since the index was built.

mod index;
mod metric;
mod order;
mod scan;
mod shortlist;

use std::sync::OnceLock;

pub use index::Index;
pub use metric::Metric;

use self::scan::Scan;
use crate::algorithms::encode::{Feature, TILE, squared_distance};
use crate::data::catalogue::{Catalogue, Node};

/// Queries that should go to [`Search::nearest`] together, to share each pass over the index.
pub const GROUP: usize = 128;

/// What to find the neighbours of.
pub struct Query<'a> {
    /// From the search's [`Metric`].
    pub vector: &'a [Feature],
    /// A product that is probably near, where the scan starts.
    pub start: Node,
    pub n: usize,
    /// Sorted. Never found.
    pub except: &'a [Node],
}

pub struct Neighbour {
    pub node: Node,
    /// Squared.
    pub distance: f64,
    pub vector: Vec<Feature>,
}

/// An index, with a filter and the live writes on it. One serves any number of queries.
pub struct Search<'a> {
    index: &'a Index,
    metric: &'a Metric<'a>,
    allows: &'a (dyn Fn(Node) -> bool + Sync),
    /// For each tile, a bit for each row that is searched and up to date.
    searched: Vec<u64>,
    /// The same for the rows that also pass the filter, found out when first needed.
    allowed: Vec<OnceLock<u64>>,
    /// The allowed products that the index lacks, or holds as they were.
    fresh: Vec<(Node, Vec<Feature>)>,
}

/// The products whose vectors differ from those in `settled`. Sorted.
pub fn outdated(catalogue: &Catalogue, settled: &Catalogue) -> Vec<Node> {
    fn traits(catalogue: &Catalogue, node: Node) -> impl PartialEq {
        let row = catalogue.row(node);
        (row.name, row.price(), row.year(), catalogue.parents(node), catalogue.facts(node))
    }
    let mut changed = catalogue.changed_products();
    changed.retain(|&p| p.index() >= settled.len() || traits(catalogue, p) != traits(settled, p));
    changed
}

impl<'a> Search<'a> {
    /// Searches `among` these products, or all, for those that the filter `allows`.
    /// `index` has the weights of `metric`, and `outdated` is what [`outdated`] gives.
    pub fn new(
        index: &'a Index,
        metric: &'a Metric<'a>,
        outdated: &[Node],
        among: Option<&[Node]>,
        allows: &'a (dyn Fn(Node) -> bool + Sync),
    ) -> Self {
        let whole = |tile: usize| u64::MAX >> (TILE - index.nodes(tile).len());
        let tiles = 0..index.tile_count();
        let mut searched: Vec<_> = tiles.map(|t| among.map_or_else(|| whole(t), |_| 0)).collect();
        for row in among.into_iter().flatten().filter_map(|&node| index.row_of(node)) {
            searched[row / TILE] |= 1 << (row % TILE);
        }
        for row in outdated.iter().filter_map(|&node| index.row_of(node)) {
            searched[row / TILE] &= !(1 << (row % TILE));
        }
        let is_fresh = |node: &&Node| outdated.binary_search(node).is_ok() && allows(**node);
        let fresh = among.unwrap_or(outdated).iter().filter(is_fresh);
        let fresh = fresh.map(|&node| (node, metric.vector(node))).collect();
        let allowed = searched.iter().map(|_| OnceLock::new()).collect();
        Self { index, metric, allows, searched, allowed, fresh }
    }

    /// The neighbours for each query, nearest first, then by the catalogue's tie-break.
    /// It is quickest when the queries' starts are close in [`Index::row_of`].
    pub fn nearest(
        &self,
        queries: &[Query],
    ) -> impl Iterator<Item = std::vec::IntoIter<Neighbour>> {
        let shortlists = Scan::new(self, queries).run();
        queries.iter().zip(shortlists).map(|(query, nodes)| self.rank(query, nodes).into_iter())
    }

    fn rank(&self, query: &Query, shortlist: Vec<Node>) -> Vec<Neighbour> {
        let measure = |vector: &[Feature]| Metric::rounded(squared_distance(query.vector, vector));
        let order = |a: (f64, Node), b: (f64, Node)| {
            a.0.total_cmp(&b.0).then_with(|| self.metric.catalogue.tie_break(a.1, b.1))
        };
        let fresh = self.fresh.iter().filter(|held| query.except.binary_search(&held.0).is_err());
        let mut fresh: Vec<_> = fresh.map(|(node, v)| (measure(v), *node)).collect();
        fresh.sort_unstable_by(|&a, &b| order(a, b));
        let nodes = shortlist.into_iter().chain(fresh.iter().take(query.n).map(|held| held.1));
        let neighbour = |node| {
            let vector = self.metric.vector(node);
            Neighbour { node, distance: measure(&vector), vector }
        };
        let mut found: Vec<_> = nodes.map(neighbour).collect();
        found.sort_unstable_by(|a, b| order((a.distance, a.node), (b.distance, b.node)));
        found.truncate(query.n);
        found
    }

    /// The rows of a tile that may be found, as far as that is known without asking the filter.
    fn possible(&self, tile: usize) -> u64 {
        self.allowed[tile].get().copied().unwrap_or(self.searched[tile])
    }

    fn allowed(&self, tile: usize) -> u64 {
        *self.allowed[tile].get_or_init(|| {
            let nodes = self.index.nodes(tile);
            let passing = bits(self.searched[tile]).filter(|&lane| (self.allows)(nodes[lane]));
            passing.fold(0, |mask, lane| mask | 1 << lane)
        })
    }
}

/// The positions of the set bits, rising.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
