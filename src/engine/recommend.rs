//! `recommend`: looks up a request's names, and hands it to its strategy.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::degree::endpoint;
use super::list::{find_product, length};
use super::{Engine, Error, KcrsOptions, List};
use crate::algorithms::degree::{Decay, spell};
use crate::algorithms::filter::{Eligibility, Filter, Filters};
use crate::algorithms::recommend::{Ask, Ranking, Strategy, declared, kcrs, learned, merchant};
use crate::data::catalogue::{LookupError, Node, fold};
use crate::data::history::{History, SegmentId};
use crate::data::wire;
use crate::engine::view::View;

const LARGEST_BASKET: usize = 10_000;

/// What should this basket, customer or segment be offered?
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema, clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct RecommendRequest {
    /// Anything; it is sent back with the answer
    #[cfg_attr(feature = "cli", arg(skip))]
    pub id: Option<Value>,
    /// A product or class in the basket (repeatable)
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(alias = "product", deserialize_with = "wire::ids")]
    pub basket: Vec<String>,
    /// The customer; an unknown one is a new one
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(deserialize_with = "wire::optional_id")]
    pub customer: Option<String>,
    /// A segment of customers
    #[cfg_attr(feature = "cli", arg(long))]
    pub segment: Option<String>,
    /// How to choose and rank [default: auto]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub strategy: Option<Strategy>,
    /// How many products [default: 10]
    #[cfg_attr(feature = "cli", arg(short))]
    pub n: Option<usize>,
    /// What each move divides the degree by [default: 2]
    #[cfg_attr(feature = "cli", arg(long, value_name = "K", allow_negative_numbers = true))]
    pub decay: Option<f64>,
    /// The lowest degree that counts as a complement [default: 1/16]
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", allow_negative_numbers = true))]
    pub min_degree: Option<f64>,
    /// Take candidates and degrees from the standard SPARQL query
    #[cfg_attr(feature = "cli", arg(long))]
    pub sparql: bool,
    /// Say why this product is absent, or where it is
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    #[serde(deserialize_with = "wire::optional_id")]
    pub why: Option<String>,
    /// For the strategy `kcrs`
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub kcrs: KcrsOptions,
    /// What a product must be
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub filters: Filters,
}

impl Engine {
    /// Ranked products, each with its reason.
    pub fn recommend(&self, request: &RecommendRequest) -> Result<List, Error> {
        self.read_for(request.sparql, |view| {
            let filter = Filter::new(&view.catalogue, view.encoder(), &request.filters)?;
            answer(view, request, &filter, false)
        })
    }

    /// Answers many requests on all cores, in order. What one leaves unset comes from `defaults`.
    pub fn recommend_each(
        &self,
        defaults: &RecommendRequest,
        requests: &[RecommendRequest],
    ) -> Result<Vec<Result<List, Error>>, Error> {
        let sparql = requests.iter().chain([defaults]).any(|request| request.sparql);
        self.read_for(sparql, |view| {
            let shared = Filter::new(&view.catalogue, view.encoder(), &defaults.filters)?;
            let one = |request: &RecommendRequest| {
                let has_own = request.filters != Filters::default();
                let own = has_own.then(|| {
                    Filter::new(
                        &view.catalogue,
                        view.encoder(),
                        &request.filters.or(&defaults.filters),
                    )
                });
                answer(
                    view,
                    &request.or(defaults),
                    own.transpose()?.as_ref().unwrap_or(&shared),
                    true,
                )
            };
            Ok(requests.par_iter().map(one).collect())
        })
    }
}

impl RecommendRequest {
    /// All but the filters, which are looked up apart.
    fn or(&self, defaults: &Self) -> Self {
        let text = |own: &Option<String>, default: &Option<String>| {
            own.as_ref().or(default.as_ref()).cloned()
        };
        Self {
            id: self.id.clone(),
            basket: [&self.basket[..], &defaults.basket].concat(),
            customer: text(&self.customer, &defaults.customer),
            segment: text(&self.segment, &defaults.segment),
            strategy: self.strategy.or(defaults.strategy),
            n: self.n.or(defaults.n),
            decay: self.decay.or(defaults.decay),
            min_degree: self.min_degree.or(defaults.min_degree),
            sparql: self.sparql || defaults.sparql,
            why: text(&self.why, &defaults.why),
            kcrs: self.kcrs.or(defaults.kcrs),
            filters: Filters::default(),
        }
    }

    /// The strategy, if the request gives what it works from.
    fn checked_strategy(&self) -> Result<Strategy, Error> {
        let (has_basket, has_customer) = (!self.basket.is_empty(), self.customer.is_some());
        let strategy = match self.strategy.unwrap_or_default() {
            Strategy::Auto if self.sparql && has_basket => Strategy::Cspopt,
            Strategy::Auto if self.sparql => Strategy::Cspapt,
            Strategy::Cspopt | Strategy::Cspapt if self.sparql => self.strategy.unwrap_or_default(),
            _ if self.sparql => {
                return Err(Error::refused(
                    "--sparql computes degrees, so it goes with cspopt or cspapt",
                ));
            }
            strategy => strategy,
        };
        match strategy {
            Strategy::Cspopt if !has_basket => {
                Err(Error::refused("cspopt needs a basket; give --basket ID"))
            }
            Strategy::Cspapt if !has_customer && !has_basket => {
                Err(Error::refused("cspapt needs a customer; give --customer ID"))
            }
            Strategy::Kcrs if !has_customer && self.segment.is_none() => Err(Error::refused(
                "kcrs needs a customer or a segment; give --customer ID or --segment NAME",
            )),
            _ if strategy != Strategy::Kcrs && self.kcrs != KcrsOptions::default() => {
                Err(Error::refused("--cheaper and the clustering options go with --strategy kcrs"))
            }
            _ => Ok(strategy),
        }
    }
}

pub(super) fn find_segment(history: &History, name: &str) -> Result<SegmentId, LookupError> {
    let found = history.segments().find(|segment| fold(segment.1) == fold(name));
    let unknown =
        || LookupError::unknown("segment", name, history.segments().map(|segment| segment.1));
    found.map(|segment| segment.0).ok_or_else(unknown)
}

/// The known items. An unknown one becomes a note, unless nothing else is left to go on.
fn find_basket(
    view: &View,
    request: &RecommendRequest,
    is_one_of_many: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Node>, Error> {
    if request.basket.len() > LARGEST_BASKET {
        return Err(Error::Refused(format!("a basket holds at most {LARGEST_BASKET} items")));
    }
    let (mut basket, mut unknown) = (Vec::new(), Vec::new());
    for name in &request.basket {
        match find_product(&view.catalogue, name, is_one_of_many || unknown.len() >= 3) {
            Ok(item) => basket.push(item),
            Err(error @ LookupError::Unknown { .. }) => unknown.push(error),
            Err(ambiguous) => return Err(ambiguous.into()),
        }
    }
    if basket.is_empty() && request.customer.is_none() && !unknown.is_empty() {
        return Err(unknown.remove(0).into());
    }
    notes.extend(unknown.iter().map(|error| format!("left out of the basket: {error}")));
    let mut seen = rustc_hash::FxHashSet::default();
    basket.retain(|&item| seen.insert(item));
    Ok(basket)
}

fn answer(
    view: &View,
    request: &RecommendRequest,
    filter: &Filter,
    is_one_of_many: bool,
) -> Result<List, Error> {
    let (catalogue, history) = (&*view.catalogue, view.history());
    let (strategy, decay) = (request.checked_strategy()?, Decay::new(request.decay)?);
    let mut notes = filter.notes.clone();
    let basket = find_basket(view, request, is_one_of_many, &mut notes)?;
    let customer = request.customer.as_deref().and_then(|id| history.find_customer(id.trim()));
    if let (Some(id), None) = (&request.customer, customer) {
        notes.push(format!(
            "no order learnt from so far names the customer {id:?}, who is taken to be new"
        ));
    }
    let purchases = || customer.map(|customer| history.purchases(customer)).unwrap_or_default();
    let eligible = Eligibility::new(catalogue, filter, view.rules(), &basket, purchases);
    let is_kcrs = strategy == Strategy::Kcrs;
    let mut ask = Ask {
        catalogue,
        history,
        encoder: view.encoder(),
        model: view.model(),
        parts: view,
        basket: &basket,
        customer,
        segment: request.segment.as_deref().map(|name| find_segment(history, name)).transpose()?,
        n: length(request.n.or(is_kcrs.then(|| kcrs::usual_length(request.customer.is_some()))))?,
        decay,
        most_moves: decay.most_moves(request.min_degree)?,
        eligible: &eligible,
        queried: None,
    };
    let queried = request.sparql.then(|| query_degrees(view, &ask, strategy)).transpose()?;
    ask.queried = queried.as_ref();

    let rank = |ask: &Ask| {
        let mut ranking = match strategy {
            Strategy::Cspopt => declared::cspopt(ask),
            Strategy::Cspapt => declared::cspapt(ask),
            Strategy::Kcrs => request.kcrs.rank(view, ask)?,
            _ => learned::rank(ask, strategy),
        };
        merchant::finish(ask, &mut ranking.picks);
        Ok(ranking)
    };
    let mut ranking = rank(&ask)?;
    let asked = request
        .why
        .as_deref()
        .map(|name| find_product(catalogue, name, is_one_of_many))
        .transpose()?;
    let why = asked
        .map(|product| explain_place(&ask, &ranking, catalogue.group(product), strategy, rank))
        .transpose()?;
    notes.append(&mut ranking.notes);
    let summary = is_kcrs.then(|| kcrs::summary(&ask)).flatten();
    Ok(List {
        id: request.id.clone(),
        summary,
        notes,
        why,
        ..List::new(catalogue, &eligible, ranking)
    })
}

fn query_degrees(
    view: &View,
    ask: &Ask,
    strategy: Strategy,
) -> Result<FxHashMap<Node, u32>, Error> {
    let (endpoint, mut best) = (endpoint(view), FxHashMap::default());
    let purchases = if strategy == Strategy::Cspapt { ask.purchases() } else { Vec::new() };
    for item in ask.basket.iter().chain(&purchases).map(|&item| ask.catalogue.group(item)) {
        let mut reached = endpoint.products(item, ask.most_moves)?;
        if ask.catalogue.sells_classes() {
            reached.extend(endpoint.complements(item, ask.most_moves)?);
        }
        for (node, moves) in reached {
            best.entry(node).and_modify(|held: &mut u32| *held = moves.min(*held)).or_insert(moves);
        }
    }
    Ok(best)
}

/// The answer to `--why`.
fn explain_place(
    ask: &Ask,
    shown: &Ranking,
    product: Node,
    strategy: Strategy,
    rank: impl Fn(&Ask) -> Result<Ranking, Error>,
) -> Result<String, Error> {
    const DEPTH: usize = 500;
    // A class is answered for by its first product in the list, or else by its best seller.
    let listed =
        shown.picks.iter().map(|pick| pick.node).find(|&node| ask.catalogue.is_a(node, product));
    let product = listed
        .or_else(|| {
            let under = ask.catalogue.products_under(product).into_iter();
            under.min_by(|&a, &b| {
                ask.eligible.allows(b).cmp(&ask.eligible.allows(a)).then_with(|| ask.by_sales(a, b))
            })
        })
        .unwrap_or(product);
    let name = ask.catalogue.name(product);
    if let Err(refusal) = ask.eligible.check(product) {
        return Ok(format!("{name} is left out as {refusal}"));
    }
    let learned = learned::explain(ask, strategy, product);
    let details = learned.as_ref().map(|details| format!("; {details}")).unwrap_or_default();
    let place = |ranking: &Ranking| {
        let (pick, place) = ranking.picks.iter().zip(1..).find(|(pick, _)| pick.node == product)?;
        Some((place, format!("with score {}: {}{details}", spell(pick.score), pick.reason)))
    };
    if let Some((place, grounds)) = place(shown) {
        return Ok(format!("{name} is number {place}, {grounds}"));
    }
    if let Some((place, grounds)) = place(&rank(&Ask { n: ask.n + DEPTH, ..*ask })?) {
        return Ok(format!("{name} is below the cut: number {place} of a longer list, {grounds}"));
    }
    Ok(match place(&rank(&Ask { eligible: &ask.eligible.narrowed_to(product), ..*ask })?) {
        Some((_, grounds)) => format!("{name} is passed over for better products, {grounds}"),
        None => format!(
            "{name} passes the filters, but {}",
            learned.as_deref().unwrap_or("no unmet need or order links it to this request")
        ),
    })
}
