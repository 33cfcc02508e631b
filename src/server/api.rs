//! The table of operations.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::http::{Method, header};
use axum::response::IntoResponse;
use axum::{Json, Router};
use goeswith::{
    Engine, ExportFormat, Files, ImportOptions, Input, LoadReport, Named, NeedWrite, QueryRequest,
    RecommendRequest, RuleWrite, Strategy,
};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::access::Trust;
use super::app::{App, Work};
use super::route::{Operation, Routes, describe_parameters, parameters, read_body, text_answer};
use super::{metrics, sparql};

const LARGEST_UPLOAD: usize = 256 << 20;
/// The longest list and basket of a caller with no key, beyond this machine.
const PUBLIC_SIZE: usize = 200;

pub fn router() -> Router<Arc<App>> {
    let mut routes = Routes::default();
    add_questions(&mut routes);
    add_catalogue(&mut routes);
    add_writes(&mut routes);
    add_files(&mut routes);
    add_status(&mut routes);
    sparql::add(&mut routes);
    routes.finish()
}

fn read(method: Method, path: &'static str, summary: &'static str) -> Operation {
    Operation { method, path, summary, trust: Trust::Local, work: Work::Read }
}

fn job(method: Method, path: &'static str, summary: &'static str) -> Operation {
    Operation { work: Work::Job, ..read(method, path, summary) }
}

fn write(method: Method, path: &'static str, summary: &'static str) -> Operation {
    Operation { method, path, summary, trust: Trust::Key, work: Work::Write }
}

fn open(method: Method, path: &'static str, summary: &'static str) -> Operation {
    Operation { trust: Trust::Anyone, ..read(method, path, summary) }
}

/// A request that says nothing beyond its path.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

fn add_questions(routes: &mut Routes) {
    routes.json_weighed(
        open(Method::POST, "/v1/recommend", "Recommend products; a customer needs the key"),
        weigh_recommendation,
        |engine, _, request| engine.recommend(&request),
    );
    routes.json(
        read(Method::POST, "/v1/degree", "How much the owner of one thing needs another"),
        |engine, _, request| engine.degree(&request),
    );
    routes.json(
        read(Method::POST, "/v1/complements", "All that goes with one thing"),
        |engine, _, request| engine.complements(&request),
    );
}

fn weigh_recommendation(request: &RecommendRequest) -> (Trust, Option<Work>) {
    let is_large = request.n.unwrap_or(0).max(request.basket.len()) > PUBLIC_SIZE;
    // `why` also speaks of hidden products.
    let is_plain = !is_large && !request.sparql && request.why.is_none();
    let trust = match request.customer {
        Some(_) => Trust::Key,
        None if is_plain => Trust::Anyone,
        None => Trust::Local,
    };
    let work = match request.strategy {
        Some(Strategy::Kcrs) => Work::Read,
        _ if request.sparql => Work::Job,
        _ if is_plain => Work::Quick,
        _ => Work::Read,
    };
    (trust, Some(work))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words that must all be in the id or name.
    q: String,
    /// How many to list; 20 unless given, and at most 1,000.
    n: Option<u16>,
}

/// Classes and products.
#[derive(Serialize, ToSchema)]
struct Found {
    items: Vec<Named>,
}

/// The merchant rules in force.
#[derive(Serialize, ToSchema)]
struct MerchantRules {
    rules: Vec<RuleWrite>,
}

/// The text of each built-in query, by its name.
#[derive(Serialize, ToSchema)]
struct Queries(std::collections::BTreeMap<String, String>);

fn add_catalogue(routes: &mut Routes) {
    routes.json(
        read(Method::GET, "/v1/info", "Count what the shop holds"),
        |engine, _, Nothing {}| engine.info(),
    );
    routes.json(
        read(Method::GET, "/v1/search", "Find products and classes"),
        |engine, _, Search { q, n }| {
            Ok(Found { items: engine.search(&q, n.unwrap_or(20).into())? })
        },
    );
    routes.json(
        read(Method::GET, "/v1/products/{id}", "Describe a product"),
        |engine, id, Nothing {}| engine.show(id),
    );
    routes.json(
        read(Method::GET, "/v1/classes", "The classes with no parent"),
        |engine, _, Nothing {}| Ok(Found { items: engine.top_classes()? }),
    );
    routes.json(
        read(Method::GET, "/v1/classes/{id}", "Describe a class"),
        |engine, id, Nothing {}| engine.show_class(id),
    );
    routes.json(read(Method::GET, "/v1/rules", "The merchant rules"), |engine, _, Nothing {}| {
        Ok(MerchantRules { rules: engine.rules()? })
    });
    routes.json(
        read(Method::GET, "/v1/queries", "The built-in SPARQL queries"),
        |_, _, Nothing {}| {
            Ok(Queries(
                QueryRequest::built_in().map(|(name, text)| (name.into(), text.into())).collect(),
            ))
        },
    );
}

/// A product's stock.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StockWrite {
    /// At 0 the product is not recommended.
    stock: i32,
}

/// Needs to state or take back, all or none.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NeedsWrite {
    needs: Vec<NeedWrite>,
}

/// What was erased.
#[derive(Serialize, ToSchema)]
struct Erased {
    /// False if the store held nothing of the customer.
    erased: bool,
    orders: usize,
}

fn add_writes(routes: &mut Routes) {
    routes.json(
        write(Method::PUT, "/v1/products/{id}", "Add a product, or change the given fields"),
        |engine, id, product| engine.put_product(id, &product),
    );
    routes.json(
        write(Method::PUT, "/v1/products/{id}/stock", "Set the stock"),
        |engine, id, StockWrite { stock }| engine.set_stock(id, stock),
    );
    routes.json(
        write(Method::POST, "/v1/needs", "State or take back needs"),
        |engine, _, NeedsWrite { needs }| engine.set_needs(&needs),
    );
    routes.json(write(Method::POST, "/v1/rules", "Pin, block or boost"), |engine, _, rule| {
        engine.set_rule(&rule)
    });
    routes.json(write(Method::POST, "/v1/orders", "Store an order, once"), |engine, _, order| {
        engine.add_order(&order)
    });
    routes.json(
        write(Method::DELETE, "/v1/customers/{id}", "Erase a customer and their orders"),
        |engine, id, Nothing {}| {
            engine
                .forget(id)
                .map(|orders| Erased { erased: orders.is_some(), orders: orders.unwrap_or(0) })
        },
    );
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    /// The file's name. It replaces a source of the same name.
    name: String,
}

/// Sources to remove, with the orders and customers that they gave.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Unload {
    /// As `/v1/info` names them.
    sources: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Export {
    #[serde(default)]
    #[schema(inline)]
    format: ExportFormat,
}

fn add_files(routes: &mut Routes) {
    let description = json!({
        "parameters": describe_parameters::<Upload>(),
        "requestBody": { "required": true, "content": { "application/octet-stream": { "schema": { "type": "string", "format": "binary" } } } },
        "responses": { "200": routes.json_answer::<LoadReport>() },
    });
    routes.raw(
        write(Method::POST, "/v1/load", "Load one file"),
        description,
        async |app: Arc<App>, _, parts, body| {
            let Upload { name } = parameters(&parts)?;
            if name.trim().is_empty() || name.len() > 500 || name.contains(char::is_control) {
                return Err(super::problem::Problem::bad_request(
                    "name must be a file's name, such as products.csv",
                ));
            }
            let input = Input::Bytes {
                name,
                bytes: Vec::from(read_body(&parts, body, LARGEST_UPLOAD).await?).into(),
            };
            let load = move |engine: &Engine| {
                engine.load(Files::read_with(
                    &[input],
                    &ImportOptions::default(),
                    &ProgressBar::hidden(),
                )?)
            };
            Ok(Json(app.run(Work::Write, load).await?).into_response())
        },
    );
    routes.json(
        write(Method::POST, "/v1/unload", "Remove loaded files"),
        |engine, _, Unload { sources }| engine.unload(&sources),
    );

    let media_types = <ExportFormat as clap::ValueEnum>::value_variants()
        .iter()
        .map(|format| format.media_type());
    let description = json!({ "parameters": describe_parameters::<Export>(), "responses": text_answer(media_types) });
    routes.raw(
        job(Method::GET, "/v1/export", "The catalogue as RDF or a table"),
        description,
        async |app: Arc<App>, _, parts, _| {
            let Export { format } = parameters(&parts)?;
            let export = move |engine: &Engine| {
                let mut written = Vec::new();
                engine.export(format, &mut written).map(|()| written)
            };
            Ok(([(header::CONTENT_TYPE, format.media_type())], app.run(Work::Job, export).await?)
                .into_response())
        },
    );
}

/// The state of this server.
#[derive(Serialize, ToSchema)]
struct Health {
    /// `ok`, `read-only` or `stopping`.
    status: &'static str,
    /// Whether to send it requests.
    ready: bool,
    /// Whether it takes writes.
    writable: bool,
    /// The store's version that it answers from.
    version: i64,
    /// Whether it is building a later version's snapshot, whose live writes it already shows.
    catching_up: bool,
}

fn add_status(routes: &mut Routes) {
    let description = json!({ "responses": { "200": routes.json_answer::<Health>() } });
    routes.raw(
        open(Method::GET, "/health", "Readiness and version"),
        description,
        async |app: Arc<App>, _, _, _| {
            let (ready, writable) = (!app.is_stopping.load(Ordering::Relaxed), app.is_writable());
            let status = match (ready, writable) {
                (false, _) => "stopping",
                (true, false) => "read-only",
                (true, true) => "ok",
            };
            let (version, catching_up) = (app.engine.version(), app.engine.is_catching_up());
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
