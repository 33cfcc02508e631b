//! Recommends for a basket, with no store.
//!
//! `cargo run --release --example recommend -- burger lettuce`

use goeswith::{Engine, Error, Files, RecommendRequest};

fn main() -> Result<(), Error> {
    let shop = Engine::from_files(Files::example("supermarket")?);
    let mut basket: Vec<String> = std::env::args().skip(1).collect();
    if basket.is_empty() {
        basket.push("burger".into());
    }
    let list = shop.recommend(&RecommendRequest { basket, n: Some(5), ..Default::default() })?;
    for item in list.items {
        println!("{}: {}", item.name, item.reason);
    }
    Ok(())
}
