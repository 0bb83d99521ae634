//! Lets a kernel act on each message at its own sample, though it runs once for the whole block.

use arrayvec::ArrayVec;
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::Format;
use std::ops::Range;

/// More changes than this in one block take effect with the last that was noted.
const MAX_CHANGES: usize = 16;

/// Logical time is rounded, so the start of a frame may fall slightly short.
pub const SLACK_FRAMES: f64 = 0.01;

/// Where a time lies in the engine's present block. One outside it gives 0.
#[inline(always)]
pub fn frame_in_block(cx: &NodeContext, time: Time) -> usize {
    let frames_per_unit = f64::from(cx.world.rate()) * Time::UNITS_PER_SECOND.recip();
    let frame = BLOCK as f64 + SLACK_FRAMES - (cx.world.block_end().0 - time.0) * frames_per_unit;
    if (1.0..BLOCK as f64).contains(&frame) { frame as usize } else { 0 }
}

/// The settings that a box had earlier in this block. Its present ones stay in its own fields,
/// where a reload can merge them one by one.
pub struct SettingsHistory<T> {
    /// Each with the time until which it held.
    earlier: ArrayVec<(Time, T), MAX_CHANGES>,
    /// The time of the last block, and the frames computed at that time by a canvas with small blocks.
    done: (Time, usize),
}

impl<T> Default for SettingsHistory<T> {
    fn default() -> Self {
        Self { earlier: ArrayVec::new(), done: Default::default() }
    }
}

impl<T: Copy> SettingsHistory<T> {
    /// Call it with the present settings, before changing them.
    pub fn note(&mut self, now: Time, settings: T) {
        if !self.earlier.is_full() && self.earlier.last().is_none_or(|(time, _)| *time < now) {
            self.earlier.push((now, settings));
        }
    }

    /// Cuts the block that ends at `now` into the segments over which the settings held.
    pub fn for_each_segment(
        &mut self,
        now: Time,
        format: Format,
        present: T,
        mut compute: impl FnMut(Range<usize>, T),
    ) {
        let Format { frames, rate, .. } = format;
        let done = if self.done.0 == now { self.done.1 } else { 0 };
        self.done = (now, done + frames);
        let frames_until_now = frames.max(BLOCK) as f64 - done as f64;
        let mut start = 0;
        while let Some(&(time, settings)) = self.earlier.first() {
            let frames_ago = now.ms_since(time) * f64::from(rate) / 1000.0;
            let end =
                ((frames_until_now - frames_ago + SLACK_FRAMES) as usize).clamp(start, frames);
            if end > start {
                compute(start..end, settings);
            }
            if end == frames {
                return;
            }
            self.earlier.remove(0);
            start = end;
        }
        compute(start..frames, present);
    }
}

/// A value that moves to each new target in a straight line.
#[derive(Clone, Copy, Default)]
pub struct Smoother {
    target: f32,
    step: f64,
    frames_left: u32,
}

state_fields!(Smoother { target, frames_left });

impl Smoother {
    pub fn at(target: f32) -> Self {
        Self { target, ..Self::default() }
    }

    fn value(&self) -> f64 {
        f64::from(self.target) - self.step * f64::from(self.frames_left)
    }

    pub fn rests_at(&self, value: f32) -> bool {
        self.frames_left == 0 && self.target == value
    }

    #[inline]
    pub fn aim(&mut self, target: f32, frames: u32) {
        if target != self.target {
            let step = (f64::from(target) - self.value()) / f64::from(frames.max(1));
            *self = Self { target, step, frames_left: frames };
        }
    }

    #[inline]
    pub fn advance(&mut self) -> f32 {
        self.frames_left = self.frames_left.saturating_sub(1);
        self.value() as f32
    }
}
