//! `likely`: whatever is most likely to be bought.

use super::ask::{Ask, Pick, Ranking, keep_best};
use super::lookalikes::add_lookalikes;
use super::{declared, merchant};
use crate::algorithms::learn::{Forecast, Question};
use crate::data::catalogue::Node;

pub fn likely(ask: &Ask) -> Ranking {
    let (picks, note) = if ask.model.has_orders() {
        let note = || {
            format!(
                "too few orders ({}) to fit weights to this shop, so general weights rank what they show",
                ask.history.order_count()
            )
        };
        (likeliest(ask), (!ask.parts.predictor().is_fitted()).then(note))
    } else {
        let mut picks = declared::cspopt(ask).picks;
        add_lookalikes(ask, ask.basket, "in the basket", &mut picks);
        (picks, Some("the shop has no orders, so stated needs and similarity answered".into()))
    };
    Ranking { picks, notes: Vec::from_iter(note) }
}

/// For `why`: what each kind of feature does to a product's odds.
pub fn breakdown(ask: &Ask, product: Node) -> Option<String> {
    let forecast = ask.model.has_orders().then(|| forecast(ask, &|_| true, 0, &[product]))?;
    let factors = forecast.breakdown(forecast.products.iter().position(|&node| node == product)?);
    (!factors.is_empty()).then(|| format!("its odds are {factors}"))
}

fn forecast<'a>(
    ask: &Ask<'a>,
    is_eligible: &dyn Fn(Node) -> bool,
    least: usize,
    also: &[Node],
) -> Forecast<'a> {
    let question =
        Question { basket: &ask.sellers(), customer: ask.customer, is_eligible, least, also };
    ask.model.forecast(
        ask.catalogue,
        ask.history,
        &ask.content.terms,
        ask.parts.predictor(),
        &question,
    )
}

fn likeliest(ask: &Ask) -> Vec<Pick> {
    let is_eligible = |product| ask.eligible.allows(product);
    let forecast = forecast(ask, &is_eligible, 3 * ask.n, &merchant::boosted(ask));
    let products = &forecast.products;
    let score =
        |(place, &chance): (usize, &f32)| (f64::from(chance) * ask.boost(products[place]), place);
    let mut scored: Vec<_> = forecast.chances.iter().enumerate().map(score).collect();
    let order = |a: &(f64, usize), b: &(f64, usize)| {
        b.0.total_cmp(&a.0).then_with(|| ask.catalogue.tie_break(products[a.1], products[b.1]))
    };
    keep_best(&mut scored, 2 * ask.n, order);
    scored.retain(|&(_, place)| !ask.is_fee(products[place]));
    scored.truncate(ask.n);
    let reasons = forecast.reasons(&Vec::from_iter(scored.iter().map(|chosen| chosen.1)));
    let pick =
        |((score, place), reason): ((f64, usize), _)| Pick { node: products[place], score, reason };
    scored.into_iter().zip(reasons).map(pick).collect()
}
