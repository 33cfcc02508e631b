//! The ground of a tie, in words.

use super::anchor::{Anchor, Knowledge};
use super::grounds::Ground;
use crate::algorithms::content::Guess;
use crate::algorithms::encode::each_word;
use crate::algorithms::learn::share;
use crate::algorithms::reason::{Because, Reason};
use crate::data::catalogue::Node;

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
        let (name, mut spans) = (catalogue.name(product), Vec::new());
        each_word(&name, |hash, word| {
            if let Some(at) = hashes.iter().position(|&held| held == hash) {
                hashes.swap_remove(at);
                // "MP3" is two words to the index, and one to a reader.
                let (before, rest) = name.split_at(word.as_ptr().addr() - name.as_ptr().addr());
                let is_inside = |c: char| c.is_ascii_alphanumeric();
                let after = rest[word.len()..].trim_start_matches(is_inside);
                spans.push(before.trim_end_matches(is_inside).len()..name.len() - after.len());
            }
        });
        spans.dedup();
        Vec::from_iter(spans.into_iter().map(|span| &name[span])).join(" ")
    }
}
