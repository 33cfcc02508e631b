//! A sparse accumulator: running totals for the few numbers, out of many, that one computation touches.

/// A map from small numbers to totals, whose reset costs only as much as was entered.
#[derive(Default)]
pub struct Accumulator<T> {
    /// By number: its place in `totals` plus one, or zero.
    places: Vec<u32>,
    numbers: Vec<u32>,
    totals: Vec<T>,
}

impl<T: Default> Accumulator<T> {
    /// Empties the accumulator and makes room for the numbers below `limit`.
    pub fn reset(&mut self, limit: usize) {
        if self.places.len() < limit {
            // Zeroed memory is mapped lazily, so a large catalogue costs nothing here.
            self.places = vec![0; limit + limit / 8];
        } else {
            self.numbers.iter().for_each(|&number| self.places[number as usize] = 0);
        }
        self.numbers.clear();
        self.totals.clear();
    }

    #[inline]
    pub fn entry(&mut self, number: u32) -> &mut T {
        let place = &mut self.places[number as usize];
        if *place == 0 {
            self.numbers.push(number);
            self.totals.push(T::default());
            *place = self.totals.len() as u32;
        }
        &mut self.totals[*place as usize - 1]
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.totals.get((self.places[number as usize] as usize).wrapping_sub(1))
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// In the order of first entry.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.numbers.iter().copied().zip(&self.totals)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        self.numbers.iter().copied().zip(&mut self.totals)
    }
}
