//! The distance kernel, on points laid out so that each SIMD lane holds another point.
//!
//! A tile is 64 points, with one [`Lanes`] for each dimension. No sum runs across lanes, so a
//! distance is the same whatever the width of the registers. Differences are squared directly:
//! the usual expansion into dot products loses near neighbours to rounding.

use bytemuck::{Pod, Zeroable};
use pulp::{Arch, Simd, WithSimd};

/// The number of points in a tile.
pub const TILE: usize = 64;

/// One number for each point of a tile.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Lanes(pub [f32; TILE]);

impl Lanes {
    /// Zero for every point.
    pub const ZERO: Self = Self([0.0; TILE]);
}

/// Runs `work` compiled for the processor's widest registers. Only inlined code gains.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// `f32::min` without its care for NaN, which costs three instructions in place of one.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Sets `out[i]` to the squared distances from row `i` of `probes` to the points of `tile`.
pub fn squared_distances(tile: &[Lanes], probes: &[f32], out: &mut [Lanes]) {
    squared_distances_from(tile, |row| &probes[row * tile.len()..], out);
}

/// As [`squared_distances`], for probes that lie apart: `probe(i)` starts with the `i`th.
#[inline(always)]
pub fn squared_distances_from<'a>(
    tile: &'a [Lanes],
    probe: impl Fn(usize) -> &'a [f32],
    out: &mut [Lanes],
) {
    Arch::new().dispatch(Kernel { tile, probe, out });
}

struct Kernel<'a, P> {
    tile: &'a [Lanes],
    probe: P,
    out: &'a mut [Lanes],
}

impl<'a, P: Fn(usize) -> &'a [f32]> WithSimd for Kernel<'_, P> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let done = match S::REGISTER_COUNT {
            32.. => self.in_groups::<S, 4>(simd, 0),
            _ => self.in_groups::<S, 2>(simd, 0),
        };
        self.in_groups::<S, 1>(simd, done);
    }
}

impl<'a, P: Fn(usize) -> &'a [f32]> Kernel<'_, P> {
    /// Takes `GROUP` probes at a time from `first` on, and returns the first that is left over.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the loops unroll into named registers")]
    fn in_groups<S: Simd, const GROUP: usize>(&mut self, simd: S, mut first: usize) -> usize {
        let width = self.tile.len();
        while first + GROUP <= self.out.len() {
            let mut probes = [&[][..]; GROUP];
            for probe in 0..GROUP {
                probes[probe] = &(self.probe)(first + probe)[..width];
            }
            for start in (0..TILE / S::F32_LANES).step_by(4) {
                let mut sums = [[simd.splat_f32s(0.0); 4]; GROUP];
                for dimension in 0..width {
                    let points = &S::as_simd_f32s(&self.tile[dimension].0).0[start..start + 4];
                    for probe in 0..GROUP {
                        let value = simd.splat_f32s(probes[probe][dimension]);
                        for at in 0..4 {
                            let gap = simd.sub_f32s(points[at], value);
                            sums[probe][at] = simd.mul_add_e_f32s(gap, gap, sums[probe][at]);
                        }
                    }
                }
                for probe in 0..GROUP {
                    let out = S::as_mut_simd_f32s(&mut self.out[first + probe].0).0;
                    out[start..start + 4].copy_from_slice(&sums[probe]);
                }
            }
            first += GROUP;
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_agrees_with_the_definition_with_and_without_simd() {
        let value = |a: usize, b: usize| ((a * 7 + b * 13) % 11) as f32;
        for (width, count) in [(0, 2), (1, 1), (3, 7), (17, 4)] {
            let column = |d| Lanes(std::array::from_fn(|lane| value(lane, d)));
            let tile: Vec<_> = (0..width).map(column).collect();
            let probes: Vec<_> = (0..width * count).map(|at| value(at, 1)).collect();
            for arch in [Arch::new(), Arch::Scalar] {
                let mut out = vec![Lanes([1.0; TILE]); count];
                let probe = |row: usize| &probes[row * width..];
                arch.dispatch(Kernel { tile: &tile, probe, out: &mut out });
                for (probe, lane) in (0..count).flat_map(|p| (0..TILE).map(move |l| (p, l))) {
                    let gaps = (0..width).map(|d| value(lane, d) - probes[probe * width + d]);
                    assert_eq!(out[probe].0[lane], gaps.map(|gap| gap * gap).sum::<f32>());
                }
            }
        }
    }
}
