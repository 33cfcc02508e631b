//! Numbers the currencies of a catalogue, the commonest first.

use std::cmp::Reverse;

use crate::data::catalogue::Row;
use crate::data::currency;

/// Each currency with the number of prices in it, as first met.
#[derive(Default)]
pub struct Currencies(Vec<(String, usize)>);

impl Currencies {
    /// Counts one more price, and gives the number for its row. Codes have three letters, so there
    /// are fewer than a row can number.
    pub fn number(&mut self, name: &str) -> u16 {
        let place = self.0.iter().position(|held| held.0 == name).unwrap_or_else(|| {
            self.0.push((name.into(), 0));
            self.0.len() - 1
        });
        self.0[place].1 += 1;
        place as u16 + 1
    }

    /// Renumbers the rows, and returns the currencies in their new order. A sign such as `$` means
    /// the commonest currency that is written with it.
    pub fn rank(self, rows: &mut [Row]) -> Vec<String> {
        let all = || self.0.iter().enumerate();
        let meaning = |(place, (name, _)): (usize, &(String, usize))| {
            let users = all().filter(|(_, code)| currency::has_sign(&code.0, name));
            let users = users.take(if currency::is_code(name) { 0 } else { usize::MAX });
            users.min_by_key(|(_, code)| Reverse(code.1)).map_or(place, |user| user.0)
        };
        let meanings: Vec<_> = all().map(meaning).collect();
        let mut counts = vec![0; meanings.len()];
        all().for_each(|(place, held)| counts[meanings[place]] += held.1);
        let mut ranked: Vec<_> = (0..counts.len()).filter(|&place| counts[place] > 0).collect();
        ranked.sort_by_key(|&place| Reverse(counts[place]));
        let mut numbers = vec![0; counts.len()];
        ranked.iter().zip(1..).for_each(|(&place, number)| numbers[place] = number);
        for row in rows.iter_mut().filter(|row| row.currency > 0) {
            row.currency = numbers[meanings[usize::from(row.currency) - 1]];
        }
        ranked.into_iter().map(|place| self.0[place].0.clone()).collect()
    }
}
