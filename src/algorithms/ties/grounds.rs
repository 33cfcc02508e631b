//! What can be said for a tie. A product for which nothing can be said is filler, and is not listed.

use super::anchor::{Anchor, Knowledge};
use super::features::Facts;
use crate::algorithms::content::{Guess, Kinship};
use crate::algorithms::encode::each_word;
use crate::algorithms::learn::share;
use crate::algorithms::reason::{Because, Reason};
use crate::data::catalogue::Node;

/// A pair is bought together often if it has this lift, and is this unlikely by chance.
const MIN_LIFT: f32 = 1.5;
const MIN_SURPRISE: f32 = 1.0;
/// One word, a brand or a department in common is a ground only from this chance on.
const MIN_WEAK_CHANCE: f32 = 0.003;
/// A shared start of names this much rarer than its first word is a range.
const RANGE_GAIN: f32 = 0.05;
/// Classes or lines go together from this lift less one, and a department is narrow from this idf.
const MIN_GAIN: f32 = 0.5;
const MIN_DEPARTMENT: f32 = 0.35;

/// The strongest fact behind a tie.
#[derive(Clone, Copy)]
pub enum Ground {
    /// So many of so many orders with the anchor hold it, with this lift.
    Orders {
        both: u32,
        all: u32,
        lift: f32,
    },
    Guess(Guess),
    /// With this lift between the two classes or lines.
    ClassOrders(f32),
    Range,
    FirstWord,
    Words,
    Department,
}

impl Ground {
    /// `min_idf` is that of a word that tells anything.
    pub(super) fn of(facts: &Facts, chance: f32, min_idf: f32) -> Option<Self> {
        let Facts { overlap: words, pair, .. } = facts;
        let lift = pair.plain.seen / pair.plain.expected.max(1e-6);
        let orders = Self::Orders { both: pair.plain.seen as u32, all: facts.anchor_orders, lift };
        let is_lifted = lift >= MIN_LIFT && pair.plain.surprise() >= MIN_SURPRISE;
        let gain = pair.class_gain.max(pair.line_gain);
        // Words make a bicycle look right for a bicycle, and one maker a ski boot for a snowboard.
        let may_be_alike = facts.kinship != Kinship::Substitute;
        let may_share_little =
            may_be_alike && facts.kinship != Kinship::Unrelated && chance >= MIN_WEAK_CHANCE;
        let is_range =
            words.prefix_words > 1 && words.prefix >= (words.first + RANGE_GAIN).max(min_idf);
        let has_words = words.rarest_later >= min_idf && (may_share_little || words.phrases > 0.0);
        [
            (is_lifted && pair.plain.seen > 1.0).then_some(orders),
            facts.guess.map(Self::Guess),
            (may_be_alike && is_range).then_some(Self::Range),
            (gain >= MIN_GAIN).then_some(Self::ClassOrders(1.0 + gain)),
            (may_share_little && words.first >= min_idf.max(words.rarest_later))
                .then_some(Self::FirstWord),
            (may_be_alike && has_words).then_some(Self::Words),
            (may_be_alike && lift >= MIN_LIFT).then_some(orders),
            (may_share_little && facts.department >= MIN_DEPARTMENT).then_some(Self::Department),
        ]
        .into_iter()
        .flatten()
        .next()
    }
}

impl Anchor<'_> {
    /// A ground of a tie to `product`, in words.
    pub fn reason(&self, product: Node, ground: Ground) -> Reason {
        let Knowledge { catalogue, content, .. } = self.known;
        let name = |node: Node| catalogue.name(node.present().unwrap_or(self.node)).into_owned();
        let label = content.labels.of(catalogue, product);
        match ground {
            Ground::Orders { both, all, lift } => {
                let (with, noun) = (name(self.node), if all == 1 { "order" } else { "orders" });
                let sales = self.seller.map_or(0, |seller| self.known.history.sales(seller));
                let (latest, seller) =
                    (if all < sales { "latest " } else { "" }, self.seller.map(name));
                let (share, seller) = (share(both, all), seller.unwrap_or_default());
                Because::BoughtWith { with, often: both > 1 }
                    .with(format!("in {share} {latest}{noun} with {seller}; lift {lift:.1}"))
            }
            Ground::Guess(guess) => self.guessed(guess),
            Ground::ClassOrders(lift) => {
                let (with, own) = (name(self.label.class), name(label.class));
                let details = format!("{own} with {with}: lift {lift:.1}");
                Because::BoughtWith { with, often: true }.with(details)
            }
            Ground::Range => Because::SameRange.with(self.shared_words(product)),
            Ground::FirstWord => {
                let brand = content.terms.brand().filter(|&brand| catalogue.is_public(brand));
                let brand = brand.and_then(|brand| catalogue.shown_values(product, brand).next());
                match (
                    brand.filter(|text| text.contains(char::is_alphabetic)),
                    self.shared_words(product),
                ) {
                    (Some(brand), _) => Because::SameBrand { brand: brand.trim().into() },
                    (None, words) if words.is_empty() => Because::SameRange,
                    (None, words) => Because::SharedWords { words },
                }
                .with("")
            }
            Ground::Words => match self.shared_words(product) {
                words if words.is_empty() => Because::SameRange.with(""),
                words => Because::SharedWords { words }.with(""),
            },
            Ground::Department => {
                let class = self.department(&label).map_or(label.class, |found| found.0.0);
                Because::SameDepartment { class: name(class) }.with("")
            }
        }
    }

    fn guessed(&self, guess: Guess) -> Reason {
        let (catalogue, Guess { owner, need, .. }) = (self.known.catalogue, guess);
        let because = match catalogue.is_class(need) && !guess.is_optional {
            true => Because::Need {
                owner: catalogue.name(owner).into(),
                need: catalogue.name(need).into(),
            },
            false => Because::GoesWith { owner: catalogue.name(owner).into() },
        };
        because.with(guess.explain(catalogue, &self.known.content.labels))
    }

    /// The three rarest words that both names have, as the product's name spells them.
    fn shared_words(&self, product: Node) -> String {
        const QUOTED: usize = 3;
        let Knowledge { catalogue, content, .. } = self.known;
        let mut shared = self.probe.shared_words(&content.terms.document(catalogue, product));
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rarest =
            shared.iter().take(QUOTED).filter(|word| word.1 >= content.terms.min_telling_idf());
        let mut hashes: Vec<_> = rarest.map(|word| content.terms.hash(word.0)).collect();
        let (name, mut words) = (catalogue.name(product), Vec::new());
        each_word(&name, |hash, word| {
            words.extend(
                hashes
                    .iter()
                    .position(|&held| held == hash)
                    .map(|at| (hashes.swap_remove(at), word).1),
            );
        });
        words.join(" ")
    }
}
