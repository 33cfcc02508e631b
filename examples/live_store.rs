//! Keeps a shop in a store, and sees a stock update in the next answer.
//!
//! `cargo run --release --example live_store`

use goeswith::{Engine, Files, Location, RecommendRequest};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let shop = Engine::create(&Location::from(folder.path()))?;
    let report = shop.load(Files::example("supermarket")?)?;
    println!("loaded {} products", report.products.added);

    let request = RecommendRequest { basket: vec!["burger".into()], ..Default::default() };
    let first = shop.recommend(&request)?.items.remove(0);
    shop.set_stock(&first.id, 0)?;
    let next = shop.recommend(&request)?.items.remove(0);
    println!("{} sold out, so {} leads", first.name, next.name);
    Ok(())
}
