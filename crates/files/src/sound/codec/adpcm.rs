//! IMA and Microsoft ADPCM: four bits a sample, in blocks that each stand alone.
//!
//! symphonia rounds both otherwise than libsndfile's encoders do, and the error adds up over a
//! block. It also refuses a last block that is short.

use super::decoder::{CHUNK_SAMPLES, Decoder};
use crate::sound::damage::{Warnings, damaged};
use crate::sound::input::Input;
use std::io;
use std::ops::Range;

const IMA_STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449,
    494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272,
    2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493,
    10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
/// In 256ths, for the last sample and the one before.
const MICROSOFT_WEIGHTS: [[i32; 2]; 7] =
    [[256, 0], [512, -256], [0, 0], [192, 64], [240, 0], [460, -208], [392, -232]];
/// In 256ths, by the size of the code.
const MICROSOFT_GROWTH: [i32; 9] = [230, 230, 230, 230, 307, 409, 512, 614, 768];
/// A channel's part of a block of Apple's: two bytes of state and 64 codes.
const APPLE_BYTES: usize = 34;

#[derive(Clone, Copy)]
pub enum Kind {
    Ima,
    AppleIma,
    Microsoft,
}

#[derive(Clone, Copy)]
pub struct Blocks {
    kind: Kind,
    channels: usize,
    bytes: usize,
    frames: usize,
}

impl Blocks {
    /// `frames` may be 0, for as many as fit.
    pub fn new(kind: Kind, channels: usize, bytes: usize, frames: usize) -> io::Result<Self> {
        let full = Self { kind, channels: channels.max(1), bytes, frames: usize::MAX };
        match full.frames_in_block(bytes) {
            0 => Err(damaged("its blocks have no room for sound")),
            room => Ok(Self { frames: if frames == 0 { room } else { frames.min(room) }, ..full }),
        }
    }

    pub fn apple(channels: usize) -> Self {
        let bytes = APPLE_BYTES.saturating_mul(channels);
        Self { kind: Kind::AppleIma, channels, bytes, frames: 64 }
    }

    /// In a block of this size, since the last may be short.
    fn frames_in_block(self, bytes: usize) -> usize {
        let frames = match self.kind {
            Kind::Ima => (bytes / self.channels / 4 * 8).saturating_sub(7),
            Kind::AppleIma => bytes / self.bytes * 64,
            Kind::Microsoft => bytes
                .checked_sub(7 * self.channels)
                .map_or(0, |codes| 2 + 2 * codes / self.channels),
        };
        frames.min(self.frames)
    }

    pub fn frames_in(self, bytes: u64) -> u64 {
        let (whole, rest) = (bytes / self.bytes as u64, bytes % self.bytes as u64);
        whole
            .saturating_mul(self.frames as u64)
            .saturating_add(self.frames_in_block(rest as usize) as u64)
    }

    fn decode(self, block: &[u8], samples: &mut Vec<f32>) {
        let (start, channels) = (samples.len(), self.channels);
        let frames = self.frames_in_block(block.len());
        samples.resize(start + frames * channels, 0.0);
        for channel in (0..channels).filter(|_| frames > 0) {
            let out = samples[start + channel..].iter_mut().step_by(channels);
            match self.kind {
                Kind::Ima => store(out, ima(block, channel, channels)),
                Kind::AppleIma => store(out, apple_ima(&block[channel * APPLE_BYTES..])),
                Kind::Microsoft => store(out, microsoft(block, channel, channels)),
            }
        }
    }
}

fn store<'a>(out: impl Iterator<Item = &'a mut f32>, samples: impl Iterator<Item = i32>) {
    out.zip(samples).for_each(|(out, sample)| *out = sample as f32 / 32_768.0);
}

fn clip(sample: i32) -> i32 {
    sample.clamp(i16::MIN.into(), i16::MAX.into())
}

/// The channels take turns, four bytes at a time. The first four are a sample and a step.
fn ima(block: &[u8], channel: usize, channels: usize) -> impl Iterator<Item = i32> {
    let words = &block.as_chunks::<4>().0[channel..];
    let [low, high, step, _] = words[0];
    let first = i16::from_le_bytes([low, high]).into();
    let codes = words.iter().step_by(channels).skip(1).flatten();
    [first].into_iter().chain(ima_samples(first, step, codes))
}

fn apple_ima(part: &[u8]) -> impl Iterator<Item = i32> {
    let before = i16::from_be_bytes([part[0], part[1] & 0x80]).into();
    ima_samples(before, part[1] & 0x7f, part[2..].iter())
}

fn ima_samples<'a>(
    mut sample: i32,
    step_index: u8,
    codes: impl Iterator<Item = &'a u8>,
) -> impl Iterator<Item = i32> {
    let last_index = IMA_STEPS.len() as i32 - 1;
    let mut index = i32::from(step_index).min(last_index);
    codes.flat_map(|byte| [byte & 15, byte >> 4]).map(i32::from).map(move |code| {
        let (step, size) = (IMA_STEPS[index as usize], code & 7);
        // Each part is rounded down by itself.
        let change =
            (0..3).fold(step >> 3, |sum, bit| sum + (size >> bit & 1) * (step >> (2 - bit)));
        sample = clip(if code < 8 { sample + change } else { sample - change });
        index = (index + if size < 4 { -1 } else { 2 * (size - 3) }).clamp(0, last_index);
        sample
    })
}

/// Each channel has a choice of weights, a step and two samples. Then they take turns by the code.
fn microsoft(block: &[u8], channel: usize, channels: usize) -> impl Iterator<Item = i32> {
    let weights = *MICROSOFT_WEIGHTS.get(usize::from(block[channel])).unwrap_or(&[256, 0]);
    let words = block[channels..].as_chunks().0;
    let [mut step, mut last, mut before] =
        [0, 1, 2].map(|field| i32::from(i16::from_le_bytes(words[field * channels + channel])));
    let codes = block[7 * channels..].iter().flat_map(|&byte| [byte, byte << 4]);
    let codes = codes.skip(channel).step_by(channels).map(|high| i32::from(high as i8 >> 4));
    [before, last].into_iter().chain(codes.map(move |code| {
        let predicted = (last * weights[0] + before * weights[1]) >> 8;
        (before, last) = (last, clip(predicted + code * step));
        step = ((MICROSOFT_GROWTH[code.unsigned_abs() as usize] * step) >> 8).clamp(16, 1 << 20);
        last
    }))
}

pub struct Adpcm {
    input: Input,
    blocks: Blocks,
    data: Range<u64>,
    offset: u64,
    bytes: Vec<u8>,
}

impl Adpcm {
    pub fn new(input: Input, blocks: Blocks, data: Range<u64>) -> Self {
        Self { input, blocks, offset: data.start, data, bytes: Vec::new() }
    }
}

impl Decoder for Adpcm {
    fn decode(&mut self, samples: &mut Vec<f32>, _: &mut Warnings) -> io::Result<bool> {
        let count = (CHUNK_SAMPLES / 2).next_multiple_of(self.blocks.bytes) as u64;
        let count = count.min(self.data.end - self.offset);
        self.bytes.clear();
        self.input.append(self.offset, count as usize, &mut self.bytes)?;
        self.offset += count;
        self.bytes.chunks(self.blocks.bytes).for_each(|block| self.blocks.decode(block, samples));
        Ok(count > 0)
    }

    fn seek(&mut self, frame: u64) -> Option<u64> {
        let (bytes, frames) = (self.blocks.bytes as u64, self.blocks.frames as u64);
        let block = (frame / frames).min((self.data.end - self.data.start) / bytes);
        self.offset = self.data.start + block * bytes;
        Some(block * frames)
    }
}
