//! The strategies that learn from orders, and what they fall back on where there are none.

use super::lookalikes::add_lookalikes;
use super::variety::Variety;
use super::{Ask, Pick, Ranking, Strategy, baselines, declared, merchant};
use crate::algorithms::learn::{Forecast, Question};
use crate::data::catalogue::Node;

/// `Auto`, `Complete`, `Likely`, `Rules` or `Popular`.
pub fn rank(ask: &Ask, strategy: Strategy) -> Ranking {
    let chosen = choose(ask, strategy);
    let mut ranking = match chosen {
        Strategy::Complete => complete(ask),
        Strategy::Likely => likely(ask),
        Strategy::Rules => baselines::rules(ask),
        _ => baselines::popular(ask),
    };
    if ranking.picks.is_empty()
        && ask.n > 0
        && (strategy, chosen) == (Strategy::Auto, Strategy::Complete)
    {
        let fallback = likely(ask);
        if !fallback.picks.is_empty() {
            let note = "only the basket's own classes have eligible products, so `likely` answered";
            return Ranking { notes: [vec![note.into()], fallback.notes].concat(), ..fallback };
        }
    }
    if ranking.picks.len() < ask.n {
        ranking.notes.push(match chosen {
            Strategy::Complete => {
                "the list is short: `complete` takes at most two products of a class and none of \
                a class in the basket, and no other fits the request and its filters"
                    .into()
            }
            _ => "the list is short: no other product fits the request and its filters".into(),
        });
    }
    ranking
}

fn choose(ask: &Ask, strategy: Strategy) -> Strategy {
    let has_past = ask.customer.is_some_and(|customer| !ask.history.orders_of(customer).is_empty());
    match strategy {
        Strategy::Auto if !ask.basket.is_empty() => Strategy::Complete,
        Strategy::Auto if has_past => Strategy::Likely,
        Strategy::Auto | Strategy::Complete | Strategy::Likely
            if ask.basket.is_empty() && !has_past =>
        {
            Strategy::Popular
        }
        strategy => strategy,
    }
}

/// For `--why`: the rule that bars a product, or what each signal does to its odds.
pub fn explain(ask: &Ask, strategy: Strategy, product: Node) -> Option<String> {
    let chosen = choose(ask, strategy);
    if chosen == Strategy::Complete {
        if leaders(ask).iter().any(|pick| pick.node == product) {
            return None;
        }
        let mut variety = Variety::new(ask.catalogue, ask.basket);
        let picks = complete(ask).picks;
        if picks.iter().all(|pick| pick.node != product) {
            picks.iter().for_each(|pick| variety.count(pick.node));
            if let Some(objection) = variety.objection(product) {
                return Some(objection);
            }
        }
    }
    if !matches!(chosen, Strategy::Complete | Strategy::Likely) || !ask.model.has_orders() {
        return None;
    }
    let forecast = forecast(ask, &|_| true, 0, &[product]);
    let factors = forecast.breakdown(forecast.products.iter().position(|&node| node == product)?);
    (!factors.is_empty()).then(|| format!("its odds are {factors}"))
}

fn likely(ask: &Ask) -> Ranking {
    let mut picks = Vec::new();
    if ask.model.has_orders() {
        add_learned(ask, &mut picks, &mut Variety::unlimited(ask.catalogue), false);
    } else {
        picks = declared::cspopt(ask).picks;
        add_lookalikes(
            ask,
            ask.basket,
            "in the basket",
            &mut Variety::unlimited(ask.catalogue),
            &mut picks,
        );
    }
    Ranking { picks, notes: Vec::from_iter(fallback_note(ask)) }
}

fn leaders(ask: &Ask) -> Vec<Pick> {
    /// Enough that most needs have one of their products among them.
    const CANDIDATES: usize = 200;
    declared::leaders(ask, || {
        let likeliest = || forecast(ask, &|product| ask.eligible.allows(product), CANDIDATES, &[]);
        let forecast = ask.parts.predictor().is_fitted().then(likeliest)?;
        Some(forecast.products.iter().copied().zip(forecast.chances.iter().copied()).collect())
    })
}

fn complete(ask: &Ask) -> Ranking {
    let mut variety = Variety::new(ask.catalogue, ask.basket);
    let mut picks = leaders(ask);
    picks.iter().for_each(|pick| variety.count(pick.node));
    if !ask.parts.predictor().is_fitted() {
        if ask.model.has_orders() && ask.catalogue.counts().needs > 0 {
            add_learned(ask, &mut picks, &mut variety, true);
        }
        declared::add_further(ask, &mut variety, &mut picks);
    }
    if ask.model.has_orders() {
        add_learned(ask, &mut picks, &mut variety, false);
    } else {
        add_lookalikes(ask, ask.basket, "in the basket", &mut variety, &mut picks);
    }
    // The parts are scored on different scales, and scores must fall as the list goes on.
    for place in 1..picks.len() {
        picks[place].score = picks[place].score.min(picks[place - 1].score);
    }
    Ranking { picks, notes: Vec::from_iter(fallback_note(ask)) }
}

fn fallback_note(ask: &Ask) -> Option<String> {
    Some(match (ask.model.has_orders(), ask.catalogue.counts().needs) {
        _ if ask.parts.predictor().is_fitted() => return None,
        (true, _) => format!(
            "too few orders ({}) to fit weights to this shop, so general weights rank what they show",
            ask.history.order_count()
        ),
        (false, 0) => "the shop has neither needs nor orders, so these are only similar products; draft needs with \
            `goeswith needs suggest > needs.csv`, review the file, then `goeswith load needs.csv`".into(),
        (false, _) => "the shop has no orders, so declared needs and similarity answered".into(),
    })
}

/// The products that stand for the basket: a class is stood for by its best seller.
pub(super) fn anchors(ask: &Ask) -> Vec<Node> {
    let anchor = |&item: &Node| match ask.catalogue.is_class(item) {
        true => ask.catalogue.products_under(item).into_iter().min_by(|&a, &b| ask.by_sales(a, b)),
        false => Some(ask.catalogue.group(item)),
    };
    ask.basket.iter().filter_map(anchor).collect()
}

fn forecast<'a>(
    ask: &Ask<'a>,
    is_eligible: &dyn Fn(Node) -> bool,
    least: usize,
    also: &[Node],
) -> Forecast<'a> {
    let question =
        Question { basket: &anchors(ask), customer: ask.customer, is_eligible, least, also };
    ask.model.forecast(ask.catalogue, ask.history, ask.parts.predictor(), &question)
}

/// Fills `picks` up to `n` with the likeliest products, or only with those that are `proven` by
/// having been bought with the basket more than once.
fn add_learned(ask: &Ask, picks: &mut Vec<Pick>, variety: &mut Variety, proven: bool) {
    let boosted = merchant::boosted(ask);
    // Each round leaves out the classes that have filled up, and so reaches further ones.
    while picks.len() < ask.n {
        let mut listed: Vec<_> = picks.iter().map(|pick| pick.node).collect();
        listed.sort_unstable();
        let is_eligible = |product| {
            variety.has_room_for(product)
                && listed.binary_search(&product).is_err()
                && ask.eligible.allows(product)
        };
        let also: Vec<_> =
            boosted.iter().copied().filter(|&product| is_eligible(product)).collect();
        let (room, before) = (ask.n - picks.len(), picks.len());
        let forecast = forecast(ask, &is_eligible, 3 * room, &also);
        let products = &forecast.products;
        let score = |(place, &chance): (usize, &f32)| {
            (f64::from(chance) * ask.boost(products[place]), place)
        };
        let mut scored: Vec<_> = forecast.chances.iter().enumerate().map(score).collect();
        scored.retain(|&(_, place)| !proven || forecast.is_bought_with_basket(place));
        let order = |a: &(f64, usize), b: &(f64, usize)| {
            b.0.total_cmp(&a.0).then_with(|| ask.catalogue.tie_break(products[a.1], products[b.1]))
        };
        super::keep_best(&mut scored, 4 * room, order);
        let chosen: Vec<_> = scored
            .into_iter()
            .filter(|&(_, place)| variety.admit(products[place]))
            .take(room)
            .collect();
        let reasons = forecast.reasons(&Vec::from_iter(chosen.iter().map(|chosen| chosen.1)));
        let pick = |((score, place), reason): ((f64, usize), String)| Pick {
            node: products[place],
            score,
            reason,
        };
        picks.extend(chosen.into_iter().zip(reasons).map(pick));
        if picks.len() == before || proven {
            break;
        }
    }
}
