//! The layouts in which a host hands audio to an [`Instance`](crate::Instance).

use fearless_simd::Level;
use santoor_dsp::BLOCK;
use santoor_runtime::OutputChannel;
use std::ops::Range;

/// A host's input and output for one call. Each frame is read before it is written.
pub trait HostBuffers {
    fn frames(&self) -> usize;

    /// Fills `samples` from one input channel, starting at frame `first`. What is missing is silent.
    fn read(&self, channel: usize, first: usize, samples: &mut [f32]);

    /// Writes to the output, starting at frame `first`.
    fn write(&mut self, first: usize, output: Output<'_>);
}

/// The frames of the last block that are to be handed to the host.
pub struct Output<'a> {
    pub channels: &'a [OutputChannel],
    pub part: Range<usize>,
    pub(crate) level: Level,
}

/// Frame after frame, each with a sample for every channel.
pub struct Interleaved<'a> {
    input: &'a [f32],
    input_channels: usize,
    output: &'a mut [f32],
    frames: usize,
}

impl<'a> Interleaved<'a> {
    /// The output decides how many frames there are. A last frame that is not whole is silenced.
    #[inline]
    pub fn new(
        [input_channels, output_channels]: [usize; 2],
        input: &'a [f32],
        output: &'a mut [f32],
    ) -> Self {
        let frames = output.len().checked_div(output_channels).unwrap_or(0);
        output[frames * output_channels..].fill(0.0);
        Self { input, input_channels, output, frames }
    }
}

impl HostBuffers for Interleaved<'_> {
    #[inline]
    fn frames(&self) -> usize {
        self.frames
    }

    #[inline]
    fn read(&self, channel: usize, first: usize, samples: &mut [f32]) {
        for (frame, sample) in (first..).zip(samples) {
            *sample = self.input.get(frame * self.input_channels + channel).copied().unwrap_or(0.0);
        }
    }

    #[inline(always)]
    fn write(&mut self, first: usize, Output { channels, part, level }: Output<'_>) {
        let output = &mut self.output[first * channels.len()..][..part.len() * channels.len()];
        // With sizes that the compiler knows, it uses vectors.
        if let ([left, right], (frames, [])) = (channels, output.as_chunks_mut())
            && let Ok(frames) = <&mut [[f32; 2]; BLOCK]>::try_from(frames)
        {
            let (left, right) = (left.block(), right.block());
            return santoor_dsp::dispatch!(level, _simd => interleave(left, right, frames));
        }
        for (index, channel) in channels.iter().enumerate() {
            let frames = output.chunks_exact_mut(channels.len());
            frames
                .zip(&channel.block()[part.clone()])
                .for_each(|(frame, sample)| frame[index] = *sample);
        }
    }
}

#[inline(always)]
fn interleave(left: &[f32; BLOCK], right: &[f32; BLOCK], frames: &mut [[f32; 2]; BLOCK]) {
    for (frame, (&left, &right)) in frames.iter_mut().zip(left.iter().zip(right)) {
        *frame = [left, right];
    }
}

/// A slice for each channel. The shortest output decides how many frames there are, and the rest of
/// a longer one is left as it was. Outputs that the patch does not have are silenced.
pub struct Planar<'a, 'b> {
    pub inputs: &'a [&'a [f32]],
    pub outputs: &'a mut [&'b mut [f32]],
}

impl HostBuffers for Planar<'_, '_> {
    fn frames(&self) -> usize {
        self.outputs.iter().map(|output| output.len()).min().unwrap_or(0)
    }

    fn read(&self, channel: usize, first: usize, samples: &mut [f32]) {
        let given =
            self.inputs.get(channel).and_then(|input| input.get(first..)).unwrap_or_default();
        let (known, missing) = samples.split_at_mut(given.len().min(samples.len()));
        known.copy_from_slice(&given[..known.len()]);
        missing.fill(0.0);
    }

    fn write(&mut self, first: usize, Output { channels, part, .. }: Output<'_>) {
        for (index, output) in self.outputs.iter_mut().enumerate() {
            let block = channels.get(index).map_or(&[0.0; BLOCK], OutputChannel::block);
            output[first..][..part.len()].copy_from_slice(&block[part.clone()]);
        }
    }
}
