//! `load`, on files as people have them.

mod endpoint;
mod identity;
mod limits;
mod orders;
mod prices;
mod privacy;
mod rdf;
mod samples;
mod shops;
mod tables;

use serde_json::Value;

use crate::support::Scratch;

/// The counts that `info` gives under these names.
#[track_caller]
fn counts<const N: usize>(shop: &Scratch, names: [&str; N]) -> [u64; N] {
    let info = shop.json(&["info"]);
    names.map(|name| info[name].as_u64().unwrap())
}

#[track_caller]
fn show(shop: &Scratch, id: &str) -> Value {
    shop.json(&["show", id])
}

#[track_caller]
fn degree(shop: &Scratch, from: &str, to: &str) -> f64 {
    shop.json(&["degree", from, to])["degree"].as_f64().unwrap()
}

/// The message with which a file is refused.
#[track_caller]
fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    let shop = Scratch::new();
    shop.write(name, content);
    shop.error(&["load", name])
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}
