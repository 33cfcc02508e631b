//! `/sparql`: the query operation of the SPARQL 1.1 Protocol.
//!
//! The evaluator cannot be interrupted, so queries run in worker processes that can be killed.

mod accept;
mod cache;
mod message;
mod pool;
mod worker;

use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use goeswith::{Engine, QueryRequest};
use serde_json::json;

pub use worker::{WORKER_COMMAND, work};

use super::access::Trust;
use super::app::{App, Work};
use super::problem::Problem;
use super::route::{LARGEST_BODY, Operation, Routes, read_body, text_answer};
use cache::{Cache, Results};
use message::{Job, Reply};
use pool::Pool;

const FORM: &str = "application/x-www-form-urlencoded";
const DIRECT: &str = "application/sparql-query";

pub fn add(routes: &mut Routes) {
    let endpoint = Arc::new(Endpoint { pool: Pool::new(), cache: Cache::default() });
    let text = json!({ "type": "string", "example": "ASK {}" });
    let list = |name| json!({ "name": name, "in": "query", "schema": { "type": "array", "items": { "type": "string" } } });
    for method in [Method::GET, Method::POST] {
        let mut parameters = vec![list("default-graph-uri"), list("named-graph-uri"), list("bind")];
        let mut description =
            json!({ "responses": text_answer(accept::OFFERS.map(|offer| offer.0)) });
        if method == Method::GET {
            parameters
                .push(json!({ "name": "query", "in": "query", "required": true, "schema": text }));
        } else {
            let form =
                json!({ "type": "object", "required": ["query"], "properties": { "query": text } });
            description["requestBody"] = json!({ "required": true, "content": { DIRECT: { "schema": text }, FORM: { "schema": form } } });
        }
        description["parameters"] = parameters.into();
        for path in ["/sparql", "/sparql/"] {
            let (method, endpoint) = (method.clone(), Arc::clone(&endpoint));
            let operation = Operation {
                method,
                path,
                summary: "A SPARQL 1.1 query",
                trust: Trust::Local,
                work: Work::Job,
            };
            routes.raw(operation, description.clone(), move |app, _, parts, body| {
                answer(app, Arc::clone(&endpoint), parts, body)
            });
        }
    }
}

struct Endpoint {
    pool: Pool,
    cache: Cache,
}

async fn answer(
    app: Arc<App>,
    endpoint: Arc<Endpoint>,
    parts: Parts,
    body: Body,
) -> Result<Response, Problem> {
    let (media_type, results) = endpoint.results(&app, read_request(&parts, body).await?).await?;
    let headers =
        [(header::CONTENT_TYPE, media_type), (header::VARY, HeaderValue::from_static("Accept"))];
    Ok((headers, Body::from(results)).into_response())
}

impl Endpoint {
    async fn results(&self, app: &Arc<App>, mut request: QueryRequest) -> Result<Results, Problem> {
        /// A checkpoint may sweep away the files between our naming them and the worker opening them.
        const ATTEMPTS: usize = 3;
        let (seconds, mebibytes) = (app.options.query_timeout, app.options.query_memory);
        let mut at_hand = app.engine.shared_triples();
        if let Some(results) =
            at_hand.as_ref().and_then(|triples| self.cache.get(triples, &request))
        {
            return Ok(results);
        }
        for _ in 0..ATTEMPTS {
            let triples = match at_hand.take() {
                Some(triples) => triples,
                None => app.run(Work::Read, Engine::share_triples).await?,
            };
            let job = Job { triples, request, seconds, mebibytes };
            match self.pool.ask(&job).await? {
                (Reply::Results { media_type, .. }, body) => {
                    let results = (
                        media_type.try_into().expect("our media types are plain text"),
                        body.into(),
                    );
                    self.cache.keep(job.triples, job.request, &results);
                    return Ok(results);
                }
                (Reply::Refused(problem), _) => return Err(problem),
                (Reply::Outdated, _) => request = job.request,
            }
        }
        Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the snapshot cannot be kept on disk; check that there is room",
        ))
    }
}

async fn read_request(parts: &Parts, body: Body) -> Result<QueryRequest, Problem> {
    let text = |name| parts.headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let mut pairs: Vec<_> =
        url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect();
    if parts.method == Method::POST {
        let body = read_body(parts, body, LARGEST_BODY).await?;
        let content_type = text(header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
        let (media_type, options) = content_type.split_once(';').unwrap_or((&content_type, ""));
        let is_utf8 = !options.contains("charset") || options.contains("utf-8");
        match (media_type.trim(), str::from_utf8(&body)) {
            (FORM, _) if is_utf8 => pairs.extend(url::form_urlencoded::parse(&body).into_owned()),
            (DIRECT, Ok(query)) if is_utf8 => pairs.push(("query".into(), query.into())),
            _ => {
                return Err(Problem::new(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    format!("send a query in UTF-8, as {DIRECT} or {FORM}"),
                ));
            }
        }
    }
    let (mut request, mut queries) =
        (QueryRequest { formats: accept::formats(text(header::ACCEPT)), ..Default::default() }, 0);
    for (name, value) in pairs {
        match name.as_str() {
            "query" => (request.query, queries) = (value, queries + 1),
            "default-graph-uri" | "named-graph-uri" if value.is_empty() => {}
            "default-graph-uri" => request.default_graphs.push(value),
            "named-graph-uri" => request.named_graphs.push(value),
            "bind" => {
                let (variable, value) = value
                    .split_once('=')
                    .ok_or_else(|| Problem::bad_request("write bind like a=burger"))?;
                request.bindings.push((variable.into(), value.into()));
            }
            "update" => {
                return Err(Problem::bad_request(
                    "SPARQL Update is not supported; write through /v1",
                ));
            }
            // Clients add `format`, `output` and the like for other servers.
            _ => {}
        }
    }
    if queries == 1 { Ok(request) } else { Err(Problem::bad_request("send exactly one `query`")) }
}
