//! Finds where a file's samples are and how they are stored.
//!
//! symphonia reads the headers. It knows neither RF64 nor NeXT, and trusts a WAV's outer length.

use crate::vfs;
use std::io::{self, Read, Seek, SeekFrom};
use std::mem::replace;
use std::path::Path;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};
use symphonia::default::formats::{AiffReader, CafReader, WavReader};

const MAX_CHANNELS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Wave,
    Aiff,
    Caf,
    Next,
}

impl Container {
    /// The first is the one given to a name that has none of them.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Wave => &["wav", "wave"],
            Self::Aiff => &["aif", "aiff", "aifc"],
            Self::Caf => &["caf"],
            Self::Next => &["snd", "au"],
        }
    }

    pub fn by_extension(name: &Path) -> Option<Self> {
        let extension = name.extension()?;
        [Self::Wave, Self::Aiff, Self::Caf, Self::Next].into_iter().find(|container| {
            container.extensions().iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }
}

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    pub(super) codec: AudioCodecId,
    pub bytes: usize,
    pub big_endian: bool,
}

/// Bytes in a sample, then its little-endian and big-endian codec. Pd's own four come first.
const CODECS: [(usize, [AudioCodecId; 2]); 9] = [
    (2, [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE]),
    (3, [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE]),
    (4, [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE]),
    (8, [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE]),
    (4, [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE]),
    (1, [CODEC_ID_PCM_U8; 2]),
    (1, [CODEC_ID_PCM_S8; 2]),
    (1, [CODEC_ID_PCM_ALAW; 2]),
    (1, [CODEC_ID_PCM_MULAW; 2]),
];

impl Encoding {
    /// What Pd means by a sample size: integers of 2 or 3 bytes, or floats of 4 or 8.
    pub fn of_size(bytes: usize, big_endian: bool) -> Option<Self> {
        let (_, codecs) = CODECS[..4].iter().find(|(size, _)| *size == bytes)?;
        Some(Self { codec: codecs[usize::from(big_endian)], bytes, big_endian })
    }

    fn of_codec(codec: AudioCodecId) -> io::Result<Self> {
        let found = CODECS.iter().find(|(_, codecs)| codecs.contains(&codec));
        let &(bytes, [little, _]) = found.ok_or_else(compressed)?;
        Ok(Self { codec, bytes, big_endian: codec != little })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// In Hz.
    pub rate: u32,
    pub channels: usize,
    pub encoding: Encoding,
    pub header_bytes: u64,
    /// `u64::MAX` for however many the file has.
    pub frames: u64,
}

fn compressed() -> io::Error {
    io::Error::other("its samples are compressed or of a rare kind; save it as a plain WAV")
}

fn truncated() -> io::Error {
    damaged("its header is cut off")
}

pub(super) fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("it is damaged or of a rare kind ({error}); save it as a plain WAV"))
}

impl Layout {
    pub fn frame_bytes(&self) -> usize {
        self.channels * self.encoding.bytes
    }

    /// Trusts the file's length over its header, which a recorder that crashed leaves wrong.
    pub(super) fn clamped_to_file(self, file_bytes: u64) -> io::Result<Self> {
        if !(1..=MAX_CHANNELS).contains(&self.channels) {
            return Err(io::Error::other(format!("it must have 1 to {MAX_CHANNELS} channels")));
        }
        let present = file_bytes.saturating_sub(self.header_bytes) / self.frame_bytes() as u64;
        Ok(Self { frames: self.frames.min(present), ..self })
    }

    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut start) = (vfs::open(path)?, Vec::new());
        file.by_ref().take(36).read_to_end(&mut start)?;
        file.rewind()?;
        let options = Default::default();
        match start.first_chunk() {
            Some(b"RIFF" | b"RF64" | b"BW64") => Self::of_wave(file, &start),
            Some(b"FORM") => Self::from_reader(AiffReader::try_new(stream(file), options)),
            Some(b"caff") => Self::from_reader(CafReader::try_new(stream(file), options)),
            Some(b".snd") => Self::of_next(&start, true),
            Some(b"dns.") => Self::of_next(&start, false),
            _ => Err(io::Error::other("it is no WAV, AIFF, CAF or NeXT file; save it as a WAV")),
        }
    }

    /// Patches the header so that symphonia accepts it. The length becomes unknown, because RF64
    /// keeps it elsewhere and Pd writes it too short. The channels become one, because symphonia
    /// stops at 26.
    fn of_wave(mut file: Box<dyn MediaSource>, start: &[u8]) -> io::Result<Self> {
        let mut opening = *start.first_chunk::<36>().ok_or_else(truncated)?;
        opening[..8].copy_from_slice(b"RIFF\xff\xff\xff\xff");
        let channels = (&opening[12..16] == b"fmt ").then(|| {
            u16::from_le_bytes([replace(&mut opening[22], 1), replace(&mut opening[23], 0)])
        });
        file.seek(SeekFrom::Start(opening.len() as u64))?;
        let source = stream(Box::new(ReadOnlySource::new(opening.as_slice().chain(&mut file))));
        let mut layout = Self::from_reader(WavReader::try_new(source, Default::default()))?;
        layout.channels = channels.map_or(layout.channels, usize::from);

        let mut length = [0; 4];
        file.seek(SeekFrom::Start(layout.header_bytes.saturating_sub(4)))?;
        file.read_exact(&mut length)?;
        let data_bytes = match (u32::from_le_bytes(length), &opening[12..16], opening.last_chunk())
        {
            (u32::MAX, b"ds64", Some(&long)) => u64::from_le_bytes(long),
            (u32::MAX, ..) => u64::MAX,
            (short, ..) => short.into(),
        };
        Ok(Self { frames: data_bytes / layout.frame_bytes().max(1) as u64, ..layout })
    }

    fn from_reader(reader: symphonia::core::errors::Result<impl FormatReader>) -> io::Result<Self> {
        let reader = Box::new(reader.map_err(damaged)?);
        let track = reader.tracks().first().ok_or_else(compressed)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or_else(compressed)?;
        Ok(Self {
            rate: codec.sample_rate.unwrap_or(0),
            channels: codec.channels.as_ref().map_or(0, |channels| channels.count()),
            encoding: Encoding::of_codec(codec.codec)?,
            frames: track.num_frames.unwrap_or(u64::MAX),
            // A new reader is positioned at the first sample.
            header_bytes: reader.into_inner().pos(),
        })
    }

    fn of_next(start: &[u8], big_endian: bool) -> io::Result<Self> {
        let fields = start.as_chunks().0.first_chunk::<6>().ok_or_else(truncated)?;
        let [_, header_bytes, data_bytes, kind, rate, channels] =
            fields.map(if big_endian { u32::from_be_bytes } else { u32::from_le_bytes });
        let order = usize::from(big_endian);
        let encoding = Encoding::of_codec(match kind {
            1 => CODEC_ID_PCM_MULAW,
            2 => CODEC_ID_PCM_S8,
            3 => [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE][order],
            4 => [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE][order],
            5 => [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE][order],
            6 => [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE][order],
            7 => [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE][order],
            27 => CODEC_ID_PCM_ALAW,
            _ => return Err(compressed()),
        })?;
        let frames = match data_bytes {
            u32::MAX => u64::MAX,
            bytes => u64::from(bytes / channels.max(1)) / encoding.bytes as u64,
        };
        let (channels, header_bytes) = (channels as usize, header_bytes.into());
        Ok(Self { rate, channels, encoding, header_bytes, frames })
    }
}

fn stream<'a>(source: Box<dyn MediaSource + 'a>) -> MediaSourceStream<'a> {
    MediaSourceStream::new(source, Default::default())
}
