//! What a container says of its samples, and how far to believe it.

use crate::sound::codec::adpcm;
use crate::sound::damage::Warnings;
use crate::sound::input::Input;
use crate::sound::layout::Encoding;
use crate::sound::sampler_info::SamplerInfo;
use std::io;
use std::ops::Range;

/// Padding and stray bytes after the samples, up to this many, are not worth a word.
pub const MAX_STRAY_BYTES: u64 = 4096;
const TAGS: [&[u8]; 3] = [b"ID3", b"TAG", b"APETAGEX"];

pub enum Coding {
    Pcm(Encoding),
    Adpcm(adpcm::Blocks),
    Alac { cookie: Vec<u8>, packet_table: Vec<u8> },
    Mpeg,
}

pub struct Header {
    /// In Hz.
    pub rate: u32,
    pub channels: usize,
    pub coding: Coding,
    pub data: Data,
    pub sampler: SamplerInfo,
}

impl Header {
    /// The same, with samples that end at this offset.
    pub fn ending_at(mut self, end: u64) -> Self {
        self.data.bytes = Some(end.saturating_sub(self.data.start));
        self
    }
}

/// Where the header says that the samples are.
#[derive(Clone, Copy)]
pub struct Data {
    pub start: u64,
    /// `None` for the rest of the file.
    pub bytes: Option<u64>,
    /// Whether a chunk comes next, which bears the length out.
    pub is_followed: bool,
}

/// Room that a recorder has set aside is all zeros. Sound may have pauses, so many places are tried.
fn is_zeroed(input: &mut Input, range: Range<u64>) -> io::Result<bool> {
    let step = ((range.end - range.start) / 64).max(MAX_STRAY_BYTES);
    for offset in range.step_by(step as usize) {
        if input.read(offset, MAX_STRAY_BYTES as usize)?.iter().any(|&byte| byte != 0) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Data {
    /// `None` also for a length that sox, arecord and ffmpeg put when they write to a pipe.
    pub fn promised_bytes(self) -> Option<u64> {
        self.bytes
            .filter(|bytes| !matches!(bytes, 0x7eff_0000..=0x8000_0000 | 0x7fff_ffff_ffff_0000..))
    }

    /// The bytes that are really there. A recorder that crashed leaves the length 0, or behind.
    pub fn extent(self, input: &mut Input, warnings: &mut Warnings) -> io::Result<Range<u64>> {
        let start = self.start.min(input.bytes);
        let end = start.saturating_add(self.bytes.unwrap_or(u64::MAX)).min(input.bytes);
        let rest = input.bytes - end;
        if self.is_followed || rest == 0 {
            return Ok(start..end);
        }
        let next = input.read(end, 16)?;
        let is_tag = |bytes: &[u8]| TAGS.iter().any(|tag| bytes.starts_with(tag));
        if is_tag(&next) || is_tag(&next[1..]) {
            return Ok(start..end);
        }
        if start == end {
            let cause = "its header gives its length as 0, as after a recorder has crashed";
            warnings.push(format!("{cause}, so it is read to the end of the file"));
            return Ok(start..input.bytes);
        }
        if rest > MAX_STRAY_BYTES && !is_zeroed(input, end..input.bytes)? {
            warnings.push(format!(
                "{rest} bytes after the length that its header gives are left out; \
                 if a recorder crashed or files were joined, they are sound"
            ));
        }
        Ok(start..end)
    }
}
