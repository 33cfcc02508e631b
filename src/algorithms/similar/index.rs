//! Every product's vector at a checkpoint, laid out for scanning.

use rayon::prelude::*;

use super::{Metric, order};
use crate::algorithms::encode::{Dimension, Encoder, Entry, Lanes, Matrix, TILE, Weights};
use crate::data::catalogue::{Catalogue, Node};
use crate::data::columns::{Column, Lists, persisted};

/// The tiles of a shelf have their bounds in the lanes of one tile.
pub(super) const SHELF: usize = TILE;
const ABSENT: u32 = u32::MAX;

persisted! {
    /// Dense columns in tiles of 64 rows, and the tail as a list of rows for each dimension.
    #[derive(Clone)]
    pub struct Index {
        /// By row.
        nodes: Column<Node>,
        /// By node.
        rows: Column<u32>,
        /// Each row's place in the order of the tie-break.
        pub(super) ranks: Column<u32>,
        pub(super) dense_dimensions: Column<Dimension>,
        /// For each tile, the dense columns.
        tiles: Column<Lanes>,
        /// For each tile, the squared lengths of the tails.
        pub(super) tail_norms: Column<Lanes>,
/// The same by row. Long tails that nearly cancel need double precision.
pub(super) exact_norms: Column<f64>,
        /// For each shelf: the least of each dense column, the greatest, and the least tail norm.
        bounds: Column<Lanes>,
        tail_dimensions: Column<Dimension>,
        /// For each dimension of the tail, the rows that have it, rising.
        postings: Lists<Entry>,
    }
}

impl Index {
    /// With no weights but those of every [`Metric`].
    pub fn new(catalogue: &Catalogue, encoder: &Encoder) -> Self {
        let metric = Metric::new(catalogue, encoder, Weights::default());
        let mut products: Vec<_> = catalogue.products().collect();
        if catalogue.sells_classes() {
            products.extend(catalogue.classes().filter(|&c| catalogue.members(c).is_empty()));
        }
        let (matrix, ranks) = rayon::join(
            || Matrix::new(&products, |product| metric.vector(product), |value| value as f32),
            || tie_break_ranks(catalogue, &products),
        );
        let order = order::arrange(catalogue, &products, &matrix);
        let nodes: Vec<_> = order.iter().map(|&from| products[from as usize]).collect();
        let mut rows = vec![ABSENT; catalogue.len()];
        nodes.iter().zip(0..).for_each(|(node, row)| rows[node.index()] = row);

        let width = matrix.dense_dimensions.len();
        let mut tiles: Vec<Lanes> = bytemuck::zeroed_vec(order.len().div_ceil(TILE) * width);
        let fill = |(tile, rows): (&mut [Lanes], &[u32])| {
            for lane in 0..TILE {
                // Spare lanes repeat a row, which leaves the tile's bounds as they are.
                let row = &matrix.dense[rows[lane % rows.len()] as usize * width..][..width];
                tile.iter_mut().zip(row).for_each(|(column, &value)| column.0[lane] = value);
            }
        };
        tiles.par_chunks_mut(width.max(1)).zip(order.par_chunks(TILE)).for_each(fill);
        let by_column = order.iter().zip(0..).flat_map(|(&from, index)| {
            let tail = matrix.tail.row(from as usize).iter();
            tail.map(move |&entry| (entry.index as usize, Entry { index, ..entry }))
        });
        let index = Self {
            ranks: order.iter().map(|&from| ranks[from as usize]).collect(),
            postings: Lists::from_pairs(matrix.tail_dimensions.len(), by_column),
            nodes: nodes.into(),
            rows: rows.into(),
            dense_dimensions: matrix.dense_dimensions.into(),
            tail_dimensions: matrix.tail_dimensions.into(),
            tiles: tiles.into(),
            tail_norms: Column::default(),
            exact_norms: Column::default(),
            bounds: Column::default(),
        };
        index.measured()
    }

    /// The index for a [`Metric`] with these weights. It is a copy, unless there are none.
    pub fn weighted(&self, weights: &Weights) -> Self {
        if weights.given().next().is_none() {
            return self.clone();
        }
        let stretch = |dimension: &Dimension| weights.of(dimension.field()).sqrt() as f32;
        let factors: Vec<_> = self.dense_dimensions.all().iter().map(stretch).collect();
        let columns = self.tiles.all().iter().zip(factors.iter().cycle());
        let tiles = columns.map(|(lanes, by)| Lanes(lanes.0.map(|value| value * by))).collect();
        let lists = self.postings.iter().zip(self.tail_dimensions.all().iter().map(stretch));
        let postings = lists.map(|(entries, by)| {
            let kept = if by > 0.0 { entries } else { &[] };
            kept.iter().map(move |&entry| Entry { value: entry.value * by, ..entry })
        });
        Self { tiles, postings: postings.collect(), ..self.clone() }.measured()
    }

    /// Fills in the norms and bounds.
    fn measured(self) -> Self {
        let mut norms = vec![0.0; self.nodes.len()];
        for entry in self.postings.values().all() {
            norms[entry.index as usize] += f64::from(entry.value).powi(2);
        }
        let lanes = |norms: &[f64]| Lanes(std::array::from_fn(|at| norms[at % norms.len()] as f32));
        let tail_norms: Vec<_> = norms.chunks(TILE).map(lanes).collect();
        let width = self.width();
        let least = |lanes: &Lanes| lanes.0.into_iter().fold(f32::MAX, f32::min);
        let greatest = |lanes: &Lanes| lanes.0.into_iter().fold(f32::MIN, f32::max);
        let of_shelf = |(shelf, norms): (usize, &[Lanes])| {
            let mut bounds = vec![Lanes::ZERO; 2 * width + 1];
            for (lane, norms) in norms.iter().enumerate() {
                for (column, values) in self.tile(shelf * SHELF + lane).iter().enumerate() {
                    bounds[column].0[lane] = least(values);
                    bounds[width + column].0[lane] = greatest(values);
                }
                bounds[2 * width].0[lane] = least(norms);
            }
            bounds
        };
        let bounds: Vec<_> =
            tail_norms.par_chunks(SHELF).enumerate().flat_map_iter(of_shelf).collect();
        Self {
            bounds: bounds.into(),
            tail_norms: tail_norms.into(),
            exact_norms: norms.into(),
            ..self
        }
    }

    /// Where a product was at the checkpoint. Products in near rows tend to be alike.
    pub fn row_of(&self, node: Node) -> Option<usize> {
        let row = (node.index() < self.rows.len()).then(|| self.rows.get(node.index()))?;
        (row != ABSENT).then_some(row as usize)
    }

    pub(super) fn width(&self) -> usize {
        self.dense_dimensions.len()
    }

    pub(super) fn tile_count(&self) -> usize {
        self.nodes.len().div_ceil(TILE)
    }

    /// The products of a tile.
    pub(super) fn nodes(&self, tile: usize) -> &[Node] {
        self.nodes.slice(tile * TILE..self.nodes.len().min((tile + 1) * TILE))
    }

    pub(super) fn tile(&self, tile: usize) -> &[Lanes] {
        self.tiles.slice(tile * self.width()..(tile + 1) * self.width())
    }

    /// The least and the greatest value of each dense column, and the least tail norm.
    pub(super) fn bounds(&self, shelf: usize) -> (&[Lanes], &[Lanes], &Lanes) {
        let (width, size) = (self.width(), 2 * self.width() + 1);
        let bounds = self.bounds.slice(shelf * size..(shelf + 1) * size);
        (&bounds[..width], &bounds[width..2 * width], &bounds[2 * width])
    }

    /// The rows that have a dimension of the tail, rising.
    pub(super) fn postings(&self, dimension: Dimension) -> &[Entry] {
        // One value at a time, so that only the blocks on the way are read and verified.
        let (mut low, mut high) = (0, self.tail_dimensions.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.tail_dimensions.get(middle).cmp(&dimension) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return self.postings.row(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        &[]
    }
}

fn tie_break_ranks(catalogue: &Catalogue, products: &[Node]) -> Vec<u32> {
    let mut order: Vec<_> = (0..products.len()).collect();
    order.par_sort_by_cached_key(|&at| catalogue.tie_key(products[at]));
    let mut ranks = vec![0; products.len()];
    order.into_iter().zip(0..).for_each(|(at, rank)| ranks[at] = rank);
    ranks
}
