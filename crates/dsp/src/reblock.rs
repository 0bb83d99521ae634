//! Carries a signal between canvases of different block size, overlap or rate.

use crate::declick::{Declicker, FadeSpec};

/// How the missing samples are made when the rate goes up. Going down just drops samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upsampling {
    Pad,
    Hold,
    Linear,
    /// The same, rounded as in Pd.
    ExactLinear,
}

/// The sizes at one border, all in samples at the inner canvas's rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Border {
    pub inner_frames: usize,
    pub outer_frames: usize,
    /// How far apart the inner blocks that fall in one outer block are added up.
    pub hop: usize,
}

/// A ring that is written on one side of a border and read on the other.
#[derive(Default)]
pub struct ReblockBuffer {
    pub border: Border,
    pub ring: Vec<f32>,
    /// Where the next outer block goes or comes from.
    outer_at: usize,
    inner_at: usize,
    previous: f32,
    /// Only where the ring delays the signal.
    declicker: Option<Declicker>,
}

impl ReblockBuffer {
    /// Keeps what is on its way unless the ring has to change size.
    pub fn fit(&mut self, border: Border) {
        let size = border.inner_frames.max(border.outer_frames);
        if self.ring.len() != size {
            *self = Self { ring: vec![0.0; size], ..Self::default() };
        }
        self.border = border;
        if self.delays() {
            self.declicker.get_or_insert_default();
        }
        self.outer_at -= self.outer_at % border.outer_frames;
    }

    /// Does nothing unless both have one size.
    pub fn copy_from(&mut self, other: &Self) {
        if self.ring.len() == other.ring.len() {
            self.ring.copy_from_slice(&other.ring);
            (self.outer_at, self.inner_at, self.previous) =
                (other.outer_at, other.inner_at, other.previous);
        }
    }

    pub fn delays(&self) -> bool {
        self.border.inner_frames > self.border.outer_frames
    }

    /// Inward: fades from what has come in into what comes next.
    pub fn begin_declick(&mut self, fade: FadeSpec) {
        if let Some(declicker) = &mut self.declicker {
            declicker.begin(&self.ring, self.outer_at, fade);
        }
    }

    fn next_outer_block(&mut self) -> &mut [f32] {
        let start = self.outer_at;
        self.outer_at = Some(start + self.border.outer_frames)
            .filter(|end| *end < self.ring.len())
            .unwrap_or(0);
        self.inner_at = self.outer_at;
        &mut self.ring[start..start + self.border.outer_frames]
    }

    /// Inward: takes one outer block.
    pub fn push(&mut self, samples: &[f32], method: Upsampling) {
        let previous =
            std::mem::replace(&mut self.previous, samples.last().copied().unwrap_or(0.0));
        let start = self.outer_at;
        resample(samples, self.next_outer_block(), previous, method);
        if let Some(declicker) = &mut self.declicker {
            declicker.apply(&mut self.ring[start..][..self.border.outer_frames]);
        }
    }

    /// Inward: gives an inner block, oldest samples first.
    #[inline(always)]
    pub fn read(&mut self, block: &mut [f32]) {
        let (wrapped, straight) = self.ring.split_at(self.inner_at);
        if let Some(whole) = straight.get(..block.len()) {
            block.copy_from_slice(whole);
        } else {
            let (first, rest) = block.split_at_mut(straight.len());
            first.copy_from_slice(straight);
            rest.copy_from_slice(&wrapped[..rest.len()]);
        }
        self.advance_inner(block.len());
    }

    /// Outward: adds an inner block onto those that it overlaps.
    #[inline(always)]
    pub fn add(&mut self, block: &[f32]) {
        let (wrapped, straight) = self.ring.split_at_mut(self.inner_at);
        // Apart from the general case, so that a kernel for 64 frames unrolls it.
        if let Some(sums) = straight.get_mut(..block.len()) {
            add_to(sums, block);
        } else {
            let (first, rest) = block.split_at(straight.len());
            add_to(straight, first);
            add_to(wrapped, rest);
        }
        self.advance_inner(self.border.hop);
    }

    /// Outward: gives one outer block.
    pub fn pull(&mut self, samples: &mut [f32], method: Upsampling) {
        let previous = self.previous;
        let finished = self.next_outer_block();
        resample(finished, samples, previous, method);
        let last = finished.last().copied().unwrap_or(0.0);
        finished.fill(0.0);
        self.previous = last;
    }

    #[inline]
    fn advance_inner(&mut self, frames: usize) {
        self.inner_at += frames;
        // Its length is a power of two.
        self.inner_at &= self.ring.len().wrapping_sub(1);
    }
}

#[inline(always)]
fn add_to(sums: &mut [f32], samples: &[f32]) {
    sums.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
}

/// One length is a whole multiple of the other. With a factor that the compiler knows, it uses vectors.
pub fn resample(from: &[f32], to: &mut [f32], previous: f32, method: Upsampling) {
    if from.len() == to.len() {
        return to.copy_from_slice(from);
    }
    if from.len() > to.len() {
        return match from.len() / to.len() {
            2 => downsample(from, to, 2),
            4 => downsample(from, to, 4),
            8 => downsample(from, to, 8),
            factor => downsample(from, to, factor),
        };
    }
    match to.len() / from.len() {
        2 => upsample(from, to, 2, previous, method),
        4 => upsample(from, to, 4, previous, method),
        8 => upsample(from, to, 8, previous, method),
        factor => upsample(from, to, factor, previous, method),
    }
}

#[inline(always)]
fn downsample(from: &[f32], to: &mut [f32], factor: usize) {
    to.iter_mut().zip(from.chunks_exact(factor)).for_each(|(sample, run)| *sample = run[0]);
}

#[inline(always)]
fn upsample(from: &[f32], to: &mut [f32], factor: usize, mut previous: f32, method: Upsampling) {
    let runs = to.chunks_exact_mut(factor).zip(from);
    match method {
        Upsampling::Hold => runs.for_each(|(run, &sample)| run.fill(sample)),
        Upsampling::Pad => runs.for_each(|(run, &sample)| {
            run.fill(0.0);
            run[0] = sample;
        }),
        Upsampling::Linear => runs.for_each(|(run, &sample)| {
            for (index, made) in run.iter_mut().enumerate() {
                let share = (index + 1) as f32 / factor as f32;
                *made = share * sample + (1.0 - share) * previous;
            }
            previous = sample;
        }),
        Upsampling::ExactLinear => runs.for_each(|(run, &sample)| {
            for (index, made) in run.iter_mut().enumerate() {
                let share = (index + 1) as f32 / factor as f32;
                let kept = f64::from(1.0 - share) * f64::from(previous);
                *made = (f64::from(share * sample) + kept) as f32;
            }
            previous = sample;
        }),
    }
}
