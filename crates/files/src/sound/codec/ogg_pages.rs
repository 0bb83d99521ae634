//! What the first and the last page of an Ogg file tell, and symphonia does not.

use super::vorbis::OGG_PLACES;
use crate::sound::damage::unsupported;
use crate::sound::input::{Fields, Input};
use std::io;

const MAX_PAGE_BYTES: usize = 1 << 16;
const IS_LAST: u8 = 4;

#[derive(Clone, Copy)]
pub enum Ending {
    Unknown,
    CutOff,
    /// The serial number of the last stream, and the time at which that ends.
    At {
        track: u32,
        time: i64,
    },
}

impl Ending {
    /// symphonia misses a cut in the first page of sound or in a later link, and the loss of the last page but one.
    pub fn of(input: &mut Input) -> io::Result<Self> {
        let tail = input.read(input.bytes.saturating_sub(MAX_PAGE_BYTES as u64), MAX_PAGE_BYTES)?;
        let Some(start) = memchr::memmem::rfind(&tail, b"OggS\0") else { return Ok(Self::Unknown) };
        Ok(Self::of_page(&tail[start..]).unwrap_or(Self::CutOff))
    }

    fn of_page(page: &[u8]) -> Option<Self> {
        let (header, rest) = page.split_first_chunk::<27>()?;
        let (sizes, body) = rest.split_at_checked(header[26].into())?;
        let bytes = sizes.iter().map(|&size| usize::from(size)).sum();
        let [time, track] = [6..14, 14..18].map(|field| Fields::little(header).number(field));
        let ending = Self::At { track: track as u32, time: time as i64 };
        (header[5] & IS_LAST != 0 && body.len() >= bytes).then_some(ending)
    }
}

/// symphonia would call these damaged.
pub fn check_channel_layout(first_page: &[u8]) -> io::Result<()> {
    let packet = first_page.get(28..).unwrap_or_default();
    let field = |name: &[u8], at: usize| packet.get(at).filter(|_| packet.starts_with(name));
    if field(b"\x01vorbis", 11).is_some_and(|&channels| usize::from(channels) > OGG_PLACES.len()) {
        return Err(unsupported("Vorbis with more than 8 channels"));
    }
    if field(b"OpusHead", 18).is_some_and(|&family| family > 1) {
        return Err(unsupported("Opus that is not mono, stereo or surround"));
    }
    Ok(())
}
