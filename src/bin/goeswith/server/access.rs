//! Who may do what. Only the key is trusted: a proxy can make any request look local.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::key::ApiKey;
use super::problem::Problem;

/// What a caller is trusted with, or what a request calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// What a shopper may see.
    Anyone,
    Key,
}

impl Trust {
    pub fn require(self, needed: Self) -> Result<(), Problem> {
        let detail = "this needs the API key: send `Authorization: Bearer KEY`, or the key as the password of Basic authentication";
        if self >= needed { Ok(()) } else { Err(Problem::new(StatusCode::UNAUTHORIZED, detail)) }
    }
}

pub struct Gate {
    pub key: ApiKey,
    /// Whether the server is meant for this machine alone, so that other sites' pages are refused.
    pub is_private: bool,
    /// The origins that `--cors` names.
    pub origins: Vec<HeaderValue>,
}

const PROXY_HEADERS: [&str; 4] = ["forwarded", "x-forwarded-for", "x-real-ip", "via"];

impl Gate {
    pub fn trust(&self, headers: &HeaderMap) -> Result<Trust, Problem> {
        if let Some(key) = credentials(headers, "bearer") {
            let wrong = || Problem::new(StatusCode::UNAUTHORIZED, "the API key is wrong");
            return self.key.matches(key).then_some(Trust::Key).ok_or_else(wrong);
        }
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let host = text("host").unwrap_or("localhost");
        let is_own_page = match (text("sec-fetch-site"), text("origin")) {
            (Some(site), _) => ["none", "same-origin"].contains(&site),
            (None, Some(origin)) => origin.split_once("://").is_some_and(|parts| parts.1 == host),
            (None, None) => true,
        };
        let allows = |origin: &str| self.origins.iter().any(|named| named == origin);
        let is_welcome = is_own_page || text("origin").is_some_and(allows);
        // A browser remembers a Basic password, and also sends it for the forms of other sites.
        if is_welcome && self.is_basic_key(headers) {
            return Ok(Trust::Key);
        }
        if !self.is_private {
            return Ok(Trust::Anyone);
        }
        let is_here = host.parse::<Authority>().is_ok_and(|host| is_loopback(host.host()));
        let is_proxied = PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
        let forbidden = |detail| Err(Problem::new(StatusCode::FORBIDDEN, detail));
        // A page can reach us under its own name by pointing that name at 127.0.0.1. A name with no
        // dot is no page's: it is what nginx calls an upstream.
        if !is_here && !is_proxied && host.contains('.') {
            return forbidden("the Host is not this machine; behind a proxy, serve with --public");
        }
        let is_let_in = match text("origin") {
            Some(origin) => allows(origin) || allows("*") || (is_here && is_own_page),
            None => is_own_page,
        };
        if !is_let_in {
            return forbidden(
                "pages of other sites may not call this server; allow one with --cors",
            );
        }
        Ok(Trust::Anyone)
    }

    /// The key is the password, or the user with no password. Any other login may be meant for a
    /// proxy in front, so it is no error.
    fn is_basic_key(&self, headers: &HeaderMap) -> bool {
        let login =
            credentials(headers, "basic").and_then(|text| BASE64_STANDARD.decode(text).ok());
        login.is_some_and(|login| {
            let parts = login.splitn(2, |&byte| byte == b':').filter(|part| !part.is_empty());
            parts.last().is_some_and(|key| self.key.matches(key))
        })
    }
}

/// The schemes that a 401 offers. Stock SPARQL clients send their password only when asked for
/// Basic. A caller that knows Bearer is not asked, or a browser would prompt over the workbench.
pub fn challenges(request: &HeaderMap) -> &'static [&'static str] {
    const BOTH: &[&str] = &["Basic realm=\"goeswith\", charset=\"UTF-8\"", "Bearer"];
    &BOTH[usize::from(credentials(request, "bearer").is_some())..]
}

fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a [u8]> {
    let value = headers.get(header::AUTHORIZATION)?.as_bytes();
    let (name, rest) = value.split_at_checked(scheme.len())?;
    let rest = rest.strip_prefix(b" ").filter(|_| name.eq_ignore_ascii_case(scheme.as_bytes()))?;
    Some(rest.trim_ascii())
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
