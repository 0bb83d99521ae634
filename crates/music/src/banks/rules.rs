//! What messages have set for a bank.

use crate::pick::{mix, unit};
use santoor_runtime::prelude::*;

/// They hold for a bank of that name in any folder.
#[derive(Clone, Copy)]
pub struct Rules {
    pub bank: Symbol,
    pub is_looped: bool,
    /// The sustain pedal of a bank that is no SFZ instrument.
    pub is_sustained: bool,
    pub priority: f32,
    /// How many of its sounds may play at once.
    pub limit: usize,
    /// How far each start may be off, in semitones and in decibels.
    pub(super) vary: [f32; 2],
}

state_fields!(Rules { bank, is_looped, is_sustained, priority, limit, vary });

/// What one start is off by.
#[derive(Clone, Copy)]
pub struct Deviation {
    pub semitones: f32,
    /// A factor.
    pub gain: f32,
}

impl Deviation {
    pub const NONE: Self = Self { semitones: 0.0, gain: 1.0 };
}

impl Rules {
    pub(super) fn new(bank: Symbol) -> Self {
        let (is_looped, is_sustained, priority, vary) = Default::default();
        Self { bank, is_looped, is_sustained, priority, limit: usize::MAX, vary }
    }

    /// Evenly spread to both sides, and the same for the same seed.
    pub fn deviation(&self, seed: u64) -> Deviation {
        if self.vary == [0.0; 2] {
            return Deviation::NONE;
        }
        let draw = |index: usize| {
            self.vary[index] * (2.0 * unit(mix(mix(seed, 0), index as u64 + 1)) as f32 - 1.0)
        };
        Deviation { semitones: draw(0), gain: 10_f32.powf(draw(1) / 20.0) }
    }
}
