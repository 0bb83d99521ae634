//! Opus, which symphonia finds in an Ogg file but does not decode.

use crate::sound::damage::{damaged, unsupported};
use crate::sound::input::Fields;
use rusty_opus::multistream::{ChannelLayout, OpusMSDecoder};
use std::io;
use symphonia::core::packet::Packet;

const RATE: i32 = 48_000;
/// 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;
/// For each channel in WAV's order, which Vorbis is given in too, its place in Ogg's.
const OGG_PLACES: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

pub struct Opus {
    decoder: OpusMSDecoder,
    channels: usize,
    gain: f32,
    /// What is left of the encoder's delay, in frames.
    delay: usize,
    decoded: Vec<f32>,
}

impl Opus {
    /// `head` is the stream's first packet.
    pub fn new(head: &[u8]) -> io::Result<Self> {
        let fields = Fields::little(head);
        let (channels, family) = (fields.number(9..10) as usize, fields.number(18..19) as i32);
        let is_in_head = |layout: ChannelLayout| {
            let streams = [layout.nb_streams as u8, layout.nb_coupled_streams as u8];
            family == 0 || head[19..].starts_with(&[&streams[..], &layout.mapping].concat())
        };
        if !ChannelLayout::surround(channels, family).is_ok_and(is_in_head) {
            return Err(unsupported("Opus with channels that are not mono, stereo or surround"));
        }
        let gain_db = f32::from(fields.number(16..18) as i16) / 256.0;
        Ok(Self {
            decoder: OpusMSDecoder::new(RATE, channels, family).map_err(damaged)?,
            channels,
            gain: 10_f32.powf(gain_db / 20.0),
            delay: fields.number(10..12) as usize,
            decoded: vec![0.0; MAX_PACKET_FRAMES * channels],
        })
    }

    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<()> {
        let frames = (packet.block_dur().get() as usize).min(MAX_PACKET_FRAMES);
        let frames =
            self.decoder.decode(&packet.data, frames, &mut self.decoded).map_err(damaged)?;
        let kept = frames.saturating_sub(packet.trim_end.get() as usize);
        for frame in self.decoded.chunks_exact(self.channels).take(kept).skip(self.delay) {
            let places = OGG_PLACES[self.channels - 1];
            samples.extend(places.iter().map(|&place| frame[place] * self.gain));
        }
        self.delay = self.delay.saturating_sub(frames);
        Ok(())
    }
}
