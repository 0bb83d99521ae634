//! Finds the peaks between samples, by oversampling four times.
//!
//! Meters disagree on sound near half the sample rate, so it takes the greater of two readings: that of a long filter,
//! which is near the truth, and that of a short one, as in the meters that follow ITU-R BS.1770.

use super::windowed_sinc::{window, windowed_sinc};
use crate::vector::*;
use crate::{BLOCK, LANES};

pub const MAX_REACH: usize = 32;
const METER_REACH: usize = 6;
const PHASES: [f64; 3] = [0.25, 0.5, 0.75];

/// What one call finds, for the stretch from each frame to the next.
pub struct Peaks {
    pub peaks: [f32; BLOCK],
    /// The level in the band that even the long filter misses.
    pub unresolved: [f32; BLOCK],
}

pub struct Detector {
    /// For each phase, and then for the band at half the sample rate.
    long: Vec<[f32; 4]>,
    short: Vec<[f32; 3]>,
    /// No peak, even with the unresolved level added, is more than this times the greatest sample.
    pub max_gain: f32,
}

fn distances(reach: usize) -> impl Iterator<Item = f64> + Clone {
    (0..2 * reach).map(move |tap| (tap + 1) as f64 - reach as f64)
}

#[inline(always)]
fn filter<S: Simd, const K: usize>(simd: S, taps: &[[f32; K]], samples: &[f32]) -> [Floats<S>; K] {
    let mut sums = [splat(simd, 0.0); K];
    for (weights, samples) in taps.iter().zip(samples.windows(LANES)) {
        let samples = Floats::from_slice(simd, samples);
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum = samples.mul_add(*weight, *sum);
        }
    }
    sums
}

/// The top of the parabola through three points, if the middle one is the furthest from zero.
#[inline(always)]
fn vertex<S: Simd>(before: Floats<S>, middle: Floats<S>, after: Floats<S>) -> Floats<S> {
    let (sign, size) = (splat(middle.simd, 1.0).copysign(middle), middle.abs());
    let (rise, fall) = (size - before * sign, size - after * sign);
    let excess = (rise - fall) * (rise - fall) / (rise + fall).mul_add(8.0, 1e-20);
    rise.min(fall).simd_ge(0.0).select(size + excess, size)
}

impl Detector {
    /// It looks this many frames ahead, and as many back.
    pub fn new(reach: usize) -> Self {
        let normalized = |weight: &dyn Fn(f64) -> f64, at: f64| {
            (weight(at) / distances(reach).map(weight).sum::<f64>()) as f32
        };
        let long = Vec::from_iter(distances(reach).map(|at| {
            let [a, b, c] =
                PHASES.map(|phase| normalized(&|at| windowed_sinc(at - phase, reach, 1), at));
            let low_pass = normalized(&|at| window((at - 0.5) / reach as f64, 2), at);
            [a, b, c, if at % 2.0 == 0.0 { low_pass } else { -low_pass }]
        }));
        let short_reach = METER_REACH.min(reach);
        let short = distances(short_reach)
            .map(|at| PHASES.map(|phase| windowed_sinc(at - phase, short_reach, 2) as f32));
        let max_gain = long.iter().map(|taps| taps[1].abs() + taps[3].abs()).sum();
        Self { long, short: short.collect(), max_gain }
    }

    pub fn reach(&self) -> usize {
        self.long.len() / 2
    }

    /// Raises `found` to the levels of one channel. Frame 0 is `samples[reach - 1]`, and the slice must reach as far as
    /// a whole block needs. `last` carries a point from one call to the next.
    #[inline(always)]
    pub fn detect<S: Simd>(
        &self,
        simd: S,
        samples: &[f32],
        frames: usize,
        last: &mut f32,
        found: &mut Peaks,
    ) {
        let (reach, mut last_phases) = (self.reach(), [*last; BLOCK + 1]);
        for start in (0..frames).step_by(LANES) {
            let (samples, lanes) = (&samples[start..], start..start + LANES);
            let [first, second, third, unresolved] = filter(simd, &self.long, samples);
            third.store_slice(&mut last_phases[start + 1..][..LANES]);
            let before = Floats::from_slice(simd, &last_phases[lanes.clone()]);
            let own = Floats::from_slice(simd, &samples[reach - 1..][..LANES]);
            let next = Floats::from_slice(simd, &samples[reach..][..LANES]);

            let mut peaks = Floats::from_slice(simd, &found.peaks[lanes.clone()]);
            for points in [before, own, first, second, third, next].windows(3) {
                peaks = peaks.max(vertex(points[0], points[1], points[2]));
            }
            for point in filter(simd, &self.short, &samples[reach - self.short.len() / 2..]) {
                peaks = peaks.max(point.abs());
            }
            peaks.store_slice(&mut found.peaks[lanes.clone()]);
            let levels = &mut found.unresolved[lanes];
            Floats::from_slice(simd, levels).max(unresolved.abs()).store_slice(levels);
        }
        *last = last_phases[frames];
    }
}
