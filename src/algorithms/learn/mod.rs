//! What orders teach.
//!
//! A [`Model`] holds statistics of the orders, and weights that are fitted to the shop. A request
//! is followed through the statistics to a few hundred candidates (`gather`, `candidates`), each is
//! described by the same `signals`, and a small `network` turns those into a chance. The weights
//! come from `lessons`: the shop's latest orders, guessed from its earlier ones.

mod candidates;
mod clock;
mod forecast;
mod gather;
mod groups;
mod ledger;
mod lessons;
mod likeness;
mod links;
mod network;
mod profiles;
mod reasons;
mod sellers;
mod shoppers;
mod signals;
mod statistics;
mod tastes;
mod top;

pub use clock::DAY;
pub use forecast::{Forecast, Question};
pub use ledger::Ledger;
pub use links::{Rule, largest_order};
pub use reasons::{bought_with, share};
pub use sellers::{Seller, Sellers};

use self::gather::Knowledge;
use self::groups::Groups;
use self::likeness::Likeness;
use self::network::Network;
use self::statistics::{Sample, Statistics};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Json, persisted};
use crate::data::history::History;

/// With fewer lessons than this, the weights stay close to the general ones.
const FEWEST_LESSONS: usize = 50;
/// The association rules that are kept for each product.
const MOST_RULES: usize = 64;

persisted! {
    /// Statistics and weights, fitted during every load.
    #[derive(Default)]
    pub struct Model {
        /// By order.
        days: Column<f32>,
        groups: Groups,
        likeness: Likeness,
        statistics: Statistics,
        sellers: Sellers,
        network: Network,
        is_fitted: Json<bool>,
    }
}

impl Model {
    /// The same orders give the same model, on any number of threads.
    pub fn fit(catalogue: &Catalogue, history: &History) -> Self {
        if history.baskets().values().is_empty() {
            return Self::default();
        }
        let ((groups, memberships), likeness) =
            rayon::join(|| Groups::fit(catalogue, history), || Likeness::fit(catalogue, history));
        let model = Self { days: clock::days(history).into(), groups, likeness, ..Self::default() };
        let (days, group_count) = (model.days.all(), model.groups.count());
        let whole = Sample {
            catalogue,
            history,
            memberships: &memberships,
            likeness: &model.likeness,
            group_count,
            days,
            hidden: &[],
        };
        let lessons = lessons::lessons(model.knowledge(catalogue, history), whole);
        let is_fitted = lessons.iter().filter(|lesson| lesson.is_first).count() >= FEWEST_LESSONS;
        let (network, (statistics, sellers)) = rayon::join(
            || if lessons.is_empty() { Network::default() } else { Network::fit(lessons) },
            || (Statistics::count(whole, MOST_RULES), Sellers::count(catalogue, history, days)),
        );
        Self { statistics, sellers, network, is_fitted: Json(is_fitted), ..model }
    }

    /// Whether there is any order line to go on.
    pub fn has_orders(&self) -> bool {
        !self.days.is_empty()
    }

    /// Whether there were orders enough to fit the weights to this shop.
    pub fn is_fitted(&self) -> bool {
        *self.is_fitted
    }

    /// The products most often bought with this one.
    pub fn rules(&self, product: Node) -> &[Rule] {
        self.statistics.rules.row(product.index())
    }

    pub fn sellers(&self) -> &Sellers {
        &self.sellers
    }

    /// The chances of the products most worth a look. The model must have orders.
    pub fn forecast<'a>(
        &'a self,
        catalogue: &'a Catalogue,
        history: &'a History,
        question: &Question,
    ) -> Forecast<'a> {
        Forecast::new(self.knowledge(catalogue, history), &self.network, question)
    }

    fn knowledge<'a>(&'a self, catalogue: &'a Catalogue, history: &'a History) -> Knowledge<'a> {
        let Self { days, groups, likeness, statistics, .. } = self;
        Knowledge { catalogue, history, days, groups, likeness, statistics }
    }
}
