//! Plays a recording at any speed, band-limited, at a cost that does not grow with the speed.
//!
//! A recording is kept at its own rate and at each half of that. A voice reads the copy whose rate
//! is nearest to its need through a short windowed sinc, which is narrowed for what is left over.

use super::transpose::{Quad, to_lanes};
use super::vector::*;
use super::{Chunk, LANES};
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

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Taps<const N: usize>([[f32; 8]; N]);

struct Kernels {
    wide: Box<[Taps<2>]>,
    narrow: [Box<[Taps<3>]>; 2],
    halving: [f32; HALVING_TAPS],
}

/// The speeds up to which the wide and the two narrow kernels serve.
const LIMITS: [f64; 3] = [1.125, 1.35, 1.7];

static KERNELS: LazyLock<Kernels> = LazyLock::new(|| Kernels {
    wide: phases(0.46),
    narrow: [phases(0.335), phases(0.25)],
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
        low_pass(cutoff, 6.2, fraction, row.0.as_flattened_mut());
    }
    rows.into()
}

/// One channel of a recording.
pub struct Wave {
    /// Each at half the rate of the one before, with `PAD` frames before its frame 0 and after its last.
    copies: Vec<Box<[f32]>>,
}

/// A stretch of output, and how loud a wave is to be in it.
pub struct Run {
    pub frames: usize,
    pub position: i64,
    /// Below 0 for backwards.
    pub step: i64,
    pub level: f32,
    /// What each frame adds to the level.
    pub slope: f32,
}

fn halved(padded: &[f32]) -> Box<[f32]> {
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
            copies.push(halved(last));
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
        let Kernels { wide, narrow, .. } = &*KERNELS;
        let narrow = &narrow[usize::from(speed > LIMITS[1])];
        let (mut position, mut outputs) = (run.position, outputs);
        for done in (0..run.frames).step_by(LANES) {
            let count = (run.frames - done).min(LANES);
            let sound = if run.step == ONE && position as u32 == 0 {
                let samples = copy[(position >> FRACTION_BITS) as usize..].first_chunk();
                load(simd, samples.unwrap_or(&[0.0; LANES]))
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

/// The wave at sixteen successive positions.
#[inline(always)]
fn read<S: Simd, const N: usize>(
    simd: S,
    copy: &[f32],
    kernel: &[Taps<N>],
    position: i64,
    step: i64,
) -> Floats<S> {
    const SHORT_BITS: u32 = 24;
    let base = position.min(position + step * (LANES as i64 - 1)) >> FRACTION_BITS;
    let frames = copy
        .get((base as usize).wrapping_sub(4 * N - 1)..)
        .and_then(<[f32]>::first_chunk::<{ SPAN + MAX_TAPS }>);
    let (Some(frames), Some(kernel)) = (frames, kernel.first_chunk::<{ 1 << PHASE_BITS }>()) else {
        return splat(simd, 0.0);
    };
    // Short offsets that are masked into range need no check of bounds.
    let short = |position: i64| (position >> (FRACTION_BITS - SHORT_BITS)) as u32;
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
