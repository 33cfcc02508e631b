//! KCRS in a `recommend` request: its options, and the clusterings that the snapshot keeps for it.

use serde::{Deserialize, Serialize};

use super::{Error, similar};
use crate::algorithms::cluster::{ClusterIndex, KRange, Linkage, Method, Settings};
use crate::algorithms::recommend::kcrs::{Grouping, Kcrs, Scope};
use crate::algorithms::recommend::{Ask, Ranking};
use crate::engine::view::{Basis, View};

/// The options of the strategy `kcrs`.
///
/// Each choice of clustering is kept with the snapshot. `k` and `seed` have no end of values, so
/// JSON requests cannot set them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default)]
#[cfg_attr(feature = "cli", command(next_help_heading = "With --strategy kcrs", about = None, long_about = None))]
pub struct KcrsOptions {
    /// Nothing dearer than the most that the customer has paid for a product
    #[cfg_attr(feature = "cli", arg(long))]
    pub cheaper: bool,
    /// The clustering algorithm [default: kmeans, or agnes with --linkage]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub method: Option<Method>,
    /// The distance between clusters, for agnes [default: ward]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub linkage: Option<Linkage>,
    /// What chooses k [default: silhouette]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub index: Option<ClusterIndex>,
    /// The number of clusters, or a range to choose it from [default: 2..12]
    #[cfg_attr(feature = "cli", arg(short, value_name = "N|MIN..MAX"))]
    #[serde(skip)]
    pub k: Option<KRange>,
    /// The same seed gives the same clusters [default: 0]
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(skip)]
    pub seed: Option<u64>,
}

impl KcrsOptions {
    /// These options, with `defaults` for each one that is not set.
    pub(super) fn or(self, defaults: Self) -> Self {
        Self {
            cheaper: self.cheaper || defaults.cheaper,
            method: self.method.or(defaults.method),
            linkage: self.linkage.or(defaults.linkage.filter(|_| self.method.is_none())),
            index: self.index.or(defaults.index),
            k: self.k.or(defaults.k),
            seed: self.seed.or(defaults.seed),
        }
    }

    /// The name of an option that is set.
    pub(super) fn first_set(self) -> Option<&'static str> {
        let Self { cheaper, method, linkage, index, k, seed } = self;
        let are_set = [
            cheaper,
            method.is_some(),
            linkage.is_some(),
            index.is_some(),
            k.is_some(),
            seed.is_some(),
        ];
        let mut names =
            ["cheaper", "method", "linkage", "index", "k", "seed"].into_iter().zip(are_set);
        names.find(|name| name.1).map(|name| name.0)
    }

    pub(super) fn rank(self, view: &View, ask: &Ask) -> Result<Ranking, Error> {
        let settings = Settings::new(self.method, self.linkage, self.k, self.index, self.seed)?;
        let encoder = view.encoder();
        let grouping = |scope: Scope, products: &[_]| {
            settings.check(products.len())?;
            let (name, basis) = match scope {
                Scope::Catalogue => ("all".into(), Basis::Catalogue),
                Scope::Cluster(cluster) => (format!("in{cluster}"), Basis::Catalogue),
                Scope::Sold(None) => ("sold".into(), Basis::History),
                Scope::Sold(Some(segment)) => (format!("segment{}", segment.0), Basis::History),
            };
            let name = format!("kcrs-{name}-{}", settings.key());
            Ok(view.derived(&name, basis, |catalogue, history| {
                Grouping::fit(catalogue, history, encoder, scope, products, settings)
            }))
        };
        let (settled, cheaper) = (view.settled(), self.cheaper);
        let index = &|| similar::index(view);
        Ok(Kcrs { ask, settled, index, grouping: &grouping, cheaper }.rank()?)
    }
}
