//! The `n` nearest rows so far, and those that only rounding may have put behind them.

use crate::data::catalogue::Node;

/// Well above the relative error of a sum in single precision.
const ROUNDING: f32 = 1e-5;

pub struct Shortlist {
    /// No row beyond this distance can belong.
    pub limit: f32,
    n: usize,
    /// Distance, place in the tie-break, and product.
    found: Vec<(f32, u32, Node)>,
    /// The length at which `found` is next cut.
    room: usize,
    /// The distances that `n` rows share, each with the last of their places in the tie-break.
    full_ties: Vec<(f32, u32)>,
    /// The error in the root of a distance, from rounding the values.
    value_error: f32,
    /// The error in a distance, from tails that cancel.
    tail_error: f32,
}

impl Shortlist {
    /// For a query of this `length`, whose tail has the squared length `tail_norm`.
    pub fn new(n: usize, length: f32, tail_norm: f32) -> Self {
        Self {
            limit: if n == 0 { f32::NEG_INFINITY } else { f32::INFINITY },
            n,
            found: Vec::new(),
            room: n,
            full_ties: Vec::new(),
            value_error: length * 4.0 * f32::EPSILON,
            tail_error: tail_norm * ROUNDING,
        }
    }

    #[inline]
    pub fn offer(&mut self, distance: f32, rank: u32, node: Node) {
        let loses_to = |tie: &(f32, u32)| distance == tie.0 && rank > tie.1;
        if distance > self.limit || self.full_ties.iter().any(loses_to) {
            return;
        }
        self.found.push((distance, rank, node));
        if self.found.len() >= self.room {
            self.cut();
        }
    }

    pub fn finish(mut self) -> Vec<Node> {
        self.cut();
        self.found.into_iter().map(|found| found.2).collect()
    }

    fn cut(&mut self) {
        self.found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let Some(last) = self.found.get(self.n.wrapping_sub(1)) else { return };
        let reach = last.0.max(0.0).sqrt() + self.value_error;
        self.limit = reach * reach * (1.0 + ROUNDING) + self.tail_error;
        self.full_ties.clear();
        let (mut previous, mut run) = (f32::NAN, 0);
        self.found.retain(|&(distance, rank, _)| {
            run = if std::mem::replace(&mut previous, distance) == distance { run + 1 } else { 1 };
            if run == self.n && distance <= self.limit {
                self.full_ties.push((distance, rank));
            }
            distance <= self.limit && run <= self.n
        });
        self.room = self.found.len() * 3 / 2 + 1;
    }
}
