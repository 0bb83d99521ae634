//! Integers, floats, A-law and mu-law: samples that each stand alone.

use super::decoder::{CHUNK_SAMPLES, Decoder};
use crate::sound::damage::{Warnings, damaged};
use crate::sound::input::Input;
use crate::sound::layout::{Encoding, Layout};
use std::io;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::CODEC_ID_PCM_S32LE;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::PcmDecoder;

pub struct Pcm {
    input: Input,
    layout: Layout,
    frame: u64,
    decoder: PcmDecoder,
    bytes: Vec<u8>,
}

impl Pcm {
    /// The file must have all the frames of the layout.
    pub fn new(input: Input, layout: Layout) -> io::Result<Self> {
        let mut codec = AudioCodecParameters::new();
        codec
            .for_codec(layout.encoding.codec)
            .with_sample_rate(layout.rate)
            .with_channels(Channels::Discrete(layout.channels as u16))
            .with_max_frames_per_packet((CHUNK_SAMPLES / layout.channels) as u64);
        if layout.encoding == Encoding::LOW_24 {
            codec.for_codec(CODEC_ID_PCM_S32LE).with_bits_per_coded_sample(24);
        }
        let decoder = PcmDecoder::try_new(&codec, &Default::default()).map_err(damaged)?;
        Ok(Self { input, layout, frame: 0, decoder, bytes: Vec::new() })
    }
}

impl Decoder for Pcm {
    fn decode(&mut self, samples: &mut Vec<f32>, _: &mut Warnings) -> io::Result<bool> {
        let (Layout { channels, header_bytes, frames, .. }, frame_bytes) =
            (self.layout, self.layout.frame_bytes());
        let frames = (frames - self.frame).min((CHUNK_SAMPLES / channels) as u64);
        let offset = header_bytes + self.frame * frame_bytes as u64;
        self.frame += frames;
        self.bytes.clear();
        self.input.append(offset, frames as usize * frame_bytes, &mut self.bytes)?;
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::from(frames), &self.bytes);
        self.decoder.decode_ref(&packet).map_err(damaged)?.copy_to_vec_interleaved(samples);
        Ok(frames > 0)
    }

    fn seek(&mut self, frame: u64) -> Option<u64> {
        self.frame = frame.min(self.layout.frames);
        Some(self.frame)
    }
}
