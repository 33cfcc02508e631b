//! `degree` and `complements`.

use goeswith::{Complement, ComplementsRequest, DegreeRequest, spell_score};

use super::failure::Outcome;
use super::output;
use super::shop::Shop;

pub fn degree(shop: &Shop, request: &DegreeRequest) -> Outcome {
    shop.print(&shop.engine()?.degree(request)?, |answer, page| {
        page.line(spell_score(answer.degree));
        page.line(&answer.reason);
    })
}

pub fn complements(shop: &Shop, request: &ComplementsRequest) -> Outcome {
    shop.print(&shop.engine()?.complements(request)?, |answer, page| {
        let row = |item: &Complement| {
            [item.id.clone(), item.name.clone(), spell_score(item.degree), item.reason.clone()]
        };
        page.table(&["id", "name", "degree", "reason"], answer.items.iter().map(row));
        output::notes(&answer.notes);
    })
}
