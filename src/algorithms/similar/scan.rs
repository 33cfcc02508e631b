//! One pass over an index for a group of queries.
//!
//! A tile is measured only for the queries that its bounds cannot rule out, and stays in the
//! first-level cache while they take their turns.

use super::index::SHELF;
use super::shortlist::Shortlist;
use super::{Index, Query, Search, bits};
use crate::algorithms::encode::{
    Entry, Lanes, TILE, lesser, split, squared_distances_from, vectorised,
};
use crate::data::catalogue::Node;

/// So many queries are measured against a tile at a time.
const TURN: usize = 16;

pub struct Scan<'a> {
    search: &'a Search<'a>,
    probes: Vec<Probe<'a>>,
    /// The tile to start from.
    home: usize,
}

/// A query on its way through the index.
struct Probe<'a> {
    dense: Vec<f32>,
    /// Each value of the tail, with the rows that have its dimension.
    tail: Vec<(f32, &'a [Entry])>,
    tail_norm: f32,
    exact_norm: f64,
    except: &'a [Node],
    shortlist: Shortlist,
    /// For each tile of the present shelf, a distance that none of its rows is below.
    floors: Lanes,
    /// The dot products of the tails, for the tiles of the shelf that are in `touched`.
    dots: Vec<[f64; TILE]>,
    touched: u64,
}

impl<'a> Probe<'a> {
    fn new(index: &'a Index, query: &Query<'a>) -> Self {
        let mut dense = vec![0.0; index.width()];
        let set = |column: usize, value| dense[column] = value as f32;
        let tail = split(index.dense_dimensions.all(), query.vector, set);
        // From the values as the index holds them, so that equal tails cancel.
        let exact_norm: f64 = tail.iter().map(|held| f64::from(held.value as f32).powi(2)).sum();
        let tail_norm = exact_norm as f32;
        let length = (dense.iter().map(|value| value * value).sum::<f32>() + tail_norm).sqrt();
        let tail = tail.iter().map(|held| (held.value as f32, index.postings(held.dimension)));
        Self {
            dense,
            tail: tail.filter(|held| !held.1.is_empty()).collect(),
            tail_norm,
            exact_norm,
            except: query.except,
            shortlist: Shortlist::new(query.n, length, tail_norm),
            floors: Lanes::ZERO,
            dots: Vec::new(),
            touched: 0,
        }
    }

    /// Sets the floors of a shelf, and tells whether any of its tiles may hold a neighbour.
    #[inline(always)]
    fn enter(&mut self, index: &Index, shelf: usize) -> bool {
        let (least, greatest, least_norms) = index.bounds(shelf);
        let mut boxes = Lanes::ZERO;
        for ((&value, least), greatest) in self.dense.iter().zip(least).zip(greatest) {
            for lane in 0..TILE {
                let gap = lesser(lesser(value - least.0[lane], greatest.0[lane] - value), 0.0);
                boxes.0[lane] += gap * gap;
            }
        }
        if !self.overlap(shelf, &boxes) {
            return false;
        }
        for lane in 0..TILE {
            self.floors.0[lane] = boxes.0[lane] + (least_norms.0[lane] + self.tail_norm);
        }
        for at in bits(self.touched) {
            let tails = self.tails(at, &index.tail_norms.get(shelf * SHELF + at));
            self.floors.0[at] = boxes.0[at] + least_of(&tails);
        }
        least_of(&self.floors) <= self.shortlist.limit
    }

    /// Sets `dots` for a shelf, unless the words that it lacks rule all of it out.
    #[inline(always)]
    fn overlap(&mut self, shelf: usize, boxes: &Lanes) -> bool {
        let first = shelf * SHELF * TILE;
        let on_shelf = |&(value, postings): &(f32, &'a [Entry])| {
            let before = |row: usize| postings.partition_point(|held| (held.index as usize) < row);
            (value, &postings[before(first)..before(first + SHELF * TILE)])
        };
        let words = self.tail.iter().map(on_shelf).filter(|word| !word.1.is_empty());
        let words: Vec<_> = words.collect();
        let lacking = words.iter().fold(self.tail_norm, |rest, word| rest - word.0 * word.0);
        if least_of(boxes) + lacking > self.shortlist.limit {
            return false;
        }
        bits(self.touched).for_each(|at| self.dots[at] = [0.0; TILE]);
        let mut touched = 0;
        for (value, postings) in words {
            self.dots.resize(SHELF, [0.0; TILE]);
            for posting in postings {
                let row = posting.index as usize - first;
                self.dots[row / TILE][row % TILE] += f64::from(value) * f64::from(posting.value);
                touched |= 1 << (row / TILE);
            }
        }
        self.touched = touched;
        true
    }

    /// The tails' part of the squared distances to the tile `at` of the shelf.
    #[inline(always)]
    fn tails(&self, at: usize, norms: &Lanes) -> Lanes {
        let mut tails = Lanes::ZERO;
        for lane in 0..TILE {
            tails.0[lane] = norms.0[lane] + self.tail_norm;
        }
        if let Some(dots) = self.dots(at) {
            tails.0.iter_mut().zip(dots).for_each(|(tail, &dot)| *tail -= 2.0 * dot as f32);
        }
        tails
    }

    /// A bit for each lane of the tile `at` that may be within the limit.
    #[inline(always)]
    fn near_lanes(&self, at: usize, dense: &Lanes, norms: &Lanes) -> u64 {
        let (mut sums, limit, mut is_near) = (self.tails(at, norms), self.shortlist.limit, false);
        for lane in 0..TILE {
            sums.0[lane] += dense.0[lane];
            is_near |= sums.0[lane] <= limit;
        }
        let mark = |near, lane: usize| near | u64::from(sums.0[lane] <= limit) << lane;
        if is_near { (0..TILE).fold(0, mark) } else { 0 }
    }

    #[inline(always)]
    fn dots(&self, at: usize) -> Option<&[f64; TILE]> {
        if self.touched >> at & 1 == 1 { self.dots.get(at) } else { None }
    }

    /// Offers the `near` lanes of a tile to the shortlist. `dense` is their distances without tails.
    #[inline(never)]
    fn consider(&mut self, search: &Search, tile: usize, dense: &Lanes, near: u64) {
        let (index, nodes) = (search.index, search.index.nodes(tile));
        let rows = tile * TILE..tile * TILE + nodes.len();
        let (ranks, norms) = (index.ranks.slice(rows.clone()), index.exact_norms.slice(rows));
        for lane in bits(near & search.allowed(tile)) {
            if self.except.binary_search(&nodes[lane]).is_err() {
                let dot = self.dots(tile % SHELF).map_or(0.0, |dots| dots[lane]);
                let tail = (norms[lane] + self.exact_norm - 2.0 * dot) as f32;
                self.shortlist.offer(dense.0[lane] + tail, ranks[lane], nodes[lane]);
            }
        }
    }
}

#[inline(always)]
fn least_of(lanes: &Lanes) -> f32 {
    let mut lanes = lanes.0;
    for half in [32, 16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = lesser(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// The numbers below `count`, those that share the most upper bits with `home` first.
fn outwards(home: usize, count: usize) -> impl Iterator<Item = usize> {
    let span = count.next_power_of_two();
    (0..span).map(move |step| (home % span) ^ step).filter(move |&at| at < count)
}

impl<'a> Scan<'a> {
    pub fn new(search: &'a Search<'a>, queries: &[Query<'a>]) -> Self {
        let middle = queries.get(queries.len() / 2);
        let home = middle.and_then(|query| search.index.row_of(query.start)).unwrap_or(0) / TILE;
        let probes = queries.iter().map(|query| Probe::new(search.index, query)).collect();
        Self { search, probes, home }
    }

    /// For each query, a few products among which are its nearest.
    pub fn run(mut self) -> Vec<Vec<Node>> {
        let shelves = self.search.index.tile_count().div_ceil(SHELF);
        let mut distances = [Lanes::ZERO; TURN];
        for shelf in outwards(self.home / SHELF, shelves) {
            vectorised(
                #[inline(always)]
                || self.sweep(shelf, &mut distances),
            );
        }
        self.probes.into_iter().map(|probe| probe.shortlist.finish()).collect()
    }

    #[inline(always)]
    fn sweep(&mut self, shelf: usize, distances: &mut [Lanes]) {
        let (search, index) = (self.search, self.search.index);
        let mut present = Vec::with_capacity(self.probes.len());
        for probe in &mut self.probes {
            if probe.enter(index, shelf) {
                present.push(probe);
            }
        }
        let tiles = if present.is_empty() { 0 } else { index.tile_count() - shelf * SHELF };
        let mut active = vec![0; present.len()];
        // Away from home the order matters only to the memory, which reads ahead.
        let home = if shelf == self.home / SHELF { self.home } else { 0 };
        for at in outwards(home, tiles.min(SHELF)) {
            let (tile, mut count) = (shelf * SHELF + at, 0);
            for (number, probe) in present.iter().enumerate() {
                active[count] = number;
                count += usize::from(probe.floors.0[at] <= probe.shortlist.limit);
            }
            if count == 0 || search.possible(tile) == 0 {
                continue;
            }
            let (columns, norms) = (index.tile(tile), index.tail_norms.get(tile));
            for turn in active[..count].chunks(TURN) {
                squared_distances_from(
                    columns,
                    |at| &present[turn[at]].dense,
                    &mut distances[..turn.len()],
                );
                for (&number, dense) in turn.iter().zip(&*distances) {
                    let near = present[number].near_lanes(at, dense, &norms);
                    if near != 0 {
                        present[number].consider(search, tile, dense, near);
                    }
                }
            }
        }
    }
}
