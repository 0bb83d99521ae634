//! The spectrum of a sound's latest samples.

use santoor_dsp::fft_planner::{self, RealToComplex};
use std::f32::consts::PI;
use std::sync::Arc;

const POINTS: usize = 4096;
const BANDS: usize = 120;
/// The page labels its axis by these.
const RANGE_HZ: (f32, f32) = (20.0, 20_000.0);

pub struct Spectrum {
    rate_hz: f32,
    samples: Vec<f32>,
    transform: Arc<dyn RealToComplex<f32>>,
}

impl Spectrum {
    pub fn new(rate_hz: f32) -> Self {
        Self { rate_hz, samples: vec![0.0; POINTS], transform: fft_planner::real_forward(POINTS) }
    }

    pub fn add(&mut self, samples: &[f32]) {
        self.samples
            .extend(samples.iter().map(|sample| if sample.is_finite() { *sample } else { 0.0 }));
        self.samples.drain(..samples.len());
    }

    /// The peak of each band in dBFS. The bands are equally wide in pitch.
    pub fn bands(&self) -> Vec<f32> {
        let hann =
            |index: usize| (PI * index as f32 / POINTS as f32).sin().powi(2) * 4.0 / POINTS as f32;
        let mut windowed = Vec::from_iter(
            self.samples.iter().enumerate().map(|(index, sample)| sample * hann(index)),
        );
        let mut bins = self.transform.make_output_vec();
        // It cannot fail, since the buffers have the planned lengths.
        let _ = self.transform.process(&mut windowed, &mut bins);
        let edge = |band: usize| {
            let hz = RANGE_HZ.0 * (RANGE_HZ.1 / RANGE_HZ.0).powf(band as f32 / BANDS as f32);
            (hz / self.rate_hz * POINTS as f32).round() as usize
        };
        let decibels = |band: usize| {
            let inside = bins.iter().take(edge(band + 1).max(edge(band) + 1)).skip(edge(band));
            20.0 * inside.fold(1e-6, |peak, bin| bin.norm().max(peak)).log10()
        };
        (0..BANDS).map(decibels).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_peaks_in_its_band_at_its_level() {
        let mut spectrum = Spectrum::new(48_000.0);
        spectrum.add(&Vec::from_iter(
            (0..9000).map(|frame| 0.5 * (2.0 * PI * frame as f32 / 64.0 + 1.0).sin()),
        ));
        let spectrum = spectrum.bands();
        let band = (BANDS as f32 * (750.0_f32 / 20.0).log10() / 3.0) as usize;
        assert!(
            (spectrum[band].max(spectrum[band + 1]) + 6.02).abs() < 0.1
                && spectrum[band + 10] < -80.0
        );
    }
}
