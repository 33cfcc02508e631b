//! `/health` and `/metrics`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Json;
use axum::http::{Method, header};
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{App, Routes, Trust, open, read};
use crate::server::metrics;
use crate::server::route::text_answer;

/// The state of this server.
#[derive(Serialize, ToSchema)]
struct Health {
    /// `ok`, `read-only` or `stopping`.
    status: &'static str,
    /// Whether to send it requests.
    ready: bool,
    /// Whether it takes writes.
    writable: bool,
    /// The store's version that it answers from. It counts the shop's writes, so it needs the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i64>,
    /// Whether it is building a later version's snapshot, whose live writes it already shows. It
    /// needs the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    catching_up: Option<bool>,
}

pub fn add(routes: &mut Routes) {
    let description = json!({ "responses": { "200": routes.json_answer::<Health>() } });
    routes.raw(
        open(Method::GET, "/health", "Readiness and version"),
        description,
        async |app: Arc<App>, trust, _, _| {
            let (ready, writable) = (!app.is_stopping.load(Ordering::Relaxed), app.is_writable());
            let status = match (ready, writable) {
                (false, _) => "stopping",
                (true, false) => "read-only",
                (true, true) => "ok",
            };
            let state = || (app.engine.version(), app.engine.is_catching_up());
            let (version, catching_up) = (trust == Trust::Key).then(state).unzip();
            Ok(Json(Health { status, ready, writable, version, catching_up }).into_response())
        },
    );
    let description = json!({ "responses": text_answer([metrics::MEDIA_TYPE]) });
    routes.raw(
        read(Method::GET, "/metrics", "Prometheus metrics"),
        description,
        async |app: Arc<App>, _, _, _| {
            let report = app.metrics.text(app.engine.version(), app.is_writable());
            Ok(([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], report).into_response())
        },
    );
}
