//! The header that each FLAC frame starts with.

use crate::sound::codec::decoder::Spec;
use crate::sound::input::Fields;
use symphonia::core::checksum::Crc8Ccitt;
use symphonia::core::io::Monitor;

pub const MAX_HEADER_BYTES: usize = 16;
/// By the code in a frame's header. 0 is the stream's rate.
const RATES: [u32; 12] =
    [0, 88_200, 176_400, 192_000, 8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000];

#[derive(Clone, Copy)]
pub struct FrameHeader {
    /// Counts either FLAC frames or frames of sound.
    pub number: u64,
    pub counts_blocks: bool,
    pub frames: u64,
    /// The rate may be 0.
    pub spec: Spec,
    /// The difference of two channels takes one bit more than they do.
    pub has_difference: bool,
}

impl FrameHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, sync @ (0xf8 | 0xf9), codes, channel_code, lead, ..] = bytes else {
            return None;
        };
        // The number is coded as in UTF-8.
        let mut end = 4 + lead.leading_ones().max(1) as usize;
        let number = bytes
            .get(5..end)?
            .iter()
            .fold(u64::from(lead) & 0x7f >> lead.leading_ones(), |number, byte| {
                number << 6 | u64::from(byte & 0x3f)
            });
        let mut field = |size| {
            end += size;
            Fields::big(bytes).number(end - size..end)
        };
        let frames = match codes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            6 => field(1) + 1,
            7 => field(2) + 1,
            code => 1 << code,
        };
        let rate = match codes & 15 {
            12 => field(1) as u32 * 1000,
            13 => field(2) as u32,
            14 => field(2) as u32 * 10,
            code => *RATES.get(usize::from(code))?,
        };
        let channels = match channel_code >> 4 {
            code @ 0..8 => usize::from(code) + 1,
            8..=10 => 2,
            _ => return None,
        };
        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(bytes.get(..=end)?);
        let header = Self {
            number,
            counts_blocks: sync == 0xf8,
            frames,
            spec: Spec { rate, channels },
            has_difference: channel_code >= 0x80,
        };
        (checksum.crc() == 0 && channel_code & 1 == 0).then_some(header)
    }
}
