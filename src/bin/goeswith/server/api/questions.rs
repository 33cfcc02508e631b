//! Recommending and analysing.

use axum::http::Method;
use goeswith::{Engine, Filters, RecommendRequest, SimilarRequest, Strategy, Viewer};

use super::{Routes, Trust, Work, job, open, read};
use crate::server::app::Caller;

/// A longer list or basket is more work than handing it to another thread.
const QUICK_SIZE: usize = 50;

pub fn add(routes: &mut Routes) {
    routes.json_for_caller(
        open(Method::POST, "/v1/recommend", "Recommend products; a customer needs the key"),
        weigh_recommend,
        |engine, caller, request| engine.recommend_for(viewer(caller), &request, &caller.has_left),
    );
    routes.json_for_caller(
        open(Method::POST, "/v1/similar", "The products most like one; a customer needs the key"),
        |_, _: &SimilarRequest| None,
        |engine, caller, request| engine.similar_for(viewer(caller), &request, &caller.has_left),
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

fn viewer(caller: &Caller) -> Viewer {
    if caller.trust == Trust::Key { Viewer::Merchant } else { Viewer::Shopper }
}

fn weigh_recommend(engine: &Engine, request: &RecommendRequest) -> Option<Work> {
    // A filter or an unknown name may take a scan of the catalogue, and a low degree a long walk.
    let is_quick = request.n.unwrap_or(0).max(request.basket.len()) <= QUICK_SIZE
        && !request.sparql
        && request.why.is_none()
        && request.decay.or(request.min_degree).is_none()
        && request.strategy != Some(Strategy::Kcrs)
        && request.filters == Filters::default()
        && request.basket.iter().all(|item| engine.knows(item).unwrap_or(false));
    is_quick.then_some(Work::Quick)
}
