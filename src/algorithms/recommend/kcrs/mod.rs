//! KCRS (Monticelli and others, 2021): picks from clusters.
//!
//! The segment pick comes from the clusters of what a segment has bought. The similar pick comes
//! from a double clustering: of the catalogue, and again of the cluster nearest the purchases.
//! Unlike in the paper, a cluster with nothing eligible gives way to the next.

mod grouping;

use std::sync::Arc;

pub use grouping::{Grouping, Scope};

use super::ask::{Ask, Pick, Ranking};
use crate::algorithms::cluster::ClusterError;
use crate::algorithms::encode::{Feature, Field, Profile, Weights, mean};
use crate::algorithms::filter::offer_price;
use crate::algorithms::reason::Because;
use crate::algorithms::similar::{Index, Metric, Neighbour, Query, Search, outdated};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::SegmentId;
use crate::data::money::Money;

type Outcome<T> = Result<T, ClusterError>;

/// Gives the clusters of a scope, from its products.
type Groupings<'a> = dyn Fn(Scope, &[Node]) -> Outcome<Arc<Grouping>> + 'a;

/// One request, and where to get what the snapshot keeps.
pub struct Kcrs<'a> {
    pub ask: &'a Ask<'a>,
    /// The catalogue that the index and the groupings were made from.
    pub settled: &'a Catalogue,
    pub index: &'a dyn Fn() -> Arc<Index>,
    pub grouping: &'a Groupings<'a>,
    pub cheaper: bool,
}

/// A customer's purchases, as something to be near.
struct Buyer<'a> {
    index: Arc<Index>,
    metric: Metric<'a>,
    outdated: Vec<Node>,
    /// Sorted.
    purchases: Vec<Node>,
    /// Their mean in the space of the clusters.
    centre: Vec<Feature>,
    /// Their mean in the space of the metric.
    vector: Vec<Feature>,
    /// The most that a pick may cost.
    ceiling: Option<Money>,
}

/// How many picks a request gets without `-n`.
pub fn usual_length(has_customer: bool) -> usize {
    if has_customer { 2 } else { 1 }
}

/// The customer's segment and past purchases, in one line.
pub fn summary(ask: &Ask) -> Option<String> {
    let (history, customer, purchases) = (ask.history, ask.customer?, ask.purchases());
    let segment = history.segment_of(customer).map(|s| format!(" ({})", history.segment_name(s)));
    let who = format!("{}{}", history.customer_name(customer), segment.unwrap_or_default());
    let Some(&latest) = purchases.first() else {
        return Some(format!("{who} has bought nothing yet"));
    };
    let range = paid(ask).min().zip(paid(ask).max()).map(|(least, most)| match least == most {
        true => format!(" for {most}"),
        false => format!(" for {least} to {most}"),
    });
    let (range, latest) = (range.unwrap_or_default(), ask.catalogue.name(latest));
    let mut space = grouping::space(ask.catalogue, ask.parts.encoder());
    space.weights.leave_out(Field::PRICE);
    let usual = history.best_sellers(None);
    let typical =
        Profile::phrase(&space.profile(&usual[..usual.len().min(50)]).traits(&purchases, 4));
    Some(match purchases.len() {
        1 => format!("{who} has bought {latest}{range}: {typical}"),
        count => format!(
            "{who} has bought {count} products{range}, latest {latest}; typically {typical}"
        ),
    })
}

/// What the customer paid for each line of each order, or else what the product costs now.
fn paid(ask: &Ask) -> impl Iterator<Item = Money> {
    let orders = ask.customer.into_iter().flat_map(|customer| ask.history.orders_of(customer));
    let lines = orders.flat_map(|&order| ask.history.lines(order as usize));
    lines.filter_map(|(product, paid)| paid.or_else(|| ask.catalogue.comparable_price(product)))
}

impl Kcrs<'_> {
    /// Segment picks and similar picks in turns, a segment pick first.
    pub fn rank(&self) -> Outcome<Ranking> {
        let (ask, mut notes) = (self.ask, Vec::new());
        let (buyer, segment) = (self.buyer(), self.segment(&mut notes));
        let ceiling = buyer.as_ref().and_then(|buyer| buyer.ceiling);
        if self.cheaper && ceiling.is_none() {
            notes.push("the customer has paid no known price, so `cheaper` sets no limit".into());
        }
        let similar = buyer.as_ref().map(|buyer| self.similar_picks(buyer)).transpose()?;
        let mut kinds = [self.segment_picks(segment, buyer.as_ref())?, similar.unwrap_or_default()]
            .map(Vec::into_iter);
        let (mut picks, mut taken) = (Vec::new(), rustc_hash::FxHashSet::default());
        while picks.len() < ask.n && kinds.iter().any(|kind| kind.len() > 0) {
            for kind in &mut kinds {
                picks.extend(kind.find(|pick| taken.insert(pick.node)));
            }
        }
        picks.truncate(ask.n);
        if picks.len() < ask.n {
            let most = ceiling.into_iter().chain(ask.eligible.max_price()).min();
            let limit = most.map(|most| format!(" at {most} or less")).unwrap_or_default();
            notes.push(match ask.history.order_count() {
                0 => {
                    "kcrs works from orders, and there are none; load some, or use `similar`".into()
                }
                _ if buyer.is_some() => format!("no other product is eligible{limit}"),
                _ => format!("nothing else that {} have bought is eligible", self.buyers(segment)),
            });
        }
        Ok(Ranking { picks, notes })
    }

    fn own_segment(&self) -> Option<SegmentId> {
        self.ask.history.segment_of(self.ask.customer?)
    }

    /// The segment to pick from; `None` for all customers.
    fn segment(&self, notes: &mut Vec<String>) -> Option<SegmentId> {
        let (history, segment) = (self.ask.history, self.ask.segment.or(self.own_segment()));
        let cause = match segment {
            _ if history.order_count() == 0 => return None,
            Some(_) if !history.best_sellers(segment).is_empty() => return segment,
            Some(_) => format!("{} have bought nothing yet", self.buyers(segment)),
            None => "the customer has no segment".into(),
        };
        notes.push(format!("{cause}, so all customers stand in for one"));
        None
    }

    fn buyers(&self, segment: Option<SegmentId>) -> String {
        let named = |segment| format!("{} customers", self.ask.history.segment_name(segment));
        segment.map_or_else(|| "customers".into(), named)
    }

    fn buyer(&self) -> Option<Buyer<'_>> {
        let (catalogue, encoder) = (self.ask.catalogue, self.ask.parts.encoder());
        let mut purchases = Some(self.ask.purchases()).filter(|bought| !bought.is_empty())?;
        purchases.sort_unstable();
        let (metric, space) = (
            Metric::new(catalogue, encoder, Weights::default()),
            grouping::space(catalogue, encoder),
        );
        Some(Buyer {
            index: (self.index)(),
            outdated: outdated(catalogue, self.settled),
            centre: mean(purchases.iter().map(|&product| space.vector(product))),
            vector: mean(purchases.iter().map(|&product| metric.vector(product))),
            ceiling: paid(self.ask).max().filter(|_| self.cheaper),
            metric,
            purchases,
        })
    }

    fn segment_picks(
        &self,
        segment: Option<SegmentId>,
        buyer: Option<&Buyer>,
    ) -> Outcome<Vec<Pick>> {
        let (ask, sold) = (self.ask, self.ask.history.best_sellers(segment));
        if sold.is_empty() {
            return Ok(Vec::new());
        }
        let grouping = (self.grouping)(Scope::Sold(segment), sold)?;
        let is_own = segment.is_none() || segment == self.own_segment();
        let (clusters, first) = match buyer.filter(|_| is_own) {
            Some(buyer) => (grouping.by_distance(&buyer.centre), "nearest"),
            None => (grouping.by_sales.all().iter().map(|&c| c as usize).collect(), "best-selling"),
        };
        let mut picks = Vec::new();
        for (turn, cluster) in clusters.into_iter().enumerate() {
            if picks.len() >= ask.n {
                break;
            }
            let place = format!(
                "in the {}{first} cluster of what {} buy ({})",
                if turn == 0 { "" } else { "next " },
                self.buyers(segment),
                grouping.descriptions[cluster],
            );
            let found = match buyer {
                Some(buyer) => self.nearest(buyer, grouping.members.row(cluster), &place),
                None => self.best_sellers(&grouping, cluster, &place),
            };
            picks.extend(self.labelled(Because::SegmentPick, found));
        }
        Ok(picks)
    }

    fn similar_picks(&self, buyer: &Buyer) -> Outcome<Vec<Pick>> {
        let (Ask { catalogue, n, .. }, encoder) = (*self.ask, self.ask.parts.encoder());
        let outer = (self.grouping)(Scope::Catalogue, self.settled.products.all())?;
        // A product that a live write has added joins the nearest cluster.
        let space = grouping::space(catalogue, encoder);
        let added = buyer.outdated.iter().filter(|product| product.index() >= self.settled.len());
        let added: Vec<_> = added.map(|&product| (product, space.vector(product))).collect();
        let mut picks = Vec::new();
        for (turn, part) in outer.by_distance(&buyer.centre).into_iter().enumerate() {
            let inner = (self.grouping)(Scope::Cluster(part), outer.members.row(part))?;
            let here = added.iter().filter(|added| outer.by_distance(&added.1)[0] == part);
            let here: Vec<_> =
                here.map(|added| (added.0, inner.by_distance(&added.1)[0])).collect();
            for (inner_turn, cluster) in inner.by_distance(&buyer.centre).into_iter().enumerate() {
                let mut members = inner.members.row(cluster).to_vec();
                members.extend(here.iter().filter(|held| held.1 == cluster).map(|held| held.0));
                let place = format!(
                    "in the {}nearest cluster of the catalogue ({})",
                    if turn + inner_turn == 0 { "" } else { "next " },
                    inner.descriptions[cluster],
                );
                picks.extend(
                    self.labelled(Because::SimilarPick, self.nearest(buyer, &members, &place)),
                );
                if picks.len() >= n {
                    return Ok(picks);
                }
            }
        }
        Ok(picks)
    }

    /// How many to take from a cluster. A boost can lift any of its products.
    fn depth(&self) -> usize {
        if self.ask.has_boosts() { self.ask.n + 200 } else { self.ask.n }
    }

    /// The picks of one cluster, with their kind and the merchant's boosts.
    fn labelled(&self, kind: Because, mut picks: Vec<Pick>) -> Vec<Pick> {
        for pick in &mut picks {
            pick.score *= self.ask.boost(pick.node);
            pick.reason.because = kind.clone();
        }
        picks.sort_by(|a, b| b.score.total_cmp(&a.score));
        picks
    }

    /// Scored by their share of the cluster's sales.
    fn best_sellers(&self, grouping: &Grouping, cluster: usize, place: &str) -> Vec<Pick> {
        let total: u32 = grouping.sellers(cluster).map(|seller| seller.1).sum();
        let eligible =
            grouping.sellers(cluster).filter(|seller| self.ask.eligible.allows(seller.0));
        let pick = |(node, sales): (Node, u32)| Pick {
            node,
            score: f64::from(sales) / f64::from(total.max(1)),
            reason: Because::BestSeller.with(format!("{sales} of the {total} sales {place}")),
        };
        eligible.take(self.depth()).map(pick).collect()
    }

    /// Scored by their similarity to the mean of the purchases.
    fn nearest(&self, buyer: &Buyer, among: &[Node], place: &str) -> Vec<Pick> {
        let (Ask { catalogue, eligible, .. }, metric) = (*self.ask, &buyer.metric);
        let allows = |product| {
            let is_within =
                |offer, most| offer_price(catalogue, offer).is_some_and(|price| price <= most);
            eligible
                .check(product)
                .is_ok_and(|o| buyer.ceiling.is_none_or(|most| is_within(o, most)))
        };
        let search = Search::new(&buyer.index, metric, &buyer.outdated, Some(among), &allows);
        let (vector, except) = (&buyer.vector[..], &buyer.purchases[..]);
        let query = [Query { vector, start: except[0], n: self.depth(), except }];
        let pick = |near: Neighbour| Pick {
            node: near.node,
            score: metric.score(near.distance),
            reason: Because::SuitsPurchases.with(format!("like past purchases, {place}")),
        };
        search.nearest(&query).flatten().map(pick).collect()
    }
}
