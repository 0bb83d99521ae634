//! Apple's Core Audio Format.

use super::chunks::{Chunks, Dialect};
use super::header::{Coding, Header};
use crate::sound::codec::adpcm::Blocks;
use crate::sound::damage::unsupported;
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;

/// The format has no padding, but Pd expects it. The walk takes both.
const CAF: Dialect = Dialect {
    id_bytes: 4,
    size_bytes: 8,
    big_endian: true,
    size_counts_header: false,
    alignment: 2,
    format_id: *b"desc",
    data_id: *b"data",
};
const IS_FLOAT: usize = 1;
const IS_LITTLE_ENDIAN: usize = 2;
/// The data starts with a count of edits.
const EDIT_COUNT_BYTES: u64 = 4;

pub fn read(input: &mut Input, start: u64) -> io::Result<Header> {
    let chunks = Chunks::walk(input, CAF, start + 8)?;
    let bytes = chunks.format(input, 32)?;
    let format = Fields::big(&bytes);
    let [flags, packet_bytes, channels, bits] =
        [12, 16, 24, 28].map(|offset| format.number(offset..offset + 4) as usize);
    let coding = match &format.name(8) {
        b"lpcm" => {
            // 24 bits may lie at the high end of four bytes.
            let is_unpacked = bits == 24 && packet_bytes / 4 == channels && packet_bytes % 4 == 0;
            let bytes = if is_unpacked { 4 } else { bits.div_ceil(8) };
            let encoding = if flags & IS_FLOAT == 0 { Encoding::integer } else { Encoding::float };
            let encoding = encoding(bytes, flags & IS_LITTLE_ENDIAN == 0);
            Coding::Pcm(encoding.ok_or_else(|| unsupported(format_args!("CAF with {bits} bits")))?)
        }
        b"alaw" => Coding::Pcm(Encoding::A_LAW),
        b"ulaw" => Coding::Pcm(Encoding::MU_LAW),
        b"ima4" => Coding::Adpcm(Blocks::apple(channels)),
        b"alac" => Coding::Alac {
            cookie: chunks.require(b"kuki")?.body(input)?,
            packet_table: chunks.require(b"pakt")?.body(input)?,
        },
        b".mp1" | b".mp2" | b".mp3" => Coding::Mpeg,
        code => {
            return Err(unsupported(format_args!("CAF with the coding `{}`", code.escape_ascii())));
        }
    };
    let (rate, data) = (f64::from_bits(format.number(0..8)) as u32, chunks.data(EDIT_COUNT_BYTES)?);
    Ok(Header { rate, channels, coding, data, sampler: Default::default() })
}
