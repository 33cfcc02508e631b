//! `cluster`: groups of like products, with their measures, descriptions and pictures.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::recommend::find_segment;
use super::{Engine, Error, Named, Weighting};
use crate::algorithms::cluster::{Chart, ClusterIndex, Clustering, KRange, Linkage, Method};
use crate::algorithms::cluster::{
    ClusterError, Points, Scene, Settings, Silhouettes, Space, Stopped,
};
use crate::algorithms::encode::{Profile, Trait};
use crate::data::catalogue::{Catalogue, Node, Prefer};
use crate::data::wire;
use crate::engine::view::View;

/// Which products belong together?
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct ClusterRequest {
    /// The algorithm [default: kmeans, or agnes if a linkage is given]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub method: Option<Method>,
    /// The number of clusters, or a range to choose it from, both ends included [default: 2..12]
    #[cfg_attr(feature = "cli", arg(short, value_name = "N|MIN..MAX", allow_hyphen_values = true))]
    #[cfg_attr(feature = "cli", schema(value_type = Option<String>, example = "2..12"))]
    pub k: Option<KRange>,
    /// What chooses k [default: silhouette]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub index: Option<ClusterIndex>,
    /// The distance between clusters, for agnes [default: ward]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub linkage: Option<Linkage>,
    /// Take numbers as they are, not as standard scores
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_scale: bool,
    /// The same seed gives the same clusters [default: 0]
    #[cfg_attr(feature = "cli", arg(long))]
    pub seed: Option<u64>,
    /// Only the products in this class or below it; with several, in any of them
    #[cfg_attr(feature = "cli", arg(long, value_name = "CLASS"))]
    #[serde(deserialize_with = "wire::ids")]
    pub class: Vec<String>,
    /// Only the products that members of this segment have bought
    #[cfg_attr(feature = "cli", arg(long))]
    pub segment: Option<String>,
    /// How much attributes count
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub weighting: Weighting,
    /// The pictures to draw
    #[cfg_attr(feature = "cli", arg(skip))]
    pub charts: Vec<Chart>,
}

/// Products divided into clusters, which are numbered from 0 by falling size.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Clusters {
    /// The algorithm.
    pub method: Method,
    /// The number of clusters.
    pub k: usize,
    /// Each cluster in words.
    pub clusters: Vec<Cluster>,
    /// The sum of the squared distances from products to the means of their clusters.
    pub inertia: f64,
    /// The mean silhouette width; null for one cluster.
    pub silhouette: Option<f64>,
    /// How many products the silhouette was measured on, if they were a sample; null if it is exact.
    pub silhouette_sample: Option<usize>,
    /// Null where it is undefined or infinite.
    pub calinski_harabasz: Option<f64>,
    /// What chose k.
    pub index: ClusterIndex,
    /// The index at each k, if there was a choice.
    pub scores: Vec<KScore>,
    /// For AGNES and DIANA, the height of each merge from the lowest up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heights: Option<Vec<f64>>,
    /// The agglomerative or divisive coefficient of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficient: Option<f64>,
    /// The time of the clustering and the choice of k, without encoding or describing.
    pub fit_seconds: f64,
    /// The cluster of each product, by id. In JSON it is an object.
    #[serde(serialize_with = "wire::as_object")]
    #[cfg_attr(feature = "cli", schema(value_type = BTreeMap<String, u32>))]
    pub assignments: Vec<(String, u32)>,
    /// An SVG document for each chart that was asked for and applies.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub charts: BTreeMap<Chart, String>,
}

/// One cluster.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct Cluster {
    /// Its number in the assignments.
    pub cluster: u32,
    /// How many products it has.
    pub size: usize,
    /// Its first few typical values, in one line.
    pub description: String,
    /// Its class, then what sets it apart most.
    pub typical: Vec<Trait>,
    /// The product nearest to its mean.
    pub representative: Named,
    /// The mean silhouette width of its products.
    pub silhouette: Option<f64>,
}

/// How well one k did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
pub struct KScore {
    /// The number of clusters.
    pub k: usize,
    /// The index; null where it is undefined or infinite.
    pub score: Option<f64>,
}

impl Engine {
    /// Clusters the whole catalogue, a class or a segment, whatever is in stock or not.
    pub fn cluster(&self, request: &ClusterRequest) -> Result<Clusters, Error> {
        self.cluster_unless(request, &Arc::default())
    }

    /// As [`Engine::cluster`], but it fails soon after `stop` is raised.
    pub fn cluster_unless(
        &self,
        request: &ClusterRequest,
        stop: &Arc<AtomicBool>,
    ) -> Result<Clusters, Error> {
        let ClusterRequest { method, linkage, k, index, seed, .. } = *request;
        let settings = Settings::new(method, linkage, k, index, seed)?;
        let work = || self.read(|view| answer(view, request, &settings, stop));
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.is::<Stopped>() {
            true => Err(ClusterError::Stopped.into()),
            false => resume_unwind(cause),
        })
    }
}

fn scope(view: &View, request: &ClusterRequest) -> Result<Vec<Node>, Error> {
    let (catalogue, history) = (&*view.catalogue, view.history());
    let mut products = Vec::new();
    for name in &request.class {
        products.extend(catalogue.products_under(catalogue.find(name, Prefer::Class)?));
    }
    if request.class.is_empty() {
        products.extend(catalogue.listed_products());
    }
    products.sort_unstable();
    products.dedup();
    if let Some(name) = &request.segment {
        let mut bought = history.best_sellers(Some(find_segment(history, name)?)).to_vec();
        bought.sort_unstable();
        products.retain(|product| bought.binary_search(product).is_ok());
    }
    Ok(products)
}

fn answer(
    view: &View,
    request: &ClusterRequest,
    settings: &Settings,
    stop: &Arc<AtomicBool>,
) -> Result<Clusters, Error> {
    let (catalogue, products) = (&*view.catalogue, scope(view, request)?);
    settings.check(products.len())?;
    let weights = request.weighting.look_up(catalogue)?;
    let space = Space::new(catalogue, view.encoder(), weights, !request.no_scale);
    let matrix = space.matrix(&products);
    let (axes, mut points) = (space.axes(&matrix), Points::from(matrix));
    points.stop = Some(Arc::clone(stop));
    let started = Instant::now();
    let clustering = Clustering::fit(&points, settings)?;
    let fit_seconds = started.elapsed().as_secs_f64();

    let (spread, silhouettes) = (clustering.spread(&points), clustering.silhouettes(&points));
    let profile = space.profile(&products);
    let clusters =
        describe(catalogue, &products, &clustering, &spread.errors, &silhouettes, &profile);
    let (method, k) = (settings.method, clustering.k);
    let scene = Scene {
        title: &format!("{} products by {method}, k = {k}", products.len()),
        points: &points,
        clustering: &clustering,
        silhouettes: &silhouettes,
        index: settings.index,
        axes,
        legend: clusters
            .iter()
            .map(|c| format!("{} products; {}", c.size, c.description))
            .collect(),
        name: &|row| catalogue.name(products[row]).into(),
    };
    let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
    let (tree, measured) = (clustering.tree.as_ref(), silhouettes.widths.len());
    let ids = products.par_iter().map(|&product| catalogue.id(product).into());
    Ok(Clusters {
        method,
        k,
        charts: request.charts.iter().filter_map(|&c| Some((c, scene.draw(c)?))).collect(),
        clusters,
        inertia: spread.inertia,
        silhouette: silhouettes.mean(),
        silhouette_sample: (measured < products.len()).then_some(measured),
        calinski_harabasz: finite(spread.calinski_harabasz()),
        index: settings.index,
        scores: clustering.scores.iter().map(|&(k, s)| KScore { k, score: finite(s) }).collect(),
        heights: tree.map(|tree| tree.merges.iter().map(|merge| merge.height).collect()),
        coefficient: tree.and_then(|tree| tree.coefficient()),
        fit_seconds,
        assignments: ids.zip(clustering.labels.par_iter().copied()).collect(),
    })
}

/// `errors` are the squared distances from the products to their centres.
fn describe(
    catalogue: &Catalogue,
    products: &[Node],
    clustering: &Clustering,
    errors: &[f64],
    silhouettes: &Silhouettes,
    profile: &Profile,
) -> Vec<Cluster> {
    const TRAITS: usize = 8;
    let (members, widths) = (clustering.members(), silhouettes.by_cluster(clustering.k));
    let one = |cluster: usize| {
        let rows = members.row(cluster);
        let nearest = rows.iter().min_by(|&&a, &&b| {
            errors[a]
                .total_cmp(&errors[b])
                .then_with(|| catalogue.tie_break(products[a], products[b]))
        });
        let typical =
            profile.traits(&Vec::from_iter(rows.iter().map(|&row| products[row])), TRAITS);
        Cluster {
            cluster: cluster as u32,
            size: rows.len(),
            description: Profile::phrase(&typical),
            typical,
            representative: Named::new(catalogue, products[*nearest.expect("no cluster is empty")]),
            silhouette: widths[cluster],
        }
    };
    (0..clustering.k).into_par_iter().map(one).collect()
}
