//! Reads sound between its frames, through rubato's windowed sinc.
//!
//! It keeps no state and has no delay, so any part of a route can be computed by itself.

use rubato::WindowFunction;
use rubato::sinc_interpolator::{AnyInterpolator, SincInterpolator, make_interpolator};
use std::collections::BTreeMap;
use std::sync::Arc;

/// At the lower of the two rates. From 44.1 kHz, the sound is flat to 19 kHz.
const TAPS: usize = 128;
/// A straight line between two of these many phases is 90 dB from the true sinc.
const PHASES: usize = 256;

pub struct Resampler {
    sincs: AnyInterpolator<f32>,
}

impl Resampler {
    /// How many frames it reads on each side of a position, at most.
    pub fn reach(&self) -> usize {
        self.sincs.nbr_points() / 2 + 2
    }

    /// `position` must be at least the reach from both ends of the channels.
    #[inline]
    pub fn read(&self, channels: &[Vec<f32>; 2], position: f64) -> [f32; 2] {
        let (taps, phases) = (self.sincs.nbr_points(), self.sincs.nbr_sincs());
        // Phase P at index I gives the sound at I + taps / 2 - 1 + (P + 1) / phases.
        let exact = (position + 1.0 - (taps / 2) as f64) * phases as f64 - 1.0;
        let (step, fraction) = (exact as usize, exact.fract() as f32);
        let places = [step, step + 1].map(|step| (step / phases, step % phases));
        channels.each_ref().map(|wave| {
            let [before, after] =
                places.map(|(index, phase)| self.sincs.get_sinc_interpolated(wave, index, phase));
            before + (after - before) * fraction
        })
    }
}

/// Those that lead to one rate. Stems of one rate share a table.
pub struct Resamplers {
    pub(super) rate: u32,
    by_source_rate: BTreeMap<u32, Arc<Resampler>>,
}

impl Resamplers {
    pub fn new(rate: u32) -> Self {
        Self { rate, by_source_rate: BTreeMap::new() }
    }

    /// `None` if the rates are the same.
    pub(super) fn get(&mut self, source_rate: u32) -> Option<Arc<Resampler>> {
        let ratio = f64::from(self.rate) / f64::from(source_rate);
        let make = || {
            let widening = ratio.recip().max(1.0);
            let (taps, phases) = (TAPS as f64 * widening, (PHASES as f64 / widening).max(2.0));
            let window = WindowFunction::BlackmanHarris;
            let sincs = make_interpolator(taps as usize, ratio, None, phases as usize, window);
            Arc::new(Resampler { sincs })
        };
        (source_rate != self.rate)
            .then(|| self.by_source_rate.entry(source_rate).or_insert_with(make).clone())
    }
}
