//! Needs, links and compatibility rules.

use super::Row;
use crate::data::rdf::vocab::{gw, rdf, xsd};
use crate::data::rdf::{TermId, iri};
use crate::ingest::import::cells::{key, unescape};
use crate::ingest::import::error::Result;
use crate::ingest::import::layout::Field;
use crate::ingest::import::output::Output;

const TESTS: [&str; 5] = ["equals", "in", "at_most", "linked", "sum_at_most"];

/// States the needs in a class's or product's own row.
pub fn state_lists(row: Row, owner: TermId, out: &mut Output) {
    for need in row.list(Field::Need) {
        out.state_reference(owner, gw::NEEDS, &unescape(need));
        out.count("need/needs", 1);
    }
    for need in row.list(Field::OptionalNeed).chain(row.list(Field::CrossSell)) {
        out.state_reference(owner, gw::OPTIONALLY_NEEDS, &unescape(need));
        out.count("optional need/optional needs", 1);
    }
    for (field, list) in [(Field::CrossSell, gw::CROSS_SELL), (Field::Upsell, gw::UPSELL)] {
        row.list(field).for_each(|link| out.state_text(owner, list, &unescape(link)));
    }
}

pub fn need(row: Row, out: &mut Output) -> Result<()> {
    let id = row.required(Field::Id)?;
    out.count("link/links", row.list(Field::Upsell).count());
    let quantity = row.number(Field::Quantity)?;
    if quantity.is_some_and(|quantity| quantity < 1.0 || quantity.fract() != 0.0) {
        return Err(row.unreadable(Field::Quantity, "a whole number from 1"));
    }
    let is_optional = row.flag(Field::Optional)? == Some(true);
    let owner = out.mint(iri::REFERENCE, id);
    let stated = row.list(Field::Need).map(|need| (need, is_optional));
    let optional = row.list(Field::OptionalNeed).chain(row.list(Field::CrossSell));
    for (need, is_optional) in stated.chain(optional.map(|need| (need, true))) {
        let need = unescape(need);
        out.state_reference(
            owner,
            if is_optional { gw::OPTIONALLY_NEEDS } else { gw::NEEDS },
            &need,
        );
        out.count(if is_optional { "optional need/optional needs" } else { "need/needs" }, 1);
        if quantity.is_some() || row.list(Field::MetBy).next().is_some() {
            let details = out.document().new_blank();
            out.state_constant(details, rdf::TYPE, gw::NEED);
            out.state(details, gw::FROM, owner);
            out.state_reference(details, gw::TO, &need);
            if let Some(quantity) = quantity {
                out.state_typed(details, gw::QUANTITY, quantity, xsd::INTEGER);
            }
            row.list(Field::MetBy).for_each(|part| out.state_reference(details, gw::MET_BY, part));
        }
    }
    Ok(())
}

pub fn rule(row: Row, out: &mut Output) -> Result<()> {
    let (class, attribute) = (row.required(Field::Class)?, row.required(Field::Attribute)?);
    let test = TESTS.into_iter().find(|test| key(test) == key(row.text(Field::Test)));
    let test =
        test.ok_or_else(|| row.unreadable(Field::Test, &format!("one of {}", TESTS.join(", "))))?;
    let numbers = [(gw::FACTOR, row.number(Field::Factor)?), (gw::PLUS, row.number(Field::Plus)?)];
    if row.text(Field::Value).is_empty() {
        row.required(Field::OtherClass)?;
        if test != "linked" {
            row.required(Field::OtherAttribute)?;
        }
    }
    let rule = out.document().new_blank();
    out.state_constant(rule, rdf::TYPE, gw::RULE);
    out.state_reference(rule, gw::CLASS, class);
    out.state_text(rule, gw::ATTRIBUTE, attribute);
    out.state_text(rule, gw::TEST, test);
    out.state_reference(rule, gw::OTHER_CLASS, row.text(Field::OtherClass));
    out.state_text(rule, gw::OTHER_ATTRIBUTE, row.text(Field::OtherAttribute));
    row.list(Field::Value).for_each(|value| out.state_text(rule, gw::VALUE, value));
    for (predicate, number) in numbers {
        number
            .into_iter()
            .for_each(|number| out.state_typed(rule, predicate, number, xsd::DECIMAL));
    }
    out.count("rule/rules", 1);
    Ok(())
}
