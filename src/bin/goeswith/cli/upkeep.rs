//! `forget`, `backup` and `restore`.

use std::process::ExitCode;

use goeswith::{Engine, Location};
use serde_json::json;

use super::failure::Outcome;
use super::output;
use super::shop::Shop;

pub fn forget(shop: &Shop, customer: &str) -> Outcome {
    let progress = output::progress("erasing");
    let orders = Engine::open(shop.location()?)?.forget(customer)?;
    drop(progress);
    shop.print(
        &json!({ "erased": orders.is_some(), "orders": orders.unwrap_or(0) }),
        |_, page| match orders {
            Some(orders) => {
                page.line(format_args!("Erased the customer and their orders ({orders})."))
            }
            None => page.line("The store holds nothing of this customer."),
        },
    )?;
    Ok(ExitCode::from(u8::from(orders.is_none())))
}

pub fn copy(shop: &Shop, from: &Location, to: &Location) -> Outcome {
    let progress = output::progress("copying");
    let version = Engine::copy_store(from, to)?;
    drop(progress);
    shop.print(&json!({ "version": version }), |_, page| {
        page.line(format_args!("Copied {from} at version {version} to {to}."));
    })
}
