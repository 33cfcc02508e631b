//! Three replicas on PostgreSQL behind nginx, with the configuration that the docs give.

use std::process::Child;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::degrees::WORKED_EXAMPLE;
use crate::lists::PRODUCTS;
use crate::postgres::Postgres;
use crate::server::order;
use crate::serving::{Client, Server, eventually};
use crate::support::{Scratch, free_port};

struct Nginx(Child);

impl Nginx {
    fn start(home: &Scratch, port: u16, replicas: &[Server]) -> Self {
        let mut site = include_str!("../../deploy/nginx.conf")
            .replace("listen 80;", &format!("listen 127.0.0.1:{port};"));
        for (number, replica) in (1..).zip(replicas) {
            site = site.replace(
                &format!("replica{number}.internal:7878"),
                replica.url.trim_start_matches("http://"),
            );
        }
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        home.write("nginx.conf", format!("daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary}\n{site} }}"));
        Self(
            home.program("nginx")
                .args(["-p", ".", "-c", "nginx.conf", "-e", "nginx.log"])
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Stops the traffic also when an assertion fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "starts PostgreSQL and nginx"]
fn replicas_survive_a_kill_and_a_database_restart() {
    const KEY: &str = "one-key-for-all";
    let database = Postgres::start();
    let homes = [(); 3].map(|()| Scratch::on(database.address()));
    homes[0].write("classes.csv", WORKED_EXAMPLE);
    homes[0].write("products.csv", PRODUCTS);
    homes[0].ok(&["load", "classes.csv", "products.csv"]);
    let start = |home: &Scratch| {
        home.ok(&["info"]);
        let folder = std::fs::read_dir(home.path("cache")).unwrap().next().unwrap().unwrap().path();
        std::fs::write(folder.join("api-key"), KEY).unwrap();
        Server::start(home, &["--public"])
    };
    let (mut replicas, port) = (homes.each_ref().map(start), free_port());
    let _nginx = Nginx::start(&homes[0], port, &replicas);
    let front = Client::new(&format!("http://127.0.0.1:{port}"), KEY);
    eventually("nginx listens", || front.try_send("GET /health", &[], b"").is_ok());

    let (is_over, reads, acknowledged) =
        (AtomicBool::new(false), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let bounded = || {
        (0..20_000)
            .take_while(|_| !is_over.load(Ordering::Relaxed))
            .inspect(|_| std::thread::sleep(Duration::from_millis(5)))
    };
    let more_traffic = || {
        let (read, written) = (reads.load(Ordering::Relaxed), acknowledged.lock().unwrap().len());
        eventually("traffic flows", || {
            reads.load(Ordering::Relaxed) > read + 30
                && acknowledged.lock().unwrap().len() > written + 10
        });
    };
    let failed_reads = std::thread::scope(|scope| {
        let stop = Stop(&is_over);
        let reader = scope.spawn(|| {
            let read = |_| {
                front
                    .try_send("POST /v1/recommend", &[], br#"{"basket": ["B1"]}"#)
                    .map(|answer| answer.status)
                    .ok()
            };
            bounded()
                .map(read)
                .inspect(|_| _ = reads.fetch_add(1, Ordering::Relaxed))
                .filter(|status| *status != Some(200))
                .count()
        });
        scope.spawn(|| {
            let is_stored = |id: &String| {
                front
                    .try_with_key("POST /v1/orders", &order(id))
                    .is_ok_and(|answer| answer.status == 200)
            };
            bounded()
                .map(|n| n.to_string())
                .filter(is_stored)
                .for_each(|id| acknowledged.lock().unwrap().push(id));
        });
        more_traffic();
        replicas[0].kill();
        more_traffic();
        database.halt();
        eventually("the outage is seen", || replicas[1].get("/health")["writable"] == false);
        assert_eq!(
            replicas[1].try_with_key("POST /v1/orders", &order("away")).unwrap().status,
            503
        );
        assert_eq!(replicas[1].get("/sparql?query=ASK%7B%3Fs%20%3Fp%20%3Fo%7D")["boolean"], true);
        assert_eq!(replicas[1].get("/health")["ready"], true);
        database.resume("");
        replicas[0] = start(&homes[0]);
        more_traffic();
        drop(stop);
        reader.join().unwrap()
    });
    assert_eq!(failed_reads, 0);

    replicas.iter().for_each(|replica| {
        eventually("writes are taken", || replica.get("/health")["writable"] == true)
    });
    for id in acknowledged.into_inner().unwrap() {
        assert_eq!(replicas[1].ok("POST /v1/orders", order(&id))["stored"], false, "{id} was lost");
    }
    let written =
        replicas[2].ok("PUT /v1/products/K1/stock", json!({ "stock": 0 }))["version"].as_i64();
    // The checkpoint that follows the write is the last commit.
    eventually("all reach one version", || {
        let versions =
            replicas.each_ref().map(|replica| replica.get("/health")["version"].as_i64());
        versions.iter().all(|version| *version == versions[0] && *version > written)
    });
    let answers = replicas.each_ref().map(|replica| {
        replica.ok("POST /v1/recommend", json!({ "customer": "ann", "basket": ["N1"] }))
    });
    assert!(
        answers
            .iter()
            .all(|answer| *answer == answers[0] && !answer["items"].to_string().contains("K1")),
        "{answers:?}"
    );
    assert!(
        homes.iter().all(|home| !std::fs::read_to_string(home.path("server.log"))
            .unwrap()
            .contains("hush"))
    );
}
