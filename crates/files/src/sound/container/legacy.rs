//! Formats of older computers and samplers, which have a header and then plain samples.

use super::chunks::{Chunks, Dialect};
use super::header::{Coding, Data, Header};
use crate::sound::damage::{damaged, unsupported};
use crate::sound::input::{Fields, Input};
use crate::sound::layout::Encoding;
use std::io;

const SVX: Dialect = Dialect {
    id_bytes: 4,
    size_bytes: 4,
    big_endian: true,
    size_counts_header: false,
    alignment: 2,
    format_id: *b"VHDR",
    data_id: *b"BODY",
};

const MAX_VOC_BLOCKS: usize = 64;

pub fn header_bytes(input: &mut Input, start: u64, count: usize) -> io::Result<Vec<u8>> {
    let bytes = input.read(start, count)?;
    if bytes.len() < count { Err(damaged("its header is cut off")) } else { Ok(bytes) }
}

/// Its samples fill the rest of the file.
pub fn plain(
    name: &str,
    [rate, channels]: [u64; 2],
    encoding: Option<Encoding>,
    start: u64,
) -> io::Result<Header> {
    let encoding = encoding.ok_or_else(|| unsupported(format_args!("this kind of {name}")))?;
    Ok(Header {
        rate: rate as u32,
        channels: channels as usize,
        coding: Coding::Pcm(encoding),
        data: Data { start, bytes: None, is_followed: false },
        sampler: Default::default(),
    })
}

pub fn ircam(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 1024)?;
    // Writers disagree on what the signature says of the byte order, so the channels tell it.
    let big_endian = Fields::little(&bytes).number(8..12) > 0xffff;
    let [rate, channels, kind] =
        [4, 8, 12].map(|at| Fields { bytes: &bytes, big_endian }.number(at..at + 4));
    let encoding = match kind {
        1..=3 | 0x4_0004 => Encoding::integer(kind as usize & 7, big_endian),
        4 | 8 => Encoding::float(kind as usize, big_endian),
        0x1_0001 => Some(Encoding::A_LAW),
        0x2_0001 => Some(Encoding::MU_LAW),
        _ => None,
    };
    plain("IRCAM", [f32::from_bits(rate as u32) as u64, channels], encoding, start + 1024)
}

/// The header is text: its own size, and then a name, a type and a value on each line.
pub fn nist(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 1024)?;
    let text = String::from_utf8_lossy(&bytes);
    let field = |name| text.lines().find(|line| line.starts_with(name))?.split_whitespace().nth(2);
    let number =
        |name| field(name).and_then(|value| value.parse::<u32>().ok()).map_or(0, u64::from);
    let encoding = match field("sample_coding").unwrap_or("pcm") {
        "pcm" => {
            let big_endian = field("sample_byte_format").is_some_and(|order| order.ends_with('0'));
            Encoding::integer(number("sample_n_bytes") as usize, big_endian)
        }
        "alaw" => Some(Encoding::A_LAW),
        "ulaw" | "mu-law" => Some(Encoding::MU_LAW),
        _ => None,
    };
    let size = text.lines().nth(1).and_then(|line| line.trim().parse::<u32>().ok()).unwrap_or(1024);
    let spec = [number("sample_rate"), number("channel_count")];
    plain("NIST SPHERE", spec, encoding, start + u64::from(size))
}

pub fn paris(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 2048)?;
    let fields = Fields { bytes: &bytes, big_endian: bytes[0] == b' ' };
    let [order, rate, kind, channels] = [8, 12, 16, 20].map(|at| fields.number(at..at + 4));
    let encoding = match kind {
        0 => Encoding::integer(2, order == 0),
        2 => Encoding::integer(1, false),
        _ => None,
    };
    plain("Ensoniq PARIS", [rate, channels], encoding, start + 2048)
}

pub fn avr(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 128)?;
    let fields = Fields::big(&bytes);
    let encoding = match (fields.number(14..16), fields.number(16..18)) {
        (8, 0) => Some(Encoding::UNSIGNED_BYTE),
        (bits @ (8 | 16), 1..) => Encoding::integer(bits as usize / 8, true),
        _ => None,
    };
    plain("AVR", [fields.number(23..26), 1 + (fields.number(12..14) & 1)], encoding, start + 128)
}

pub fn mpc2000(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 42)?;
    let spec = [Fields::little(&bytes).number(40..42), 1 + u64::from(bytes[21] != 0)];
    plain("Akai MPC 2000", spec, Encoding::integer(2, false), start + 42)
}

/// The Amiga's 8SVX and 16SV. Their stereo has one whole channel after the other, and is not read.
pub fn svx(input: &mut Input, start: u64) -> io::Result<Header> {
    const STEREO: u64 = 6;
    let chunks = Chunks::walk(input, SVX, start + 12)?;
    let format = chunks.format(input, 16)?;
    let sides = chunks.get(b"CHAN").map_or(Ok(Vec::new()), |chunk| chunk.body(input))?;
    let is_plain = format[15] == 0 && Fields::big(&sides).number(0..4) != STEREO;
    let bytes = if input.read(start + 8, 4)? == b"8SVX" { 1 } else { 2 };
    let encoding = Encoding::integer(bytes, true).filter(|_| is_plain);
    let header =
        plain("Amiga 8SVX or 16SV", [Fields::big(&format).number(12..14), 1], encoding, 0)?;
    Ok(Header { data: chunks.data(0)?, ..header })
}

/// The header's second line gives the channels, the rate and the bits.
pub fn pvf(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = input.read(start + 5, 32)?;
    let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let text = String::from_utf8_lossy(line);
    let mut numbers = text.split_whitespace().map(|word| word.parse::<u32>().map_or(0, u64::from));
    let [channels, rate, bits] = std::array::from_fn(|_| numbers.next().unwrap_or(0));
    let encoding = Encoding::integer(bits as usize / 8, true);
    plain("PVF", [rate, channels], encoding, start + 6 + line.len() as u64)
}

pub fn psion(_: &mut Input, start: u64) -> io::Result<Header> {
    plain("Psion WVE", [8000, 1], Some(Encoding::A_LAW), start + 32)
}

/// It has no signature, so its count of samples must bear it out. The period is in units of 100 ns.
pub fn htk(input: &mut Input, start: u64) -> io::Result<Header> {
    let bytes = header_bytes(input, start, 12)?;
    let [count, period] = [0, 4].map(|at| Fields::big(&bytes).number(at..at + 4));
    let encoding = Encoding::integer(2, true).filter(|_| start + 12 + 2 * count == input.bytes);
    plain("file", [10_000_000 / period.max(1), 1], encoding, start + 12)
}

/// Creative's format is a row of blocks, each with a kind and a length. The sound must lie in one of them.
pub fn voc(input: &mut Input, start: u64) -> io::Result<Header> {
    let mut offset = start + Fields::little(&header_bytes(input, start, 26)?).number(20..22);
    let mut extended = None;
    for _ in 0..MAX_VOC_BLOCKS {
        let bytes = input.read(offset, 16)?;
        let block = Fields::little(&bytes);
        let end = offset + 4 + block.number(1..4);
        let (spec, coding, skip) = match block.number(0..1) {
            0 => break,
            1 => {
                let spec = extended.unwrap_or([1_000_000 / (256 - block.number(4..5)), 1]);
                (spec, block.number(5..6), 6)
            }
            9 => ([block.number(4..8), block.number(9..10)], block.number(10..12), 16),
            kind => {
                let channels = 1 + block.number(7..8);
                let rate = 256_000_000 / channels / (65_536 - block.number(4..6));
                (extended, offset) =
                    (Some([rate, channels]).filter(|_| kind == 8).or(extended), end);
                continue;
            }
        };
        let encoding = match coding {
            0 => Some(Encoding::UNSIGNED_BYTE),
            4 => Encoding::integer(2, false),
            6 => Some(Encoding::A_LAW),
            7 => Some(Encoding::MU_LAW),
            _ => None,
        };
        // sox gives a length that is 8 bytes short. A last byte ends the file.
        let is_last = input.bytes <= end + 9;
        let encoding =
            encoding.filter(|_| is_last || input.read(end, 1).is_ok_and(|next| next != [2]));
        let end = if is_last { end.max(input.bytes - 1) } else { end };
        return Ok(plain("Creative VOC", spec, encoding, offset + skip)?.ending_at(end));
    }
    Err(damaged("it has no block of sound"))
}
