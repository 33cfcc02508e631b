//! How each product and group sells, whatever the request.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::clock::fade;
use super::features::{Feature, Features, STANDING, compress};
use super::groups::{CLASS, FAMILY, LEVELS, LINE, Membership, NO_GROUP, RANGE};
use super::sample::Sample;
use crate::algorithms::sparse::{Weighted, ranked, unranked};
use crate::data::catalogue::Node;
use crate::data::columns::{Column, Lists, persisted};
use crate::data::history::CustomerId;

/// The days after which a sale counts half, in the slow and in the quick measure of sales.
const SEASON_DAYS: f32 = 30.0;
const WEEK_DAYS: f32 = 3.0;
/// How many neighbours say how a product is likely to sell.
const KIN: usize = 12;
/// A sale in an order of this many lines counts half.
const HALF_WEIGHT_SIZE: f32 = 30.0;
/// Stored features are whole numbers of this step.
pub const STEP: f32 = 1.0 / 1024.0;

/// All that ranking reads about a product, in one place.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Profile {
    pub groups: Membership,
    /// The orders that hold it.
    pub orders: u32,
    /// Its share of its class's sales.
    pub share: f32,
    /// The features that no request changes, in [`STEP`]s.
    pub standing: [u16; STANDING],
}

impl Profile {
    /// One of the features that no request changes.
    #[inline]
    pub fn standing(&self, feature: Feature) -> f32 {
        f32::from(self.standing[feature as usize]) * STEP
    }
}

/// The sales of a product or of a group.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Sales {
    orders: f32,
    season: f32,
    week: f32,
    /// Lines of known customers, and those that were not their first of the product.
    known: f32,
    repeats: f32,
    trials: f32,
    members: f32,
    sold_members: f32,
    /// The sum of 1 / the size of its orders.
    quick: f32,
}

persisted! {
    /// See the [module](self).
    #[derive(Default)]
    pub struct Profiles {
        /// By node.
        pub products: Column<Profile>,
        /// By group.
        group_sales: Column<Sales>,
        /// By group, best seller first. [`NO_GROUP`] lists every product.
        pub members: Lists<Node>,
    }
}

impl Sample<'_> {
    /// By node: its sales, and the ages of its first and last.
    fn sales(&self) -> Vec<(Sales, [f32; 2])> {
        let mut sales = vec![(Sales::default(), [0.0; 2]); self.catalogue.len()];
        for (order, day) in self.days.iter().enumerate() {
            let age = self.today() - day;
            let size = self.history.baskets().range(order).len() as f32;
            let weight = (1.0 + size / HALF_WEIGHT_SIZE).recip();
            let (season, week) = (weight * fade(age, SEASON_DAYS), weight * fade(age, WEEK_DAYS));
            for product in self.basket(order) {
                let (sales, ages) = &mut sales[product.index()];
                *ages = [if sales.orders == 0.0 { age } else { ages[0] }, age];
                sales.orders += 1.0;
                sales.season += season;
                sales.week += week;
                sales.quick += size.recip();
            }
        }
        let mut last_buyers = vec![u32::MAX; sales.len()];
        for customer in 0..self.history.customer_count() as u32 {
            let orders = self.history.orders_of(CustomerId(customer)).iter();
            let orders = orders.take_while(|&&order| (order as usize) < self.days.len());
            for (order, product) in orders
                .flat_map(|&order| self.basket(order as usize).map(move |product| (order, product)))
            {
                let last = std::mem::replace(&mut last_buyers[product.index()], customer);
                let sales = &mut sales[product.index()].0;
                sales.known += 1.0;
                if last != customer {
                    sales.trials += fade(self.today() - self.days[order as usize], SEASON_DAYS);
                }
                sales.repeats += f32::from(u8::from(last == customer));
            }
        }
        sales
    }
}

impl Profiles {
    pub fn count(sample: Sample) -> Self {
        let sales = sample.sales();
        let mut groups = vec![Sales::default(); sample.group_count];
        for product in sample.catalogue.products() {
            let own = sales[product.index()].0;
            for group in sample.memberships[product.index()].into_iter().filter(|&g| g != NO_GROUP)
            {
                let sum = &mut groups[group as usize];
                sum.orders += own.orders;
                sum.season += own.season;
                sum.week += own.week;
                sum.quick += own.quick;
                sum.known += own.known;
                sum.repeats += own.repeats;
                sum.members += 1.0;
                sum.sold_members += own.orders.min(1.0);
            }
        }
        let typical = |others: &mut dyn Iterator<Item = Weighted>| {
            let add = |(sum, weights): (f32, f32), other: Weighted| {
                (
                    sum + other.weight * sales[other.number as usize].0.season.sqrt(),
                    weights + other.weight,
                )
            };
            let (sum, weights) = others.fold((0.0, 1e-6), add);
            (sum / weights).powi(2)
        };
        let profile =
            |(node, (&(own, ages), membership)): (usize, (&(Sales, [f32; 2]), &Membership))| {
                let product = Node(node as u32);
                let alike =
                    typical(&mut sample.neighbours.impartial(product).iter().take(KIN).copied());
                let adjacent = typical(&mut sample.neighbours.adjacent(product, KIN / 2));
                profile(
                    own,
                    ages,
                    [alike, adjacent],
                    *membership,
                    membership.map(|group| groups[group as usize]),
                )
            };
        let profiles: Vec<_> =
            sales.par_iter().zip(sample.memberships).enumerate().map(profile).collect();

        let appeal = |product: Node| {
            let [line, class] =
                [LINE, CLASS].map(|level| groups[profiles[product.index()].groups[level] as usize]);
            let own = sales[product.index()].0;
            let kin = (line.season + class.season / (class.members + 1.0)) / (line.members + 1.0);
            ranked(own.season + own.week + 0.02 * own.orders + 0.01 * kin, product.0)
        };
        let mut products: Vec<_> = sample.catalogue.products().map(appeal).collect();
        products.par_sort_unstable();
        let places = products.iter().flat_map(|&key| {
            let product = Node(unranked(key).number);
            let groups = sample.memberships[product.index()].into_iter().take(CLASS + 1);
            let groups = groups.filter(|&group| group != NO_GROUP).chain([NO_GROUP]);
            groups.map(move |group| (group as usize, product))
        });
        Self {
            members: Lists::from_pairs(sample.group_count, places),
            products: profiles.into(),
            group_sales: groups.into(),
        }
    }

    /// The number of products in a group.
    pub fn size(&self, group: u32) -> usize {
        self.group_sales.get(group as usize).members as usize
    }

    /// The profile of a product that came after these statistics.
    pub fn newcomer(&self, groups: Membership) -> Profile {
        let sales = groups.map(|group| self.group_sales.get(group as usize));
        profile(Sales::default(), [0.0; 2], [0.0; 2], groups, sales)
    }
}

fn profile(
    own: Sales,
    [first, last]: [f32; 2],
    [alike, adjacent]: [f32; 2],
    groups: Membership,
    of: [Sales; LEVELS],
) -> Profile {
    let [line, class, family] = [of[LINE], of[CLASS], of[FAMILY]];
    let is_sold = f32::from(u8::from(own.orders > 0.0));
    let class_repeats = class.repeats / (class.known + 5.0);
    let mut features = Features::default();
    features[Feature::Orders] = own.orders;
    features[Feature::Season] = own.season;
    features[Feature::Week] = own.week;
    features[Feature::Trials] = own.trials;
    features[Feature::Unsold] = 1.0 - is_sold;
    features[Feature::ClassRepeats] = class_repeats;
    features[Feature::Repeats] = (own.repeats + 5.0 * class_repeats) / (own.known + 5.0);
    features[Feature::Quick] =
        (own.quick + 5.0 * (class.quick + 0.1) / (class.orders + 1.0)) / (own.orders + 5.0);
    features[Feature::Fresh] = is_sold / (1.0 + last / 7.0);
    features[Feature::Novel] = is_sold / (1.0 + first / 14.0);
    features[Feature::LineSales] = line.season;
    features[Feature::RangeSales] = of[RANGE].season / of[RANGE].sold_members.max(1.0);
    features[Feature::AlikeSales] = alike;
    features[Feature::AdjacentSales] = adjacent;
    features[Feature::LineSold] = line.sold_members / line.members.max(1.0);
    features[Feature::LineSize] = line.members;
    features[Feature::ClassSales] = class.season;
    features[Feature::ClassWeek] = class.week;
    features[Feature::ClassSize] = class.members;
    features[Feature::FamilySales] = family.season / (family.members + 1.0);
    compress(&mut features.0[..STANDING]);
    let standing = std::array::from_fn(|feature| (features.0[feature] / STEP) as u16);
    Profile {
        groups,
        orders: own.orders as u32,
        share: (own.season + 0.5) / (class.season + 0.5 * class.members.max(1.0)),
        standing,
    }
}
