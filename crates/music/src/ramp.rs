//! A value that moves to its target in a straight line, counted in frames.

use santoor_runtime::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct Ramp {
    target: f32,
    step: f32,
    frames_left: u32,
}

state_fields!(Ramp { target });

impl Ramp {
    pub fn at(target: f32) -> Self {
        Self { target, ..Self::default() }
    }

    #[inline(always)]
    pub fn value(&self) -> f32 {
        self.target - self.step * self.frames_left as f32
    }

    pub fn target(&self) -> f32 {
        self.target
    }

    pub fn frames_left(&self) -> u32 {
        self.frames_left
    }

    #[inline(always)]
    pub fn is_resting(&self) -> bool {
        self.frames_left == 0
    }

    pub fn aim(&mut self, target: f32, frames: u32) {
        *self = Self {
            target,
            step: (target - self.value()) / frames.max(1) as f32,
            frames_left: frames,
        };
    }

    #[inline(always)]
    pub fn advance(&mut self, frames: usize) {
        self.frames_left = (self.frames_left as usize).saturating_sub(frames) as u32;
    }
}
