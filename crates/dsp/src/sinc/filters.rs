//! The filters of both stages, and the one that halves a recording's rate.

use super::storage::Storage;
use crate::vector::*;
use crate::{Chunk, LANES};
use std::f64::consts::TAU;
use std::sync::LazyLock;

pub const HALVING_TAPS: usize = 96;
const BETA: f64 = 6.2;
/// How far past its cutoff a sinc with that window passes anything, times half its length.
const TRANSITION: f64 = 1.6;
/// Softens the cut at the end of the taps, which would let images through.
const LAST_TAP_SHARE: f64 = 0.88;

/// The weights of the cubic, as a constant and a factor on the square of the distance from the middle.
/// They minimise the greatest image of all that the filters pass, which lies 70 dB down.
const BEND: [f32; 2] = [0.088_008_88, 0.488_472_1];
const INNER_SLOPE: [f32; 2] = [0.933_245_56, -0.711_992_2];
const OUTER_SLOPE: [f32; 2] = [0.360_546_8, 0.204_094_4];

/// Half the taps of a symmetric filter, from the middle outwards: for a sample on a frame, and for one
/// halfway to the next.
#[derive(Clone, Copy)]
pub struct Filter<const HALF: usize> {
    on_frame: [f32; HALF],
    between: [f32; HALF],
}

pub struct Filters {
    pub wide: Filter<8>,
    pub medium: Filter<12>,
    /// It leaves so little that the copy's own rate is oversampled enough.
    pub narrow: Filter<12>,
    pub halving: [f32; HALVING_TAPS],
}

pub static FILTERS: LazyLock<Filters> = LazyLock::new(|| Filters {
    wide: Filter::new(0.46, 2.0),
    medium: Filter::new(0.335, 2.0),
    narrow: Filter::new(0.25, 1.0),
    halving: halving_taps(),
});

fn bessel(x: f64) -> f64 {
    (1..24)
        .map(f64::from)
        .scan(1.0, |term, k| {
            *term *= (x / 2.0 / k).powi(2);
            Some(*term)
        })
        .sum::<f64>()
        + 1.0
}

/// Kaiser's window, from -1 to 1.
fn window(beta: f64, at: f64) -> f64 {
    bessel(beta * (1.0 - at * at).max(0.0).sqrt())
}

fn halving_taps() -> [f32; HALVING_TAPS] {
    let half = HALVING_TAPS as f64 / 2.0;
    let taps: [f64; HALVING_TAPS] = std::array::from_fn(|index| {
        let x = index as f64 - (half - 1.0);
        let angle = TAU * 0.2 * x;
        window(7.5, x / half) * if x == 0.0 { 1.0 } else { angle.sin() / angle }
    });
    let sum: f64 = taps.iter().sum();
    taps.map(|tap| (tap / sum) as f32)
}

/// The middles of even steps from 0 to 1, for integrating.
fn midpoints() -> impl ExactSizeIterator<Item = f64> {
    const COUNT: u32 = 64;
    (0..COUNT).map(|index| (f64::from(index) + 0.5) / f64::from(COUNT))
}

/// The gain of a windowed sinc that reaches `half` frames to each side, apart from a constant factor.
fn gain_of_sinc(cutoff: f64, half: f64, frequency: f64) -> f64 {
    let term = |share: f64| {
        let angle = TAU * share * half;
        window(BETA, share) * (angle * cutoff).sin() / angle * (angle * frequency).cos()
    };
    midpoints().map(term).sum()
}

/// The gain of [`cubic`], at a frequency in cycles for each of its samples.
fn gain_of_cubic(frequency: f64) -> f64 {
    let term = |fraction: f64| {
        let from_middle = fraction - 0.5;
        let [bend, inner, outer] = [BEND, INNER_SLOPE, OUTER_SLOPE].map(|[constant, factor]| {
            f64::from(constant) + f64::from(factor) * from_middle.powi(2)
        });
        let wave = |distance: f64| (TAU * frequency * (distance - from_middle)).cos();
        (1.0 - bend + inner * from_middle) * wave(0.5) + (bend + outer * from_middle) * wave(1.5)
    };
    2.0 * midpoints().map(term).sum::<f64>() / midpoints().len() as f64
}

impl<const HALF: usize> Filter<HALF> {
    /// Followed by [`cubic`], it has the response of a windowed sinc of its own length. The cutoff is in cycles for
    /// each frame.
    fn new(cutoff: f64, oversampling: f64) -> Self {
        let stop_band = cutoff + TRANSITION / HALF as f64;
        let gain = |at| gain_of_sinc(cutoff, HALF as f64, at) / gain_of_cubic(at / oversampling);
        let gains =
            Vec::from_iter(midpoints().map(|share| share * stop_band).map(|at| (at, gain(at))));
        let [on_frame, between] = [0.0, 0.5].map(|first| {
            let mut taps: [f64; HALF] = std::array::from_fn(|index| {
                gains
                    .iter()
                    .map(|(at, gain)| (TAU * at * (first + index as f64)).cos() * gain)
                    .sum()
            });
            taps[HALF - 1] *= LAST_TAP_SHARE;
            let sum = 2.0 * taps.iter().sum::<f64>() - if first == 0.0 { taps[0] } else { 0.0 };
            taps.map(|tap| (tap / (sum * gain_of_cubic(0.0))) as f32)
        });
        Self { on_frame, between }
    }

    /// Fills `out` from this frame of a copy onwards. With `DOUBLES`, each frame gives two samples.
    #[inline(always)]
    pub fn apply<S: Simd, const DOUBLES: bool>(
        &self,
        simd: S,
        (copy, room): (Storage, &mut [Chunk]),
        frame: usize,
        out: &mut [Chunk],
    ) {
        let chunks = (out.len() >> usize::from(DOUBLES)) + (2 * HALF - 1).div_ceil(LANES);
        let (Self { on_frame, between }, frames) =
            (*self, copy.window(simd, frame + 1 - HALF, chunks, room));
        for (index, out) in out.chunks_exact_mut(1 + usize::from(DOUBLES)).enumerate() {
            let near = &frames[index * LANES..][..2 * HALF - 1 + LANES];
            let middle = Floats::from_slice(simd, &near[HALF - 1..][..LANES]);
            let mut later = Floats::from_slice(simd, &near[HALF..][..LANES]);
            let mut sums = [middle * on_frame[0], (middle + later) * between[0]];
            for tap in 1..HALF {
                let earlier = Floats::from_slice(simd, &near[HALF - 1 - tap..][..LANES]);
                sums[0] = (earlier + later).mul_add(on_frame[tap], sums[0]);
                later = Floats::from_slice(simd, &near[HALF + tap..][..LANES]);
                sums[1] = (earlier + later).mul_add(between[tap], sums[1]);
            }
            if const { DOUBLES } {
                let (first, second) = sums[0].interleave(sums[1]);
                first.store_array(&mut out[0]);
                second.store_array(&mut out[1]);
            } else {
                sums[0].store_array(&mut out[0]);
            }
        }
    }
}

/// Twice the signal near the middle of four samples, less some treble.
#[inline(always)]
pub fn cubic<S: Simd>([a, b, c, d]: [Floats<S>; 4], from_middle: Floats<S>) -> Floats<S> {
    let (square, inner) = (from_middle * from_middle, b + c);
    let even = (a + d - inner).mul_add(square.mul_add(BEND[1], BEND[0]), inner);
    let outer = (d - a) * square.mul_add(OUTER_SLOPE[1], OUTER_SLOPE[0]);
    let odd = (c - b).mul_add(square.mul_add(INNER_SLOPE[1], INNER_SLOPE[0]), outer);
    odd.mul_add(from_middle, even)
}
