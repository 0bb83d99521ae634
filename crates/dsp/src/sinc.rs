//! Plays a recording at any speed, band-limited, at a cost that does not grow with the speed.
//!
//! A recording is kept at its own rate and at each half of that. A voice reads the copy whose rate
//! is nearest to its need through a short windowed sinc, which is narrowed for what is left over.
//!
//! On AVX-512 the taps are polynomials, and elsewhere a table. The two agree to -62 dB.

use crate::transpose::{Quad, to_lanes};
use crate::vector::*;
use crate::{Chunk, LANES};
use fearless_simd::f32x8;
use std::f64::consts::PI;
use std::sync::LazyLock;

/// Positions are in frames of the recording, with this many bits of fraction.
pub const FRACTION_BITS: u32 = 32;
pub const ONE: i64 = 1 << FRACTION_BITS;
const OCTAVES: usize = 6;
/// How far a copy can be heard beyond its ends, in its own frames, since filters ring.
const REACH: i64 = 64;
/// The frames that one vector of output may start from. What is too fast for that is silent.
const SPAN: usize = 64;
const MAX_TAPS: usize = 24;
const PAD: usize = REACH as usize + SPAN + MAX_TAPS;
/// With 512 phases, reading at the nearest makes no tone above -62 dB.
const PHASE_BITS: u32 = 9;
const HALVING_TAPS: usize = 96;
/// The bits of fraction in a position within one vector.
const SHORT_BITS: u32 = 24;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Taps<const N: usize>([[f32; 8]; N]);

/// How one tap changes with the fraction, counted from a half: the even powers of a polynomial of degree 5,
/// then the odd ones. The tap that mirrors it has the same, with the odd ones negated.
type Curve = [[f32; 3]; 2];

struct Kernels {
    wide: Box<[Taps<2>]>,
    narrow: [Box<[Taps<3>]>; 2],
    wide_curves: [Curve; 8],
    narrow_curves: [[Curve; 12]; 2],
    halving: [f32; HALVING_TAPS],
}

/// The speeds up to which the wide and the two narrow kernels serve.
const LIMITS: [f64; 3] = [1.125, 1.35, 1.7];
const CUTOFFS: [f64; 3] = [0.46, 0.335, 0.25];
const BETA: f64 = 6.2;

static KERNELS: LazyLock<Kernels> = LazyLock::new(|| Kernels {
    wide: phases(CUTOFFS[0]),
    narrow: [phases(CUTOFFS[1]), phases(CUTOFFS[2])],
    wide_curves: curves(CUTOFFS[0]),
    narrow_curves: [curves(CUTOFFS[1]), curves(CUTOFFS[2])],
    halving: low_pass(0.2, 7.5, 0.0, &mut [0.0; HALVING_TAPS]).try_into().unwrap_or([0.0; _]),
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

/// A Kaiser-windowed sinc whose middle lies `fraction` after the last tap of the first half.
fn low_pass(cutoff: f64, beta: f64, fraction: f64, taps: &mut [f32]) -> &[f32] {
    let half = taps.len() as f64 / 2.0;
    for (index, tap) in taps.iter_mut().enumerate() {
        let x = index as f64 - (half - 1.0) - fraction;
        let sinc = if x == 0.0 { 2.0 * cutoff } else { (2.0 * PI * cutoff * x).sin() / (PI * x) };
        *tap = (sinc * bessel(beta * (1.0 - (x / half).powi(2)).max(0.0).sqrt())) as f32;
    }
    let sum: f32 = taps.iter().sum();
    taps.iter_mut().for_each(|tap| *tap /= sum);
    taps
}

fn phases<const N: usize>(cutoff: f64) -> Box<[Taps<N>]> {
    let mut rows = vec![Taps([[0.0; 8]; N]); 1 << PHASE_BITS];
    for (phase, row) in rows.iter_mut().enumerate() {
        let fraction = (phase as f64 + 0.5) / f64::from(1 << PHASE_BITS);
        low_pass(cutoff, BETA, fraction, row.0.as_flattened_mut());
    }
    rows.into()
}

/// Fitted at Chebyshev's points, for the first half of the taps.
fn curves<const HALF: usize>(cutoff: f64) -> [Curve; HALF] {
    let points = [1.0, 3.0, 5.0].map(|odd: f64| 0.5 * (PI * odd / 12.0).cos());
    let rows =
        points.map(|point| low_pass(cutoff, BETA, 0.5 + point, &mut vec![0.0; 2 * HALF]).to_vec());
    let parabola = |[a, b, c]: [f64; 3]| {
        let [u, v, w] = points.map(|point| point * point);
        let slope = (b - a) / (v - u);
        let bend = ((c - b) / (w - v) - slope) / (w - u);
        [a - u * (slope - bend * v), slope - bend * (u + v), bend].map(|term| term as f32)
    };
    std::array::from_fn(|tap| {
        let pair = |at: usize| [tap, 2 * HALF - 1 - tap].map(|tap| f64::from(rows[at][tap]) / 2.0);
        let (even, odd) =
            (|at| pair(at)[0] + pair(at)[1], |at: usize| (pair(at)[0] - pair(at)[1]) / points[at]);
        [parabola([0, 1, 2].map(even)), parabola([0, 1, 2].map(odd))]
    })
}

/// One channel of a recording.
pub struct Wave {
    /// Each at half the rate of the one before, with `PAD` frames before its frame 0 and after its last.
    copies: Vec<Box<[f32]>>,
}

/// A run of output frames, and how loud a wave is to be in it.
pub struct Run {
    pub frames: usize,
    pub position: i64,
    /// Below 0 for backwards.
    pub step: i64,
    pub level: f32,
    /// What each frame adds to the level.
    pub slope: f32,
}

/// Low-pass filters a padded copy, and halves its rate.
fn decimate(padded: &[f32]) -> Box<[f32]> {
    let margin = [0.0; PAD + HALVING_TAPS];
    let source = [&margin, padded, &margin].concat();
    let frames = (padded.len() - 2 * PAD).div_ceil(2) + 2 * PAD;
    let windows = source[HALVING_TAPS / 2 + 1..].windows(HALVING_TAPS).step_by(2).take(frames);
    let taps = KERNELS.halving.as_chunks::<LANES>().0;
    let filter = |window: &[f32]| {
        let mut sums = [0.0; LANES];
        for (samples, taps) in window.as_chunks::<LANES>().0.iter().zip(taps) {
            (0..LANES).for_each(|lane| sums[lane] += samples[lane] * taps[lane]);
        }
        sums.iter().sum()
    };
    windows.map(filter).collect()
}

impl Wave {
    pub fn new(samples: impl Iterator<Item = f32>) -> Self {
        let first: Box<[f32]> = [0.0; PAD].into_iter().chain(samples).chain([0.0; PAD]).collect();
        let mut copies = vec![first];
        while let Some(last) = copies.last().filter(|last| last.len() >= 2 * PAD + 8)
            && copies.len() <= OCTAVES
        {
            copies.push(decimate(last));
        }
        LazyLock::force(&KERNELS);
        Self { copies }
    }

    pub fn frames(&self) -> usize {
        self.copies[0].len() - 2 * PAD
    }

    fn octave(&self, step: i64) -> usize {
        let speed = step.unsigned_abs() / (LIMITS[2] * ONE as f64) as u64;
        ((u64::BITS - speed.leading_zeros()) as usize).min(self.copies.len() - 1)
    }

    /// How far beyond its ends it sounds at this speed, as a position.
    pub fn reach(&self, step: i64) -> i64 {
        REACH << (FRACTION_BITS as usize + self.octave(step))
    }

    /// Adds the wave to each output at its gain. Outputs need `LANES` frames to spare at their ends.
    #[inline(always)]
    pub fn add<S: Simd, const N: usize>(
        &self,
        simd: S,
        run: &Run,
        outputs: [(&mut [f32], f32); N],
    ) {
        let (octave, reach) = (self.octave(run.step), self.reach(run.step));
        let (low, high) = (-reach, ((self.frames() as i64) << FRACTION_BITS) + reach);
        let (entry, exit) = if run.step > 0 {
            (low - run.position, high - run.position)
        } else {
            (run.position - high, run.position - low)
        };
        let frames_to = |distance: i64| match run.step.unsigned_abs().max(1) {
            _ if distance <= 0 => 0,
            speed if distance as u64 >= speed * run.frames as u64 => run.frames,
            speed => (distance as u64).div_ceil(speed) as usize,
        };
        let (first, end) = (frames_to(entry), frames_to(exit));
        let run = Run {
            frames: end - first,
            position: ((run.position + run.step * first as i64) >> octave)
                + ((PAD as i64) << FRACTION_BITS),
            step: run.step >> octave,
            level: run.level + run.slope * first as f32,
            slope: run.slope,
        };
        let (copy, speed) = (&self.copies[octave], run.step.abs() as f64 / ONE as f64);
        if speed >= (SPAN / LANES) as f64 {
            return;
        }
        let (Kernels { wide, narrow, wide_curves, narrow_curves, .. }, which) =
            (&*KERNELS, usize::from(speed > LIMITS[1]));
        let (narrow, narrow_curves) = (&narrow[which], &narrow_curves[which]);
        let (mut position, mut outputs) = (run.position, outputs);
        for done in (0..run.frames).step_by(LANES) {
            let count = (run.frames - done).min(LANES);
            let sound = if run.step == ONE && position as u32 == 0 {
                let samples = copy[(position >> FRACTION_BITS) as usize..].first_chunk();
                load(simd, samples.unwrap_or(&[0.0; LANES]))
            } else if const { fits_one_register::<S>() } && speed <= LIMITS[0] {
                read_by_curves(simd, copy, wide_curves, position, run.step)
            } else if const { fits_one_register::<S>() } && speed <= LIMITS[2] {
                read_by_curves(simd, copy, narrow_curves, position, run.step)
            } else if speed <= LIMITS[0] {
                read(simd, copy, wide, position, run.step)
            } else {
                read(simd, copy, narrow, position, run.step)
            };
            position += run.step * LANES as i64;
            let steps = load(simd, &STEPS);
            let sound = sound * ((steps + done as f32) * run.slope + run.level);
            let sound = steps.simd_lt(count as f32).select(sound, splat(simd, 0.0));
            for (output, gain) in &mut outputs {
                if let Some(chunk) = output[first + done..].first_chunk_mut::<LANES>() {
                    sound.mul_add(*gain, load(simd, chunk as &Chunk)).store_array(chunk);
                }
            }
        }
    }
}

/// The wave, by table, at sixteen successive positions.
#[inline(always)]
fn read<S: Simd, const N: usize>(
    simd: S,
    copy: &[f32],
    kernel: &[Taps<N>],
    position: i64,
    step: i64,
) -> Floats<S> {
    let base = position.min(position + step * (LANES as i64 - 1)) >> FRACTION_BITS;
    let frames = copy
        .get((base as usize).wrapping_sub(4 * N - 1)..)
        .and_then(<[f32]>::first_chunk::<{ SPAN + MAX_TAPS }>);
    let (Some(frames), Some(kernel)) = (frames, kernel.first_chunk::<{ 1 << PHASE_BITS }>()) else {
        return splat(simd, 0.0);
    };
    // Short offsets that are masked into range need no check of bounds.
    let (mut offset, step) = (short(position - (base << FRACTION_BITS)), short(step + 255));
    let mut sums = [Quad::default(); LANES];
    for sum in &mut sums {
        let window = frames[(offset >> SHORT_BITS) as usize % SPAN..][..8 * N].as_chunks::<8>().0;
        let taps = &kernel[(offset >> (SHORT_BITS - PHASE_BITS)) as usize % (1 << PHASE_BITS)].0;
        let mut products =
            f32x8::load_array_ref(simd, &window[0]) * f32x8::load_array_ref(simd, &taps[0]);
        for part in 1..N {
            let samples = f32x8::load_array_ref(simd, &window[part]);
            products = samples.mul_add(f32x8::load_array_ref(simd, &taps[part]), products);
        }
        let (low, high) = products.split();
        (low + high).store_array(sum);
        offset = offset.wrapping_add(step);
    }
    let [a, b, c, d] = to_lanes(simd, sums.each_ref());
    (a + b) + (c + d)
}

#[inline(always)]
fn short(position: i64) -> u32 {
    (position >> (FRACTION_BITS - SHORT_BITS)) as u32
}

/// The same as [`read`] with each position in a lane, and no table to miss the cache.
#[inline(always)]
fn read_by_curves<S: Simd, const HALF: usize>(
    simd: S,
    copy: &[f32],
    curves: &[Curve; HALF],
    position: i64,
    step: i64,
) -> Floats<S> {
    let (base, zero) =
        (position.min(position + step * (LANES as i64 - 1)) >> FRACTION_BITS, splat(simd, 0.0));
    let frames = copy.get((base as usize).wrapping_sub(HALF - 1)..);
    let Some(frames) = frames.and_then(<[f32]>::first_chunk::<{ 2 * LANES + MAX_TAPS }>) else {
        return zero;
    };
    let offsets = Bits::load_array(simd, INDICES) * short(step + 255)
        + short(position - (base << FRACTION_BITS));
    // At the table's phases, so that every machine plays alike.
    let (phase_width, whole) = (1 << (SHORT_BITS - PHASE_BITS), offsets >> SHORT_BITS);
    let phases = (offsets & ((1 << SHORT_BITS) - phase_width)).cast_signed();
    let fractions = phases
        .to_float::<Floats<S>>()
        .mul_add(1.0 / (1 << SHORT_BITS) as f32, 0.5 / (1 << PHASE_BITS) as f32 - 0.5);
    let (indices, mut evens, mut odds) =
        ([whole, whole + 1, whole + 2, whole + 3], [zero; 3], [zero; 3]);
    // Four taps share each window.
    for (group, curves) in curves.as_chunks::<4>().0.iter().enumerate() {
        let early = &frames[4 * group..].as_chunks().0[0];
        let late = &frames[2 * HALF - 4 * (group + 1)..].as_chunks().0[0];
        for (tap, [even, odd]) in curves.iter().enumerate() {
            let (first, last) = (pick(early, indices[tap]), pick(late, indices[3 - tap]));
            for power in 0..3 {
                evens[power] = (first + last).mul_add(even[power], evens[power]);
                odds[power] = (first - last).mul_add(odd[power], odds[power]);
            }
        }
    }
    let mut sum = odds[2];
    for term in [evens[2], odds[1], evens[1], odds[0], evens[0]] {
        sum = sum.mul_add(fractions, term);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn the_curves_agree_with_the_tables() {
        let copy = Vec::from_iter((0..400).map(|frame| (frame as f32 * 0.4).sin()));
        for step in [0.31, 1.1, -1.3, 1.69].map(|speed| (speed * ONE as f64) as i64) {
            let (position, Kernels { wide, narrow, wide_curves, narrow_curves, .. }) =
                (200 * ONE + ONE / 7, &*KERNELS);
            let gaps = dispatch!(Level::new(), simd => [
                (read(simd, &copy, wide, position, step) - read_by_curves(simd, &copy, wide_curves, position, step)).to_array(),
                (read(simd, &copy, &narrow[1], position, step) - read_by_curves(simd, &copy, &narrow_curves[1], position, step)).to_array(),
            ]);
            assert!(gaps.as_flattened().iter().all(|gap| gap.abs() < 1e-4), "{gaps:?}");
        }
    }
}
