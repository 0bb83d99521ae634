//! Writes a sound file in chunks.
//!
//! The headers are made here because a patch can see their size, and because Pd offers AIFF, CAF,
//! NeXT and 64-bit floats, none of which hound writes.

use super::layout::{Container, Encoding, Layout};
use santoor_platform::fs::AtomicFile;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

/// What the 32-bit lengths of WAV, AIFF and NeXT can count, less room for a header.
const MAX_SHORT_BYTES: u64 = u32::MAX as u64 - 256;
/// What follows the format number in an extensible WAV.
const WAVE_GUID_TAIL: &[u8] = b"\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
const AIFC_VERSION: u32 = 0xa280_5140;

/// The kind of file to write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    container: Container,
    encoding: Encoding,
}

impl Style {
    /// `None` unless `bytes` is 2, 3, 4 or 8. A byte order that the container lacks is overruled.
    pub fn new(container: Container, bytes: usize, big_endian: Option<bool>) -> Option<Self> {
        let big_endian = match container {
            Container::Wave => false,
            Container::Aiff => big_endian.unwrap_or(true) || bytes != 2,
            Container::Caf => big_endian.unwrap_or(true),
            Container::Next => big_endian.unwrap_or(false),
        };
        Some(Self { container, encoding: Encoding::of_size(bytes, big_endian)? })
    }

    /// Whether samples beyond -1 and 1 survive.
    pub fn is_float(self) -> bool {
        self.encoding.bytes >= 4
    }

    /// Adds the container's extension unless the name has it.
    pub fn named(self, path: PathBuf) -> PathBuf {
        if Container::by_extension(&path) == Some(self.container) {
            path
        } else {
            path.with_added_extension(self.container.extensions()[0])
        }
    }
}

pub struct Writer {
    output: AtomicFile,
    style: Style,
    layout: Layout,
    max_frames: u64,
}

impl Writer {
    pub fn create(path: &Path, style: Style, rate: u32, channels: usize) -> io::Result<Self> {
        let layout =
            Layout { rate, channels, encoding: style.encoding, header_bytes: 0, frames: 0 };
        let max_bytes = if style.container == Container::Caf { 1 << 62 } else { MAX_SHORT_BYTES };
        let max_frames = max_bytes / layout.frame_bytes().max(1) as u64;
        let mut writer = Self { output: AtomicFile::create(path)?, style, layout, max_frames };
        // Claiming the greatest length keeps an unfinished long take usable after a power cut.
        let header = writer.header(max_frames);
        writer.layout.header_bytes = header.len() as u64;
        writer.output.write_all(&header)?;
        Ok(writer)
    }

    /// Takes whole frames, interleaved. After a failure, what came before can still be finished.
    pub fn write(&mut self, samples: &[f32]) -> io::Result<()> {
        let frames = self.layout.frames + (samples.len() / self.layout.channels) as u64;
        if frames > self.max_frames {
            return Err(io::Error::other("it has reached its format's limit of 4 GiB; use -caf"));
        }
        let Encoding { bytes, big_endian, .. } = self.style.encoding;
        for &sample in samples {
            let bits = match bytes {
                4 => sample.to_bits().into(),
                8 => f64::from(sample).to_bits(),
                _ => {
                    // Pd rounds down, and never writes the most negative integer.
                    let scale = f64::from(1 << (8 * bytes - 1));
                    (f64::from(sample) * scale).floor().clamp(1.0 - scale, scale - 1.0) as i64
                        as u64
                }
            };
            if big_endian {
                self.output.write_all(&bits.to_be_bytes()[8 - bytes..])?;
            } else {
                self.output.write_all(&bits.to_le_bytes()[..bytes])?;
            }
        }
        self.layout.frames = frames;
        Ok(())
    }

    /// How many more frames the format can hold.
    pub fn room_frames(&self) -> u64 {
        self.max_frames - self.layout.frames
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn is_empty(&self) -> bool {
        self.layout.frames == 0
    }

    /// Makes what has been written so far a whole file under its name.
    pub fn publish(&mut self) -> io::Result<()> {
        self.output.rewind()?;
        self.output.write_all(&self.header(self.layout.frames))?;
        self.output.seek(io::SeekFrom::End(0))?;
        self.output.publish()
    }

    /// After a failure, such as a full disk: makes a whole file of the frames that got there, if any did.
    pub fn salvage(self) -> io::Result<()> {
        let (output, bytes) = self.output.drop_unwritten()?;
        let mut writer = Self { output, ..self };
        let (header_bytes, frame_bytes) =
            (writer.layout.header_bytes, writer.layout.frame_bytes() as u64);
        // An even count needs no padding, for which there may be no room.
        writer.layout.frames = (bytes.saturating_sub(header_bytes) / frame_bytes) & !1;
        if writer.is_empty() {
            return Ok(());
        }
        writer.output.truncate(header_bytes + writer.layout.frames * frame_bytes)?;
        writer.publish()
    }

    /// Leaves the file as it was, and says how it would have been laid out.
    pub fn abandon(self) -> Layout {
        self.layout
    }

    /// Gives the file its name, and says what was written.
    pub fn finish(mut self) -> io::Result<Layout> {
        let is_padded = matches!(self.style.container, Container::Wave | Container::Aiff);
        if is_padded && self.layout.frames * self.layout.frame_bytes() as u64 % 2 == 1 {
            self.output.write_all(&[0])?;
        }
        self.output.rewind()?;
        self.output.write_all(&self.header(self.layout.frames))?;
        self.output.finish()?;
        Ok(self.layout)
    }

    fn header(&self, frames: u64) -> Vec<u8> {
        let data_bytes = frames * self.layout.frame_bytes() as u64;
        match self.style.container {
            Container::Wave => self.wave_header(frames as u32, data_bytes as u32),
            Container::Aiff => self.aiff_header(frames as u32, data_bytes as u32),
            Container::Caf => self.caf_header(data_bytes),
            Container::Next => self.next_header(data_bytes as u32),
        }
    }

    fn bits(&self) -> u16 {
        8 * self.style.encoding.bytes as u16
    }

    fn wave_header(&self, frames: u32, data_bytes: u32) -> Vec<u8> {
        let (short, long) = (u16::to_le_bytes, u32::to_le_bytes);
        let (Layout { rate, channels, .. }, frame_bytes) = (self.layout, self.layout.frame_bytes());
        let format: &[&[u8]] = &[
            &short(channels as u16),
            &long(rate),
            &long(rate.saturating_mul(frame_bytes as u32)),
            &short(frame_bytes as u16),
            &short(self.bits()),
        ];
        let format = &format.concat()[..];
        let chunks = if self.style.is_float() {
            let extension = [&short(22)[..], &short(self.bits()), &long(0), &short(3)].concat();
            let fact = [&b"fact"[..], &long(4), &long(frames)].concat();
            [&long(40)[..], &short(0xfffe), format, &extension, WAVE_GUID_TAIL, &fact].concat()
        } else {
            [&long(16)[..], &short(1), format].concat()
        };
        let body = [&b"WAVEfmt "[..], &chunks, b"data", &long(data_bytes)].concat();
        [&b"RIFF"[..], &long(body.len() as u32 + data_bytes.next_multiple_of(2)), &body].concat()
    }

    fn aiff_header(&self, frames: u32, data_bytes: u32) -> Vec<u8> {
        let (short, long) = (u16::to_be_bytes, u32::to_be_bytes);
        let Layout { rate, channels, encoding, .. } = self.layout;
        // AIFC's code for the encoding, then its name, counted and padded to an even length.
        let compression: &[u8] = match (encoding.bytes, encoding.big_endian) {
            (4, _) => b"fl32\x1532-bit floating point",
            (8, _) => b"fl64\x1564-bit floating point",
            (_, false) => b"sowt\x0enot compressed\0",
            (_, true) => b"",
        };
        let form = match compression {
            [] => b"AIFF".to_vec(),
            _ => [&b"AIFCFVER"[..], &long(4), &long(AIFC_VERSION)].concat(),
        };
        // The rate is an 80-bit float, whose mantissa starts with its leading one.
        let exponent = rate.max(1).ilog2();
        let body: &[&[u8]] = &[
            &form,
            b"COMM",
            &long(18 + compression.len() as u32),
            &short(channels as u16),
            &long(frames),
            &short(self.bits()),
            &short(0x3fff + exponent as u16),
            &(u64::from(rate) << (63 - exponent)).to_be_bytes(),
            compression,
            b"SSND",
            &long(8 + data_bytes),
            &[0; 8],
        ];
        let body = body.concat();
        [&b"FORM"[..], &long(body.len() as u32 + data_bytes.next_multiple_of(2)), &body].concat()
    }

    fn caf_header(&self, data_bytes: u64) -> Vec<u8> {
        let Layout { rate, channels, encoding, .. } = self.layout;
        let flags = u32::from(self.style.is_float()) | u32::from(!encoding.big_endian) << 1;
        let format =
            [flags, self.layout.frame_bytes() as u32, 1, channels as u32, self.bits().into()];
        let format = format.map(u32::to_be_bytes);
        let parts: &[&[u8]] = &[
            b"caff\0\x01\0\0desc",
            &32_u64.to_be_bytes(),
            &f64::from(rate).to_be_bytes(),
            b"lpcm",
            format.as_flattened(),
            b"data",
            &(4 + data_bytes).to_be_bytes(),
            &[0; 4],
        ];
        parts.concat()
    }

    fn next_header(&self, data_bytes: u32) -> Vec<u8> {
        let Layout { rate, channels, encoding, .. } = self.layout;
        let kind = match encoding.bytes {
            2 => 3,
            3 => 4,
            4 => 6,
            _ => 7,
        };
        let fields = [u32::from_be_bytes(*b".snd"), 28, data_bytes, kind, rate, channels as u32, 0];
        fields.map(if encoding.big_endian { u32::to_be_bytes } else { u32::to_le_bytes }).concat()
    }
}
