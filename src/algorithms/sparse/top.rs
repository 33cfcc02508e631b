//! Picking the best few of many weighted numbers, as plain integers that sort quickly.

use bytemuck::{Pod, Zeroable};

/// A product, group or shopper with a weight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Weighted {
    pub number: u32,
    pub weight: f32,
}

impl Weighted {
    /// Becomes `number` if that weighs more.
    #[inline]
    pub fn raise(&mut self, weight: f32, number: u32) {
        if weight > self.weight {
            *self = Self { number, weight };
        }
    }
}

/// A key that sorts by falling `weight`, which must not be negative, and then by rising number.
#[inline]
pub fn ranked(weight: f32, number: u32) -> u64 {
    u64::from(!weight.to_bits()) << 32 | u64::from(number)
}

#[inline]
pub fn unranked(key: u64) -> Weighted {
    Weighted { number: key as u32, weight: f32::from_bits(!(key >> 32) as u32) }
}

/// The best `most` of some [`ranked`] keys, best first.
pub fn strongest(keys: &mut [u64], most: usize) -> impl Iterator<Item = Weighted> + Clone {
    let most = most.min(keys.len());
    if most < keys.len() {
        keys.select_nth_unstable(most);
    }
    keys[..most].sort_unstable();
    keys[..most].iter().map(|&key| unranked(key))
}

/// Where `key` is in a sorted column, reading only the values on the way.
pub fn position(sorted: &crate::data::columns::Column<u64>, key: u64) -> Option<usize> {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low.midpoint(high);
        match sorted.get(middle).cmp(&key) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Equal => return Some(middle),
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavier_first_then_lower_numbers() {
        let mut keys = [ranked(0.0, 1), ranked(2.5, 9), ranked(0.5, 2), ranked(2.5, 4)];
        let best: Vec<_> = strongest(&mut keys, 3).map(|best| (best.number, best.weight)).collect();
        assert_eq!(best, [(4, 2.5), (9, 2.5), (2, 0.5)]);
    }
}
