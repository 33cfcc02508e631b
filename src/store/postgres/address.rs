//! A `postgres://` address, read as libpq reads it.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::{Tls, Trust};
use crate::store::StoreError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The settings that the driver reads itself.
const DRIVER_SETTINGS: &str = "user password dbname options application_name sslnegotiation host \
    hostaddr port tcp_user_timeout keepalives keepalives_idle keepalives_interval \
    keepalives_retries target_session_attrs channel_binding load_balance_hosts";
/// The settings that are read here, each with the variable that stands in for it.
const OWN_SETTINGS: [(&str, &str); 5] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
];

pub struct Address {
    /// The server and database, for messages.
    pub description: String,
    /// For each host, the ways to connect that are tried in turn.
    pub hosts: Vec<Vec<Config>>,
    pub tls: Tls,
    /// For each host, from the first packet until the server is ready.
    pub connect_timeout: Duration,
}

/// No message quotes the address, since a stray `@` or `?` would put the password in it.
fn malformed() -> StoreError {
    StoreError::Address(
        "it is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full; \
         percent-encode any of @ : / ? # in the password"
            .into(),
    )
}

fn is_local(config: &Config) -> bool {
    let is_here = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_here)
        && config.get_hostaddrs().iter().all(|ip| ip.is_loopback())
}

/// The driver's form of each host of `address`, and the values of [`OWN_SETTINGS`].
fn split(address: &str) -> Result<(Vec<Config>, [Option<String>; 5]), StoreError> {
    let (base, query) = address.split_once('?').unwrap_or((address, ""));
    let variable = |(_, name)| std::env::var(name).ok().filter(|value| !value.is_empty());
    let (mut own, mut passed_on) = (OWN_SETTINGS.map(variable), Vec::new());
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
        if let Some(at) = OWN_SETTINGS.iter().position(|setting| setting.0 == name) {
            own[at] = Some(percent_decode_str(value).decode_utf8_lossy().into());
        } else if (name, value) == ("ssl", "true") {
            own[0] = Some("require".into());
        } else if DRIVER_SETTINGS.split(' ').any(|known| known == name) {
            passed_on.push(pair);
        } else if query.contains('@') {
            return Err(malformed());
        } else {
            return Err(StoreError::Address(format!("the setting {name:?} is not supported")));
        }
    }
    let (scheme, rest) = base.split_once("://").ok_or_else(malformed)?;
    let (user, rest) = rest.split_at(rest.find('@').map_or(0, |at| at + 1));
    let (hosts, database) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let parse = |host| {
        let settings = passed_on.join("&");
        format!("{scheme}://{user}{host}{database}?{settings}").parse().map_err(|_| malformed())
    };
    if rest.contains('@') {
        return Err(malformed());
    }
    Ok((hosts.split(',').map(parse).collect::<Result<_, _>>()?, own))
}

impl FromStr for Address {
    type Err = StoreError;

    fn from_str(address: &str) -> Result<Self, StoreError> {
        let invalid = |cause: &str| StoreError::Address(cause.into());
        let (mut configs, [mode, roots, certificate, key, timeout]) = split(address)?;
        let is_system = roots.as_deref() == Some("system");
        // Unlike libpq, with no mode the server is verified, unless it is this machine.
        let is_here = configs.iter().all(is_local) && roots.is_none();
        let mode = mode.as_deref().unwrap_or(if is_here { "allow" } else { "verify-full" });
        let attempts: &[SslMode] = match mode {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Require],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
            _ => {
                return Err(invalid(
                    "sslmode is one of disable, allow, prefer, require, verify-ca and verify-full",
                ));
            }
        };
        let own_file = |name: &str| {
            Some(std::env::home_dir()?.join(".postgresql").join(name)).filter(|path| path.exists())
        };
        let file =
            |given: Option<String>, name| given.map(PathBuf::from).or_else(|| own_file(name));
        let trust = match (mode, file(roots, "root.crt").filter(|_| !is_system)) {
            ("verify-full", roots) => Trust::Name(roots),
            _ if is_system => return Err(invalid("sslrootcert=system needs sslmode=verify-full")),
            ("disable", _) => Trust::Anyone,
            (_, Some(roots)) => Trust::Authority(roots),
            ("verify-ca", None) => {
                return Err(invalid("sslmode=verify-ca needs sslrootcert, the authority's file"));
            }
            (_, None) => Trust::Anyone,
        };
        let identity = file(certificate, "postgresql.crt").zip(file(key, "postgresql.key"));
        let connect_timeout = match timeout.map(|seconds| seconds.trim().parse::<i64>()) {
            None => CONNECT_TIMEOUT,
            Some(Ok(seconds @ 1..)) => Duration::from_secs(seconds.unsigned_abs()),
            Some(Ok(_)) => Duration::MAX,
            Some(Err(_)) => return Err(invalid("connect_timeout is a whole number of seconds")),
        };
        for config in &mut configs {
            if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
                config.password(password);
            }
            if config.get_application_name().is_none() {
                config.application_name("goeswith");
            }
            if config.get_tcp_user_timeout().is_none() {
                config.tcp_user_timeout(Duration::from_secs(30));
            }
            if !address.contains("keepalives_idle=") {
                config.keepalives_idle(Duration::from_secs(10));
            }
        }
        let ways = |config: Config| {
            // A socket on this machine has no TLS, whatever the mode.
            let is_tcp = |host: &Host| matches!(host, Host::Tcp(_));
            let is_socket = !config.get_hosts().iter().all(is_tcp);
            let modes = if is_socket { &[SslMode::Disable] } else { attempts };
            modes.iter().map(|&mode| config.clone().ssl_mode(mode).clone()).collect()
        };
        Ok(Self {
            description: crate::store::location::describe(address),
            hosts: configs.into_iter().map(ways).collect(),
            tls: Tls { trust, identity },
            connect_timeout,
        })
    }
}
