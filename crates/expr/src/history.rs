//! The samples that `[fexpr~]` looks back at.

use santoor_runtime::prelude::*;

/// A track for each inlet and then each outlet. A track is the last block followed by this one.
#[derive(Default)]
pub struct History {
    samples: Vec<f32>,
    frames: usize,
    inlets: usize,
    /// The frame of this block that is being computed.
    pub now: usize,
}

state_fields!(History { samples, frames, inlets });

impl History {
    /// Forgets everything if the shape is a new one. False if there is no room for it.
    pub fn shape(
        &mut self,
        cx: &NodeContext,
        inlets: usize,
        outlets: usize,
        frames: usize,
    ) -> bool {
        let length = (inlets + outlets) * 2 * frames;
        if (self.samples.len(), self.frames, self.inlets) != (length, frames, inlets) {
            if !cx.may_resize(self.samples.len(), length) {
                return false;
            }
            *self = Self { samples: vec![0.0; length], frames, inlets, now: 0 };
        }
        true
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn outlet_track(&self, outlet: usize) -> usize {
        self.inlets + outlet
    }

    /// The last block and this one.
    #[inline]
    pub fn blocks(&mut self, track: usize) -> (&mut [f32], &mut [f32]) {
        self.samples[track * 2 * self.frames..][..2 * self.frames].split_at_mut(self.frames)
    }

    pub fn end_block(&mut self) {
        for track in self.samples.chunks_exact_mut(2 * self.frames) {
            track.copy_within(self.frames.., 0);
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }

    #[inline(always)]
    pub fn past_input(&self, inlet: usize, offset: f32) -> f32 {
        self.read(inlet, offset.min(0.0))
    }

    #[inline(always)]
    pub fn past_output(&self, outlet: usize, offset: f32) -> f32 {
        self.read(self.outlet_track(outlet), if offset < 0.0 { offset } else { -1.0 })
    }

    /// Up to a block back from the start of this one.
    #[inline]
    pub fn before_block(&self, track: usize, back: usize) -> f32 {
        self.samples[(track * 2 + 1) * self.frames - back]
    }

    #[inline]
    pub fn set_before_block(&mut self, track: usize, back: usize, sample: f32) {
        self.samples[(track * 2 + 1) * self.frames - back] = without_denormals(sample);
    }

    /// Keeps the result of this frame, and gives it back.
    #[inline]
    pub fn set_output(&mut self, outlet: usize, sample: f32) -> f32 {
        let now = self.now;
        self.blocks(self.outlet_track(outlet)).1[now] = without_denormals(sample);
        sample
    }

    /// Interpolates between samples. As in Pd, it reaches back to the start of the last block.
    #[inline(always)]
    fn read(&self, track: usize, offset: f32) -> f32 {
        let whole = offset as isize;
        let (samples, fraction) = (&self.samples[track * 2 * self.frames..], offset - whole as f32);
        match (self.frames + self.now).saturating_add_signed(whole) {
            at if at == 0 || fraction == 0.0 => samples[at],
            at => samples[at] + fraction * (samples[at] - samples[at - 1]),
        }
    }
}

/// A decay would otherwise stay at the smallest denormal for ever, which is slow.
#[inline]
fn without_denormals(sample: f32) -> f32 {
    if sample.is_subnormal() { 0.0 } else { sample }
}
