//! Where a file's samples are and how they are stored.

use std::path::Path;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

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

impl Encoding {
    pub(super) const UNSIGNED_BYTE: Self = Self::byte(CODEC_ID_PCM_U8);
    pub(super) const A_LAW: Self = Self::byte(CODEC_ID_PCM_ALAW);
    pub(super) const MU_LAW: Self = Self::byte(CODEC_ID_PCM_MULAW);
    /// 24 bits at the low end of four bytes, as ALSA's recorder stores them.
    pub(super) const LOW_24: Self = Self { codec: CODEC_ID_PCM_S24LE, bytes: 4, big_endian: false };
    /// What a compressed file is said to have: the floats that it decodes to.
    pub(super) const DECODED: Self =
        Self { codec: CODEC_ID_PCM_F32LE, bytes: 4, big_endian: false };

    /// What Pd means by a sample size: integers of 2 or 3 bytes, or floats of 4 or 8.
    pub fn of_size(bytes: usize, big_endian: bool) -> Option<Self> {
        match bytes {
            2 | 3 => Self::integer(bytes, big_endian),
            _ => Self::float(bytes, big_endian),
        }
    }

    const fn byte(codec: AudioCodecId) -> Self {
        Self { codec, bytes: 1, big_endian: false }
    }

    pub(super) fn integer(bytes: usize, big_endian: bool) -> Option<Self> {
        let codecs = match bytes {
            1 => return Some(Self::byte(CODEC_ID_PCM_S8)),
            2 => [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE],
            3 => [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE],
            4 => [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE],
            _ => return None,
        };
        Some(Self { codec: codecs[usize::from(big_endian)], bytes, big_endian })
    }

    pub(super) fn float(bytes: usize, big_endian: bool) -> Option<Self> {
        let codecs = match bytes {
            4 => [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE],
            8 => [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE],
            _ => return None,
        };
        Some(Self { codec: codecs[usize::from(big_endian)], bytes, big_endian })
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

impl Layout {
    pub fn frame_bytes(&self) -> usize {
        self.channels * self.encoding.bytes
    }
}
