//! `configure`.

use std::process::ExitCode;

use goeswith::{BuildItem, Configuration, ConfigureRequest};

use super::failure::Outcome;
use super::output::{self, Page};
use super::shop::Shop;

pub fn configure(shop: &Shop, request: &ConfigureRequest) -> Outcome {
    let answer = shop.engine()?.configure(request)?;
    shop.print(&answer, lay_out)?;
    output::notes(&answer.notes);
    let Some(reason) = &answer.reason else { return Ok(ExitCode::SUCCESS) };
    output::remark("no build", reason);
    Ok(ExitCode::FAILURE)
}

fn lay_out(answer: &Configuration, page: &mut Page) {
    let Some(total) = answer.total else { return };
    let row = |item: &BuildItem| {
        [
            item.id.clone(),
            item.name.clone(),
            item.quantity.to_string(),
            item.price.to_string(),
            item.reason.clone(),
        ]
    };
    page.table(&["id", "name", "quantity", "price", "reason"], answer.items.iter().map(row));
    page.line(format_args!("Total: {total}"));
    for other in &answer.alternatives {
        let only_in = |own: &[BuildItem], others: &[BuildItem]| {
            let own = own.iter().filter(|item| others.iter().all(|other| other.id != item.id));
            Vec::from_iter(own.map(|item| format!("{} ({})", item.name, item.id))).join(", ")
        };
        let (added, dropped) =
            (only_in(&other.items, &answer.items), only_in(&answer.items, &other.items));
        page.line(format_args!("Or for {}: {added} in place of {dropped}", other.total));
    }
}
