//! Recommending and analysing.

use axum::http::Method;
use goeswith::{Engine, Filters, KcrsOptions, RecommendRequest, SimilarRequest, Strategy};

use super::{Routes, Trust, Work, job, open, read};

/// The longest list and basket of a caller with no key.
const PUBLIC_SIZE: usize = 200;

pub fn add(routes: &mut Routes) {
    routes.json_for_caller(
        open(Method::POST, "/v1/recommend", "Recommend products; a customer needs the key"),
        weigh_recommend,
        |engine, _, request| engine.recommend(&request),
    );
    routes.json_for_caller(
        open(Method::POST, "/v1/similar", "The products most like one; a customer needs the key"),
        weigh_similar,
        |engine, _, request| engine.similar(&request),
    );
    routes.json(
        read(Method::POST, "/v1/degree", "How much the owner of one thing needs another"),
        |engine, _, request| engine.degree(&request),
    );
    routes.json(
        read(Method::POST, "/v1/complements", "All that goes with one thing"),
        |engine, _, request| engine.complements(&request),
    );
    routes.json_stoppable(
        job(Method::POST, "/v1/configure", "A whole build"),
        |engine, request, stop| engine.configure_unless(&request, stop),
    );
    routes.json_stoppable(
        job(Method::POST, "/v1/cluster", "Cluster products"),
        |engine, request, stop| engine.cluster_unless(&request, stop),
    );
    routes.json(
        job(Method::POST, "/v1/needs/suggest", "Draft needs for review"),
        |engine, _, request| engine.suggest_needs(&request),
    );
    routes.json(
        job(Method::POST, "/v1/evaluate", "Score the strategies on the orders"),
        |engine, _, request| engine.evaluate(&request),
    );
}

/// What a request for a list calls for. It is not plain if it costs much, or if it asks `why`,
/// which also speaks of hidden products.
fn trust_for(customer: Option<&str>, is_plain: bool) -> Trust {
    if customer.is_none() && is_plain { Trust::Anyone } else { Trust::Key }
}

fn weigh_recommend(engine: &Engine, request: &RecommendRequest) -> (Trust, Option<Work>) {
    let is_small = request.n.unwrap_or(0).max(request.basket.len()) <= PUBLIC_SIZE;
    let is_plain = is_small
        && !request.sparql
        && request.why.is_none()
        && request.kcrs == KcrsOptions::default();
    // A filter or an unknown name may take a scan of the catalogue.
    let is_quick = is_plain
        && request.strategy != Some(Strategy::Kcrs)
        && request.filters == Filters::default()
        && request.basket.iter().all(|item| engine.knows(item).unwrap_or(false));
    (trust_for(request.customer.as_deref(), is_plain), is_quick.then_some(Work::Quick))
}

fn weigh_similar(_: &Engine, request: &SimilarRequest) -> (Trust, Option<Work>) {
    let is_plain = request.n.unwrap_or(0) <= PUBLIC_SIZE && request.why.is_none();
    (trust_for(request.customer.as_deref(), is_plain), None)
}
