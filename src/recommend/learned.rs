//! The strategies that learn from orders.

use super::{Ask, Ranking, Strategy, declared};

/// `Auto`, `Complete`, `Likely`, `Rules` or `Popular`.
pub fn rank(ask: &Ask, _strategy: Strategy) -> Ranking {
    if ask.basket.is_empty() { declared::cspapt(ask) } else { declared::cspopt(ask) }
}
