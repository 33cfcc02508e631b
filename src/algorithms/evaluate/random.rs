//! The protocol of Khalaji, Mansouri and Mirabedini (2012): hide a random fifth of each customer's
//! products, or of each day's basket.

use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Case, Split, shuffled, training};
use super::task::Task;
use crate::algorithms::learn::DAY;
use crate::data::catalogue::{Catalogue, Node};
use crate::data::history::History;

const HIDDEN_SHARE: f64 = 0.2;

/// What a product counts as: itself, or its class `level` steps from the top, 1 being the top.
/// Where there are several parents the first is followed.
pub fn at_level(catalogue: &Catalogue, product: Node, level: Option<usize>) -> Node {
    let Some(level) = level else { return product };
    let mut path = vec![product];
    while let Some(&parent) =
        catalogue.parents(path[path.len() - 1]).first().filter(|parent| !path.contains(parent))
    {
        path.push(parent);
    }
    path[path.len().saturating_sub(level).max(1).min(path.len() - 1)]
}

/// The orders of each customer, or of each customer's day. An order with no customer or no date is
/// a day's basket of its own.
fn subjects(history: &History, task: Task) -> Vec<Vec<usize>> {
    let (mut subjects, mut places) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for order in 0..history.order_count() {
        let day = if task == Task::DayBasket {
            history.time(order).map(|time| time.div_euclid(DAY))
        } else {
            Some(0)
        };
        let place = match history.buyer(order).zip(day) {
            Some(key) => *places.entry(key).or_insert(subjects.len()),
            None if task == Task::DayBasket => subjects.len(),
            None => continue,
        };
        subjects.resize_with(subjects.len().max(place + 1), Vec::new);
        subjects[place].push(order);
    }
    subjects
}

/// One repeat, with at most `limit` cases. Their truths are products or classes, by `level`.
pub fn random_split(
    catalogue: &Catalogue,
    history: &History,
    task: Task,
    level: Option<usize>,
    seed: u64,
    limit: usize,
) -> Split {
    let subjects = subjects(history, task);
    let (mut hidden, mut cases) = (FxHashSet::default(), Vec::new());
    for subject in shuffled(seed, usize::MAX, 0..subjects.len(), |subject| subject) {
        let orders = &subjects[subject];
        let lines = orders.iter().flat_map(|&order| {
            history.baskets().row(order).iter().map(move |&product| (order, product))
        });
        let mut truth = shuffled(
            seed,
            subject,
            lines.clone().map(|line| at_level(catalogue, line.1, level)),
            Node::index,
        );
        truth.dedup();
        if truth.len() < 2 {
            continue;
        }
        truth.truncate(((truth.len() as f64 * HIDDEN_SHARE).round() as usize).max(1));
        truth.sort_unstable();
        let (gone, kept): (Vec<_>, Vec<_>) = lines
            .partition(|line| truth.binary_search(&at_level(catalogue, line.1, level)).is_ok());
        hidden.extend(gone);
        if cases.len() < limit {
            let mut basket: Vec<_> =
                kept.into_iter().map(|line| line.1).filter(|_| task.has_basket()).collect();
            basket.sort_unstable();
            basket.dedup();
            cases.push(Case {
                subject,
                basket,
                customer: history.buyer(orders[0]).filter(|_| task.has_customer()),
                truth,
            });
        }
    }
    Split {
        name: format!("train_{}", task.name()),
        training: training(catalogue, history, |order, product| {
            !hidden.contains(&(order, product))
        }),
        tasks: Vec::from_iter((!cases.is_empty()).then_some((task, cases))),
        cold: Vec::new(),
    }
}
