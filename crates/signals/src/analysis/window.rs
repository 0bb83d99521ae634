//! The latest samples of a signal, and what can be measured in them.

use fearless_simd::Level;
use num_complex::Complex32;
use santoor_dsp::fft_planner::{FftDirection, FftPlanner};
use santoor_dsp::fourier::{FftScratch, RealTransform, interleave};
use santoor_dsp::{LANES, dispatch, units};
use santoor_runtime::prelude::*;
use std::f32::consts::PI;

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
    // Interpolating is the slow part, and changes the order little. So twice as many as are wanted are
    // chosen first, as a bin and its power.
    let strongest_first = |a: &Peak, b: &Peak| b.amplitude.total_cmp(&a.amplitude);
    let (kept, mut floor) = (count.saturating_mul(2).max(1), 1e-12);
    peaks.clear();
    for (index, [below, bin, above]) in triples(bins).enumerate() {
        let power = bin.norm_sqr();
        if power > floor && (power > below.norm_sqr()) & (power >= above.norm_sqr()) {
            peaks.push(Peak { hz: (index + 1) as f32, amplitude: power, phase: 0.0 });
            if peaks.len() / 2 == kept {
                floor = peaks.select_nth_unstable_by(kept - 1, strongest_first).1.amplitude;
                peaks.truncate(kept);
            }
        }
    }
    for peak in peaks.iter_mut() {
        let index = peak.hz as usize;
        let levels = [index - 1, index, index + 1].map(|at| bins[at].norm_sqr().max(1e-20).ln());
        let (offset, height) = parabolic_peak(levels);
        let hz = (peak.hz + offset) * hz_per_bin;
        *peak = Peak { hz, amplitude: (0.5 * height).exp(), phase: bins[index].arg() };
    }
    peaks.sort_unstable_by(strongest_first);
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
    /// The same spectrum, as its real and imaginary parts.
    parts: [Vec<f32>; 2],
    level: Level,
    scratch: FftScratch,
    forward: RealTransform,
    inverse: RealTransform,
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
        let (mut planner, mut scratch) = (FftPlanner::default(), FftScratch::default());
        let [forward, inverse] = [FftDirection::Forward, FftDirection::Inverse]
            .map(|direction| RealTransform::new(&mut planner, &mut scratch, 2 * points, direction));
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
            parts: [(); 2].map(|()| vec![0.0; points + 1]),
            level: Level::new(),
            scratch,
            forward,
            inverse,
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
        let mut rest = samples;
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.len().min(self.points() - self.head));
            for (stored, &sample) in self.ring[self.head..].iter_mut().zip(part) {
                *stored = if sample.abs() < 1e15 { sample } else { 0.0 };
            }
            (self.head, rest) = ((self.head + part.len()) & (self.points() - 1), later);
        }
        self.fresh += samples.len();
        let is_due = self.fresh >= self.hop;
        self.fresh %= self.hop;
        is_due
    }

    /// In Pd's decibels, where a level of 1 is 100.
    pub fn loudness(&self) -> f32 {
        units::powtodb(self.energy() / self.points() as f32)
    }

    fn energy(&self) -> f32 {
        let mut sums = [0.0; LANES];
        for samples in self.ring.as_chunks::<LANES>().0 {
            sums.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample * sample);
        }
        sums.iter().sum()
    }

    /// Fills `parts`.
    fn transform(&mut self, is_windowed: bool) {
        self.ring.rotate_left(std::mem::take(&mut self.head));
        let (samples, zeros) = self.padded.split_at_mut(self.ring.len());
        zeros.fill(0.0);
        for ((padded, sample), weight) in samples.iter_mut().zip(&self.ring).zip(&self.window) {
            *padded = if is_windowed { sample * weight } else { *sample };
        }
        let [real, imaginary] = &mut self.parts;
        dispatch!(self.level, simd => {
            self.forward.forward(simd, &mut self.scratch, &self.padded, [real, imaginary])
        });
    }

    /// Amplitudes from 0 Hz to half the rate.
    pub fn spectrum(&mut self) -> &[Complex32] {
        self.transform(true);
        interleave([&self.parts[0], &self.parts[1]], &mut self.bins);
        &self.bins
    }

    pub fn find_peaks(&mut self, count: usize, max_hz: f32) {
        self.spectrum();
        let hz_per_bin = self.rate / self.padded.len() as f32;
        let end = ((max_hz / hz_per_bin) as usize).min(self.bins.len());
        find_peaks(&self.bins[..end], hz_per_bin, count, &mut self.peaks);
    }

    /// The MIDI pitch, by McLeod and Wyvill's normalised square difference.
    pub fn pitch(&mut self) -> Option<f32> {
        (self.clarity, self.evenness) = (0.0, 0.0);
        self.transform(false);
        let [real, imaginary] = &mut self.parts;
        for (real, imaginary) in real.iter_mut().zip(imaginary.iter_mut()) {
            (*real, *imaginary) = (*real * *real + *imaginary * *imaginary, 0.0);
        }
        dispatch!(self.level, simd => {
            self.inverse.inverse(simd, &mut self.scratch, [real, imaginary], &mut self.padded)
        });
        let (points, mut energy) = (self.points(), 2.0 * self.energy());
        let (similarity, energies) = self.padded.split_at_mut(points * 3 / 4);
        // Only the running sum is serial, so it has a loop of its own.
        let ends = self.ring.iter().zip(self.ring.iter().rev());
        for (lost, (first, last)) in energies.iter_mut().zip(ends) {
            *lost = first * first + last * last;
        }
        for left in &mut energies[..similarity.len()] {
            energy -= std::mem::replace(left, energy);
        }
        for (value, energy) in similarity.iter_mut().zip(energies) {
            *value /= points as f32 * energy.max(1e-12);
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
