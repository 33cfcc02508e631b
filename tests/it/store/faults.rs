//! Acknowledged means stored, whatever happens to the record's file, the disk or the process.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;

use goeswith::Engine;
use serde_json::json;

use super::{filled, many_products};
use crate::server::order;
use crate::serving::{Server, eventually};
use crate::support::{BINARY, Run, Scratch, assert_has, checkout, files_under};

fn post(server: &Server, id: &str) -> u16 {
    server.try_with_key("POST /v1/orders", &order(id)).unwrap().status
}

#[test]
fn a_server_whose_record_is_gone_refuses_writes() {
    type Mishap = fn(&Path, &Path);
    fn truncate(record: &Path, share: u64) {
        let file = fs::File::options().write(true).open(record).unwrap();
        file.set_len(file.metadata().unwrap().len() * share / 2).unwrap();
    }
    let mishaps: [(Mishap, bool); 6] = [
        (|record, _| fs::remove_file(record).unwrap(), false),
        (|record, _| fs::remove_dir_all(record.parent().unwrap()).unwrap(), false),
        (|record, _| truncate(record, 0), false),
        (|record, _| truncate(record, 1), false),
        (|record, backup| fs::rename(backup, record).unwrap(), true),
        (|record, backup| _ = fs::copy(backup, record).unwrap(), true),
    ];
    for (number, (mishap, is_restored)) in mishaps.into_iter().enumerate() {
        let shop = filled(Scratch::new());
        shop.ok(&["backup", "copy"]);
        let mut server = Server::start(&shop, &[]);
        assert_eq!(post(&server, "before"), 200);
        mishap(&shop.path(".goeswith/record.sqlite"), &shop.path("copy/record.sqlite"));
        assert_eq!(post(&server, "after"), 503, "mishap {number}");
        assert_eq!(server.get("/health")["writable"], false, "mishap {number}");
        server.ok("POST /v1/recommend", json!({ "basket": ["B1"] }));
        server.kill();
        if is_restored {
            assert_eq!(shop.json(&["info"])["orders"], 2, "mishap {number}");
        }
    }
}

#[test]
fn health_follows_the_record_with_no_write() {
    let shop = filled(Scratch::new());
    let server = Server::start(&shop, &[]);
    let is_writable = || server.get("/health")["writable"] == true;
    fs::rename(shop.path(".goeswith"), shop.path("away")).unwrap();
    eventually("the loss is seen", || !is_writable());
    fs::rename(shop.path("away"), shop.path(".goeswith")).unwrap();
    eventually("the return is seen", is_writable);
    // What other processes do to the file is no mishap, though an erasure makes it shorter.
    shop.write("large.csv", many_products("P", 3000));
    for command in [["load", "large.csv"], ["unload", "large.csv"], ["forget", "bob"]] {
        shop.ok(&command);
        assert_eq!(post(&server, command[0]), 200);
    }
}

#[test]
fn a_full_disk_shows_in_health_until_there_is_room() {
    let shop = filled(Scratch::new());
    // A limit on the size of files fails a write just as a full disk does.
    let mut command = shop.program("sh");
    command.args(["-c", "trap '' XFSZ; exec \"$0\" serve --bind 127.0.0.1:0", BINARY]);
    let server = Server::of(&shop, command);
    let limit = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(server.process.id() as i32, rlimit::Resource::FSIZE, limits, None).unwrap();
    };
    limit(20_000);
    assert_eq!(post(&server, "full"), 503);
    assert_eq!(server.get("/health")["writable"], false);
    limit(rlimit::INFINITY);
    eventually("writes are taken", || server.get("/health")["writable"] == true);
    assert_eq!(server.ok("POST /v1/orders", order("full"))["stored"], true);
}

/// Runs the binary under a limit that `ulimit` sets. Printing a backtrace with no memory can hang.
fn limited(shop: &Scratch, limit: &str, arguments: &str) -> Run {
    let script = format!("ulimit -c 0; ulimit {limit}; exec \"$0\" {arguments}");
    shop.program("sh")
        .env("RUST_BACKTRACE", "0")
        .args(["-c", &script, BINARY])
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_backup_that_is_cut_short_or_damaged_does_not_restore() {
    let shop = filled(Scratch::new());
    shop.write("large.csv", many_products("P", 8000));
    shop.ok(&["load", "large.csv"]);
    assert_ne!(limited(&shop, "-f 600", "backup cut").code, Some(0));
    assert_has(&shop.error(&["--store", "new", "restore", "cut"]), &["no store at cut"]);
    Engine::create(&shop.path("empty").as_path().into()).unwrap();
    assert_has(&shop.error(&["--store", "new", "restore", "empty"]), &["did not finish"]);

    shop.ok(&["backup", "cut"]);
    let mut bytes = fs::read(shop.path("cut/record.sqlite")).unwrap();
    let at = memchr::memmem::find(&bytes, b"Bun 4000").unwrap();
    bytes[at] ^= 1;
    shop.write("cut/record.sqlite", bytes);
    assert_has(&shop.error(&["--store", "new", "restore", "cut"]), &["damaged"]);
    shop.error(&["--store", "new", "info"]);
}

#[test]
fn a_load_that_runs_out_of_memory_changes_nothing() {
    let shop = filled(Scratch::new());
    let before = shop.json(&["info"]);
    shop.write("large.csv", many_products("P", 30_000));
    let limits = (0..).map(|step| format!("-d {}", 16_000 + step * 6000));
    let failures =
        limits.take_while(|limit| limited(&shop, limit, "load large.csv").code != Some(0));
    let failures = failures.inspect(|limit| assert_eq!(shop.json(&["info"]), before, "{limit}"));
    assert!((1..100).contains(&failures.take(100).count()));
}

#[test]
fn a_read_only_store_can_be_read_and_restored() {
    let shop = filled(Scratch::new());
    shop.ok(&["merchant", "block", "K1"]);
    shop.ok(&["backup", "backups/new"]);
    shop.write(
        "backups/old/record.sqlite",
        fs::read(checkout("tests/fixtures/format-1.sqlite")).unwrap(),
    );
    // A copy of a store in use, whose last write is in the log alone.
    let engine = Engine::open(&shop.store().parse().unwrap()).unwrap();
    engine.add_order(&serde_json::from_value(order("logged")).unwrap()).unwrap();
    let copy = shop
        .program("sh")
        .args(["-c", "mkdir backups/live; cp .goeswith/*.sqlite .goeswith/*-wal backups/live"])
        .status();
    assert!(copy.unwrap().success());

    let protect =
        |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    fs::copy(BINARY, shop.path("goeswith")).unwrap();
    protect(&shop.path(""), 0o777);
    protect(&shop.path("backups"), 0o755);
    files_under(&shop.path("backups")).iter().for_each(|file| protect(file, 0o444));
    let run = |arguments: &[&str]| {
        let mut command = shop.program("./goeswith");
        // No permission holds for root.
        if shop.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534).env("TMPDIR", shop.path(""));
        }
        Run::from(command.args(arguments).output().unwrap())
    };
    for (name, orders) in [("new", 2), ("old", 3), ("live", 3)] {
        let backup = format!("backups/{name}");
        protect(&shop.path(&backup), 0o555);
        assert_eq!(run(&["--store", &backup, "info", "--json"]).json()["orders"], orders);
        assert_has(&run(&["--store", &backup, "export"]).stdout, &["gw:b"]);
        assert_has(&run(&["--store", &backup, "merchant", "pin", "B1"]).stderr, &["read-only"]);
        assert_eq!(run(&["--store", name, "restore", &backup]).code, Some(0));
        assert_eq!(shop.json(&["--store", name, "info"])["orders"], orders);
        protect(&shop.path(&backup), 0o755);
    }
}
