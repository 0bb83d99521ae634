//! MATLAB's files of versions 4 and 5, as libsndfile writes them: the rate, and then a matrix with a
//! row for each channel.

use super::header::Header;
use super::legacy::{header_bytes, plain};
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;
use std::ops::Range;

const NAME: &str = "MATLAB file";
/// Room for both matrices' headers.
const HEADER_BYTES: usize = 512;

pub fn read_4(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = input.read(start, HEADER_BYTES)?;
    let big_endian = !bytes.starts_with(&[0; 4]);
    let fields = Fields { bytes: &bytes, big_endian };
    // A matrix starts with its type, rows, columns, a flag for complex numbers and the length of its name.
    let word = |at: usize| fields.number(at..at + 4);
    let body = |at: usize| at + 20 + word(at + 16).min(HEADER_BYTES as u64) as usize;
    let (rate, sound) = (f64::from_bits(fields.number(body(0)..body(0) + 8)), body(0) + 8);
    let encoding = match (word(sound) % 1000, word(sound + 12)) {
        (0, 0) => Encoding::float(8, big_endian),
        (10, 0) => Encoding::float(4, big_endian),
        (20, 0) => Encoding::integer(4, big_endian),
        (30, 0) => Encoding::integer(2, big_endian),
        _ => None,
    };
    plain(NAME, [rate as u64, word(sound + 4)], encoding, start + body(sound) as u64)
}

/// The type and the body of the element at an offset. A short one shares eight bytes with its tag.
fn element(fields: Fields, at: usize) -> (u64, Range<usize>) {
    let tag = fields.number(at..at + 4);
    let (start, size) = match tag >> 16 {
        0 => (at + 8, fields.number(at + 4..at + 8)),
        size => (at + 4, size),
    };
    (tag & 0xffff, start..start.saturating_add(size.min(1 << 31) as usize))
}

pub fn read_5(input: &mut Input, start: u64) -> io::Result<Header> {
    let big_endian = header_bytes(input, start, 128)?.ends_with(b"MI");
    let bytes = input.read(start, HEADER_BYTES)?;
    let fields = Fields { bytes: &bytes, big_endian };
    let mut offset = 128;
    // A matrix has a tag, and within it its flags, its size, its name and its numbers.
    let [[.., (rate_type, rate)], [_, (_, size), _, (kind, sound)]] = [(); 2].map(|()| {
        offset += 8;
        [(); 4].map(|()| {
            let (kind, body) = element(fields, offset);
            offset = body.end.min(HEADER_BYTES).next_multiple_of(8);
            (kind, body)
        })
    });
    let rate = match (rate_type, fields.number(rate)) {
        (9, bits) => f64::from_bits(bits) as u64,
        (_, whole) => whole,
    };
    let encoding = match kind {
        2 => Some(Encoding::UNSIGNED_BYTE),
        3 => Encoding::integer(2, big_endian),
        5 => Encoding::integer(4, big_endian),
        7 => Encoding::float(4, big_endian),
        9 => Encoding::float(8, big_endian),
        _ => None,
    };
    let spec = [rate, fields.number(size.start..size.start + 4)];
    Ok(plain(NAME, spec, encoding, start + sound.start as u64)?.ending_at(start + sound.end as u64))
}
