//! Each method against its definition, worked out on a full matrix of distances.

use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::algorithms::encode::Entry;

type Rows = Vec<Vec<f64>>;

/// Random points with a sparse tail on odd seeds, and the same as plain rows.
fn scatter(seed: u64) -> (Points, Rows) {
    let mut random = Pcg64::seed_from_u64(seed);
    let (count, width) = (random.random_range(8..90), random.random_range(1..6));
    let dense = Array2::from_shape_simple_fn((count, width), || random.random_range(-3.0..3.0));
    let mut rows: Rows = dense.rows().into_iter().map(|row| row.to_vec()).collect();
    let tail = rows.iter_mut().map(|row| {
        let is_held = |random: &mut Pcg64| seed % 2 == 1 && random.random_bool(0.2);
        let values: Vec<f32> = (0..9)
            .map(|_| if is_held(&mut random) { random.random_range(0.5..2.0) } else { 0.0 })
            .collect();
        row.extend(values.iter().map(|&value| f64::from(value)));
        (0..).zip(values).filter(|held| held.1 > 0.0).map(|(index, value)| Entry { index, value })
    });
    (Points::new(dense, tail.collect()), rows)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn centre(rows: &Rows) -> Vec<f64> {
    (0..rows[0].len()).map(|column| average(rows.iter().map(|row| row[column]))).collect()
}

fn scatter_sum(rows: &Rows) -> f64 {
    let centre = centre(rows);
    rows.iter().map(|row| distance(row, &centre).powi(2)).sum()
}

fn across(a: &Rows, b: &Rows) -> impl Iterator<Item = f64> {
    a.iter().flat_map(move |x| b.iter().map(move |y| distance(x, y)))
}

fn fit(points: &Points, method: Method, linkage: Linkage, k: &str) -> Clustering {
    let settings = Settings { method, linkage, k: k.parse().ok(), ..Settings::default() };
    Clustering::fit(points, &settings).unwrap()
}

fn parts(rows: &Rows, clustering: &Clustering) -> Vec<Rows> {
    let members = clustering.members();
    members.iter().map(|part| part.iter().map(|&row| rows[row].clone()).collect()).collect()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs().max(1.0), "{found} {expected}");
}

#[track_caller]
fn assert_heights(clustering: &Clustering, mut expected: Vec<f64>) {
    expected.sort_by(f64::total_cmp);
    let merges = &clustering.tree.as_ref().unwrap().merges;
    assert_eq!(merges.len(), expected.len());
    merges
        .iter()
        .zip(expected)
        .for_each(|(merge, height)| assert_close(merge.height, height, 1e-9));
}

#[test]
fn agnes_always_merges_the_closest_pair() {
    for seed in 0..4 {
        let (points, rows) = scatter(seed);
        for linkage in [Linkage::Ward, Linkage::Average, Linkage::Complete, Linkage::Single] {
            let gap = |a: &Rows, b: &Rows| match linkage {
                Linkage::Single => across(a, b).fold(f64::MAX, f64::min),
                Linkage::Complete => across(a, b).fold(0.0, f64::max),
                Linkage::Average => average(across(a, b)),
                Linkage::Ward => {
                    let (m, n) = (a.len() as f64, b.len() as f64);
                    (2.0 * m * n / (m + n)).sqrt() * distance(&centre(a), &centre(b))
                }
            };
            let mut clusters: Vec<Rows> = rows.iter().map(|row| vec![row.clone()]).collect();
            let (clustering, mut heights) = (fit(&points, Method::Agnes, linkage, "3"), Vec::new());
            while clusters.len() > 1 {
                if clusters.len() == 3 {
                    let inertia = clusters.iter().map(scatter_sum).sum();
                    assert_close(clustering.spread(&points).inertia, inertia, 1e-6);
                }
                let pairs = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
                let gaps = pairs.map(|(a, b)| (gap(&clusters[a], &clusters[b]), a, b));
                let (height, a, b) = gaps.min_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
                let gone = clusters.swap_remove(b);
                clusters[a].extend(gone);
                heights.push(height);
            }
            assert_heights(&clustering, heights);
        }
    }
}

#[test]
fn diana_splits_off_splinter_groups() {
    for seed in 0..8 {
        let (points, rows) = scatter(seed);
        let (mut waiting, mut heights) = (vec![rows], Vec::new());
        while let Some(mut rest) = waiting.pop() {
            heights.push(across(&rest, &rest).fold(0.0, f64::max));
            let mut splinter = Rows::new();
            while rest.len() > 1 {
                let pull = |row: &Vec<f64>| {
                    let to = |others: &Rows| others.iter().map(|o| distance(row, o)).sum::<f64>();
                    to(&rest) / (rest.len() - 1) as f64
                        - to(&splinter) / splinter.len().max(1) as f64
                };
                let pulls = rest.iter().map(pull).enumerate();
                let (keenest, pull) = pulls.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
                if pull <= 0.0 {
                    break;
                }
                splinter.push(rest.remove(keenest));
            }
            waiting.extend([rest, splinter].into_iter().filter(|part| part.len() > 1));
        }
        assert_heights(&fit(&points, Method::Diana, Linkage::Ward, "2"), heights);
    }
}

#[test]
fn k_means_ends_with_each_point_at_its_nearest_mean() {
    for seed in 0..20 {
        let (points, rows) = scatter(seed);
        let clustering = fit(&points, Method::Kmeans, Linkage::Ward, "5");
        let centres: Vec<_> = parts(&rows, &clustering).iter().map(centre).collect();
        for (row, &label) in rows.iter().zip(&clustering.labels) {
            let least = centres.iter().map(|centre| distance(row, centre)).fold(f64::MAX, f64::min);
            assert_close(distance(row, &centres[label as usize]), least, 1e-5);
        }
        assert!(sizes(&clustering.labels).is_sorted_by(|a, b| a >= b));
    }
}

#[test]
fn the_indices_follow_their_definitions_and_the_highest_wins() {
    for seed in 0..10 {
        let (points, rows) = scatter(seed);
        let clustering = fit(&points, Method::Minibatch, Linkage::Ward, "2..7");
        let (parts, k) = (parts(&rows, &clustering), clustering.k);
        let width = |(row, &label): (&Vec<f64>, &u32)| {
            let (to, own) =
                (|c: usize| average(across(&vec![row.clone()], &parts[c])), label as usize);
            let size = parts[own].len() as f64;
            let a = to(own) * size / (size - 1.0);
            let b = (0..k).filter(|&other| other != own).map(to).fold(f64::MAX, f64::min);
            if size == 1.0 { 0.0 } else { (b - a) / a.max(b) }
        };
        let silhouette = average(rows.iter().zip(&clustering.labels).map(width));
        assert_close(clustering.silhouettes(&points).mean().unwrap(), silhouette, 1e-6);
        let highest = clustering.scores.iter().filter_map(|score| score.1).fold(-1.0, f64::max);
        assert_close(highest, silhouette, 1e-6);

        let within: f64 = parts.iter().map(scatter_sum).sum();
        let ratio =
            (scatter_sum(&rows) - within) / (k - 1) as f64 / (within / (rows.len() - k) as f64);
        assert_close(clustering.spread(&points).calinski_harabasz().unwrap(), ratio, 1e-5);
    }
}

#[test]
fn repeated_points_still_give_k_clusters() {
    for seed in 0..20 {
        let mut random = Pcg64::seed_from_u64(seed);
        let dense = Array2::from_shape_simple_fn((40, 2), || f64::from(random.random_range(0..3)));
        let points = Points::new(dense, Default::default());
        let k = points.distinct(usize::MAX);
        for method in [Method::Kmeans, Method::Minibatch, Method::Agnes, Method::Diana] {
            let clustering = fit(&points, method, Linkage::Ward, &k.to_string());
            assert_eq!(sizes(&clustering.labels).len(), k);
            assert_eq!(clustering.spread(&points).inertia, 0.0, "{method} with seed {seed}");
        }
    }
}

#[test]
fn a_small_far_group_survives_sampling() {
    let mut random = Pcg64::seed_from_u64(3);
    let mut dense = Array2::from_shape_simple_fn((30_000, 2), || random.random_range(0.0..1.0));
    dense[[17, 0]] = 1e4;
    let points = Points::new(dense, Default::default());
    for method in [Method::Kmeans, Method::Minibatch] {
        assert_eq!(sizes(&fit(&points, method, Linkage::Ward, "3").labels)[2], 1);
    }
}
