//! Who may do what.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};

use super::key::ApiKey;
use super::problem::Problem;

/// What a caller is trusted with, or what a request calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Anyone,
    /// A program or the workbench on this machine, where the server listens only on loopback.
    Local,
    Key,
}

impl Trust {
    pub fn require(self, needed: Self) -> Result<(), Problem> {
        let detail = "this needs the API key: send `Authorization: Bearer KEY`, with the key of the workbench link or GOESWITH_API_KEY";
        if self >= needed { Ok(()) } else { Err(Problem::new(StatusCode::UNAUTHORIZED, detail)) }
    }
}

pub struct Gate {
    pub key: ApiKey,
    /// Whether the server is meant for this machine alone.
    pub is_private: bool,
    /// The origins that `--cors` names.
    pub origins: Vec<HeaderValue>,
}

const PROXY_HEADERS: [&str; 4] = ["forwarded", "x-forwarded-for", "x-real-ip", "via"];

impl Gate {
    pub fn trust(&self, headers: &HeaderMap) -> Result<Trust, Problem> {
        // Other schemes are meant for a proxy in front.
        let credentials = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.as_bytes().split_at_checked(7));
        if let Some((_, key)) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "))
        {
            let wrong = || Problem::new(StatusCode::UNAUTHORIZED, "the API key is wrong");
            return self.key.matches(key.trim_ascii()).then_some(Trust::Key).ok_or_else(wrong);
        }
        if !self.is_private {
            return Ok(Trust::Anyone);
        }
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let host = text("host").unwrap_or("localhost");
        let is_here = host.parse::<Authority>().is_ok_and(|host| is_loopback(host.host()));
        let is_proxied = PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
        let forbidden = |detail| Err(Problem::new(StatusCode::FORBIDDEN, detail));
        // A page can reach us under its own name by pointing that name at 127.0.0.1. A name with no
        // dot is no page's: it is what nginx calls an upstream.
        if !is_here && !is_proxied && host.contains('.') {
            return forbidden("the Host is not this machine; behind a proxy, serve with --public");
        }
        let is_own_page = |origin: &str| is_here && origin.strip_prefix("http://") == Some(host);
        let is_welcome = match text("origin") {
            Some(origin) if self.origins.iter().any(|named| named == origin || named == "*") => {
                return Ok(Trust::Anyone);
            }
            Some(origin) => is_own_page(origin),
            // Images, scripts and links carry no origin.
            None => matches!(text("sec-fetch-site"), None | Some("none" | "same-origin")),
        };
        match (is_welcome, is_here && !is_proxied) {
            (false, _) => {
                forbidden("pages of other sites may not call this server; allow one with --cors")
            }
            (true, true) => Ok(Trust::Local),
            (true, false) => Ok(Trust::Anyone),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
