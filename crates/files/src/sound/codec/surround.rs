//! The order of channels in Ogg, and 5.1 Vorbis.
//!
//! Encoders couple the channels of 5.1 in a chain. symphonia 0.6 undoes that from the wrong end,
//! which mixes them up, so lewton decodes those files.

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

pub struct SurroundVorbis {
    identification: IdentHeader,
    setup: SetupHeader,
    overlap: PreviousWindowRight,
}

impl SurroundVorbis {
    pub const CHANNELS: usize = 6;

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

    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<()> {
        let Self { identification, setup, overlap } = self;
        let channels: Vec<Vec<f32>> =
            read_audio_packet_generic(identification, setup, &packet.data, overlap)
                .map_err(damaged)?;
        let end = channels[0].len().saturating_sub(packet.trim_end.get() as usize);
        for frame in packet.trim_start.get() as usize..end {
            samples
                .extend(OGG_PLACES[Self::CHANNELS - 1].iter().map(|&place| channels[place][frame]));
        }
        Ok(())
    }
}
