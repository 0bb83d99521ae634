//! An impulse response, and its conversion to another sample rate.

use super::windowed_sinc::windowed_sinc;

/// The zero crossings on each side of the resampler's kernel, and the points of its table between two of them.
const REACH: usize = 32;
const TABLE_STEPS: usize = 1024;
/// 240 dB down. Products with anything smaller could be denormal, and so slow.
const SILENCE_THRESHOLD: f32 = 1e-12;

/// The way from one input to one output, through one channel of a response.
#[derive(Clone, Copy)]
pub struct Path {
    pub input: usize,
    pub channel: usize,
    pub output: usize,
}

pub struct Response {
    /// One, two or four, all of one length.
    channels: Vec<Vec<f32>>,
    rate: f64,
}

/// Zero for a sample that is tiny or not finite.
#[inline(always)]
pub fn audible(sample: f32) -> f32 {
    if (SILENCE_THRESHOLD..1.0 / SILENCE_THRESHOLD).contains(&sample.abs()) { sample } else { 0.0 }
}

impl Response {
    pub const CHANNEL_COUNTS: [usize; 3] = [1, 2, 4];

    /// `samples` are interleaved, and their count of channels is one of [`Self::CHANNEL_COUNTS`].
    pub fn new(samples: &[f32], channels: usize, rate: f64) -> Self {
        let channel = |at| samples.chunks_exact(channels).map(|it| audible(it[at])).collect();
        Self { channels: (0..channels).map(channel).collect(), rate }
    }

    pub fn channels(&self) -> &[Vec<f32>] {
        &self.channels
    }

    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Four channels are left to left, left to right, right to left and right to right.
    pub fn paths(&self) -> Vec<Path> {
        let path = |(input, channel, output)| Path { input, channel, output };
        match self.channels.len() {
            4 => (0..4).map(|at| path((at / 2, at, at % 2))).collect(),
            count => (0..2).map(|side| path((side, side % count, side))).collect(),
        }
    }

    /// Its length once it has been [resampled](Self::resampled).
    pub fn frames_at(&self, rate: f64) -> usize {
        let (frames, step) = (self.channels[0].len(), self.rate / rate);
        let ringing = REACH as f64 * step.max(1.0);
        if rate == self.rate { frames } else { ((frames as f64 + ringing) / step) as usize }
    }

    /// The response with the same gain at each frequency, and the same timing. Its samples are thus smaller at a higher rate.
    pub fn resampled(&self, rate: f64) -> Self {
        let distances = (0..REACH * TABLE_STEPS + 2).map(|at| at as f64 / TABLE_STEPS as f64);
        let table = Vec::from_iter(distances.map(|distance| windowed_sinc(distance, REACH, 4)));
        let step = self.rate / rate;
        let stretch = step.max(1.0);
        let (reach, table_scale) = (REACH as f64 * stretch, TABLE_STEPS as f64 / stretch);
        let sample_at = |samples: &[f32], frame: i64| {
            let center = frame as f64 * step;
            let near = (center - reach).ceil() as usize..(center + reach).ceil() as usize;
            let terms = near.clone().zip(samples.iter().skip(near.start)).map(|(at, sample)| {
                let place = (at as f64 - center).abs() * table_scale;
                let (index, share) = (place as usize, place - (place as usize) as f64);
                f64::from(*sample) * (table[index] + (table[index + 1] - table[index]) * share)
            });
            terms.sum::<f64>() * step / stretch
        };
        let channel = |samples: &Vec<f32>| {
            // What would ring before the start joins the first sample, since dropping it would change the level.
            let first: f64 = (-(reach / step) as i64..=0).map(|at| sample_at(samples, at)).sum();
            let rest = (1..self.frames_at(rate) as i64).map(|frame| sample_at(samples, frame));
            std::iter::once(first).chain(rest).map(|sample| audible(sample as f32)).collect()
        };
        Self { channels: self.channels.iter().map(channel).collect(), rate }
    }
}
