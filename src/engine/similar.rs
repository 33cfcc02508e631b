//! `similar`: the products nearest to one product.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::list::{find_product, length};
use super::{Engine, Error, List, Weighting};
use crate::algorithms::degree::spell;
use crate::algorithms::encode::{Feature, squared_distance};
use crate::algorithms::filter::{Eligibility, Filter, Filters};
use crate::algorithms::recommend::{Pick, Ranking};
use crate::algorithms::similar::{GROUP, Index, Metric, Query, Search, outdated};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::wire;
use crate::engine::view::{Basis, View};

/// What else is like this product?
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct SimilarRequest {
    /// Anything; it is sent back with the answer
    #[cfg_attr(feature = "cli", arg(skip))]
    pub id: Option<Value>,
    /// The product, by its id, IRI or name
    #[cfg_attr(
        feature = "cli",
        arg(value_name = "ID", default_value = "", hide_default_value = true)
    )]
    #[serde(deserialize_with = "wire::id")]
    pub product: String,
    /// How many products [default: 10]
    #[cfg_attr(feature = "cli", arg(short))]
    pub n: Option<usize>,
    /// The customer whose purchases `--unseen` leaves out
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(deserialize_with = "wire::optional_id")]
    pub customer: Option<String>,
    /// Say why this product is absent, or where it is
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(deserialize_with = "wire::optional_id")]
    pub why: Option<String>,
    /// How much attributes count
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub weighting: Weighting,
    /// What a product must be
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub filters: Filters,
}

impl Engine {
    /// The exact nearest products, each with what is the same and what differs.
    pub fn similar(&self, request: &SimilarRequest) -> Result<List, Error> {
        self.read(|view| {
            let (filters, weighting) = (&request.filters, &request.weighting);
            let defaults = SimilarRequest::default();
            answer_alike(view, filters, weighting, &defaults, &[request], false)?.remove(0)
        })
    }

    /// Answers many requests on all cores, in order. What one leaves unset comes from `defaults`.
    pub fn similar_each(
        &self,
        defaults: &SimilarRequest,
        requests: &[SimilarRequest],
    ) -> Result<Vec<Result<List, Error>>, Error> {
        // Requests with the same filters and weights share their passes over the index.
        let mut kinds = BTreeMap::<String, Vec<usize>>::new();
        for (place, SimilarRequest { filters, weighting, .. }) in requests.iter().enumerate() {
            let is_plain = *filters == Filters::default() && weighting.weights.is_empty();
            let kind = if is_plain { String::new() } else { format!("{filters:?}{weighting:?}") };
            kinds.entry(kind).or_default().push(place);
        }
        self.read(|view| {
            Filter::new(&view.catalogue, view.encoder(), &defaults.filters)?;
            defaults.weighting.look_up(&view.catalogue)?;
            let of_kind = |(_, places): (&String, &Vec<usize>)| {
                let alike: Vec<_> = places.iter().map(|&place| &requests[place]).collect();
                let filters = alike[0].filters.or(&defaults.filters);
                let weighting = alike[0].weighting.or(&defaults.weighting);
                let answers = answer_alike(view, &filters, &weighting, defaults, &alike, true);
                let refuse = |error| alike.iter().map(|_| Err(Error::refused(&error))).collect();
                places.clone().into_iter().zip::<Vec<_>>(answers.unwrap_or_else(refuse))
            };
            let mut answers: Vec<_> = kinds.par_iter().flat_map_iter(of_kind).collect();
            answers.sort_unstable_by_key(|answer| answer.0);
            Ok(answers.into_iter().map(|answer| answer.1).collect())
        })
    }
}

pub(super) const PART: &str = "similar";

/// The search index of the view's checkpoint, built on first use.
pub(super) fn index(view: &View) -> Arc<Index> {
    let encoder = view.encoder();
    view.derived(PART, Basis::Catalogue, |catalogue, _| Index::new(catalogue, encoder))
}

/// One request with its names looked up.
struct Asked<'a> {
    id: &'a Option<Value>,
    product: Node,
    n: usize,
    /// The product, and the purchases that the filter leaves out. Sorted.
    except: Vec<Node>,
    why: Option<Node>,
}

/// What the requests of one kind share.
struct Finder<'a> {
    catalogue: &'a Catalogue,
    filter: &'a Filter,
    eligible: &'a Eligibility<'a>,
    metric: &'a Metric<'a>,
    search: Search<'a>,
}

fn answer_alike(
    view: &View,
    filters: &Filters,
    weighting: &Weighting,
    defaults: &SimilarRequest,
    requests: &[&SimilarRequest],
    is_one_of_many: bool,
) -> Result<Vec<Result<List, Error>>, Error> {
    let catalogue = &*view.catalogue;
    let (filter, weights) =
        (Filter::new(catalogue, view.encoder(), filters)?, weighting.look_up(catalogue)?);
    let look_up = |request| look_up(view, request, defaults, filters.unseen, is_one_of_many);
    let asked: Vec<_> = requests.par_iter().copied().with_min_len(GROUP).map(look_up).collect();
    let index = index(view).weighted(&weights);
    let metric = Metric::new(catalogue, view.encoder(), weights);
    let eligible = Eligibility::new(catalogue, &filter, view.rules(), &[], Vec::new);
    let allows = |product| eligible.allows(product);
    let search = Search::new(&index, &metric, &outdated(catalogue, view.settled()), None, &allows);
    let finder =
        Finder { catalogue, filter: &filter, eligible: &eligible, metric: &metric, search };

    let known = asked.iter().enumerate().filter_map(|(at, asked)| Some((at, asked.as_ref().ok()?)));
    let mut known: Vec<_> = known.collect();
    known.sort_by_cached_key(|(_, asked)| index.row_of(asked.product));
    let answer_group = |group: &[(usize, &Asked)]| {
        let (places, asked): (Vec<_>, Vec<_>) = group.iter().copied().unzip();
        places.into_iter().zip(finder.lists(&asked))
    };
    // Smaller groups for a short batch, so that every core has some.
    let size = known.len().div_ceil(4 * rayon::current_num_threads()).clamp(8, GROUP);
    let mut lists: Vec<_> = known.par_chunks(size).flat_map_iter(answer_group).collect();
    lists.sort_unstable_by_key(|list| list.0);
    let mut lists = lists.into_iter().map(|list| list.1);
    let answer = |asked: Result<_, _>| asked.map(|_| lists.next().expect("a list for each"));
    Ok(asked.into_iter().map(answer).collect())
}

fn look_up<'a>(
    view: &View,
    request: &'a SimilarRequest,
    defaults: &SimilarRequest,
    is_unseen: bool,
    is_one_of_many: bool,
) -> Result<Asked<'a>, Error> {
    let (catalogue, history) = (&*view.catalogue, view.history());
    let find =
        |name: &str| find_product(catalogue, name, is_one_of_many).map(|n| catalogue.group(n));
    let name = [&request.product, &defaults.product].into_iter().find(|name| !name.is_empty());
    let unnamed = || Error::refused("name a product: `similar ID`, or `product` in a request");
    let product = find(name.ok_or_else(unnamed)?)?;
    if !catalogue.is_product(product) && !catalogue.sells_classes() {
        let example =
            catalogue.products_under(product).into_iter().find(|&p| catalogue.is_available(p));
        let example = example.map(|member| format!(", such as {}", catalogue.describe(member)));
        let (class, example) = (catalogue.describe(product), example.unwrap_or_default());
        return Err(Error::Refused(format!("{class} is not a product; name one{example}")));
    }
    let customer = request.customer.as_ref().or(defaults.customer.as_ref()).filter(|_| is_unseen);
    let customer = customer.and_then(|id| history.find_customer(id.trim()));
    let mut except = customer.map(|customer| history.purchases(customer)).unwrap_or_default();
    except.push(product);
    except.sort_unstable();
    let why = request.why.as_deref().or(defaults.why.as_deref()).map(find).transpose()?;
    Ok(Asked { id: &request.id, product, n: length(request.n.or(defaults.n))?, except, why })
}

impl Asked<'_> {
    fn query<'a>(&'a self, vector: &'a [Feature]) -> Query<'a> {
        Query { vector, start: self.product, n: self.n, except: &self.except }
    }
}

impl Finder<'_> {
    fn lists(&self, asked: &[&Asked]) -> Vec<List> {
        let vectors: Vec<_> = asked.iter().map(|asked| self.metric.vector(asked.product)).collect();
        let queries: Vec<_> =
            asked.iter().zip(&vectors).map(|(a, vector)| a.query(vector)).collect();
        let found = self.search.nearest(&queries);
        let lists = asked.iter().zip(&vectors).zip(found).map(|((asked, vector), found)| {
            let picks = found.map(|near| Pick {
                node: near.node,
                score: self.metric.score(near.distance),
                reason: self.metric.compare((asked.product, vector), (near.node, &near.vector)),
            });
            let mut ranking = Ranking { picks: picks.collect(), notes: self.filter.notes.clone() };
            if ranking.picks.len() < asked.n {
                ranking.notes.push("no other product is available and passes the filters".into());
            }
            let why = asked.why.map(|other| self.explain_place(asked, vector, other));
            List { id: asked.id.clone(), why, ..List::new(self.catalogue, self.eligible, ranking) }
        });
        lists.collect()
    }

    /// The answer to `--why`.
    fn explain_place(&self, asked: &Asked, vector: &[Feature], other: Node) -> String {
        const DEPTH: usize = 500;
        let name = self.catalogue.name(other);
        match self.eligible.check(other) {
            _ if other == asked.product => return format!("{name} is the product asked about"),
            Err(refusal) => return format!("{name} is left out as {refusal}"),
            _ if asked.except.contains(&other) => {
                return format!("{name} is left out as bought before");
            }
            Ok(_) => {}
        }
        let longer = [Query { n: asked.n + DEPTH, ..asked.query(vector) }];
        let place = self.search.nearest(&longer).flatten().position(|near| near.node == other);
        let place = match place {
            Some(place) if place < asked.n => format!("number {}", place + 1),
            Some(place) => format!("below the cut: number {} of a longer list", place + 1),
            None => format!("not among the nearest {}", asked.n + DEPTH),
        };
        let theirs = self.metric.vector(other);
        let score = spell(self.metric.score(squared_distance(vector, &theirs)));
        let reason = self.metric.compare((asked.product, vector), (other, &theirs));
        format!("{name} is {place}, with score {score}: {reason}")
    }
}
