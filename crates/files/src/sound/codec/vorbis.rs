//! Vorbis, and its order of channels, which Opus shares.
//!
//! lewton decodes it. symphonia 0.6 mixes up the channels of 5.1, and garbles those that are not coupled.

use crate::sound::damage::damaged;
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use std::io;
use symphonia::core::packet::Packet;

const IDENTIFICATION_BYTES: usize = 30;

/// For each channel in WAV's order, which symphonia gives, its place in Ogg's.
pub const OGG_PLACES: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

pub struct Vorbis {
    identification: IdentHeader,
    setup: SetupHeader,
    overlap: PreviousWindowRight,
}

impl Vorbis {
    /// `headers` are the stream's first and third packet.
    pub fn new(headers: &[u8]) -> io::Result<Self> {
        let (first, third) = headers.split_at(IDENTIFICATION_BYTES.min(headers.len()));
        let identification = read_header_ident(first).map_err(damaged)?;
        let IdentHeader { audio_channels, blocksize_0, blocksize_1, .. } = identification;
        let setup = read_header_setup(third, audio_channels, (blocksize_0, blocksize_1));
        Ok(Self {
            identification,
            setup: setup.map_err(damaged)?,
            overlap: PreviousWindowRight::new(),
        })
    }

    pub fn reset(&mut self) {
        self.overlap = PreviousWindowRight::new();
    }

    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<()> {
        let Self { identification, setup, overlap } = self;
        let channels: &Vec<Vec<f32>> =
            &read_audio_packet_generic(identification, setup, &packet.data, overlap)
                .map_err(damaged)?;
        let places = OGG_PLACES[channels.len() - 1];
        let frame = |frame: usize| places.iter().map(move |&place| channels[place][frame]);
        samples.extend((packet.trim_start.get() as usize..channels[0].len()).flat_map(frame));
        Ok(())
    }
}
