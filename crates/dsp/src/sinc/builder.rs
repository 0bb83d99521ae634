//! Makes a wave from samples that come a piece at a time, so that a long file is never held as floats in vain.

use super::storage::{PAD, Storage, to_steps};
use super::wave::Wave;

const UNIT_OF_16_BITS: f32 = 1.0 / 32_768.0;
/// Gives 16 bits to a recording that peaks at -54 dB.
const FINEST_UNIT: f32 = UNIT_OF_16_BITS / 512.0;

/// How the samples are to be stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Floats,
    /// In 16 bits if that loses nothing, and otherwise as floats.
    Lossless,
    /// Rounded to 16 bits below their own peak.
    Rounded,
}

pub struct WaveBuilder {
    precision: Precision,
    /// Always a power of two, so that scaling by it is exact.
    unit: f32,
    steps: Vec<i16>,
    floats: Vec<f32>,
}

impl WaveBuilder {
    pub fn new(precision: Precision) -> Self {
        let unit = if precision == Precision::Rounded { FINEST_UNIT } else { UNIT_OF_16_BITS };
        Self { precision, unit, steps: Vec::new(), floats: vec![0.0; PAD] }
    }

    /// For samples that are taken from this wave.
    pub fn like(wave: &Wave) -> Self {
        match wave.original() {
            Storage::Floats(_) => Self::new(Precision::Floats),
            Storage::Steps { unit, .. } => Self { unit: *unit, ..Self::new(Precision::Lossless) },
        }
    }

    /// Those of the finished wave, about.
    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&*self.steps) + size_of_val(&*self.floats))
    }

    /// The samples must be finite.
    pub fn extend(&mut self, samples: &[f32]) {
        let unit = self.unit;
        let is_exact = |sample: &f32| f32::from(to_steps(*sample, unit)) * unit == *sample;
        if self.precision == Precision::Rounded {
            self.make_room_for(samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak)));
        } else if self.precision == Precision::Lossless && !samples.iter().all(is_exact) {
            self.precision = Precision::Floats;
            let steps = std::mem::take(&mut self.steps);
            self.floats.extend(steps.into_iter().map(|steps| f32::from(steps) * unit));
        }
        match self.precision {
            Precision::Floats => self.floats.extend_from_slice(samples),
            _ => self.steps.extend(samples.iter().map(|sample| to_steps(*sample, self.unit))),
        }
    }

    fn make_room_for(&mut self, peak: f32) {
        let mut factor = 1.0;
        while peak > self.unit * factor * f32::from(i16::MAX) {
            factor *= 2.0;
        }
        if factor > 1.0 {
            self.unit *= factor;
            self.steps.iter_mut().for_each(|steps| *steps = to_steps((*steps).into(), factor));
        }
    }

    pub fn finish(mut self) -> Wave {
        if self.precision == Precision::Floats {
            Wave::new_padded(std::mem::take(&mut self.floats))
        } else {
            let frames = self.steps.len();
            Wave::with_copies(Storage::of_steps(self.steps, PAD, self.unit), frames)
        }
    }
}
