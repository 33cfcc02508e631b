//! The points in a plane: as they are, or on their first two principal components.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Cell, Scene};
use crate::algorithms::cluster::{Points, sample};
use crate::algorithms::plot::{Axis, colour};

/// More dots would hide each other, and slow a browser down.
const DOTS: usize = 3000;
const NUMBERED: usize = 60;
const ROUNDS: usize = 60;

impl Scene<'_> {
    pub(super) fn map(&self, cell: Cell) {
        let mut random = Pcg64::seed_from_u64(0);
        let rows = sample(self.points.len(), DOTS, &mut random);
        let points = self.points.select(&rows);
        let [(x_label, xs), (y_label, ys)] = match &self.axes {
            Some(names) => [0, 1].map(|column| {
                let values = (0..points.len()).map(|row| points.row(row)[column]);
                (names[column].clone(), values.collect())
            }),
            None => principal_components(&points, &mut random),
        };
        let heading = match rows.len() < self.points.len() {
            true => format!("Map of {DOTS} of the products"),
            false => "Map of the products".into(),
        };
        let x = Axis::covering(&x_label, xs.iter().copied());
        let mut panel = cell.panel(&heading, x, Axis::covering(&y_label, ys.iter().copied()), 0.0);
        let radius = if rows.len() > 500 { 2.0 } else { 3.5 };
        let mut sums = vec![(0.0, 0.0, 0.0); self.clustering.k];
        for ((row, x), y) in rows.into_iter().zip(xs).zip(ys) {
            let cluster = self.clustering.labels[row] as usize;
            panel.dot((x, y), radius, colour(cluster));
            sums[cluster] = (sums[cluster].0 + x, sums[cluster].1 + y, sums[cluster].2 + 1.0);
        }
        // Colours repeat, so each cluster's number is written at its middle.
        for (cluster, (x, y, count)) in sums.into_iter().enumerate().take(NUMBERED) {
            if count > 0.0 {
                panel.mark((x / count, y / count), &cluster.to_string());
            }
        }
    }
}

/// The label of each component and the points' places on it, by power iteration, which needs no
/// covariance matrix and so suits a tail of any width.
fn principal_components(points: &Points, random: &mut Pcg64) -> [(String, Vec<f64>); 2] {
    let (count, width) = (points.len(), points.width() + points.tail_width());
    let entries = |row: usize| {
        let tail = points.tail_values(row).map(|(at, value)| (points.width() + at as usize, value));
        // From the first row, so that a large mean costs no digits.
        let dense = points.row(row).iter().zip(points.row(0)).map(|(value, first)| value - first);
        dense.enumerate().chain(tail)
    };
    // The sum of the rows, each times its factor.
    let combine = |factors: &[f64]| {
        let mut sum = vec![0.0; width];
        for (row, factor) in factors.iter().enumerate() {
            entries(row).for_each(|(column, value)| sum[column] += factor * value);
        }
        sum
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mean = combine(&vec![1.0 / count as f64; count]);
    let squares: f64 = (0..count).flat_map(entries).map(|(_, value)| value * value).sum();
    let total = squares - count as f64 * dot(&mean, &mean);
    let mut earlier = vec![0.0; width];
    [1, 2].map(|number| {
        let mut places: Vec<f64> = (0..count).map(|_| random.random_range(-1.0..1.0)).collect();
        let mut direction = Vec::new();
        for _ in 0..ROUNDS {
            let largest = places.iter().fold(f64::MIN_POSITIVE, |most, p| p.abs().max(most));
            direction = combine(&Vec::from_iter(places.iter().map(|place| place / largest)));
            let (along, whole) = (dot(&direction, &earlier), dot(&direction, &direction).sqrt());
            direction.iter_mut().zip(&earlier).for_each(|(value, e)| *value -= along * e);
            // Points on a line leave only rounding for a second component.
            let length = dot(&direction, &direction).sqrt();
            let factor = if length > whole * 1e-9 { length.recip() } else { 0.0 };
            direction.iter_mut().for_each(|value| *value *= factor);
            let centre = dot(&mean, &direction);
            let place = |row| entries(row).map(|(c, value)| value * direction[c]).sum::<f64>();
            places = (0..count).map(|row| place(row) - centre).collect();
        }
        earlier = direction;
        let share = if total > 0.0 { 100.0 * dot(&places, &places) / total } else { 0.0 };
        (format!("component {number} ({share:.0}% of the variance)"), places)
    })
}
