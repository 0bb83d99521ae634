//! Brings an input that has a rate or a clock of its own to the engine's. It may run in a callback.

use crate::Layout;
use crate::capture::CaptureProducer;
use crate::drift::MAX_CORRECTION;
use dasp::sample::{FromSample, Sample};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler as _, ResamplerConstructionError, Resizable,
    SincInterpolationParameters, SincInterpolationType, WindowFunction,
};
use std::time::Instant;

pub const CHUNK_FRAMES: usize = 256;
/// The filter delays the input by half of this.
const FILTER_FRAMES: usize = 128;
const FILTER_PHASES: usize = 256;

pub struct Resampler {
    filter: Async<f32>,
    channels: usize,
    input: Box<[f32]>,
    output: Box<[f32]>,
}

impl Resampler {
    pub fn new(input: Layout, output_hz: u32) -> Result<Self, ResamplerConstructionError> {
        let channels = usize::from(input.channels);
        let parameters =
            SincInterpolationParameters::new(FILTER_FRAMES, WindowFunction::BlackmanHarris2)
                .oversampling_factor(FILTER_PHASES)
                .interpolation(SincInterpolationType::Linear);
        let filter = Async::new_sinc(
            f64::from(output_hz) / f64::from(input.rate_hz),
            1.0 + 2.0 * MAX_CORRECTION,
            &parameters,
            CHUNK_FRAMES,
            channels,
            FixedAsync::Input,
        )?;
        let [input, output] = [CHUNK_FRAMES, filter.output_frames_max()]
            .map(|frames| vec![0.0; frames * channels].into());
        Ok(Self { filter, channels, input, output })
    }

    pub fn push<T: Sample>(&mut self, input: &[T], producer: &mut CaptureProducer, now: Instant)
    where
        f32: FromSample<T>,
    {
        // A correction is always within the filter's range.
        let _ = self.filter.set_resample_ratio_relative(1.0 + producer.correction(), false);
        let mut samples = 0;
        for chunk in input.chunks(self.input.len()) {
            match self.process(chunk) {
                Some(sound) => {
                    producer.write::<f32>(sound);
                    samples += sound.len();
                }
                None => producer.count_gap(),
            }
        }
        producer.end_resampled_burst(samples, now);
    }

    /// Takes up to [`CHUNK_FRAMES`].
    pub fn process<T: Sample>(&mut self, chunk: &[T]) -> Option<&[f32]>
    where
        f32: FromSample<T>,
    {
        self.input.iter_mut().zip(chunk).for_each(|(to, from)| *to = from.to_sample());
        let frames = chunk.len() / self.channels;
        self.filter.set_chunk_size(frames).ok()?;
        let room = self.output.len() / self.channels;
        let input = InterleavedSlice::new(&self.input, self.channels, frames).ok()?;
        let mut output = InterleavedSlice::new_mut(&mut self.output, self.channels, room).ok()?;
        let (_, made) = self.filter.process_into_buffer(&input, &mut output, None).ok()?;
        Some(&self.output[..made * self.channels])
    }
}
