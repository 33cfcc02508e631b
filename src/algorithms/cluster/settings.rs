//! What a clustering is asked to do, and why it may refuse.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Points;

/// A way to cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// k-means.
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "k-means"))]
    Kmeans,
    /// k-means on random batches.
    #[cfg_attr(feature = "cli", value(alias = "mini-batch"))]
    Minibatch,
    /// Agglomerative: merges the closest clusters.
    Agnes,
    /// Divisive: splits off splinter groups.
    Diana,
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// The distance between two clusters, for AGNES.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Linkage {
    /// By the rise in inertia.
    #[default]
    Ward,
    /// The mean over pairs.
    Average,
    /// The farthest pair.
    Complete,
    /// The nearest pair.
    Single,
}

/// The measure by which k is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ClusterIndex {
    /// How much nearer points are to their own cluster than to the next.
    #[default]
    Silhouette,
    /// The variance between clusters over that within.
    CalinskiHarabasz,
}

impl fmt::Display for ClusterIndex {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// The numbers of clusters to try, written `5` or `2..12`. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct KRange {
    pub(super) least: usize,
    pub(super) most: usize,
}

/// Each k in a range is a clustering of its own.
const MAX_RANGE: usize = 200;

impl KRange {
    /// From `least` to `most`.
    pub fn new(least: usize, most: usize) -> Result<Self, ClusterError> {
        match 1 <= least && least <= most {
            true => Ok(Self { least, most }),
            false => Err(ClusterError::BadK(format!("{least}..{most}"))),
        }
    }
}

impl Serialize for KRange {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{}..{}", self.least, self.most))
    }
}

impl FromStr for KRange {
    type Err = ClusterError;

    fn from_str(text: &str) -> Result<Self, ClusterError> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        let ends = least.trim().parse().ok().zip(most.trim_start_matches('=').trim().parse().ok());
        let range = ends.and_then(|(least, most)| Self::new(least, most).ok());
        range.ok_or_else(|| ClusterError::BadK(text.into()))
    }
}

impl TryFrom<serde_json::Value> for KRange {
    type Error = ClusterError;

    fn try_from(value: serde_json::Value) -> Result<Self, ClusterError> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

/// How to cluster.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The algorithm.
    pub method: Method,
    /// Read by AGNES alone.
    pub linkage: Linkage,
    /// By default 2 to 12, or as many as the points allow.
    pub k: Option<KRange>,
    /// What chooses among several k.
    pub index: ClusterIndex,
    /// For k-means and for samples.
    pub seed: u64,
}

impl Settings {
    /// With defaults for what is not given. A linkage alone means AGNES.
    pub fn new(
        method: Option<Method>,
        linkage: Option<Linkage>,
        k: Option<KRange>,
        index: Option<ClusterIndex>,
        seed: Option<u64>,
    ) -> Result<Self, ClusterError> {
        let method = method.or(linkage.map(|_| Method::Agnes)).unwrap_or_default();
        if linkage.is_some() && method != Method::Agnes {
            return Err(ClusterError::StrayLinkage(method));
        }
        let (linkage, index) = (linkage.unwrap_or_default(), index.unwrap_or_default());
        Ok(Self { method, linkage, k, index, seed: seed.unwrap_or(0) })
    }

    /// These settings with a k that `points` allow.
    pub fn within(self, points: &Points) -> Self {
        let lowered = |k: KRange| KRange { least: points.distinct(k.least), ..k };
        Self { k: self.k.map(lowered), ..self }
    }

    /// A short text that differs whenever the settings do, fit for a file name.
    pub fn key(&self) -> String {
        let Self { method, linkage, k, index, seed } = self;
        let k = k.map_or_else(|| "any".into(), |k| format!("{}to{}", k.least, k.most));
        format!("{method}-{linkage:?}-{k}-{index:?}-{seed}").to_lowercase()
    }

    /// Refuses what would take too long, before any work is done.
    pub fn check(&self, count: usize) -> Result<(), ClusterError> {
        let limit = match (self.method, self.linkage) {
            (Method::Kmeans | Method::Minibatch, _) => usize::MAX,
            (Method::Agnes, Linkage::Ward | Linkage::Single) => 50_000,
            (Method::Agnes | Method::Diana, _) => 20_000,
        };
        let tried = self.k.map_or(0, |k| k.most.min(count).saturating_sub(k.least));
        match count {
            0 => Err(ClusterError::NoProducts),
            _ if count > limit => Err(ClusterError::TooMany { method: self.method, count, limit }),
            _ if tried >= MAX_RANGE => Err(ClusterError::WideRange),
            _ => Ok(()),
        }
    }
}

/// A clustering that cannot be done.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// There is nothing to cluster.
    #[error("there are no products to cluster")]
    NoProducts,
    /// The text is no k or range of k.
    #[error("k must be a whole number from 1 up, or a rising range such as 2..12, not {0:?}")]
    BadK(String),
    /// Too many values of k.
    #[error("a range may hold at most {MAX_RANGE} values of k; narrow it")]
    WideRange,
    /// More clusters were asked for than there are different products.
    #[error(
        "k is {k}, but the number of products with distinct attributes is {distinct}; \
         choose a k of at most {distinct}"
    )]
    TooFew {
        /// The least k that was asked for.
        k: usize,
        /// How many different vectors there are.
        distinct: usize,
    },
    /// A quadratic method was asked of too many products.
    #[error(
        "{method} compares every pair of products, so it takes at most {limit} and there are \
         {count}; use the method kmeans or minibatch, or cluster one class"
    )]
    TooMany {
        /// The method that was asked for.
        method: Method,
        /// The number of products.
        count: usize,
        /// The most that it takes.
        limit: usize,
    },
    /// A linkage was given to a method that has none.
    #[error("a linkage belongs to the method agnes, not to {0}")]
    StrayLinkage(Method),
    /// The caller asked it to stop.
    #[error("the clustering was stopped")]
    Stopped,
}
