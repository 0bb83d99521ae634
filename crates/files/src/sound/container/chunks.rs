//! Walks the chunks of a file by their headers alone.

use super::header::{Data, MAX_STRAY_BYTES};
use crate::sound::damage::damaged;
use crate::sound::input::{Fields, Input};
use crate::sound::sampler_info::{SamplerInfo, SamplerTags};
use std::io;

const MAX_CHUNKS: usize = 1 << 14;
const MAX_LISTS: usize = 8;
/// Room for the packet table of many hours.
const MAX_BODY_BYTES: u64 = 1 << 24;

/// How a format writes its chunks.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// Only the first four tell chunks apart.
    pub id_bytes: usize,
    pub size_bytes: usize,
    pub big_endian: bool,
    pub size_counts_header: bool,
    /// Bodies are padded to a multiple of this, by most writers.
    pub alignment: u64,
    pub format_id: [u8; 4],
    pub data_id: [u8; 4],
}

#[derive(Clone, Copy)]
pub struct Chunk {
    id: [u8; 4],
    /// Of the body.
    pub start: u64,
    /// `None` where the writer could not know.
    size: Option<u64>,
}

impl Chunk {
    fn end(self) -> u64 {
        self.start.saturating_add(self.size.unwrap_or(u64::MAX))
    }

    pub fn body(self, input: &mut Input) -> io::Result<Vec<u8>> {
        input.read(self.start, self.size.unwrap_or(0).min(MAX_BODY_BYTES) as usize)
    }
}

fn is_printable(byte: &u8) -> bool {
    (b' '..=b'~').contains(byte)
}

pub struct Chunks {
    dialect: Dialect,
    found: Vec<Chunk>,
    file_bytes: u64,
}

impl Chunks {
    /// The file's outer length is ignored, since it is often wrong.
    pub fn walk(input: &mut Input, dialect: Dialect, first: u64) -> io::Result<Self> {
        let mut chunks = Self { dialect, found: Vec::new(), file_bytes: input.bytes };
        let (mut end, mut padding, mut search_from) = (first, 0, first);
        while chunks.found.len() < MAX_CHUNKS {
            let next = match chunks.after(input, end, padding)? {
                None => chunks.search(input, search_from)?,
                next => next,
            };
            let Some(mut chunk) = next else { break };
            // RF64 keeps a long length in a chunk of its own.
            if chunk.id == dialect.data_id
                && let Some(lengths) = chunks.get(b"ds64")
            {
                let long = Fields::little(&input.read(lengths.start, 16)?).number(8..16);
                chunk.size = chunk.size.or(Some(long));
            }
            end = chunk.end();
            padding = chunk.size.unwrap_or(0).wrapping_neg() % dialect.alignment;
            search_from = if chunk.id == dialect.data_id { end } else { chunk.start };
            chunks.found.push(chunk);
        }
        Ok(chunks)
    }

    /// The chunk after one that ends at `end`, whether or not that was padded as it should be.
    fn after(&self, input: &mut Input, end: u64, padding: u64) -> io::Result<Option<Chunk>> {
        let padded = self.at(input, end.saturating_add(padding))?;
        if padding == 0 || padded.is_some_and(|chunk| self.is_wanted(chunk.id)) {
            return Ok(padded);
        }
        let unpadded = self.at(input, end)?;
        Ok(unpadded.filter(|chunk| self.is_wanted(chunk.id)).or(padded).or(unpadded))
    }

    /// A wrong length has led astray, so what is still missing is looked for by its name.
    fn search(&self, input: &mut Input, from: u64) -> io::Result<Option<Chunk>> {
        let mut missing = vec![self.dialect.format_id, self.dialect.data_id];
        missing.retain(|id| self.get(id).is_none());
        if missing.is_empty() {
            return Ok(None);
        }
        // A word such as "metadata" goes on with more text, where a chunk has its length.
        let is_text = |size: u64| size.to_le_bytes()[..4].iter().all(is_printable);
        for offset in input.find(from, &missing)?.into_iter().take(MAX_CHUNKS) {
            let chunk = self.at(input, offset)?;
            if chunk.is_some_and(|it| it.end() <= input.bytes || !it.size.is_some_and(is_text)) {
                return Ok(chunk);
            }
        }
        Ok(None)
    }

    fn is_wanted(&self, id: [u8; 4]) -> bool {
        id == self.dialect.format_id
            || id == self.dialect.data_id
            || SamplerTags::CHUNKS.contains(&id)
    }

    /// `None` for bytes that do not look like a chunk.
    fn at(&self, input: &mut Input, offset: u64) -> io::Result<Option<Chunk>> {
        let Dialect { id_bytes, size_bytes, big_endian, size_counts_header, .. } = self.dialect;
        let header_bytes = id_bytes + size_bytes;
        let bytes = input.read(offset, header_bytes)?;
        if bytes.len() < header_bytes {
            return Ok(None);
        }
        let header = Fields { bytes: &bytes, big_endian };
        let size = Some(header.number(id_bytes..header_bytes))
            .filter(|&size| size != u64::MAX >> (64 - 8 * size_bytes))
            .map(|size| {
                size.saturating_sub(if size_counts_header { header_bytes as u64 } else { 0 })
            });
        let chunk = Chunk { id: header.name(0), start: offset + header_bytes as u64, size };
        // The longer ids of Wave64 need not be text, and a tag may start with a sign such as ©.
        let is_named = id_bytes > 4 && chunk.id != [0; 4]
            || chunk.id[0] >= b' ' && chunk.id[1..].iter().all(is_printable);
        Ok((self.is_wanted(chunk.id) || is_named && chunk.end() <= input.bytes).then_some(chunk))
    }

    pub fn get(&self, id: &[u8; 4]) -> Option<Chunk> {
        self.found.iter().find(|chunk| chunk.id == *id).copied()
    }

    pub fn require(&self, id: &[u8; 4]) -> io::Result<Chunk> {
        self.get(id).ok_or_else(|| damaged(format_args!("it has no `{}` chunk", id.escape_ascii())))
    }

    /// The start of the format chunk, whatever length that claims. It must have `least` bytes.
    pub fn format(&self, input: &mut Input, least: usize) -> io::Result<Vec<u8>> {
        let bytes = input.read(self.require(&self.dialect.format_id)?.start, 40)?;
        if bytes.len() < least { Err(damaged("its header is cut off")) } else { Ok(bytes) }
    }

    /// The body of the data chunk but for its first `skip` bytes.
    pub fn data(&self, skip: u64) -> io::Result<Data> {
        let has_sound =
            |it: &&Chunk| it.id == self.dialect.data_id && it.size.is_none_or(|size| size > skip);
        let first = self.found.iter().find(has_sound).copied();
        let chunk = first.map_or_else(|| self.require(&self.dialect.data_id), Ok)?;
        // A second data chunk, or a second file, does not bear the length out.
        let mut later = self.found.iter().filter(|it| it.start > chunk.start);
        let has_more = later.any(|it| has_sound(&it) || [*b"RIFF", *b"FORM"].contains(&it.id));
        let bytes = chunk.size.map(|size| size.saturating_sub(skip));
        // Sound can look like a chunk by chance, so a length of 0 takes chunks up to the end.
        let last = self.found.last().filter(|last| last.start > chunk.start);
        let is_followed = !has_more
            && last.is_some_and(|last| {
                bytes != Some(0) || last.end().saturating_add(MAX_STRAY_BYTES) >= self.file_bytes
            });
        Ok(Data { start: chunk.start + skip, bytes, is_followed })
    }

    pub fn sampler_info(&self, input: &mut Input) -> io::Result<SamplerInfo> {
        let mut tags = SamplerTags::default();
        // The labels of cue points are in one of the lists.
        let has_cues = self.get(b"cue ").is_some();
        let lists = self.found.iter().filter(|it| has_cues && it.id == *b"LIST").copied();
        let wanted = SamplerTags::CHUNKS.iter().filter_map(|id| self.get(id));
        for chunk in wanted.chain(lists.take(MAX_LISTS)) {
            let bytes = chunk.body(input)?;
            tags.add_chunk(chunk.id, Fields { bytes: &bytes, big_endian: self.dialect.big_endian });
        }
        Ok(tags.finish())
    }
}
