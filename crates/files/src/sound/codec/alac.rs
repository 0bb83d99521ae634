//! Apple Lossless, as CAF stores it.

use super::decoder::{Decoder, Spec};
use crate::sound::damage::{Warnings, damaged};
use crate::sound::input::{Fields, Input};
use std::io;
use std::ops::Range;
use symphonia::core::codecs::audio::well_known::CODEC_ID_ALAC;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::AlacDecoder;

const TABLE_HEADER_BYTES: usize = 24;
const CONFIG_BYTES: usize = 24;
const MAX_PACKET_FRAMES: u64 = 1 << 16;
const MAX_PACKET_BYTES: u64 = 1 << 22;

pub struct Alac {
    input: Input,
    data: Range<u64>,
    /// The size of each packet, seven bits to a byte.
    sizes: std::vec::IntoIter<u8>,
    decoder: AlacDecoder,
}

impl Alac {
    pub fn new(
        input: Input,
        data: Range<u64>,
        cookie: &[u8],
        mut packet_table: Vec<u8>,
    ) -> io::Result<(Self, Spec)> {
        // Older writers put two QuickTime headers before the settings.
        let start = if Fields::big(cookie).name(4) == *b"frma" { 24 } else { 0 };
        let config = cookie.get(start..start + CONFIG_BYTES).map(Fields::big);
        let config = config.filter(|config| config.number(0..4) <= MAX_PACKET_FRAMES);
        let config = config.ok_or_else(|| damaged("bad ALAC settings"))?;
        let spec = Spec { rate: config.number(20..24) as u32, channels: config.bytes[9].into() };
        let mut codec = AudioCodecParameters::new();
        codec.for_codec(CODEC_ID_ALAC).with_extra_data(config.bytes.into());
        let decoder = AlacDecoder::try_new(&codec, &Default::default()).map_err(damaged)?;
        let sizes = packet_table.split_off(TABLE_HEADER_BYTES.min(packet_table.len())).into_iter();
        Ok((Self { input, data, sizes, decoder }, spec))
    }

    fn next_size(&mut self) -> Option<u64> {
        let mut size = 0;
        loop {
            let byte = self.sizes.next()?;
            size = (size << 7 | u64::from(byte & 127)).min(MAX_PACKET_BYTES);
            if byte < 128 {
                return Some(size);
            }
        }
    }
}

impl Decoder for Alac {
    fn decode(&mut self, samples: &mut Vec<f32>, _: &mut Warnings) -> io::Result<bool> {
        let Some(size) = self.next_size().filter(|&size| size > 0) else { return Ok(false) };
        if self.data.start + size > self.data.end {
            return Err(io::Error::other("it is cut off"));
        }
        let bytes = self.input.read(self.data.start, size as usize)?;
        self.data.start += size;
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, &bytes);
        self.decoder.decode_ref(&packet).map_err(damaged)?.copy_to_vec_interleaved(samples);
        Ok(true)
    }
}
