//! What the meters share: holding peaks between two readings, and levels in decibels.

use super::smoothing::frames_in;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::Format;

/// What a meter reads for silence, since few boxes and no OSC message can take minus infinity.
const FLOOR_DB: f64 = -100.0;
const INTERVAL_MS: f32 = 50.0;

/// It also turns NaN into the floor.
pub fn floored(decibels: f64) -> f64 {
    decibels.max(FLOOR_DB).min(f32::MAX.into())
}

pub fn decibels_of(level: f64) -> f64 {
    floored(20.0 * level.log10())
}

pub fn peak_of(samples: &[f32]) -> f32 {
    // The bits of numbers with no sign are in their order, and a maximum of integers is computed on vectors.
    f32::from_bits(samples.iter().fold(0, |peak, sample| peak.max(sample.abs().to_bits())))
}

#[derive(Clone, Copy, Default)]
pub struct PeakMeter {
    peaks: [f32; 2],
    /// How far it is into the present interval.
    frames: usize,
}

state_fields!(PeakMeter { frames });

impl PeakMeter {
    pub fn hold(&mut self, channel: usize, peak: f32) {
        self.peaks[channel] = self.peaks[channel].max(peak);
    }

    /// Counts a block, and has the box's `tick` hook called if a reading is due.
    pub fn end_block(&mut self, cx: &NodeContext, format: Format) {
        let interval = frames_in(INTERVAL_MS, format.rate).max(1) as usize;
        self.frames += format.frames;
        if self.frames >= interval {
            self.frames %= interval;
            cx.defer_tick();
        }
    }

    /// The peaks since the last reading.
    pub fn read(meter: &Cell<Self>) -> [f32; 2] {
        meter.replace(Self { peaks: [0.0; 2], ..meter.get() }).peaks
    }
}
