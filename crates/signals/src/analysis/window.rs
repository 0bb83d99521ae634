//! The latest samples of a signal, and what can be measured in them.

use num_complex::Complex32;
use santoor_dsp::fft_planner::{self, ComplexToReal, RealToComplex};
use santoor_dsp::units;
use santoor_runtime::prelude::*;
use std::f32::consts::PI;
use std::sync::Arc;

/// How nearly a window must repeat, from 0 to 1, to have a pitch.
const MIN_CLARITY: f32 = 0.75;
/// The shortest period wins if it repeats this nearly as well as the best, which avoids low octaves.
const OCTAVE_MARGIN: f32 = 0.9;

#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub hz: f32,
    pub amplitude: f32,
    pub phase: f32,
}

impl Peak {
    pub fn atoms(self, index: usize) -> [Atom; 5] {
        let (sine, cosine) = self.phase.sin_cos();
        [index as f32, self.hz, self.amplitude, self.amplitude * cosine, self.amplitude * sine]
            .map(Atom::from)
    }
}

/// The offset and height of the top of a parabola through three points.
fn parabolic_peak([left, middle, right]: [f32; 3]) -> (f32, f32) {
    let offset =
        (0.5 * (left - right) / (left - 2.0 * middle + right).min(-1e-20)).clamp(-0.5, 0.5);
    (offset, middle - 0.25 * (left - right) * offset)
}

/// Keeps the strongest peaks of a spectrum whose bins are amplitudes, strongest first.
pub fn find_peaks(bins: &[Complex32], hz_per_bin: f32, count: usize, peaks: &mut Vec<Peak>) {
    peaks.clear();
    for (index, near) in triples(bins).enumerate() {
        let powers = near.map(|bin| bin.norm_sqr());
        if powers[1] > powers[0].max(1e-12) && powers[1] >= powers[2] {
            let (offset, height) = parabolic_peak(powers.map(|power| power.max(1e-20).ln()));
            let hz = (index as f32 + 1.0 + offset) * hz_per_bin;
            peaks.push(Peak { hz, amplitude: (0.5 * height).exp(), phase: near[1].arg() });
        }
    }
    peaks.sort_unstable_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
    peaks.truncate(count);
}

pub struct AnalysisWindow {
    ring: Vec<f32>,
    head: usize,
    /// Samples since the last analysis.
    fresh: usize,
    pub hop: usize,
    pub rate: f32,
    window: Vec<f32>,
    /// Twice as long as the ring, so that a correlation does not wrap around.
    padded: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
    transforms: (Arc<dyn RealToComplex<f32>>, Arc<dyn ComplexToReal<f32>>),
    pub peaks: Vec<Peak>,
    /// How nearly the last window repeated, from 0 to 1.
    pub clarity: f32,
    /// The share of its power that lay in even harmonics.
    pub evenness: f32,
}

state_fields!(AnalysisWindow { ring, hop });

impl AnalysisWindow {
    pub fn new(points: f32, hop: Option<f32>, rate: f32) -> Self {
        let points = (points as usize).clamp(128, 1 << 16).next_power_of_two();
        let transforms =
            (fft_planner::real_forward(2 * points), fft_planner::real_inverse(2 * points));
        let scratch = transforms.0.get_scratch_len().max(transforms.1.get_scratch_len());
        // Scaled so that a sine's bin is its amplitude.
        let hann = |index| (PI * index as f32 / points as f32).sin().powi(2) * 4.0 / points as f32;
        Self {
            ring: vec![0.0; points],
            head: 0,
            fresh: 0,
            hop: hop.map_or(points / 2, |hop| (hop as usize).max(32)),
            rate,
            window: (0..points).map(hann).collect(),
            padded: vec![0.0; 2 * points],
            bins: vec![Complex32::ZERO; points + 1],
            scratch: vec![Complex32::ZERO; scratch],
            transforms,
            peaks: Vec::with_capacity(points),
            clarity: 0.0,
            evenness: 0.0,
        }
    }

    pub fn points(&self) -> usize {
        self.ring.len()
    }

    pub fn hop_ms(&self) -> f32 {
        1000.0 * self.hop as f32 / self.rate
    }

    /// True if an analysis is due.
    pub fn push(&mut self, samples: &[f32]) -> bool {
        for &sample in samples {
            self.ring[self.head] = if sample.abs() < 1e15 { sample } else { 0.0 };
            self.head = (self.head + 1) & (self.ring.len() - 1);
        }
        self.fresh += samples.len();
        let is_due = self.fresh >= self.hop;
        self.fresh %= self.hop;
        is_due
    }

    /// In Pd's decibels, where a level of 1 is 100.
    pub fn loudness(&self) -> f32 {
        units::powtodb(
            self.ring.iter().map(|sample| sample * sample).sum::<f32>() / self.points() as f32,
        )
    }

    fn transform(&mut self, is_windowed: bool) {
        self.ring.rotate_left(std::mem::take(&mut self.head));
        self.padded.fill(0.0);
        for ((padded, sample), weight) in self.padded.iter_mut().zip(&self.ring).zip(&self.window) {
            *padded = if is_windowed { sample * weight } else { *sample };
        }
        // The lengths are the plan's own.
        let _ = self.transforms.0.process_with_scratch(
            &mut self.padded,
            &mut self.bins,
            &mut self.scratch,
        );
    }

    /// Amplitudes from 0 Hz to half the rate.
    pub fn spectrum(&mut self) -> &[Complex32] {
        self.transform(true);
        &self.bins
    }

    pub fn find_peaks(&mut self, count: usize, max_hz: f32) {
        self.transform(true);
        let hz_per_bin = self.rate / self.padded.len() as f32;
        let end = ((max_hz / hz_per_bin) as usize).min(self.bins.len());
        find_peaks(&self.bins[..end], hz_per_bin, count, &mut self.peaks);
    }

    /// The MIDI pitch, by McLeod and Wyvill's normalised square difference.
    pub fn pitch(&mut self) -> Option<f32> {
        (self.clarity, self.evenness) = (0.0, 0.0);
        self.transform(false);
        self.bins.iter_mut().for_each(|bin| *bin = bin.norm_sqr().into());
        self.transforms
            .1
            .process_with_scratch(&mut self.bins, &mut self.padded, &mut self.scratch)
            .ok()?;
        let points = self.points();
        let mut energy = 2.0 * self.ring.iter().map(|sample| sample * sample).sum::<f32>();
        let similarity = &mut self.padded[..points * 3 / 4];
        for (lag, value) in similarity.iter_mut().enumerate() {
            *value /= points as f32 * energy.max(1e-12);
            energy -= self.ring[lag].powi(2) + self.ring[points - 1 - lag].powi(2);
        }
        let start = similarity.iter().position(|value| *value < 0.0)?;
        let tops = || {
            let near = triples(&similarity[start..]).enumerate();
            near.filter(|(_, near)| near[1] > near[0] && near[1] >= near[2]).map(|(index, near)| {
                let (offset, height) = parabolic_peak(near);
                ((start + index + 1) as f32 + offset, height)
            })
        };
        let best = tops().map(|top| top.1).reduce(f32::max)?;
        let (period, _) = tops().find(|top| top.1 >= OCTAVE_MARGIN * best)?;
        self.clarity = best.clamp(0.0, 1.0);
        // Half a period on, even harmonics repeat and odd ones are upside down.
        self.evenness = (0.5 + 0.5 * similarity[(period / 2.0).round() as usize]).clamp(0.0, 1.0);
        (best >= MIN_CLARITY).then(|| units::ftom(self.rate / period))
    }
}

pub fn triples<T: Copy>(items: &[T]) -> impl Iterator<Item = [T; 3]> {
    items.windows(3).map(|near| [near[0], near[1], near[2]])
}
