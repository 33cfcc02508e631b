//! Why a product is absent from a list, or where it stands.

use super::ask::{Ask, Ranking};
use crate::algorithms::degree::spell;
use crate::algorithms::encode::squared_distance;
use crate::algorithms::filter::Eligibility;
use crate::algorithms::similar::{Metric, Neighbour, Query};
use crate::data::catalogue::Node;

/// How much further than the list a product's place is sought.
const DEPTH: usize = 500;

/// `rank` gives the list for any request, and `details` what the strategy says of a product.
pub fn explain_place<E>(
    ask: &Ask,
    shown: &Ranking,
    product: Node,
    details: impl Fn(Node) -> Option<String>,
    rank: impl Fn(&Ask) -> Result<Ranking, E>,
) -> Result<String, E> {
    // For a class, the answer is about its first product in the list, or else its best seller.
    let listed =
        shown.picks.iter().map(|pick| pick.node).find(|&node| ask.catalogue.is_a(node, product));
    let product = listed
        .or_else(|| {
            let under = ask.catalogue.products_under(product).into_iter();
            under.min_by(|&a, &b| {
                ask.eligible.allows(b).cmp(&ask.eligible.allows(a)).then_with(|| ask.by_sales(a, b))
            })
        })
        .unwrap_or(product);
    let name = ask.catalogue.name(product);
    if let Err(refusal) = ask.eligible.check(product) {
        return Ok(format!("{name} is left out as {refusal}"));
    }
    let details = details(product);
    let more = details.as_ref().map(|details| format!("; {details}")).unwrap_or_default();
    let place = |ranking: &Ranking| {
        let (pick, place) = ranking.picks.iter().zip(1..).find(|(pick, _)| pick.node == product)?;
        Some((place, format!("with score {}: {}{more}", spell(pick.score), pick.reason)))
    };
    if let Some((place, grounds)) = place(shown) {
        return Ok(format!("{name} is number {place}, {grounds}"));
    }
    if let Some((place, grounds)) = place(&rank(&Ask { n: ask.n + DEPTH, ..*ask })?) {
        return Ok(format!("{name} is below the cut: number {place} of a longer list, {grounds}"));
    }
    Ok(match place(&rank(&Ask { eligible: &ask.eligible.narrowed_to(product), ..*ask })?) {
        Some((_, grounds)) => format!("{name} is passed over for better products, {grounds}"),
        None => format!(
            "{name} passes the filters, but {}",
            details.as_deref().unwrap_or("no unmet need, order or word ties it to this request")
        ),
    })
}

/// The same for the list of products that are similar to the start of `query`.
pub fn explain_distance(
    eligible: &Eligibility,
    metric: &Metric,
    query: Query,
    shown: &Ranking,
    other: Node,
    search: impl Fn(Query) -> Vec<Neighbour>,
) -> String {
    let name = metric.catalogue.name(other);
    match eligible.check(other) {
        _ if other == query.start => return format!("{name} is the product asked about"),
        Err(refusal) => return format!("{name} is left out as {refusal}"),
        _ if query.except.contains(&other) => {
            return format!("{name} is left out as bought before");
        }
        Ok(_) => {}
    }
    let longer = search(Query { n: query.n + DEPTH, ..query });
    let listed = shown.picks.iter().position(|pick| pick.node == other);
    let place = match (listed, longer.iter().position(|near| near.node == other)) {
        (Some(place), _) => format!("number {}", place + 1),
        (None, Some(place)) => format!("below the cut: number {} of a longer list", place + 1),
        (None, None) => format!("not among the nearest {}", query.n + DEPTH),
    };
    let theirs = metric.vector(other);
    let score = spell(metric.score(squared_distance(query.vector, &theirs)));
    let reason = metric.compare((query.start, query.vector), (other, &theirs));
    format!("{name} is {place}, with score {score}: {reason}")
}
