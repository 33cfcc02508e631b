//! An even sample of a list, that can be drawn out to the whole.

/// `count` places of a list of `length`, spread evenly from one that `seed` picks, and then the rest.
pub fn spread(length: usize, count: usize, seed: u32) -> impl Iterator<Item = usize> {
    let stride = (length / count.max(1)).max(1);
    (0..stride).flat_map(move |turn| ((turn + seed as usize) % stride..length).step_by(stride))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_spread_reaches_every_place_once() {
        for (length, count, seed) in [(0, 4, 1), (3, 8, 5), (100, 8, 7), (64, 8, 0)] {
            let mut places: Vec<_> = super::spread(length, count, seed).collect();
            places.sort_unstable();
            assert!(places.into_iter().eq(0..length));
        }
    }
}
