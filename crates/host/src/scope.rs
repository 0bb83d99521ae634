//! The latest samples of a sound, as a trace and as a spectrum.

use santoor_dsp::fft_planner::{self, RealToComplex};
use std::f32::consts::PI;
use std::sync::Arc;

const POINTS: usize = 4096;
const TRACE_FRAMES: usize = 1024;
const BANDS: usize = 120;
/// The page labels its axis by these.
const RANGE_HZ: (f32, f32) = (20.0, 20_000.0);

pub struct Scope {
    samples: Vec<f32>,
    transform: Arc<dyn RealToComplex<f32>>,
}

impl Default for Scope {
    fn default() -> Self {
        Self { samples: vec![0.0; POINTS], transform: fft_planner::real_forward(POINTS) }
    }
}

impl Scope {
    pub fn add(&mut self, samples: &[f32]) {
        self.samples
            .extend(samples.iter().map(|sample| if sample.is_finite() { *sample } else { 0.0 }));
        self.samples.drain(..samples.len());
    }

    /// It starts where the sound rises through its mean, so that a steady tone stands still.
    pub fn trace(&self) -> &[f32] {
        let (mean, last_start) =
            (self.samples.iter().sum::<f32>() / POINTS as f32, POINTS - TRACE_FRAMES);
        let rise = self.samples[..last_start]
            .windows(2)
            .rposition(|pair| pair[0] < mean && pair[1] >= mean);
        &self.samples[rise.unwrap_or(last_start)..][..TRACE_FRAMES]
    }

    /// The peak of each band in dBFS. The bands are equally wide in pitch.
    pub fn spectrum(&self, rate_hz: f32) -> Vec<f32> {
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
            (hz / rate_hz * POINTS as f32).round() as usize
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
    fn a_tone_stands_still_and_peaks_in_its_band_at_its_level() {
        let mut scope = Scope::default();
        scope.add(&Vec::from_iter(
            (0..9000).map(|frame| 0.5 * (2.0 * PI * frame as f32 / 64.0 + 1.0).sin()),
        ));
        assert!(scope.trace()[0] < 0.0 && scope.trace()[1] > 0.0);
        let spectrum = scope.spectrum(48_000.0);
        let band = (BANDS as f32 * (750.0_f32 / 20.0).log10() / 3.0) as usize;
        assert!(
            (spectrum[band].max(spectrum[band + 1]) + 6.02).abs() < 0.1
                && spectrum[band + 10] < -80.0
        );
    }
}
