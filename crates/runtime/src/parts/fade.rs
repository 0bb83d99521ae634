//! A gain that rises or falls over a stretch of time.

use crate::time::Time;
use std::f64::consts::FRAC_PI_2;

#[derive(Clone, Copy)]
pub struct Fade {
    pub start: Time,
    pub ms: f64,
    pub is_rising: bool,
    /// For two unrelated sounds. Otherwise a rise and its fall add up to 1.
    pub is_equal_power: bool,
}

impl Fade {
    pub fn out(start: Time, ms: f64) -> Self {
        Self { start, ms, is_rising: false, is_equal_power: false }
    }

    pub fn reversed(self) -> Self {
        Self { is_rising: !self.is_rising, ..self }
    }

    pub fn end(self) -> Time {
        self.start.plus_ms(self.ms)
    }

    pub fn gain(self, time: Time) -> f32 {
        let done = (time.ms_since(self.start) / self.ms).clamp(0.0, 1.0);
        let gain = (if self.is_rising { done } else { 1.0 - done } * FRAC_PI_2).sin();
        (if self.is_equal_power { gain } else { gain * gain }) as f32
    }
}

/// Scales a block by a gain that moves in a straight line, and has reached `to` after its last sample.
pub fn scale(block: &mut [f32], from: f32, to: f32) {
    let step = (to - from) / block.len() as f32;
    block.iter_mut().enumerate().for_each(|(at, sample)| *sample *= from + step * at as f32);
}
