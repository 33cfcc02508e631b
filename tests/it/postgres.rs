//! A PostgreSQL server of a test's own, and what is particular to stores on it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::server::order;
use crate::serving::{Server, eventually};
use crate::support::{Run, Scratch, assert_has, free_port};

const PASSWORD: &str = "hush-hush";

pub struct Postgres {
    home: Scratch,
    port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        let server = Self { home: Scratch::new(), port: free_port() };
        server.home.write("password", PASSWORD);
        std::fs::set_permissions(server.home.path(""), PermissionsExt::from_mode(0o777)).unwrap();
        server.run(
            "initdb",
            &[
                "--no-sync",
                "-D",
                "data",
                "-U",
                "shop",
                "-E",
                "UTF8",
                "-A",
                "scram-sha-256",
                "--pwfile",
                "password",
            ],
        );
        server.resume("");
        server
    }

    pub fn address(&self) -> String {
        format!("postgres://shop:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// The folder of the tables' files.
    pub fn tables(&self) -> PathBuf {
        self.home.path("data/base")
    }

    /// A connection that has run `sql`, and stays open until it is dropped.
    pub fn session(&self, sql: &str) -> Session {
        let mut psql = self.command("psql");
        psql.args(["-qAt", "-v", "ON_ERROR_STOP=1", &self.address()]);
        let mut child = psql.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{sql};\n\\echo done").unwrap();
        let mut said = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        assert!(said.any(|line| line.unwrap() == "done"), "{sql}");
        Session(child)
    }

    pub fn sql(&self, sql: &str) {
        self.session(sql);
    }

    /// Sends a signal to the server and to each of its own processes.
    fn signal(&self, signal: &str) {
        let script = "server=$(head -1 data/postmaster.pid); kill -$0 $server $(cat /proc/$server/task/*/children)";
        self.home.program("sh").args(["-c", script, signal]).status().unwrap();
    }

    /// As a power cut would.
    pub fn halt(&self) {
        self.run("pg_ctl", &["-D", "data", "-m", "immediate", "stop"]);
    }

    pub fn resume(&self, settings: &str) {
        let settings = format!("-h 127.0.0.1 -p {} -k '' {settings}", self.port);
        self.run("pg_ctl", &["-D", "data", "-l", "log", "-o", &settings, "start"]);
    }

    fn command(&self, program: &str) -> Command {
        // Debian keeps the server's programs off the path.
        let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let folder = versions.map(|version| version.path().join("bin")).max().unwrap_or_default();
        let program = Some(folder.join(program))
            .filter(|path| path.exists())
            .unwrap_or(PathBuf::from(program));
        // PostgreSQL refuses to run as root.
        let is_root = self.home.path("").metadata().unwrap().uid() == 0;
        let mut command = self.home.program(if is_root { "runuser" } else { "env" });
        command.args(if is_root { &["-u", "postgres", "--"][..] } else { &[] }).arg(program);
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {output:?}");
    }
}

pub struct Session(Child);

impl Drop for Session {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.wait();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.signal("CONT");
        let _ = self.command("pg_ctl").args(["-D", "data", "-m", "immediate", "stop"]).output();
    }
}

#[test]
fn a_bad_address_never_shows_its_password() {
    let closed = format!("postgres://shop:{PASSWORD}@127.0.0.1:{}/shop", free_port());
    for address in
        [closed.clone(), closed.replace("postgres:", "postgers:"), closed.clone() + "?nonsense=1"]
    {
        let shop = Scratch::on(address);
        assert!(!shop.error(&["info"]).contains("hush"));
        assert!(!shop.ok(&["--help"]).stdout.contains("hush"));
    }
    assert_has(&Scratch::on(closed).error(&["info"]), &["cannot connect to postgres://127.0.0.1"]);
}

#[test]
#[ignore = "starts PostgreSQL"]
fn a_shop_moves_to_postgres_and_a_wrong_password_is_named() {
    let (database, local) = (Postgres::start(), Scratch::new());
    local.ok(&["load", "--example", "supermarket"]);
    assert!(!local.ok(&["backup", &database.address()]).stdout.contains("hush"));
    let moved = Scratch::on(database.address());
    for command in [&["info"][..], &["recommend", "--all"], &["recommend", "--customer", "C001"]] {
        assert_eq!(moved.ok(command).stdout, local.ok(command).stdout);
    }
    let refusal = Scratch::on(database.address().replace(PASSWORD, "hush-wrong")).error(&["info"]);
    assert!(
        refusal.contains("password authentication failed") && !refusal.contains("hush"),
        "{refusal}"
    );
}

#[test]
fn a_silent_server_or_a_bad_setting_is_named() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("postgres://shop@{}/shop", silent.local_addr().unwrap());
    for (settings, cause) in [
        ("connect_timeout=1", "no answer in 1 s"),
        ("sslmode=strict", "sslmode is one of"),
        ("sslmode=require&sslrootcert=system", "needs sslmode=verify-full"),
        ("sslmode=verify-ca&sslrootcert=absent.crt", "absent.crt cannot be read"),
        ("krbsrvname=x", "\"krbsrvname\" is not supported"),
    ] {
        assert_has(&Scratch::on(format!("{address}?{settings}")).error(&["info"]), &[cause]);
    }
}

/// psql is the oracle: each address must connect for us if and only if it does for libpq.
#[test]
#[ignore = "starts PostgreSQL"]
fn sslmode_means_what_it_does_to_libpq() {
    let database = Postgres::start();
    Scratch::on(database.address()).ok(&["load", "--example", "pc-shop"]);
    let openssl = |line: &str| database.run("openssl", &Vec::from_iter(line.split_whitespace()));
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout data/server.key -out data/server.crt";
    openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout ca.key -out ca.crt");
    let issued = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    let certificates = [
        None,
        Some("-subj /CN=localhost".into()),
        Some(format!("-subj /CN=db {issued} -addext subjectAltName=DNS:localhost")),
        Some(format!("-subj /CN=db {issued} -addext subjectAltName=DNS:elsewhere")),
    ];
    let mut outcomes = Vec::new();
    for (round, certificate) in certificates.iter().enumerate() {
        if let Some(certificate) = certificate {
            database.halt();
            openssl(&format!("{request} {certificate}"));
            let kind = if round == 2 { "hostssl" } else { "host" };
            database
                .home
                .write("data/pg_hba.conf", format!("{kind} all all 127.0.0.1/32 scram-sha-256"));
            database.resume("-c ssl=on");
        }
        for mode in ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] {
            for roots in ["", "&sslrootcert=ca.crt", "&sslrootcert=data/server.crt"] {
                // libpq passes over a file that is absent, and takes no issued certificate as a root.
                if roots.contains("server") && round != 1 {
                    continue;
                }
                let address = format!("{}?sslmode={mode}{roots}", database.address());
                let address = address.replace("127.0.0.1", "localhost");
                let libpq = database.command("psql").args([&address, "-c", ""]).output().unwrap();
                let ours = database.home.run(&["--store", &address, "info"]);
                let libpq = Run::from(libpq);
                assert_eq!(
                    ours.code == Some(0),
                    libpq.code == Some(0),
                    "{address} {ours:?} {libpq:?}"
                );
                outcomes.push(libpq.code);
            }
        }
    }
    assert!(outcomes.contains(&Some(0)) && outcomes.contains(&Some(2)));
}

#[test]
#[ignore = "starts PostgreSQL"]
fn writes_are_refused_in_time_while_the_database_is_locked_or_frozen() {
    let database = Postgres::start();
    database.sql("CREATE PUBLICATION everything FOR ALL TABLES");
    let shop = Scratch::on(database.address());
    shop.ok(&["load", "--example", "supermarket"]);
    shop.ok(&["forget", "C001"]);
    let server = Server::start(&shop, &[]);
    let post = |id| server.try_with_key("POST /v1/orders", &order(id)).unwrap().status;
    let is_writable = || server.get("/health")["writable"] == true;

    let load = database.session("BEGIN; LOCK TABLE goeswith.head IN EXCLUSIVE MODE");
    // In single file these would outlast the client's patience.
    std::thread::scope(|scope| {
        let posts = [(); 16].map(|()| scope.spawn(|| post("locked")));
        assert!(posts.into_iter().all(|post| post.join().unwrap() == 503));
    });
    assert!(!is_writable());
    drop(load);
    eventually("the lock is gone", is_writable);

    database.signal("STOP");
    assert_eq!(post("frozen"), 503);
    eventually("the freeze is seen", || !is_writable());
    server.ok("POST /v1/recommend", serde_json::json!({ "basket": ["P101"] }));
    database.signal("CONT");
    eventually("writes are taken", || post("thawed") == 200);

    database.sql("ALTER SYSTEM SET default_transaction_read_only = on; SELECT pg_reload_conf()");
    eventually("a read-only database is seen", || !is_writable());
}
