//! The bytes of a file, from any offset, and the numbers in them.

use crate::vfs;
use std::io::{self, BufReader, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

const BUFFER_BYTES: usize = 1 << 15;
/// How far a search for a header goes.
const SEARCH_BYTES: usize = 1 << 20;

pub(super) struct Input {
    file: BufReader<Box<dyn MediaSource>>,
    position: u64,
    pub bytes: u64,
    pub path: PathBuf,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = vfs::open(path)?;
        let bytes = file.byte_len().unwrap_or(0);
        let file = BufReader::with_capacity(BUFFER_BYTES, file);
        Ok(Self { file, position: 0, bytes, path: path.into() })
    }

    fn seek(&mut self, offset: u64) -> io::Result<()> {
        let offset = offset.min(self.bytes);
        self.file.seek_relative(offset as i64 - self.position as i64)?;
        self.position = offset;
        Ok(())
    }

    /// Adds fewer than `count` only at the file's end.
    pub fn append(&mut self, offset: u64, count: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.seek(offset)?;
        let (start, count) = (bytes.len(), (self.bytes - self.position).min(count as u64));
        bytes.resize(start + count as usize, 0);
        self.position += count;
        self.file.read_exact(&mut bytes[start..])
    }

    pub fn read(&mut self, offset: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(offset, count, &mut bytes).map(|()| bytes)
    }

    /// The places soon after `offset` that have one of these names.
    pub fn find(&mut self, offset: u64, names: &[[u8; 4]]) -> io::Result<Vec<u64>> {
        let bytes = self.read(offset, SEARCH_BYTES)?;
        let words = (offset..).zip(bytes.windows(4));
        Ok(words.filter(|(_, word)| names.iter().any(|name| name == word)).map(|it| it.0).collect())
    }

    /// Gives `opening` and then the range. It cannot seek, which keeps symphonia from guessing a length
    /// and trimming the sound to it.
    pub fn into_stream(
        self,
        opening: Vec<u8>,
        range: Range<u64>,
    ) -> io::Result<MediaSourceStream<'static>> {
        let mut file = self.file.into_inner();
        file.seek(io::SeekFrom::Start(range.start))?;
        let rest = file.take(range.end.saturating_sub(range.start));
        let source = ReadOnlySource::new(io::Cursor::new(opening).chain(rest));
        Ok(MediaSourceStream::new(Box::new(source), Default::default()))
    }
}

/// The fields of a header, by their offsets.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn big(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: true }
    }

    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    /// 0 for a field that is not all there.
    pub fn number(self, range: Range<usize>) -> u64 {
        let bytes = self.bytes.get(range).unwrap_or_default().iter();
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) }
    }

    pub fn name(self, offset: usize) -> [u8; 4] {
        self.bytes.get(offset..).and_then(|rest| rest.first_chunk().copied()).unwrap_or_default()
    }
}
