//! One sound in the world. It keeps its place in its recording, whether or not it has a voice.

use super::panner::occlusion_gain;
use super::placement::{Pose, Surroundings};
use super::vector::Vector;
use crate::handle::{Ending, Handle};
use crate::playhead::{Level, Playhead};
use crate::ramp::Ramp;
use santoor_dsp::sinc::Mixer;
use santoor_dsp::vector::Simd;
use santoor_runtime::prelude::*;
use std::ops::Range;

/// The least peak that a recording counts with, so that a gap in it does not cost it a voice that is free.
const MIN_PEAK: f32 = 1e-3;

/// Emitters with greater ones get the voices: the bank's priority, and then how loud it is at the listener.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Importance(pub f32, pub f32);

impl Importance {
    pub const INAUDIBLE: Self = Self(f32::NEG_INFINITY, 0.0);
}

/// What a move needs comes first, in few cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Emitter {
    /// `None` once its end has been reported, while its voice fades.
    pub handle: Option<Handle>,
    /// The index of the one that was moved after it last time.
    pub next_moved: usize,
    pub pose: Pose,
    pub bank: Symbol,
    pub priority: f32,
    /// Higher for a later one.
    pub serial: u64,
    /// Where it started, if loadbang started it.
    pub origin: Option<Vector>,
    pub playhead: Playhead,
    /// What `vary` gave it, as factors on its level and its speed.
    pub deviation: (f32, f64),
    pub gain: Ramp,
    /// In semitones.
    pub pitch: Ramp,
    pub occlusion: Ramp,
    pub release: Ramp,
    pub is_released: bool,
    pub doppler: f64,
    pub importance: Importance,
    pub voice: Option<usize>,
    /// The pool's frame up to which it has played.
    pub played: u64,
    /// Whether its first frame is yet to come. It then needs no fades.
    pub is_new: bool,
}

impl Emitter {
    #[inline(always)]
    fn level(&self) -> f32 {
        self.gain.value()
            * self.release.value()
            * occlusion_gain(self.occlusion.value())
            * self.deviation.0
    }

    #[inline(always)]
    pub fn ending(&self) -> Option<Ending> {
        if self.is_released {
            (self.release.is_resting() || self.playhead.is_over()).then_some(Ending::Released)
        } else {
            self.playhead.is_over().then_some(Ending::Finished)
        }
    }

    /// A fade that is under way only ever gets shorter.
    pub fn begin_release(&mut self, frames: u32) {
        if self.ending().is_none() && (!self.is_released || frames < self.release.frames_left()) {
            self.release.aim(0.0, frames);
            self.is_released = true;
        }
    }

    /// Finds its importance. A fade in counts at its full level.
    #[inline(always)]
    pub fn judge(&mut self, surroundings: &Surroundings) {
        let gain = self.gain.value().abs().max(self.gain.target().abs()) * self.deviation.0;
        let level = gain * self.release.value() * occlusion_gain(self.occlusion.value());
        self.importance = match level * surroundings.gain_of(self.bank, &self.pose) {
            0.0 => Importance::INAUDIBLE,
            level => Importance(self.priority, level * self.playhead.peak().max(MIN_PEAK)),
        };
    }

    #[inline(always)]
    fn is_steady(&self) -> bool {
        [&self.gain, &self.pitch, &self.occlusion, &self.release].iter().all(|it| it.is_resting())
    }

    /// Moves its ramps on, and sets the speed for those frames.
    #[inline(always)]
    fn advance(&mut self, frames: usize, rate: f32) {
        let mut semitones = self.pitch.target();
        if !self.is_steady() {
            semitones = self.pitch.value();
            for ramp in [&mut self.gain, &mut self.pitch, &mut self.occlusion, &mut self.release] {
                ramp.advance(frames);
            }
            semitones = semitones.midpoint(self.pitch.value());
        }
        let octaves = f64::from(semitones) * 12_f64.recip();
        let factor =
            self.deviation.1 * self.doppler * if octaves == 0.0 { 1.0 } else { octaves.exp2() };
        self.playhead.set_speed(self.playhead.rate() / f64::from(rate) * factor);
        (self.played, self.is_new) = (self.played + frames as u64, false);
    }

    /// Moves on with no sound, and so with no Doppler shift.
    #[inline]
    pub fn skip_to(&mut self, frame: u64, rate: f32) {
        if frame > self.played {
            let frames = (frame - self.played) as usize;
            self.doppler = 1.0;
            self.advance(frames, rate);
            self.playhead.skip(frames);
        }
    }

    /// Adds itself to the left side of a mix, in mono. It must be inlined into the caller's `dispatch!`.
    #[inline(always)]
    pub fn play<S: Simd>(
        &mut self,
        simd: S,
        mixer: &mut Mixer,
        mut frames: Range<usize>,
        fade: &mut Ramp,
        rate: f32,
    ) {
        let gains = [[if self.playhead.is_stereo() { 0.5 } else { 1.0 }, 0.0]; 2];
        while !frames.is_empty() {
            let (mut count, start) = (frames.len(), self.level() * fade.value());
            let is_steady = self.is_steady() && fade.is_resting();
            if !is_steady {
                let ramps = [&self.gain, &self.pitch, &self.occlusion, &self.release, &*fade];
                let moving = ramps.into_iter().filter(|ramp| !ramp.is_resting());
                count = moving.fold(count, |count, ramp| count.min(ramp.frames_left() as usize));
                fade.advance(count);
            }
            self.advance(count, rate);
            let slope =
                if is_steady { 0.0 } else { (self.level() * fade.value() - start) / count as f32 };
            self.playhead.add(
                simd,
                mixer,
                frames.start..frames.start + count,
                Level { start, slope },
                gains,
            );
            frames.start += count;
        }
    }
}
