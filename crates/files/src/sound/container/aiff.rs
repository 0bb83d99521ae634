//! AIFF and AIFC.

use super::chunks::{Chunks, Dialect};
use super::header::{Coding, Header};
use crate::sound::codec::adpcm::Blocks;
use crate::sound::damage::unsupported;
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;

const AIFF: Dialect = Dialect {
    id_bytes: 4,
    size_bytes: 4,
    big_endian: true,
    size_counts_header: false,
    alignment: 2,
    format_id: *b"COMM",
    data_id: *b"SSND",
};

/// As in Pd and libsndfile, the length is that of the data, and the count of frames is ignored.
pub fn read(input: &mut Input, start: u64) -> io::Result<Header> {
    let chunks = Chunks::walk(input, AIFF, start + 12)?;
    let bytes = chunks.format(input, 18)?;
    let format = Fields::big(&bytes);
    let (channels, bits) = (format.number(0..2) as usize, format.number(6..8) as usize);
    let (code, is_aifc) = (format.name(18), input.read(start + 8, 4)? == b"AIFC");
    // Without a code, those bytes are the name of the next chunk.
    let has_code = is_aifc && chunks.get(&code).is_none();
    let offset = Fields::big(&input.read(chunks.data(0)?.start, 4)?).number(0..4);
    // The rate is an 80-bit float.
    let rate = format.number(10..18) as f64 * 2_f64.powi(format.number(8..10) as i32 - 0x3fff - 63);
    Ok(Header {
        rate: rate as u32,
        channels,
        coding: coding(if has_code { code } else { *b"NONE" }, bits, channels)?,
        data: chunks.data(8 + offset)?,
        sampler: chunks.sampler_info(input)?,
    })
}

fn coding(code: [u8; 4], bits: usize, channels: usize) -> io::Result<Coding> {
    let bytes = bits.div_ceil(8);
    let encoding = match &code.to_ascii_lowercase()[..] {
        b"none" | b"twos" => Encoding::integer(bytes, true),
        b"sowt" => Encoding::integer(bytes, false),
        b"in24" => Encoding::integer(3, true),
        b"in32" => Encoding::integer(4, true),
        b"42ni" | b"42n1" => Encoding::integer(3, false),
        b"23ni" => Encoding::integer(4, false),
        // Some writers say 16 bits of any coding. Pd goes by the bits where they suit a float.
        b"fl32" => Encoding::float(bytes, true).or(Encoding::float(4, true)),
        b"fl64" => Encoding::float(8, true),
        b"raw " => Some(Encoding::UNSIGNED_BYTE),
        b"alaw" => Some(Encoding::A_LAW),
        b"ulaw" => Some(Encoding::MU_LAW),
        b"ima4" => return Ok(Coding::Adpcm(Blocks::apple(channels))),
        _ => {
            return Err(unsupported(format_args!(
                "AIFC with the coding `{}`",
                code.escape_ascii()
            )));
        }
    };
    encoding.map(Coding::Pcm).ok_or_else(|| unsupported(format_args!("AIFF with {bits} bits")))
}
