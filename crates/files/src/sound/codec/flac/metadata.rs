//! The blocks before a FLAC file's frames.

use crate::sound::damage::damaged;
use crate::sound::input::{Fields, Input};
use crate::sound::sampler_info::{SamplerInfo, SamplerTags};
use std::io;

const STREAM_INFO_BYTES: usize = 34;
const MAX_METADATA_BLOCKS: usize = 1 << 12;

/// The stream's settings, what it has for a sampler, and where its frames start.
pub fn read_metadata(
    input: &mut Input,
    mut offset: u64,
) -> io::Result<(Vec<u8>, SamplerInfo, u64)> {
    let (mut info, mut tags) = (Vec::new(), SamplerTags::default());
    for _ in 0..MAX_METADATA_BLOCKS {
        let bytes = input.read(offset, 16)?;
        let header = Fields::big(&bytes);
        let (flags, size) = (header.number(0..1), header.number(1..4));
        // A wrong length or a frame ends the blocks. The frames are searched for from here.
        if flags == 0xff || offset + 4 + size > input.bytes {
            break;
        }
        match (flags & 0x7f, &header.name(4)) {
            (0, _) if info.is_empty() => info = input.read(offset + 4, STREAM_INFO_BYTES)?,
            // `flac --keep-foreign-metadata` keeps each chunk of the source in a block.
            (2, source @ (b"riff" | b"aiff")) if SamplerTags::CHUNKS.contains(&header.name(8)) => {
                let bytes = input.read(offset + 16, size.saturating_sub(12) as usize)?;
                tags.add_chunk(
                    header.name(8),
                    Fields { bytes: &bytes, big_endian: source == b"aiff" },
                );
            }
            (4, _) => read_comments(&input.read(offset + 4, size as usize)?, &mut tags),
            _ => {}
        }
        offset += 4 + size;
        if flags >= 0x80 {
            break;
        }
    }
    if info.len() < STREAM_INFO_BYTES {
        return Err(damaged("it has no STREAMINFO block"));
    }
    Ok((info, tags.finish(), offset))
}

/// The encoder's name, a count, and the comments. Each text has its length before it.
fn read_comments(bytes: &[u8], tags: &mut SamplerTags) {
    fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    let mut rest = split(bytes).and_then(|(_, rest)| rest.get(4..)).unwrap_or_default();
    while let Some((comment, after)) = split(rest) {
        if let Some((key, value)) =
            str::from_utf8(comment).ok().and_then(|text| text.split_once('='))
        {
            tags.add_comment(key, value);
        }
        rest = after;
    }
}
