//! The numbers that a candidate is judged by.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::data::columns::Persist;
use crate::data::columns::part::{PartReader, PartWriter};

/// What a feature is about. A reason is given, and `--why` reports, by these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// How the product and its groups sell.
    Sales,
    /// It is bought with something in the basket.
    Together,
    /// It is bought with products like one in the basket that has few sales.
    Borrowed,
    /// Its class or line is bought with one in the basket.
    Classes,
    /// It is like something in the basket.
    Alike,
    /// The customer has bought it.
    Habit,
    /// The customer has bought its like.
    Taste,
    /// It is bought with the customer's usual products.
    Companions,
    /// It is like a product that the other features favour.
    Echo,
    /// Shoppers with purchases like the basket buy it.
    Shoppers,
    /// Shoppers with purchases like the customer's buy it.
    Peers,
    /// Its id is next to one in the basket.
    Adjacent,
    /// The request itself, the same for every candidate.
    Request,
}

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $source:ident, $unit:expr, $prior:expr;)*) => {
        /// One number about a candidate. A feature enters as log2(1 + value / unit).
        #[derive(Clone, Copy, Debug)]
        pub enum Feature { $($(#[$doc])* $name),* }

        pub const COUNT: usize = [$(Feature::$name),*].len();
        const LAYOUT: &str = stringify!($($name $unit)*);
        pub const SOURCES: [Source; COUNT] = [$(Source::$source),*];
        const PER_UNIT: [f32; COUNT] = [$(1.0 / $unit),*];
        /// The weights that a fit starts from and is drawn back to, and that serve a shop with too
        /// few orders to fit on.
        pub const PRIOR: [f32; COUNT] = [$($prior),*];
    };
}

// Name: source, unit, prior weight.
features! {
    Orders: Sales, 1.0, 0.35;
    /// Sales that fade over a month or so, and over days.
    Season: Sales, 0.3, 0.15;
    Week: Sales, 0.3, 0.0;
    /// Sales to customers who had not bought it before, fading like `Season`.
    Trials: Sales, 0.3, 0.0;
    Unsold: Sales, 1.0, 0.0;
    ClassRepeats: Sales, 0.2, 0.0;
    /// The share of its sales that went to someone who had bought it before.
    Repeats: Sales, 0.2, 0.0;
    /// How small its orders are.
    Quick: Sales, 0.02, 0.05;
    /// How lately it last sold, and first sold.
    Fresh: Sales, 0.2, 0.0;
    Novel: Sales, 0.1, 0.0;
    LineSales: Sales, 1.0, 0.05;
    /// The mean sales of its range, of the products described most like it, and of those numbered
    /// next to it; and the share of its line that has sold.
    RangeSales: Sales, 0.3, 0.0;
    AlikeSales: Sales, 0.3, 0.03;
    AdjacentSales: Sales, 0.3, 0.03;
    LineSold: Sales, 0.5, 0.0;
    LineSize: Sales, 1.0, -0.05;
    ClassSales: Sales, 1.0, 0.2;
    ClassWeek: Sales, 1.0, 0.0;
    ClassSize: Sales, 1.0, -0.15;
    FamilySales: Sales, 0.1, 0.0;
    /// Over the basket's links to it: the sum, the greatest and the number.
    Confidence: Together, 0.05, 0.04;
    BestConfidence: Together, 0.05, 0.04;
    Affinity: Together, 0.05, 0.04;
    BestAffinity: Together, 0.05, 0.04;
    Anchors: Together, 1.0, 0.0;
    Gain: Together, 1.0, 0.15;
    Borrowed: Borrowed, 0.01, 0.05;
    LineAffinity: Classes, 0.03, 0.04;
    ClassAffinity: Classes, 0.03, 0.04;
    BestClassAffinity: Classes, 0.03, 0.04;
    ClassConfidence: Classes, 0.05, 0.0;
    /// The confidence in its class times its share of that class.
    ClassChance: Classes, 0.02, 0.05;
    /// The gain of its class: from the whole basket, and from its products that have few sales.
    ClassGain: Classes, 1.0, 0.3;
    ColdClassGain: Classes, 1.0, 0.3;
    Likeness: Alike, 0.1, 0.2;
    BestLikeness: Alike, 0.1, 0.2;
    /// Likeness to the basket by rank among each item's neighbours.
    Nearness: Alike, 0.2, 0.1;
    /// How many of the basket are in its groups.
    SameRange: Alike, 1.0, 0.4;
    SameLine: Alike, 1.0, 0.4;
    SameClass: Alike, 1.0, 0.0;
    SameFamily: Alike, 1.0, 0.2;
    SameMaker: Alike, 1.0, 0.1;
    /// The share of the customer's orders that hold it: recent ones, and all.
    Rate: Habit, 0.02, 0.3;
    LongRate: Habit, 0.02, 0.3;
    Times: Habit, 1.0, 0.1;
    /// How lately the customer bought it, in days and in orders.
    Lately: Habit, 0.1, 0.0;
    LastOrders: Habit, 0.2, 0.0;
    /// Its share of the customer's orders that are like the basket.
    LikeOrders: Habit, 0.02, 0.1;
    /// How lately the customer first bought it.
    Adopted: Habit, 0.1, 0.0;
    RangeRate: Taste, 0.02, 0.05;
    LineRate: Taste, 0.02, 0.05;
    ClassRate: Taste, 0.02, 0.1;
    FamilyRate: Taste, 0.05, 0.05;
    MakerRate: Taste, 0.05, 0.0;
    ClassLately: Taste, 0.2, 0.0;
    /// How many different products of its class, and of its line, the customer has bought.
    ClassVariety: Taste, 1.0, 0.0;
    LineVariety: Taste, 1.0, 0.0;
    PastLikeness: Taste, 0.02, 0.1;
    PastAffinity: Companions, 0.01, 0.1;
    Echo: Echo, 0.02, 0.03;
    Shoppers: Shoppers, 0.001, 0.05;
    /// How near its taste vector is to the basket's, and to that of the customer's purchases.
    BasketFit: Shoppers, 0.7, 0.1;
    CustomerFit: Peers, 0.7, 0.3;
    Adjacent: Adjacent, 0.1, 0.15;
    BasketSize: Request, 1.0, 0.0;
    /// The mean number of orders behind the basket's products.
    BasketSales: Request, 10.0, 0.0;
    /// The share of the basket that the customer has bought before.
    BasketHabit: Request, 0.3, 0.0;
    Visits: Request, 1.0, 0.0;
    /// The customer's lines for each order.
    Appetite: Request, 3.0, 0.0;
}

/// The first features, which depend on no request.
pub const STANDING: usize = Feature::Confidence as usize;

/// Puts the list of features into a snapshot part's layout, so that a part made for another list
/// is rebuilt.
#[derive(Default)]
pub struct FeatureLayout;

impl Persist for FeatureLayout {
    fn write<'a>(&'a self, part: &mut PartWriter<'a>) {
        part.layout(LAYOUT);
    }

    fn read(part: &mut PartReader) -> Option<Self> {
        part.layout(LAYOUT);
        Some(Self)
    }
}

/// Every feature of one candidate.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Features(pub [f32; COUNT]);

impl Default for Features {
    fn default() -> Self {
        Self([0.0; COUNT])
    }
}

impl Index<Feature> for Features {
    type Output = f32;

    #[inline(always)]
    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl IndexMut<Feature> for Features {
    #[inline(always)]
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}

/// Turns the leading features from values into logarithms. The logarithm is the float's own bits:
/// exact at powers of two, straight in between, and the same on every machine.
// Inlined, the loop is unrolled into scalar code; on its own it is vectorised.
#[inline(never)]
pub fn compress(values: &mut [f32]) {
    const ONE: i32 = 1f32.to_bits() as i32;
    const OCTAVE: f32 = (1 << 23) as f32;
    for (value, per_unit) in values.iter_mut().zip(&PER_UNIT) {
        *value = ((1.0 + *value * per_unit).to_bits() as i32 - ONE) as f32 / OCTAVE;
    }
}
