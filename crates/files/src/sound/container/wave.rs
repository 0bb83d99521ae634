//! WAV and its kin: RIFX is big-endian, and RF64, BW64 and Wave64 have longer lengths.

use super::chunks::{Chunks, Dialect};
use super::header::{Coding, Data, Header};
use crate::sound::codec::adpcm::{Blocks, Kind};
use crate::sound::damage::unsupported;
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;

const RIFF: Dialect = Dialect {
    id_bytes: 4,
    size_bytes: 4,
    big_endian: false,
    size_counts_header: false,
    alignment: 2,
    format_id: *b"fmt ",
    data_id: *b"data",
};
const WAVE64: Dialect =
    Dialect { id_bytes: 16, size_bytes: 8, size_counts_header: true, alignment: 8, ..RIFF };
const EXTENSIBLE: u64 = 0xfffe;
/// How much is looked at to tell how 24 bits lie in four bytes.
const SURVEY_BYTES: u64 = 1 << 20;

pub fn read(input: &mut Input, start: u64) -> io::Result<Header> {
    let (dialect, opening_bytes) = match &input.read(start, 4)?[..] {
        b"riff" => (WAVE64, 40),
        b"RIFX" => (Dialect { big_endian: true, ..RIFF }, 12),
        _ => (RIFF, 12),
    };
    let chunks = Chunks::walk(input, dialect, start + opening_bytes)?;
    let (bytes, data) = (chunks.format(input, 16)?, chunks.data(0)?);
    let format = Fields { bytes: &bytes, big_endian: dialect.big_endian };
    let mut sampler = chunks.sampler_info(input)?;
    if format.number(0..2) == EXTENSIBLE {
        sampler.channel_mask = format.number(20..24) as u32;
    }
    let coding = coding(format, input, data)?;
    if let (Coding::Adpcm(_), Some(fact)) = (&coding, chunks.get(b"fact")) {
        sampler.unpadded_frames =
            Some(Fields { bytes: &input.read(fact.start, 4)?, ..format }.number(0..4));
    }
    Ok(Header {
        rate: format.number(4..8) as u32,
        channels: format.number(2..4) as usize,
        coding,
        data,
        sampler,
    })
}

fn coding(format: Fields, input: &mut Input, data: Data) -> io::Result<Coding> {
    let [channels, block_bytes, bits, block_frames] =
        [2, 12, 14, 18].map(|offset| format.number(offset..offset + 2) as usize);
    let tag = match format.number(0..2) {
        // The tag is in the first field of a GUID, where writers of RIFX put it in three ways.
        EXTENSIBLE if format.big_endian => {
            format.bytes.iter().skip(24).take(4).max().map_or(0, |&tag| tag.into())
        }
        EXTENSIBLE => format.number(24..26),
        tag => tag,
    };
    let adpcm = |kind| Blocks::new(kind, channels, block_bytes, block_frames).map(Coding::Adpcm);
    let encoding = match (tag, bits.div_ceil(8)) {
        (1, 1) => Some(Encoding::UNSIGNED_BYTE),
        (1, 3) if block_bytes == 4 * channels && !format.big_endian => survey_24_bits(input, data)?,
        // No float has two or three bytes, so Pd takes them for integers.
        (1, bytes) | (3, bytes @ (2 | 3)) => Encoding::integer(bytes, format.big_endian),
        (3, bytes) => Encoding::float(bytes, format.big_endian),
        (6 | 0x102, _) => Some(Encoding::A_LAW),
        (7 | 0x101, _) => Some(Encoding::MU_LAW),
        (2, _) if bits == 4 => return adpcm(Kind::Microsoft),
        (0x11, _) if bits == 4 => return adpcm(Kind::Ima),
        (0x50 | 0x55, _) => return Ok(Coding::Mpeg),
        _ => None,
    };
    encoding.map(Coding::Pcm).ok_or_else(|| {
        let name = match tag {
            1 => format!("{bits}-bit integers"),
            3 => format!("{bits}-bit floats"),
            2 | 0x11 => format!("{bits}-bit ADPCM"),
            0x14 | 0x42 => "G.723".into(),
            0x22 => "TrueSpeech".into(),
            0x31 => "GSM 6.10".into(),
            0x38 => "NMS ADPCM".into(),
            0x40 => "G.721".into(),
            0x45 | 0x64 => "G.726".into(),
            0xff | 0x1600..=0x1610 => "AAC".into(),
            0x160..=0x163 => "Windows Media Audio".into(),
            0x92 | 0x2000 => "AC-3".into(),
            0x674f..=0x6771 => "Vorbis".into(),
            _ => format!("the coding {tag:#06x}"),
        };
        unsupported(format_args!("WAV with {name}"))
    })
}

/// A header that gives 24 bits and four bytes has had four meanings, so the samples must tell.
fn survey_24_bits(input: &mut Input, data: Data) -> io::Result<Option<Encoding>> {
    let count = data.bytes.filter(|&bytes| bytes > 0).unwrap_or(u64::MAX).min(SURVEY_BYTES);
    let bytes = input.read(data.start, count as usize)?;
    let words = || bytes.as_chunks::<4>().0.iter().copied();
    let is_level = |word| f32::from_le_bytes(word).abs() < 16.0;
    let is_high = words().all(|word| word[0] == 0);
    let is_low = words().all(|word| matches!(word, [.., 0] | [_, _, 128..=255, 255]));
    Ok(if is_low && !is_high {
        Some(Encoding::LOW_24)
    } else if !is_low && words().all(is_level) && words().any(|word| word[3] > 0x30) {
        // Cool Edit wrote floats so.
        Encoding::float(4, false)
    } else {
        Encoding::integer(if is_high { 4 } else { 3 }, false)
    })
}
