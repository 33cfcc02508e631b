//! Asks a SPARQL service, by the SPARQL 1.1 protocol and its JSON results.

use std::io::{BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use oxigraph::model::{BlankNode, Literal, NamedNode, Term};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use ureq::http::Response;
use ureq::tls::{Certificate, TlsConfig};
use url::Url;

use crate::ingest::import::error::{Fault, Result, quote};
use crate::ingest::import::limits;

const CONNECTING: Duration = Duration::from_secs(20);
const ANSWERING: Duration = Duration::from_secs(600);
/// How often one query is asked again of a busy service, and the longest wait that is honoured.
const MAX_RETRIES: u32 = 5;
const MAX_WAIT: Duration = Duration::from_secs(120);

pub struct Service {
    agent: ureq::Agent,
    /// Without the user and password.
    address: Url,
    authorization: Option<String>,
    /// The protocol's parameters that name the graphs to query.
    dataset: Vec<(&'static str, String)>,
}

/// One row of an answer, whose variables are `?s`, `?p` and `?o`, or `?n`.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Solution {
    pub s: Option<Value>,
    pub p: Option<Value>,
    #[serde(alias = "n")]
    pub o: Option<Value>,
}

/// Oxigraph's reader of these refuses Virtuoso's labels for blank nodes, such as `nodeID://b1`.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Value {
    #[serde(rename = "type")]
    kind: Kind,
    pub value: String,
    #[serde(rename = "xml:lang")]
    language: Option<String>,
    datatype: Option<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Uri,
    Bnode,
    #[serde(alias = "typed-literal")]
    Literal,
}

impl From<Value> for Term {
    fn from(Value { kind, value, language, datatype }: Value) -> Self {
        match (kind, language, datatype.map(NamedNode::new_unchecked)) {
            (Kind::Uri, ..) => NamedNode::new_unchecked(value).into(),
            (Kind::Bnode, ..) => BlankNode::new_unchecked(value).into(),
            (_, Some(tag), _) => Literal::new_language_tagged_literal_unchecked(value, tag).into(),
            (_, _, Some(datatype)) => Literal::new_typed_literal(value, datatype).into(),
            _ => Literal::new_simple_literal(value).into(),
        }
    }
}

#[derive(Deserialize)]
struct Answer {
    results: Results,
}

#[derive(Deserialize)]
struct Results {
    bindings: Vec<Solution>,
}

pub fn failed(cause: impl ToString) -> Fault {
    Fault::at(0, cause)
}

impl Service {
    pub fn new(mut address: Url, dataset: Vec<(&'static str, String)>) -> Self {
        let login = format!("{}:{}", address.username(), address.password().unwrap_or_default());
        let encoded = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>());
        let authorization = (login != ":").then(|| format!("Basic {encoded}"));
        let _ = (address.set_username(""), address.set_password(None));
        #[expect(deprecated, reason = "the other provider adds minutes to every build")]
        let provider = rustls::crypto::ring::default_provider();
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider));
        if address.scheme() == "https" {
            let roots = rustls_native_certs::load_native_certs().certs;
            let roots: Vec<_> =
                roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
            tls = if roots.is_empty() { tls } else { tls.root_certs(roots.into()) };
        }
        let agent = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(CONNECTING))
            .timeout_global(Some(ANSWERING))
            .http_status_as_error(false)
            // The user asked for this address and no other.
            .max_redirects(0)
            .user_agent(concat!("goeswith/", env!("CARGO_PKG_VERSION")));
        Self { agent: agent.build().into(), address, authorization, dataset }
    }

    /// Waits and asks again while the service says that it is busy.
    fn post(&self, query: &str) -> Result<Response<ureq::Body>> {
        let mut retries = 0;
        loop {
            let mut request = self.agent.post(self.address.as_str());
            request = request.header("Accept", "application/sparql-results+json");
            if let Some(authorization) = &self.authorization {
                request = request.header("Authorization", authorization);
            }
            let dataset = self.dataset.iter().map(|(name, graph)| (*name, graph.as_str()));
            let response =
                request.send_form([("query", query)].into_iter().chain(dataset)).map_err(failed)?;
            let wait = match (response.status().as_u16(), retry_after(&response)) {
                (429 | 503, Some(wait)) => wait,
                (429, None) => Duration::from_secs(1 << retries),
                _ => return Ok(response),
            };
            if retries == MAX_RETRIES || wait > MAX_WAIT {
                let (status, wait) = (response.status(), wait.as_secs());
                return Err(failed(format!(
                    "it answers {status}, and asks for a wait of {wait} s; load again later"
                )));
            }
            retries += 1;
            std::thread::sleep(wait);
        }
    }

    /// `None` if the service refuses the query itself, as one with no named graphs does `GRAPH`.
    pub fn try_select(&self, query: &str) -> Result<Option<Vec<Solution>>> {
        let response = self.post(query)?;
        let is_refused = [400, 422, 500, 501].contains(&response.status().as_u16());
        (!is_refused).then(|| Self::solutions(response)).transpose()
    }

    pub fn select(&self, query: &str) -> Result<Vec<Solution>> {
        Self::solutions(self.post(query)?)
    }

    fn solutions(mut response: Response<ureq::Body>) -> Result<Vec<Solution>> {
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let status = response.status();
        if status.is_redirection() {
            let target =
                header("location").unwrap_or_default().split('?').next().unwrap_or_default();
            return Err(failed(format!(
                "it redirects to {}; give that address if you trust it",
                quote(target)
            )));
        }
        if header("x-sql-state") == Some("S1TAT") {
            return Err(failed(
                "it ran out of time and sent part of the answer; raise its time limit",
            ));
        }
        let body = response.body_mut().as_reader();
        match status.as_u16() {
            200 => {
                let body = BufReader::new(body.take(limits::REPLY as u64));
                let answer: Answer = serde_json::from_reader(body).map_err(|error| match error
                    .is_eof()
                {
                    true => failed(format!(
                        "the answer breaks off, or passes the limit of {} MiB",
                        limits::REPLY >> 20
                    )),
                    false => failed(format!("the answer is not SPARQL results in JSON: {error}")),
                })?;
                Ok(answer.results.bindings)
            }
            401 | 403 => Err(failed(format!(
                "it answers {status}; give a user and password that it accepts, as https://USER:PASSWORD@HOST/…"
            ))),
            _ => {
                let mut start = Vec::new();
                let _ = body.take(200).read_to_end(&mut start);
                Err(failed(format!("it answers {status}: {}", String::from_utf8_lossy(&start))))
            }
        }
    }
}

/// The wait that a response asks for, in seconds or as a date.
fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let text = response.headers().get("retry-after")?.to_str().ok()?.trim();
    let until = || jiff::fmt::rfc2822::parse(text).ok().map(|date| date.timestamp().as_second());
    let seconds =
        text.parse().ok().or_else(|| Some(until()? - jiff::Timestamp::now().as_second()))?;
    Some(Duration::from_secs(seconds.max(0) as u64))
}
