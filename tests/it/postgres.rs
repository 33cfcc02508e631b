//! A PostgreSQL server of a test's own, and what is particular to stores on it.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Scratch, assert_has, free_port};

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

impl Drop for Postgres {
    fn drop(&mut self) {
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
#[ignore = "starts PostgreSQL"]
fn tls_checks_the_certificate() {
    let database = Postgres::start();
    let shop = Scratch::on(database.address() + "?sslmode=require");
    assert_has(&shop.error(&["load", "--example", "office"]), &["TLS"]);
    database.halt();
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
                   -addext basicConstraints=CA:FALSE -keyout data/server.key -out data/server.crt";
    database.run("openssl", &Vec::from_iter(request.split_whitespace()));
    database.resume("-c ssl=on");
    assert_has(&shop.error(&["load", "--example", "office"]), &["certificate"]);
    let mut trusting = shop.command(&["load", "--example", "office"]);
    let load =
        trusting.env("SSL_CERT_FILE", database.home.path("data/server.crt")).output().unwrap();
    assert!(load.status.success(), "{load:?}");
}
