//! Adds mono blocks to the outputs, each by its placement.

use super::layout::{Layout, MAX_CHANNELS};
use super::placement::Placement;
use crate::arguments::Flags;
use santoor_dsp::binaural::{BinauralMixer, Block, Direction, Source};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, flush};
use santoor_files::sofa;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PrepareContext};
use std::f32::consts::TAU;
use std::ops::Range;

/// The time constant by which gains follow a jump.
const SMOOTHING_MS: f32 = 8.0;
/// Full occlusion leaves this gain, behind two poles at this frequency.
const OCCLUDED_GAIN: f32 = 0.25;
const OCCLUDED_HZ: f32 = 1000.0;

/// A block of zeros, and then a ramp up to 1 over a block.
const SHARES: [f32; 2 * BLOCK] = {
    let (mut shares, mut frame) = ([0.0; 2 * BLOCK], 0);
    while frame < BLOCK {
        shares[BLOCK + frame] = frame as f32 / BLOCK as f32;
        frame += 1;
    }
    shares
};

pub fn occlusion_gain(occlusion: f32) -> f32 {
    1.0 + (OCCLUDED_GAIN - 1.0) * occlusion
}

/// One for each channel, and then the send's. For headphones, the first two are the level and the focus.
type Gains = [f32; MAX_CHANNELS + 1];

#[derive(Clone, Copy, Default)]
struct OcclusionFilter {
    /// Those at the start and the end of the next block. It lags by one, so as never to come before its message.
    coefficients: [f32; 2],
    poles: [f32; 2],
}

impl OcclusionFilter {
    #[inline(always)]
    fn process(&mut self, block: &mut Block, next: f32) {
        let [start, end] = self.coefficients;
        self.coefficients = [end, next];
        if [start, end] == [1.0; 2] {
            return self.poles = [block[BLOCK - 1]; 2];
        }
        let ([mut first, mut second], step) = (self.poles, (end - start) / BLOCK as f32);
        for (frame, sample) in block.iter_mut().enumerate() {
            let coefficient = start + step * frame as f32;
            first = first * (1.0 - coefficient) + *sample * coefficient;
            second = second * (1.0 - coefficient) + first * coefficient;
            *sample = second;
        }
        self.poles = [flush(first), flush(second)];
    }
}

/// What is kept of one sound from block to block.
#[derive(Default)]
pub struct Panner {
    /// `None` until its first block, which takes them with no smoothing.
    gains: Option<Gains>,
    targets: Gains,
    /// That of the last placement, and the one that is heard. A jump in the middle of a block turns it in the next.
    directions: [Direction; 2],
    filter: OcclusionFilter,
    ears: Option<Source>,
}

impl Panner {
    pub fn is_new(&self) -> bool {
        self.gains.is_none()
    }

    pub fn is_ringing(&self) -> bool {
        self.ears.as_ref().is_some_and(Source::is_ringing)
    }

    pub fn clear(&mut self) {
        (self.gains, self.filter) = Default::default();
        self.ears.iter_mut().for_each(Source::clear);
    }

    /// Goes on with the sound of another, as far as their layouts allow.
    pub fn copy_from(&mut self, other: &Self, is_same_layout: bool) {
        self.clear();
        if is_same_layout {
            (self.gains, self.targets) = (other.gains, other.targets);
            (self.directions, self.filter) = (other.directions, other.filter);
            self.ears.iter_mut().zip(&other.ears).for_each(|(own, other)| own.copy_from(other));
        }
    }
}

/// One block of a box's channels and its send.
pub struct Outputs {
    pub layout: Layout,
    pub rate: f32,
    blocks: Box<[Block]>,
    binaural: Option<BinauralMixer>,
    /// The share of the way to their targets that gains go in a block.
    smoothing: f32,
    /// The logarithm of the filter's coefficient at full occlusion.
    occluded: f32,
    is_silent: bool,
}

impl State for Outputs {
    fn digest(&self, hasher: &mut rustc_hash::FxHasher) {
        std::hash::Hash::hash(
            &(self.layout, self.binaural.as_ref().map(BinauralMixer::head)),
            hasher,
        );
    }
}

impl Outputs {
    /// Takes `-layout` and `-sofa`. A file that cannot be read is reported, and the built-in head takes its place.
    pub fn new(cx: &NodeContext, flags: &mut Flags) -> Result<Self, String> {
        let (name, file) = (flags.name("-layout")?, flags.name("-sofa")?);
        let layout = match Layout::NAMED.iter().find(|(known, _)| Symbol::of(known) == name) {
            None if name != Symbol::EMPTY => {
                Err("write `-layout` with stereo, binaural, quad, 5.1 or 7.1")?
            }
            None if file == Symbol::EMPTY => Layout::Stereo,
            Some((_, layout)) if file == Symbol::EMPTY => *layout,
            None | Some((_, Layout::Binaural)) => Layout::Binaural,
            Some(_) => Err("`-sofa` goes only with `-layout binaural`")?,
        };
        let binaural = (layout == Layout::Binaural).then(|| load_head(cx, file)).transpose()?;
        let blocks = vec![[0.0; BLOCK]; layout.channels() + 1].into();
        let mut outputs = Self {
            layout,
            rate: 0.0,
            blocks,
            binaural,
            smoothing: 0.0,
            occluded: 0.0,
            is_silent: true,
        };
        outputs.set_rate(cx.world.rate());
        Ok(outputs)
    }

    fn set_rate(&mut self, rate: f32) {
        self.rate = rate;
        self.smoothing = 1.0 - (-1000.0 * BLOCK as f32 / (SMOOTHING_MS * rate)).exp();
        self.occluded = (1.0 - (-TAU * OCCLUDED_HZ / rate).exp()).ln();
    }

    pub fn prepare(&mut self, cx: &PrepareContext) {
        if cx.format.rate != self.rate {
            self.set_rate(cx.format.rate);
            if self.binaural.is_some() && self.rate != cx.world.rate() {
                cx.warn("binaural sound is right only at the engine's rate; move the box out of its [block~]");
            }
        }
    }

    pub fn new_panner(&self) -> Panner {
        Panner { ears: self.binaural.as_ref().map(BinauralMixer::new_source), ..Panner::default() }
    }

    pub fn begin_block(&mut self) {
        if !std::mem::replace(&mut self.is_silent, true) {
            self.blocks.fill([0.0; BLOCK]);
        }
    }

    /// Sets what a sound's gains move towards.
    #[inline(always)]
    pub fn aim(&self, panner: &mut Panner, placement: &Placement) {
        let Placement { gain, direction, focus, send, .. } = *placement;
        let mut targets = Gains::default();
        if self.binaural.is_some() {
            (targets[0], targets[1]) = (gain, focus);
        } else {
            let gains = self.layout.gains(direction, focus);
            targets.iter_mut().zip(gains).for_each(|(target, share)| *target = gain * share);
        }
        targets[self.blocks.len() - 1] = gain * send;
        (panner.targets, panner.directions[0]) = (targets, direction);
    }

    /// The gains start to move at the frame `onset`. It must be inlined into the caller's `dispatch!`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        panner: &mut Panner,
        block: &mut Block,
        occlusion: f32,
        onset: usize,
    ) {
        let (targets, send) = (panner.targets, self.blocks.len() - 1);
        let coefficient = if occlusion == 0.0 { 1.0 } else { (self.occluded * occlusion).exp() };
        if panner.gains.is_none() || onset == 0 {
            panner.directions[1] = panner.directions[0];
        }
        let starts = panner.gains.unwrap_or_else(|| {
            panner.filter.coefficients = [coefficient; 2];
            targets
        });
        panner.filter.process(block, coefficient);
        let (mut shares, mut sound, mut ends) =
            ([splat(simd, 0.0); GROUP], [splat(simd, 0.0); GROUP], targets);
        for chunk in 0..GROUP {
            shares[chunk] = load(simd, &SHARES[BLOCK - onset..].as_chunks().0[chunk]);
            sound[chunk] = load(simd, &block.as_chunks().0[chunk]);
        }
        let smoothing = self.smoothing * (BLOCK - onset) as f32 / BLOCK as f32;
        for (index, sum) in self.blocks.iter_mut().enumerate() {
            let (start, way) = (starts[index], targets[index] - starts[index]);
            if way.abs() > 1e-6 {
                ends[index] = start + way * smoothing;
            }
            if (self.binaural.is_none() || index == send) && (start != 0.0 || way != 0.0) {
                for chunk in 0..GROUP {
                    let gains = shares[chunk].mul_add(way * self.smoothing, start);
                    let sum = &mut sum.as_chunks_mut().0[chunk];
                    sound[chunk].mul_add(gains, load(simd, sum)).store_array(sum);
                }
            }
        }
        if let (Some(mixer), Some(ears)) = (&mut self.binaural, &mut panner.ears) {
            let step = (targets[0] - starts[0]) * self.smoothing;
            for chunk in 0..GROUP {
                let gains = shares[chunk].mul_add(step, starts[0]);
                (sound[chunk] * gains).store_array(&mut block.as_chunks_mut().0[chunk]);
            }
            mixer.add(ears, block, panner.directions[1], [starts[1], ends[1]]);
        }
        (panner.gains, self.is_silent) = (Some(ends), false);
    }

    /// Gives the blocks, unless nothing was added.
    pub fn end_block(&mut self) -> &mut [Block] {
        if self.is_silent {
            return &mut [];
        }
        self.binaural.iter_mut().for_each(|mixer| mixer.finish(&mut self.blocks));
        &mut self.blocks
    }

    /// Copies some of its frames to the outlets, from their frame `start` on.
    pub fn write(&self, frames: Range<usize>, buffers: &mut Buffers, start: usize) {
        if self.is_silent && frames.len() == buffers.format.frames {
            return buffers.silence();
        }
        for (outlet, block) in self.blocks.iter().enumerate() {
            buffers.output(outlet)[start..][..frames.len()].copy_from_slice(&block[frames.clone()]);
        }
    }
}

fn load_head(cx: &NodeContext, file: Symbol) -> Result<BinauralMixer, String> {
    let (rate, level) = (cx.world.rate() as u32, cx.world.simd());
    let own = (file != Symbol::EMPTY).then(|| {
        let name = cx.text(file).to_string();
        let found = cx.open_file(&name, |path| (sofa::load(Some(&path), rate, level), path));
        cx.add_source_file(
            &found.as_ref().map_or(cx.scope().folder().join(&name), |it| it.1.clone()),
        );
        let report = |why| {
            cx.error(format_args!("cannot load {name}: {why}; the built-in head plays instead"))
        };
        found?.0.map_err(report).ok()
    });
    let own = own.flatten();
    cx.world.offload(|| {
        let hrtf = own.map_or_else(|| sofa::load(None, rate, level), Ok)?;
        Ok(BinauralMixer::new(level, hrtf))
    })
}
