//! The time protocol: learn from the orders before a cut, and test on those after it.

use super::split::{Case, Split, draw, shares_a_class, shuffled, training};
use super::task::Task;
use crate::algorithms::learn::DAY;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

const TEST_DAYS: i64 = 8 * 7;
const COLD_SHARE: f64 = 0.1;
const YOUNG_SHARE: f64 = 0.01;

/// How many orders come before the last eight weeks. Where that would test on under 2% or over half
/// of them, or there are no dates, the last fifth is tested on.
pub fn default_cut(history: &History) -> usize {
    let count = history.order_count();
    let last = count.checked_sub(1).and_then(|last| history.time(last));
    let day = last.map(|last| (last - TEST_DAYS * DAY + DAY / 2).div_euclid(DAY) * DAY);
    let before = (0..count).take_while(|&order| history.time(order) < day).count();
    if (count.div_ceil(2)..=count - count.div_ceil(50)).contains(&before) {
        before
    } else {
        count - count.div_ceil(5)
    }
}

/// The splits that `tasks` need, with at most `limit` cases for each. Orders from `cut` on are tested.
pub fn time_splits(
    catalogue: &Catalogue,
    history: &History,
    cut: usize,
    tasks: &[Task],
    seed: u64,
    limit: usize,
) -> Vec<Split> {
    let is_cold = |product: Node| draw(seed, &[usize::MAX, product.index()]) < COLD_SHARE;
    let tested = shuffled(seed, usize::MAX - 1, cut..history.order_count(), |order| order);
    let case = |task: Task, order: usize| {
        let items =
            shuffled(seed, order, history.baskets().row(order).iter().copied(), Node::index);
        let (shown, rest) = items.split_at_checked((items.len() / 2).max(1))?;
        let (cold, warm): (Vec<_>, Vec<_>) = items.iter().partition(|&&item| is_cold(item));
        let customer = history.buyer(order).filter(|_| task.has_customer());
        // The orders before this one, if it is a known customer's first after the cut.
        let past = || {
            let orders = history.orders_of(customer?);
            let (past, later) =
                orders.split_at(orders.partition_point(|&earlier| (earlier as usize) < cut));
            (!past.is_empty() && later[0] as usize == order).then_some(past)
        };
        let (basket, truth) = match task {
            Task::Complement => {
                let is_other = |&item: &Node| !shares_a_class(catalogue, shown, item);
                (
                    shown,
                    rest.iter()
                        .copied()
                        .filter(is_other)
                        .filter(|&item| !catalogue.parents(item).is_empty())
                        .collect(),
                )
            }
            Task::NextAll => past().map(|_| (&[][..], items.clone()))?,
            Task::NextExplore => {
                let past = past()?;
                let is_new = |item: &Node| {
                    !past
                        .iter()
                        .any(|&earlier| history.baskets().row(earlier as usize).contains(item))
                };
                (&[][..], items.iter().copied().filter(is_new).collect())
            }
            Task::ColdAnchor | Task::ColdTarget if cold.is_empty() || warm.is_empty() => {
                return None;
            }
            Task::ColdAnchor => {
                (&cold[..1], items.iter().copied().filter(|&item| item != cold[0]).collect())
            }
            Task::ColdTarget => (&warm[..], cold.clone()),
            _ => (shown, rest.to_vec()),
        };
        (!truth.is_empty()).then(|| Case {
            subject: order,
            basket: basket.to_vec(),
            customer,
            truth,
        })
    };
    let split = |name: &str, keeps: &dyn Fn(usize, Node) -> bool| {
        let file = |task: Task| match task {
            Task::ColdAnchor | Task::ColdTarget => "train_cold",
            Task::Young => "train_young",
            _ => "train",
        };
        let cases = |task| {
            (
                task,
                tested
                    .iter()
                    .filter_map(|&order| case(task, order))
                    .take(limit)
                    .collect::<Vec<_>>(),
            )
        };
        let tasks: Vec<_> = tasks
            .iter()
            .copied()
            .filter(|&task| task != Task::Ties && file(task) == name)
            .map(cases)
            .filter(|task| !task.1.is_empty())
            .collect();
        (!tasks.is_empty()).then(|| Split {
            name: name.into(),
            training: training(catalogue, history, |order, product| {
                order < cut && keeps(order, product)
            }),
            tasks,
            cold: catalogue
                .products()
                .filter(|&product| name == "train_cold" && is_cold(product))
                .collect(),
        })
    };
    let splits = [
        split("train", &|_, _| true),
        split("train_cold", &|_, product| !is_cold(product)),
        split("train_young", &|order, _| draw(seed, &[usize::MAX - 2, order]) < YOUNG_SHARE),
    ];
    splits.into_iter().flatten().filter(|split| split.training.order_count() > 0).collect()
}
