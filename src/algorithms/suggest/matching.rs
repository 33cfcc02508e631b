//! Finds the starter kinds among a shop's own classes and products, and drafts their needs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::kinds::{Kinds, Themes};
use super::names::served;
use super::words::words;
use super::{Draft, Grounds};
use crate::algorithms::encode::Encoder;
use crate::data::catalogue::{Catalogue, Node};

/// Where a kind has no class, a need names one product: the best match among this many.
const MAX_COMPARED: usize = 50;

/// A class or product that is taken to be of a kind.
#[derive(Clone, Copy)]
struct Match {
    node: Node,
    kind: usize,
    by: &'static str,
}

/// Whom a class or product is for, if its name or those above it say just one.
fn audience(catalogue: &Catalogue, node: Node) -> Option<usize> {
    const AUDIENCES: [&[&str]; 3] =
        [&["men", "man"], &["women", "woman", "lady"], &["kid", "children", "boy", "girl"]];
    let names: Vec<_> =
        catalogue.lineage(node).into_iter().flat_map(|node| words(&catalogue.name(node))).collect();
    let mut named = (0..AUDIENCES.len())
        .filter(|&at| names.iter().any(|word| AUDIENCES[at].contains(&word.as_str())));
    named.next().filter(|_| named.next().is_none())
}

/// Of `matches` with their audiences, those for this one, or else those for anybody.
fn suiting<'a>(matches: &[(&'a Match, Option<usize>)], audience: Option<usize>) -> Vec<&'a Match> {
    let is_known = matches.iter().any(|found| found.1 == audience);
    let suits =
        |theirs: Option<usize>| audience.is_none() || theirs == audience.filter(|_| is_known);
    matches.iter().filter(|found| suits(found.1)).map(|found| found.0).collect()
}

struct Matcher<'a> {
    catalogue: &'a Catalogue,
    kinds: &'a Kinds,
    /// The share of the shop's products that show each theme.
    shop: Themes,
}

fn tags(catalogue: &Catalogue, product: Node) -> impl Iterator<Item = &str> {
    let is_tag = |name: &str| name.eq_ignore_ascii_case("tags") || name.eq_ignore_ascii_case("tag");
    let facts = catalogue
        .facts(product)
        .iter()
        .filter(move |fact| is_tag(catalogue.attribute_name(fact.attribute)));
    facts.map(|fact| catalogue.text(fact.value))
}

/// The themes of a node's name, tags and classes.
fn own_themes(catalogue: &Catalogue, kinds: &Kinds, node: Node) -> Themes {
    let names = catalogue.lineage(node).into_iter().map(|node| catalogue.name(node));
    kinds.themes(names.chain(tags(catalogue, node).map(Cow::from)))
}

/// The mean themes of a sample of `products`.
fn mean_themes(catalogue: &Catalogue, kinds: &Kinds, products: &[Node], most: usize) -> Themes {
    let sample = products.iter().step_by(products.len().div_ceil(most).max(1));
    let (count, mut mean) = (sample.len() as f32, kinds.themes([""].iter()));
    for &product in sample {
        mean.iter_mut()
            .zip(own_themes(catalogue, kinds, product))
            .for_each(|(mean, own)| *mean += own / count);
    }
    mean
}

/// The value that more than `share` of `count` votes are for.
fn majority(votes: impl Iterator<Item = usize>, count: usize, share: f32) -> Option<usize> {
    let mut tally = BTreeMap::<usize, usize>::new();
    votes.for_each(|kind| *tally.entry(kind).or_default() += 1);
    tally.into_iter().find(|&(_, votes)| votes as f32 > share * count as f32).map(|winner| winner.0)
}

impl Matcher<'_> {
    fn themes(&self, node: Node) -> Themes {
        let Self { catalogue, kinds, .. } = *self;
        let (own, members) = (
            own_themes(catalogue, kinds, node),
            mean_themes(catalogue, kinds, catalogue.members(node), 20),
        );
        (0..own.len())
            .map(|theme| 0.5 * own[theme].max(members[theme]) + self.shop[theme])
            .collect()
    }

    fn product(&self, node: Node) -> Option<Match> {
        let themes = self.themes(node);
        if let Some(kind) = self.kinds.named(&self.catalogue.name(node), &themes) {
            return Some(Match { node, kind, by: "its title" });
        }
        // A phone mount is tagged "Phone".
        if served(&words(&self.catalogue.name(node))).is_some() {
            return None;
        }
        let votes: Vec<_> =
            tags(self.catalogue, node).filter_map(|tag| self.kinds.named(tag, &themes)).collect();
        Some(Match {
            node,
            kind: majority(votes.iter().copied(), votes.len(), 0.5)?,
            by: "its tags",
        })
    }

    fn class(&self, node: Node) -> Option<Match> {
        let (id, name) = (self.catalogue.id(node), self.catalogue.name(node));
        // Any table may number its classes, so a number is Google's only where it has no name.
        if let Some(kind) = self
            .kinds
            .of_shopify_id(&id)
            .or_else(|| self.kinds.of_google_id(&id).filter(|_| id == name))
        {
            return Some(Match { node, kind, by: "its id" });
        }
        // "Dairy and Eggs" is a department, and not eggs.
        let is_department = !self.catalogue.subclasses(node).is_empty()
            && (name.contains(" & ") || name.contains(" and "));
        let is_own_name = |&kind: &usize| words(&self.kinds.kinds[kind].name) == words(&name);
        if let Some(kind) = self
            .kinds
            .named(&name, &self.themes(node))
            .filter(|kind| !is_department || is_own_name(kind))
        {
            return Some(Match { node, kind, by: "its name" });
        }
        let members = Some(self.catalogue.members(node))
            .filter(|_| self.catalogue.subclasses(node).is_empty())?;
        let sample = members.iter().step_by(members.len().div_ceil(MAX_COMPARED).max(1));
        let votes = sample.clone().filter_map(|&product| Some(self.product(product)?.kind));
        let kind = majority(votes, sample.len(), 0.75).filter(|_| members.len() > 1)?;
        Some(Match { node, kind, by: "its products' titles and tags" })
    }

    /// By kind: the fewest classes that cover it, then the products in no matched class.
    fn matches(&self, stocked: &[Node]) -> Vec<Vec<Match>> {
        let catalogue = self.catalogue;
        let with_products =
            |&class: &Node| Some((self.class(class)?, catalogue.products_under(class)));
        let mut classes: Vec<_> = stocked.par_iter().filter_map(with_products).collect();
        classes.sort_by_key(|(found, products)| {
            (std::cmp::Reverse(products.len()), catalogue.lineage(found.node).len())
        });
        let mut matches = vec![Vec::<Match>::new(); self.kinds.kinds.len()];
        let (mut covered, mut classed) = (FxHashSet::default(), FxHashSet::default());
        for (found, products) in classes {
            let of = (found.kind, audience(catalogue, found.node));
            let adds = products.iter().filter(|&&product| covered.insert((product, of))).count();
            let is_inherited =
                || matches[found.kind].iter().any(|above| catalogue.is_a(found.node, above.node));
            if adds > 0 || (products.is_empty() && !is_inherited()) {
                matches[found.kind].push(found);
            }
            classed.extend(products);
        }
        let loose: Vec<_> =
            catalogue.products().filter(|product| !classed.contains(product)).collect();
        let products: Vec<_> =
            loose.par_iter().filter_map(|&product| self.product(product)).collect();
        products.into_iter().for_each(|found| matches[found.kind].push(found));
        matches
    }
}

pub fn drafts(catalogue: &Catalogue, encoder: &Encoder, stocked: &[Node]) -> Vec<Draft> {
    let kinds = Kinds::new();
    let shop = mean_themes(catalogue, &kinds, &Vec::from_iter(catalogue.products()), 2000);
    // UNSPSC has starter needs of its own.
    let is_coded =
        |node: Node| catalogue.lineage(node).iter().any(|&class| catalogue.row(class).code != 0);
    let mut matches = Matcher { catalogue, kinds: &kinds, shop }.matches(stocked);
    matches.iter_mut().for_each(|matches| matches.retain(|found| !is_coded(found.node)));
    let describe = |found: &Match| {
        format!(
            "\"{}\" is taken for {} by {}",
            catalogue.name(found.node),
            kinds.kinds[found.kind].name,
            found.by
        )
    };
    let mut drafts = Vec::new();
    for (kind, owners) in matches.iter().enumerate() {
        for (need, is_optional) in kinds.needs(kind) {
            let available = matches[need].iter().filter(|found| catalogue.is_available(found.node));
            let targets = available
                .take(4 * MAX_COMPARED)
                .map(|found| (found, audience(catalogue, found.node)));
            let targets: Vec<_> = targets.collect();
            for from in owners {
                let suiting = suiting(&targets, audience(catalogue, from.node))
                    .into_iter()
                    .take(MAX_COMPARED);
                let (classes, products): (Vec<&Match>, Vec<_>) =
                    suiting.partition(|found| catalogue.is_class(found.node));
                let best_product = || {
                    let taste = encoder.taste(catalogue, &[from.node]);
                    let fits = products.iter().map(|&found| (taste.similarity(found.node), found));
                    fits.min_by(|a, b| {
                        b.0.total_cmp(&a.0).then_with(|| catalogue.tie_break(a.1.node, b.1.node))
                    })
                    .map(|best| best.1)
                };
                let targets = if classes.is_empty() && !products.is_empty() {
                    Vec::from_iter(best_product())
                } else {
                    classes
                };
                drafts.extend(targets.into_iter().enumerate().map(|(rank, to)| Draft {
                    from: from.node,
                    to: to.node,
                    // One lock is enough, though the shop has both "Lock" and "Locks".
                    is_optional: is_optional || rank > 0,
                    grounds: Grounds::Starter,
                    reason: format!(
                        "model-labelled starter need; {}; {}",
                        describe(from),
                        describe(to)
                    ),
                    evidence: None,
                }));
            }
        }
    }
    drafts
}
