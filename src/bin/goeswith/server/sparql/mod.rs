//! `/sparql`: the query operation of the SPARQL 1.1 Protocol.

mod accept;
mod cache;

use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use goeswith::QueryRequest;
use serde_json::json;

use super::access::Trust;
use super::app::{App, Work};
use super::problem::Problem;
use super::route::{MAX_BODY, Operation, Routes, read_body, text_answer};
use super::workers::{Results, Task};
use cache::Cache;

const FORM: &str = "application/x-www-form-urlencoded";
const DIRECT: &str = "application/sparql-query";
/// Parameters that stock clients add for Virtuoso, Fuseki and RDF4J, and that mean nothing here.
const FOR_OTHER_SERVERS: [&str; 9] = [
    "format",
    "output",
    "results",
    "timeout",
    "debug",
    "should-sponge",
    "infer",
    "queryLn",
    "sameAs",
];

pub fn add(routes: &mut Routes) {
    let cache = Arc::new(Cache::default());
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
            let (method, cache) = (method.clone(), Arc::clone(&cache));
            let operation = Operation {
                method,
                path,
                summary: "A SPARQL 1.1 query",
                trust: Trust::Key,
                work: Work::Job,
            };
            routes.raw(operation, description.clone(), move |app, _, parts, body| {
                answer(app, Arc::clone(&cache), parts, body)
            });
        }
    }
}

async fn answer(
    app: Arc<App>,
    cache: Arc<Cache>,
    parts: Parts,
    body: Body,
) -> Result<Response, Problem> {
    let (media_type, results) = results(&app, &cache, read_request(&parts, body).await?).await?;
    let headers =
        [(header::CONTENT_TYPE, media_type), (header::VARY, HeaderValue::from_static("Accept"))];
    Ok((headers, Body::from(results)).into_response())
}

async fn results(app: &Arc<App>, cache: &Cache, request: QueryRequest) -> Result<Results, Problem> {
    if let Some(results) =
        app.engine.shared_triples().and_then(|triples| cache.get(&triples, &request))
    {
        return Ok(results);
    }
    let (job, results) = app.run_in_worker(Task::Query(request)).await?;
    if let Task::Query(request) = job.task {
        cache.keep(job.triples, request, &results);
    }
    Ok(results)
}

async fn read_request(parts: &Parts, body: Body) -> Result<QueryRequest, Problem> {
    let text = |name| parts.headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let mut pairs: Vec<_> =
        url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect();
    if parts.method == Method::POST {
        let body = read_body(parts, body, MAX_BODY).await?;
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
            _ if FOR_OTHER_SERVERS.contains(&&*name) => {}
            _ => {
                return Err(Problem::bad_request(format!(
                    "unknown parameter {name:?}; there are query, default-graph-uri, named-graph-uri and bind"
                )));
            }
        }
    }
    if queries == 1 { Ok(request) } else { Err(Problem::bad_request("send exactly one `query`")) }
}
