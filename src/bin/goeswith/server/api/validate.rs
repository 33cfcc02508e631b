//! `/v1/validate`. Shapes, the request's or the catalogue's own, can hold SPARQL, so it runs in a worker.

use std::sync::Arc;

use axum::http::{Method, header};
use axum::response::IntoResponse;
use goeswith::ValidateRequest;

use super::{App, Routes, job};
use crate::server::route::json_body;
use crate::server::workers::{Task, Validated};

pub fn add(routes: &mut Routes) {
    let description = routes.json_exchange::<ValidateRequest, Validated>();
    routes.raw(
        job(Method::POST, "/v1/validate", "Check the ontology"),
        description,
        async |app: Arc<App>, trust, parts, body| {
            let task = Task::Validate(json_body(trust, &parts, body).await?);
            let (_, (media_type, report)) = app.run_in_worker(task).await?;
            Ok(([(header::CONTENT_TYPE, media_type)], report).into_response())
        },
    );
}
