//! Mixes any number of channels down to stereo, with the weights of ITU-R BS.775.

use std::f32::consts::FRAC_1_SQRT_2;

const LEFT: [f32; 2] = [FRAC_1_SQRT_2, 0.0];
const RIGHT: [f32; 2] = [0.0, FRAC_1_SQRT_2];
const REAR_CENTRE: [f32; 2] = [0.5; 2];

/// What each speaker of a WAV's channel mask gives to the left and to the right. The fourth is the LFE.
#[rustfmt::skip]
const SPEAKERS: [[f32; 2]; 18] = [
    [1.0, 0.0], [0.0, 1.0], [FRAC_1_SQRT_2; 2], [0.0; 2], LEFT, RIGHT, [1.0, 0.0], [0.0, 1.0], REAR_CENTRE, LEFT, RIGHT,
    REAR_CENTRE, LEFT, REAR_CENTRE, RIGHT, LEFT, REAR_CENTRE, RIGHT,
];

/// The mask that FLAC, Vorbis and Opus imply.
fn usual_mask(channels: usize) -> u32 {
    match channels {
        3 => 0x7,
        4 => 0x33,
        5 => 0x37,
        6 => 0x3f,
        7 => 0x70f,
        8 => 0x63f,
        _ => 0x3,
    }
}

/// What each channel gives to the left and to the right.
pub struct Downmix(Box<[[f32; 2]]>);

impl Downmix {
    /// A mask of 0 stands for the usual order. Channels with no speaker go left and right in turn.
    pub fn new(channels: usize, mask: u32) -> Self {
        let mask = match mask & ((1 << SPEAKERS.len()) - 1) {
            mask if mask == 0 || channels <= 2 => usual_mask(channels),
            mask => mask,
        };
        let mut speakers = (0..SPEAKERS.len()).filter(|bit| mask >> bit & 1 != 0);
        let weights = |channel: usize| match speakers.next() {
            _ if channels == 1 => [1.0; 2],
            Some(speaker) => SPEAKERS[speaker],
            None => [LEFT, RIGHT][channel % 2],
        };
        Self((0..channels).map(weights).collect())
    }

    /// The left (0) or right (1) side of interleaved frames.
    pub fn side(&self, frames: &[f32], side: usize) -> impl Iterator<Item = f32> {
        frames.chunks_exact(self.0.len()).map(move |frame| {
            let heard = frame.iter().zip(&self.0).filter(|(_, weights)| weights[side] != 0.0);
            heard.map(|(sample, weights)| sample * weights[side]).sum()
        })
    }
}
