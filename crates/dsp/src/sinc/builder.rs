//! Makes a wave from samples that come a piece at a time, so that a long file is never held as floats in vain.

use super::storage::{Buffer, PAD, round};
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
    buffer: Buffer,
}

impl WaveBuilder {
    pub fn new(precision: Precision) -> Self {
        let (unit, buffer) = match precision {
            Precision::Floats => (1.0, Buffer::Floats(vec![0.0; PAD])),
            Precision::Lossless => (UNIT_OF_16_BITS, Buffer::Steps(Vec::new())),
            Precision::Rounded => (FINEST_UNIT, Buffer::Steps(Vec::new())),
        };
        Self { precision, unit, buffer }
    }

    /// For samples that are taken from this wave.
    pub fn like(wave: &Wave) -> Self {
        let original = wave.copy(0);
        match original.buffer {
            Buffer::Floats(_) => Self::new(Precision::Floats),
            Buffer::Steps(_) => {
                Self { unit: original.extent.unit, ..Self::new(Precision::Lossless) }
            }
        }
    }

    /// Those of the finished wave, about.
    pub fn bytes(&self) -> usize {
        2 * self.buffer.bytes()
    }

    /// The samples must be finite.
    pub fn extend(&mut self, samples: &[f32]) {
        if let (Buffer::Steps(steps), unit) = (&mut self.buffer, self.unit) {
            let scale = unit.recip();
            let is_exact = |sample: f32| f32::from(round(sample * scale)) == sample * scale;
            if self.precision == Precision::Rounded {
                let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
                while peak > self.unit * f32::from(i16::MAX) {
                    self.unit *= 2.0;
                }
                if self.unit > unit {
                    steps
                        .iter_mut()
                        .for_each(|step| *step = round(f32::from(*step) * unit / self.unit));
                }
            } else if !samples.iter().fold(true, |all, sample| all & is_exact(*sample)) {
                let floats = Vec::from_iter(steps.iter().map(|step| f32::from(*step) * unit));
                *self = Self::new(Precision::Floats);
                self.buffer.extend(&floats, 1.0);
            }
        }
        self.buffer.extend(samples, self.unit.recip());
    }

    pub fn finish(self) -> Wave {
        Wave::with_copies(self.buffer, self.unit)
    }
}
