//! Silhouette widths of several partitions, from one pass over the pairs of points.

use rayon::prelude::*;

use super::Points;
use crate::algorithms::encode::{Lanes, TILE, squared_distances, vectorised};

/// Rows measured against a tile at a time: their distances stay in the first-level cache.
const ROWS: usize = 32;

#[repr(align(64))]
#[derive(Clone, Copy)]
struct Totals([f64; TILE]);

/// For each labelling, (b − a) / max(a, b) of each point; 0 for a cluster of one.
pub fn widths(points: &Points, labellings: &[Vec<u32>]) -> Vec<Vec<f64>> {
    let sizes: Vec<_> = labellings.iter().map(|labels| super::sizes(labels)).collect();
    // Rows that share all their clusters come together, and are summed before they are filed.
    let key = |row: usize| labellings.iter().map(move |labels| labels[row]);
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| key(a).cmp(key(b)));
    let ends_run = |at: usize| order.get(at + 1).is_none_or(|&next| key(next).ne(key(order[at])));
    let run_ends: Vec<_> = (0..order.len()).map(ends_run).collect();
    let probes: Vec<_> = order.iter().flat_map(|&row| points.framed(points.row(row))).collect();

    let of_tile = |tails: &mut Vec<Lanes>, tile: usize| {
        points.stop_if_asked();
        tail_distances(points, tile, tails);
        let blank = Totals([0.0; TILE]);
        let mut totals: Vec<_> = sizes.iter().map(|sizes| vec![blank; sizes.len()]).collect();
        let (mut squares, mut run) = ([Lanes::ZERO; ROWS], blank);
        vectorised(
            #[inline(always)]
            || {
                for (first, rows) in (0..).step_by(ROWS).zip(order.chunks(ROWS)) {
                    let squares = &mut squares[..rows.len()];
                    squared_distances(
                        points.tile(tile),
                        &probes[first * points.width()..],
                        squares,
                    );
                    for ((at, &row), squares) in (first..).zip(rows).zip(squares) {
                        let tail = tails.get(row).unwrap_or(&Lanes::ZERO);
                        for lane in 0..TILE {
                            run.0[lane] += f64::from((squares.0[lane] + tail.0[lane]).sqrt());
                        }
                        if run_ends[at] {
                            for (totals, labels) in totals.iter_mut().zip(labellings) {
                                let total = &mut totals[labels[row] as usize];
                                for lane in 0..TILE {
                                    total.0[lane] += run.0[lane];
                                }
                            }
                            run = blank;
                        }
                    }
                }
            },
        );
        let of_labelling = |at: usize| {
            let own = points.rows_of(tile).map(|row| labellings[at][row] as usize).enumerate();
            own.map(|(lane, own)| width(&totals[at], &sizes[at], lane, own)).collect()
        };
        (0..labellings.len()).map(of_labelling).collect::<Vec<Vec<_>>>()
    };
    let tiles: Vec<_> =
        (0..points.tile_count()).into_par_iter().map_init(Vec::new, of_tile).collect();
    let gather = |at: usize| tiles.iter().flat_map(|tile| &tile[at]).copied().collect();
    (0..labellings.len()).map(gather).collect()
}

/// Sets `out[row]` to the tails' part of the squared distances from a row to a tile.
fn tail_distances(points: &Points, tile: usize, out: &mut Vec<Lanes>) {
    if !points.has_tail() {
        return;
    }
    let norm = |row| (points.tail_norm(row) * points.squared_scale()) as f32;
    let own: [f32; TILE] = std::array::from_fn(|lane| norm(tile * TILE + lane));
    out.clear();
    out.extend((0..points.len()).map(norm).map(|norm| Lanes(own.map(|own| own + norm))));
    // In double precision, so that equal tails cancel exactly.
    let (mut dots, mut touched) = (vec![0.0; points.len()], Vec::new());
    for (lane, row) in points.rows_of(tile).enumerate() {
        points.each_overlap(points.tail_values(row), |other, term| {
            if dots[other] == 0.0 {
                touched.push(other);
            }
            dots[other] += term;
        });
        for &other in &touched {
            let gap = points.tail_norm(row) + points.tail_norm(other) - 2.0 * dots[other];
            out[other].0[lane] = (gap.max(0.0) * points.squared_scale()) as f32;
        }
        touched.drain(..).for_each(|other| dots[other] = 0.0);
    }
}

fn width(totals: &[Totals], sizes: &[usize], lane: usize, own: usize) -> f64 {
    let others = (0..sizes.len()).filter(|&cluster| cluster != own && sizes[cluster] > 0);
    let nearest = others.map(|c| totals[c].0[lane] / sizes[c] as f64).reduce(f64::min);
    let Some(between) = nearest.filter(|_| sizes[own] > 1) else { return 0.0 };
    let within = totals[own].0[lane] / (sizes[own] - 1) as f64;
    if within == between { 0.0 } else { (between - within) / within.max(between) }
}
