//! Reads any range of one file in a pack, in a fixed amount of memory, and compares its checksum.

use super::archive::{ArchiveFile, Entry, LOCAL_HEADER_BYTES};
use flate2::Crc;
use flate2::read::DeflateDecoder;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::Arc;
use symphonia::core::io::MediaSource;

const CHUNK_BYTES: usize = 1 << 16;
/// How far back a deflated file can be read without starting it again.
const WINDOW_BYTES: usize = 3 * CHUNK_BYTES;
const DAMAGED: &str = "it is damaged in the pack";
const WRONG_CHECKSUM: &str = "it is damaged in the pack: its checksum is wrong";

/// The bytes of an entry as the archive has them.
#[derive(Clone)]
struct Stored {
    file: Arc<ArchiveFile>,
    entry: Arc<Entry>,
    position: u64,
}

impl Stored {
    /// The header is read each time. It shows whether another archive has been copied over this one.
    fn data_start(&self) -> io::Result<u64> {
        let mut header = [0; LOCAL_HEADER_BYTES];
        let outcome = self.file.read_at(self.entry.header_start, &mut header);
        if header != *self.entry.local_header.get_or_init(|| header) {
            return Err(io::Error::other("the pack was overwritten while it played"));
        }
        outcome?;
        let [b'P', b'K', 3, 4, .., a, b, c, d] = header else {
            return Err(io::Error::other(DAMAGED));
        };
        let [name_bytes, extra_bytes] = [[a, b], [c, d]].map(u16::from_le_bytes).map(u64::from);
        Ok(self.entry.header_start + LOCAL_HEADER_BYTES as u64 + name_bytes + extra_bytes)
    }
}

impl Read for Stored {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.entry.stored_bytes - self.position).min(buffer.len() as u64);
        self.file.read_at(self.data_start()? + self.position, &mut buffer[..count as usize])?;
        self.position += count;
        Ok(count as usize)
    }
}

struct Inflater {
    decoder: DeflateDecoder<Stored>,
    /// The last bytes that were inflated.
    window: Vec<u8>,
    window_start: u64,
}

impl Inflater {
    fn new(stored: Stored) -> Self {
        let decoder = DeflateDecoder::new(Stored { position: 0, ..stored });
        Self { decoder, window: Vec::new(), window_start: 0 }
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset < self.window_start {
            *self = Self::new(self.decoder.get_ref().clone());
        }
        while offset - self.window_start >= self.window.len() as u64 {
            if self.window.len() >= 2 * WINDOW_BYTES {
                let dropped = self.window.drain(..self.window.len() - WINDOW_BYTES).len();
                self.window_start += dropped as u64;
            }
            if (&mut self.decoder).take(CHUNK_BYTES as u64).read_to_end(&mut self.window)? == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        (&self.window[(offset - self.window_start) as usize..]).read(buffer)
    }
}

pub struct EntryReader {
    stored: Stored,
    inflater: Option<Inflater>,
    position: u64,
    /// Of the first `checked_bytes`.
    crc: Crc,
    checked_bytes: u64,
}

impl EntryReader {
    /// A file of up to `max_checked_bytes` has its checksum compared now, and a larger one when reading nears its end.
    pub(super) fn new(
        file: Arc<ArchiveFile>,
        entry: Arc<Entry>,
        max_checked_bytes: u64,
    ) -> io::Result<Self> {
        let bytes = entry.bytes;
        let stored = Stored { file, entry, position: 0 };
        let inflater = stored.entry.is_deflated.then(|| Inflater::new(stored.clone()));
        let mut reader = Self { stored, inflater, position: 0, crc: Crc::new(), checked_bytes: 0 };
        reader.check_up_to(if bytes <= max_checked_bytes { bytes } else { 0 })?;
        Ok(reader)
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stored.entry.bytes.saturating_sub(offset).min(buffer.len() as u64);
        let buffer = &mut buffer[..count as usize];
        let outcome = match &mut self.inflater {
            _ if count == 0 => Ok(0),
            Some(inflater) => inflater.read_at(offset, buffer),
            None => {
                self.stored.position = offset;
                self.stored.read(buffer)
            }
        };
        outcome.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::other(DAMAGED)
            }
            _ => error,
        })
    }

    fn check_up_to(&mut self, end: u64) -> io::Result<()> {
        let entry = self.stored.entry.clone();
        if entry.verdict.get().is_none() {
            let mut chunk = Vec::new();
            while self.checked_bytes < end.min(entry.bytes) {
                chunk.resize(entry.bytes.min(CHUNK_BYTES as u64) as usize, 0);
                let count = self.read_at(self.checked_bytes, &mut chunk)?;
                self.crc.update(&chunk[..count]);
                self.checked_bytes += count as u64;
            }
            if self.checked_bytes == entry.bytes {
                let is_right = self.crc.sum() == entry.crc;
                entry.verdict.get_or_init(|| is_right.then_some(()).ok_or(WRONG_CHECKSUM));
            }
        }
        entry.verdict.get().map_or(Ok(()), |verdict| verdict.map_err(io::Error::other))
    }
}

impl Read for EntryReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_at(self.position, buffer)?;
        // The check runs a little ahead, since a decoder may leave the last bytes unread.
        if self.position <= self.checked_bytes {
            self.check_up_to(self.position + (count + CHUNK_BYTES) as u64)?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for EntryReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.stored.entry.bytes.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for EntryReader {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.stored.entry.bytes)
    }
}
