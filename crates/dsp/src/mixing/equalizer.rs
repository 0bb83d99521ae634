//! One stereo band of an equaliser: a trapezoidal state-variable filter, which stays stable while it is moved.
//!
//! At rest it has the response of the biquads in Bristow-Johnson's Audio EQ Cookbook.

use std::f64::consts::{LN_10, PI};

/// A band's frequency is at most this share of the sample rate.
const MAX_FREQUENCY: f64 = 0.49;
/// 240 dB down. State that is smaller is dropped, so that the filter falls silent.
const SILENCE_THRESHOLD: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Shape {
    Bell,
    LowShelf,
    HighShelf,
    HighPass,
    LowPass,
}

#[derive(Clone, Copy, Default)]
pub struct Filter {
    damping: f64,
    /// What solves the two integrators for one frame.
    gains: [f64; 3],
    /// The shares of the input, the band-pass and the low-pass in the output.
    mix: [f64; 3],
    /// The band-pass and low-pass integrators of each channel.
    band: [f64; 2],
    low: [f64; 2],
}

impl Filter {
    /// `frequency` is a share of the sample rate, and `input` is the frame that comes next.
    pub fn tune(&mut self, shape: Shape, frequency: f64, decibels: f64, q: f64, input: [f64; 2]) {
        let (g, k) = ((PI * frequency.min(MAX_FREQUENCY)).tan(), q.recip());
        let a = (decibels * (LN_10 / 40.0)).exp();
        let (g, damping, mix) = match shape {
            Shape::Bell => (g, k / a, [1.0, k / a * (a * a - 1.0), 0.0]),
            Shape::LowShelf => (g / a.sqrt(), k, [1.0, k * (a - 1.0), a * a - 1.0]),
            Shape::HighShelf => (g * a.sqrt(), k, [a * a, k * (1.0 - a) * a, 1.0 - a * a]),
            Shape::HighPass => (g, k, [1.0, -k, -1.0]),
            Shape::LowPass => (g, k, [0.0, 0.0, 1.0]),
        };
        // A resonance holds Q times its input. If Q falls faster than that rings out, it would leave as a burst.
        if damping > self.damping && !self.is_at_rest() {
            let share = self.damping / damping;
            self.band = self.band.map(|band| band * share);
            if damping < 1.0 {
                self.low = [0, 1].map(|side| input[side] + (self.low[side] - input[side]) * share);
            }
        }
        let first = 1.0 / (1.0 + g * (g + damping));
        (self.damping, self.gains, self.mix) = (damping, [first, g * first, g * g * first], mix);
    }

    #[inline]
    pub fn process(&mut self, input: [f64; 2]) -> [f64; 2] {
        let (Self { gains, mix, .. }, mut output) = (*self, [0.0; 2]);
        for side in 0..2 {
            let gap = input[side] - self.low[side];
            let band = gains[0] * self.band[side] + gains[1] * gap;
            let low = self.low[side] + gains[1] * self.band[side] + gains[2] * gap;
            self.band[side] = 2.0 * band - self.band[side];
            self.low[side] = 2.0 * low - self.low[side];
            output[side] = mix[0] * input[side] + mix[1] * band + mix[2] * low;
        }
        output
    }

    /// Drops state that is too small to hear, or not finite.
    pub fn flush(&mut self) {
        let size: f64 = self.band.iter().chain(&self.low).map(|state| state.abs()).sum();
        if !(SILENCE_THRESHOLD..f64::INFINITY).contains(&size) {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        (self.band, self.low) = Default::default();
    }

    pub fn is_at_rest(&self) -> bool {
        self.band == [0.0; 2] && self.low == [0.0; 2]
    }
}
