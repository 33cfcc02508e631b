//! One clustering as KCRS keeps it: members, centres and sales.

use rustc_hash::FxHashMap;

use crate::algorithms::cluster::{Clustering, Points, Settings, Space};
use crate::algorithms::encode::{Encoder, Feature, Profile, Weights, mean, squared_distance};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Json, Lists, persisted};
use crate::data::history::{History, SegmentId};

/// What is clustered.
#[derive(Clone, Copy)]
pub enum Scope {
    Catalogue,
    /// One cluster of the catalogue.
    Cluster(usize),
    /// What a segment's members, or all customers, have bought.
    Sold(Option<SegmentId>),
}

persisted! {
    /// The clusters of one [`Scope`], numbered as `cluster` numbers them.
    pub struct Grouping {
        /// Best seller first.
        pub members: Lists<Node>,
        /// Parallel to the values of `members`: how many orders of the scope hold each.
        sales: Column<u32>,
        /// The clusters, best-selling first.
        pub by_sales: Column<u32>,
        centres: Lists<Feature>,
        pub descriptions: Json<Vec<String>>,
    }
}

/// The space in which KCRS clusters.
pub fn space<'a>(catalogue: &'a Catalogue, encoder: &'a Encoder) -> Space<'a> {
    Space::new(catalogue, encoder, Weights::default(), true)
}

impl Grouping {
    /// `settings` must have been checked for this many products. A k above what they allow is lowered.
    pub fn fit(
        catalogue: &Catalogue,
        history: &History,
        encoder: &Encoder,
        scope: Scope,
        products: &[Node],
        settings: Settings,
    ) -> Self {
        let (space, mut products) = (space(catalogue, encoder), products.to_vec());
        products.sort_unstable();
        let points = Points::from(space.matrix(&products));
        let clustering = Clustering::fit(&points, &settings.within(&points));
        let rows = clustering.expect("the settings suit the points").members();
        let mut clusters: Vec<Vec<_>> =
            rows.iter().map(|rows| rows.iter().map(|&row| products[row]).collect()).collect();
        let centre = |members: &Vec<Node>| mean(members.iter().map(|&p| space.vector(p)));
        let centres = clusters.iter().map(centre).collect();
        let profile = space.profile(&products);
        let describe = |members: &Vec<Node>| Profile::phrase(&profile.traits(members, 3));
        let descriptions = Json(clusters.iter().map(describe).collect());

        let counts = count_sales(history, scope);
        let sales = |product: &Node| counts.get(product).copied().unwrap_or(0);
        for members in clusters.iter_mut().filter(|_| !counts.is_empty()) {
            members
                .sort_by(|a, b| sales(b).cmp(&sales(a)).then_with(|| catalogue.tie_break(*a, *b)));
        }
        let mut by_sales: Vec<_> = (0..clusters.len() as u32).collect();
        by_sales.sort_by_cached_key(|&cluster| {
            std::cmp::Reverse(clusters[cluster as usize].iter().map(sales).sum::<u32>())
        });
        Self {
            sales: clusters.iter().flatten().map(sales).collect(),
            members: clusters.into_iter().collect(),
            by_sales: by_sales.into(),
            centres,
            descriptions,
        }
    }

    /// The members of a cluster with their numbers of orders, best seller first.
    pub fn sellers(&self, cluster: usize) -> impl Iterator<Item = (Node, u32)> {
        let sales = self.sales.slice(self.members.range(cluster));
        self.members.row(cluster).iter().copied().zip(sales.iter().copied())
    }

    /// The clusters, that with the nearest centre first.
    pub fn by_distance(&self, vector: &[Feature]) -> Vec<usize> {
        let distances: Vec<_> = self.centres.iter().map(|c| squared_distance(c, vector)).collect();
        let mut clusters: Vec<_> = (0..distances.len()).collect();
        clusters.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        clusters
    }
}

fn count_sales(history: &History, scope: Scope) -> FxHashMap<Node, u32> {
    let mut counts = FxHashMap::default();
    let Scope::Sold(segment) = scope else { return counts };
    for (order, basket) in history.baskets().iter().enumerate() {
        if segment.is_none() || history.buyer(order).and_then(|b| history.segment_of(b)) == segment
        {
            basket.iter().for_each(|&product| *counts.entry(product).or_default() += 1);
        }
    }
    counts
}
