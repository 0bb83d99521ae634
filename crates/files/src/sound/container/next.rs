//! The format of NeXT and Sun, in either byte order.

use super::header::{Coding, Data, Header};
use crate::sound::damage::{damaged, unsupported};
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;

const HEADER_BYTES: usize = 24;

pub fn read(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = input.read(start, HEADER_BYTES)?;
    if bytes.len() < HEADER_BYTES {
        return Err(damaged("its header is cut off"));
    }
    let big_endian = bytes.starts_with(b".s");
    let [offset, data_bytes, kind, rate, channels] =
        [4, 8, 12, 16, 20].map(|at| Fields { bytes: &bytes, big_endian }.number(at..at + 4));
    let encoding = match kind {
        1 => Some(Encoding::MU_LAW),
        2..=5 => Encoding::integer(kind as usize - 1, big_endian),
        6 => Encoding::float(4, big_endian),
        7 => Encoding::float(8, big_endian),
        27 => Some(Encoding::A_LAW),
        _ => None,
    };
    let encoding = encoding.ok_or_else(|| match kind {
        23 => unsupported("NeXT/Sun with G.721"),
        24 => unsupported("NeXT/Sun with G.722"),
        25 | 26 => unsupported("NeXT/Sun with G.723"),
        _ => unsupported(format_args!("NeXT/Sun with the coding {kind}")),
    })?;
    Ok(Header {
        rate: rate as u32,
        channels: channels as usize,
        coding: Coding::Pcm(encoding),
        data: Data {
            start: start + offset.max(HEADER_BYTES as u64),
            bytes: Some(data_bytes).filter(|&bytes| bytes != u32::MAX.into()),
            is_followed: false,
        },
        sampler: Default::default(),
    })
}
