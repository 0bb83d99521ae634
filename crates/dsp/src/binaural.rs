//! Binaural sound: each source is convolved with the responses of both ears for its direction.
//!
//! The convolution is by overlap-save in partitions of one block, so it adds no delay. Sources are summed as
//! spectra, and share the inverse transforms. A source takes the nearest direction that was measured, and crossfades
//! to the next. Mixing two responses for longer would comb, since their delays differ.

use crate::fft_planner::{FftDirection, FftPlanner};
use crate::fourier::{FftScratch, RealTransform};
use crate::vector::*;
use crate::{BLOCK, Chunk, dispatch};
use fearless_simd::Level;
use std::sync::Arc;

const CROSSFADE_BLOCKS: u32 = 12;
/// The cosine of the half degree by which a source must turn before its direction is looked up again.
const SAME_DIRECTION: f32 = 0.999_96;

/// Of length 1: to the right, up and forward.
pub type Direction = [f32; 3];
pub type Block = [f32; BLOCK];

/// The last bin is real, like the first, and lies in the first one's imaginary part.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Spectrum {
    real: [Chunk; GROUP],
    imaginary: [Chunk; GROUP],
}

struct Transforms {
    forward: RealTransform,
    inverse: RealTransform,
    scratch: FftScratch,
}

impl Transforms {
    fn new() -> Self {
        let (mut planner, mut scratch) = (FftPlanner::default(), FftScratch::default());
        let [forward, inverse] = [FftDirection::Forward, FftDirection::Inverse]
            .map(|direction| RealTransform::new(&mut planner, &mut scratch, 2 * BLOCK, direction));
        Self { forward, inverse, scratch }
    }

    #[inline(always)]
    fn analyse<S: Simd>(&mut self, simd: S, samples: &[Block; 2], spectrum: &mut Spectrum) {
        let (mut real, mut imaginary) = ([0.0; BLOCK + 1], [0.0; BLOCK + 1]);
        let parts = [&mut real[..], &mut imaginary];
        self.forward.forward(simd, &mut self.scratch, samples.as_flattened(), parts);
        imaginary[0] = real[BLOCK];
        spectrum.real.as_flattened_mut().copy_from_slice(&real[..BLOCK]);
        spectrum.imaginary.as_flattened_mut().copy_from_slice(&imaginary[..BLOCK]);
    }

    /// The later of the two blocks, which has not wrapped round.
    #[inline(always)]
    fn synthesise<S: Simd>(&mut self, simd: S, spectrum: &Spectrum) -> Block {
        let (mut real, mut imaginary) = ([0.0; BLOCK + 1], [0.0; BLOCK + 1]);
        real[..BLOCK].copy_from_slice(spectrum.real.as_flattened());
        imaginary[..BLOCK].copy_from_slice(spectrum.imaginary.as_flattened());
        real[BLOCK] = std::mem::take(&mut imaginary[0]);
        let (mut samples, parts) = ([[0.0; BLOCK]; 2], [&real[..], &imaginary]);
        self.inverse.inverse(simd, &mut self.scratch, parts, samples.as_flattened_mut());
        samples[1]
    }
}

/// The responses of a head, as spectra.
pub struct Hrtf {
    directions: Vec<Direction>,
    partitions: usize,
    /// The partitions of each direction in turn, for the left and the right ear.
    spectra: Vec<[Spectrum; 2]>,
    front: usize,
}

fn dot(a: Direction, b: Direction) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Hrtf {
    /// Takes at least one direction, each with the responses of the left and the right ear.
    pub fn new(level: Level, responses: &[(Direction, [Vec<f32>; 2])]) -> Self {
        let lengths = responses.iter().flat_map(|(_, ears)| ears).map(Vec::len);
        let partitions = lengths.max().unwrap_or(0).div_ceil(BLOCK).max(1);
        let mut spectra = vec![[Spectrum::default(); 2]; responses.len() * partitions];
        let mut transforms = Transforms::new();
        for ((_, ears), spectra) in responses.iter().zip(spectra.chunks_mut(partitions)) {
            for (ear, response) in ears.iter().enumerate() {
                for (taps, spectra) in response.chunks(BLOCK).zip(&mut *spectra) {
                    let mut padded = [[0.0; BLOCK]; 2];
                    // The transforms leave a factor of their length.
                    let scaled = taps.iter().map(|tap| tap / (2 * BLOCK) as f32);
                    padded[0].iter_mut().zip(scaled).for_each(|(to, tap)| *to = tap);
                    dispatch!(level, simd => transforms.analyse(simd, &padded, &mut spectra[ear]));
                }
            }
        }
        let directions = responses.iter().map(|(direction, _)| *direction).collect();
        let hrtf = Self { directions, partitions, spectra, front: 0 };
        Self { front: hrtf.nearest([0.0, 0.0, 1.0]), ..hrtf }
    }

    fn nearest(&self, direction: Direction) -> usize {
        let (mut nearest, mut greatest) = (0, f32::MIN);
        for (index, measured) in self.directions.iter().enumerate() {
            let cosine = dot(*measured, direction);
            if cosine > greatest {
                (nearest, greatest) = (index, cosine);
            }
        }
        nearest
    }
}

/// What is kept of one sound from block to block.
pub struct Source {
    samples: [Block; 2],
    /// A ring, in which older spectra follow the newest.
    history: Box<[Spectrum]>,
    newest: usize,
    /// Blocks until its last sound has left the history.
    ringing: usize,
    turn: Option<Turn>,
}

/// A crossfade between two of the measured directions.
#[derive(Clone, Copy)]
struct Turn {
    from: usize,
    to: usize,
    blocks_left: u32,
    looked_up: Direction,
}

impl Source {
    pub fn new(hrtf: &Hrtf) -> Self {
        let history = vec![Spectrum::default(); hrtf.partitions].into();
        Self { samples: [[0.0; BLOCK]; 2], history, newest: 0, ringing: 0, turn: None }
    }

    pub fn is_ringing(&self) -> bool {
        self.ringing > 0
    }

    pub fn clear(&mut self) {
        if self.is_ringing() {
            self.history.fill(Spectrum::default());
        }
        (self.samples, self.ringing, self.turn) = ([[0.0; BLOCK]; 2], 0, None);
    }

    /// Takes over the sound of a source whose responses are as long. It finds its direction anew.
    pub fn copy_from(&mut self, other: &Self) {
        if self.history.len() == other.history.len() {
            self.history.copy_from_slice(&other.history);
            (self.samples, self.newest, self.ringing) =
                (other.samples, other.newest, other.ringing);
        }
    }

    fn turn_to(&mut self, hrtf: &Hrtf, direction: Direction) -> Turn {
        let turn = match self.turn {
            Some(turn) if turn.blocks_left > 1 => {
                Turn { blocks_left: turn.blocks_left - 1, ..turn }
            }
            Some(turn) if dot(turn.looked_up, direction) > SAME_DIRECTION => {
                Turn { blocks_left: 0, ..turn }
            }
            former => {
                let to = hrtf.nearest(direction);
                let from = former.map_or(to, |turn| turn.to);
                let blocks_left = if from == to { 0 } else { CROSSFADE_BLOCKS };
                Turn { from, to, blocks_left, looked_up: direction }
            }
        };
        *self.turn.insert(turn)
    }
}

/// Sums the sources of a block.
pub struct BinauralMixer {
    level: Level,
    hrtf: Arc<Hrtf>,
    transforms: Transforms,
    /// With the weights that the responses have at the block's start, and at its end. Each has both ears.
    sums: Box<[[Spectrum; 2]; 2]>,
}

impl BinauralMixer {
    pub fn new(level: Level, hrtf: Arc<Hrtf>) -> Self {
        Self { level, hrtf, transforms: Transforms::new(), sums: Box::default() }
    }

    /// Tells its responses from all others that are in use.
    pub fn head(&self) -> usize {
        Arc::as_ptr(&self.hrtf).addr()
    }

    pub fn new_source(&self) -> Source {
        Source::new(&self.hrtf)
    }

    /// `focus`, at the block's start and end, is the share of the sound that comes from its direction. The rest
    /// comes from the front.
    pub fn add(
        &mut self,
        source: &mut Source,
        block: &Block,
        direction: Direction,
        focus: [f32; 2],
    ) {
        let hrtf = &*self.hrtf;
        if block.iter().any(|sample| *sample != 0.0) {
            source.ringing = hrtf.partitions + 2;
        }
        if !source.is_ringing() {
            return source.turn = None;
        }
        source.ringing -= 1;
        source.samples = [source.samples[1], *block];
        source.newest = source.newest.checked_sub(1).unwrap_or(hrtf.partitions - 1);
        let Turn { from, to, blocks_left, .. } = source.turn_to(hrtf, direction);
        let old = [blocks_left, blocks_left.saturating_sub(1)]
            .map(|left| left as f32 / CROSSFADE_BLOCKS as f32);
        let terms = [
            (to, [0, 1].map(|end| focus[end] * (1.0 - old[end]))),
            (from, [0, 1].map(|end| focus[end] * old[end])),
            (hrtf.front, focus.map(|focus| 1.0 - focus)),
        ];
        dispatch!(self.level, simd => {
            self.transforms.analyse(simd, &source.samples, &mut source.history[source.newest]);
            for (index, weights) in terms {
                if weights != [0.0; 2] {
                    let responses = &hrtf.spectra[index * hrtf.partitions..][..hrtf.partitions];
                    convolve(simd, source, responses, weights, &mut self.sums);
                }
            }
        });
    }

    /// Writes the left and the right ear, and starts the next block.
    pub fn finish(&mut self, ears: &mut [Block]) {
        dispatch!(self.level, simd => {
            for (ear, out) in ears.iter_mut().enumerate().take(2) {
                let start = self.transforms.synthesise(simd, &self.sums[0][ear]);
                let end = self.transforms.synthesise(simd, &self.sums[1][ear]);
                for frame in 0..BLOCK {
                    let share = (frame + 1) as f32 / BLOCK as f32;
                    out[frame] = start[frame] + (end[frame] - start[frame]) * share;
                }
            }
        });
        *self.sums = Default::default();
    }
}

#[inline(always)]
fn convolve<S: Simd>(
    simd: S,
    source: &Source,
    responses: &[[Spectrum; 2]],
    weights: [f32; 2],
    sums: &mut [[Spectrum; 2]; 2],
) {
    let (oldest, newest) = source.history.split_at(source.newest);
    let (early, late) = responses.split_at(newest.len());
    for ear in 0..2 {
        for chunk in 0..GROUP {
            // The four products are summed apart, so that no step waits for another.
            let mut products = [splat(simd, 0.0); 4];
            for (inputs, responses) in [(newest, early), (oldest, late)] {
                for (input, response) in inputs.iter().zip(responses) {
                    let [a, b] =
                        [load(simd, &input.real[chunk]), load(simd, &input.imaginary[chunk])];
                    let c = load(simd, &response[ear].real[chunk]);
                    let d = load(simd, &response[ear].imaginary[chunk]);
                    products = [
                        a.mul_add(c, products[0]),
                        b.mul_add(d, products[1]),
                        a.mul_add(d, products[2]),
                        b.mul_add(c, products[3]),
                    ];
                }
            }
            let (mut real, mut imaginary) = (products[0] - products[1], products[2] + products[3]);
            if chunk == 0 {
                let is_first = load(simd, &STEPS).simd_lt(1.0);
                real = is_first.select(products[0], real);
                imaginary = is_first.select(products[1], imaginary);
            }
            for (sums, weight) in sums.iter_mut().zip(weights) {
                let sum = &mut sums[ear];
                for (part, sum) in
                    [(real, &mut sum.real[chunk]), (imaginary, &mut sum.imaginary[chunk])]
                {
                    part.mul_add(weight, load(simd, sum)).store_array(sum);
                }
            }
        }
    }
}
