//! A running `goeswith serve`, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::support::Scratch;

pub struct Server {
    pub process: Child,
    pub client: Client,
    pub workbench: String,
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub key: String,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    pub fn media_type(&self) -> &str {
        self.headers.get("content-type").map_or("", |value| value.to_str().unwrap())
    }
}

impl Server {
    /// On a free port of the loopback address, unless `arguments` has a `--bind`.
    pub fn start(shop: &Scratch, arguments: &[&str]) -> Self {
        let bind: &[_] =
            if arguments.contains(&"--bind") { &[] } else { &["--bind", "127.0.0.1:0"] };
        Self::of(shop, shop.command(&[&["serve"], bind, arguments].concat()))
    }

    /// The server that `command` starts.
    pub fn of(shop: &Scratch, mut command: std::process::Command) -> Self {
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(shop.path("server.log"))
            .unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut said = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut said).unwrap();
        let log = || std::fs::read_to_string(shop.path("server.log")).unwrap();
        let workbench = said
            .trim()
            .strip_prefix("Workbench: ")
            .unwrap_or_else(|| panic!("{}", log()))
            .to_owned();
        let (url, key) = workbench.split_once("/#key=").unwrap();
        Self { process, client: Client::new(url, key), workbench }
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Client {
    pub fn new(url: &str, key: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Self {
            url: url.into(),
            key: key.into(),
            agent: config.timeout_global(Some(Duration::from_secs(120))).build().into(),
        }
    }

    /// `line` is a method and a path, such as `GET /health`.
    pub fn try_send(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let response = match ["POST", "PUT"].contains(&method) {
            true => self.agent.run(request.body(body).unwrap()),
            false => self.agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response?.into_parts();
        Ok(Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.with_config().lossy_utf8(true).read_to_string()?,
        })
    }

    #[track_caller]
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        self.try_send(line, headers, body.as_bytes()).unwrap()
    }

    /// As [`Client::send`], with the key.
    #[track_caller]
    pub fn send_with_key(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let key = format!("Bearer {}", self.key);
        self.send(line, &[&[("authorization", &*key)], headers].concat(), body)
    }

    pub fn try_with_key(&self, line: &str, body: &Value) -> Result<Answer, ureq::Error> {
        let headers = [
            ("authorization", &*format!("Bearer {}", self.key)),
            ("content-type", "application/json"),
        ];
        self.try_send(line, &headers, body.to_string().as_bytes())
    }

    /// A request with the key, which must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str, body: Value) -> Value {
        let answer = self.try_with_key(line, &body).unwrap();
        assert_eq!(answer.status, 200, "{line}: {}", answer.body);
        answer.json()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    #[track_caller]
    pub fn sparql(&self, query: &str) -> Answer {
        self.send_with_key("POST /sparql", &[("content-type", "application/sparql-query")], query)
    }
}

/// Waits for something that happens in the background.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}
