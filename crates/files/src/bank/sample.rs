//! One decoded recording, in mono or stereo.

use crate::sound::{Downmix, Layout, Reader, SamplerInfo};
use crate::vfs;
use santoor_dsp::sinc::{FRACTION_BITS, Precision, Wave, WaveBuilder};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const PEAK_FRAMES: usize = 2048;
/// A position counts frames in 32 bits, and must have room to spare.
const MAX_SAMPLES: usize = 1 << 28;

/// What a recording was made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// As it was when it was read.
    File(PathBuf, vfs::Version),
    Generator(String),
    /// With the frames of the loop, and its direction.
    Seam(Box<Origin>, Range<usize>, u8),
}

/// A clone shares the sound.
#[derive(Clone)]
pub struct Sample {
    pub origin: Origin,
    pub rate: u32,
    pub left: Wave,
    pub right: Option<Wave>,
    pub info: SamplerInfo,
    /// What was lost or repaired in reading its file.
    pub warnings: Vec<String>,
    /// One for each `PEAK_FRAMES`.
    peaks: Arc<[f32]>,
    /// That of the cache that it is in.
    pub(super) has_unused: Arc<AtomicBool>,
}

fn precision(reader: &Reader) -> Precision {
    let Layout { channels, encoding, header_bytes, .. } = *reader.layout();
    let is_compressed = header_bytes == 0;
    match encoding.bytes {
        _ if reader.is_lossy() => Precision::Rounded,
        3.. if !is_compressed => Precision::Floats,
        ..=2 if channels > 2 => Precision::Rounded,
        _ => Precision::Lossless,
    }
}

fn no_sound() -> io::Error {
    io::Error::other("it holds no sound")
}

impl Sample {
    pub fn new(origin: Origin, rate: u32, left: Wave, right: Option<Wave>) -> Self {
        let mut part = [0.0; PEAK_FRAMES];
        let peak_from = |frame: usize| {
            right.iter().chain([&left]).fold(0.0, |peak: f32, wave| {
                wave.read(frame as isize, &mut part);
                part.iter().fold(peak, |most, sample| sample.abs().max(most))
            })
        };
        let peaks = (0..left.frames()).step_by(PEAK_FRAMES).map(peak_from).collect();
        let (info, warnings, has_unused) = Default::default();
        Self { origin, rate, left, right, info, warnings, peaks, has_unused }
    }

    /// What the file says of itself, with none of its sound.
    pub(super) fn read_header(origin: Origin, path: &Path) -> io::Result<Self> {
        let reader = Reader::open(path, None)?;
        let Layout { rate, frames, .. } = *reader.layout();
        if rate == 0 || frames == 0 {
            return Err(no_sound());
        }
        let silence = Self::new(origin, rate, Wave::new(std::iter::empty()), None);
        Ok(Self { info: reader.sampler_info().clone(), ..silence })
    }

    /// More than two channels are mixed down. `check_room` is asked about the bytes as they grow.
    pub(super) fn read(
        origin: Origin,
        path: &Path,
        mut check_room: impl FnMut(usize) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut reader = Reader::open(path, None)?;
        let Layout { rate, channels, frames: stated, .. } = *reader.layout();
        let downmix = Downmix::new(channels, reader.sampler_info().channel_mask);
        let mut sides =
            Vec::from_iter((0..channels.min(2)).map(|_| WaveBuilder::new(precision(&reader))));
        let (mut frames, mut part) = (0, Vec::new());
        loop {
            let least = if stated == u64::MAX { frames as u64 } else { stated };
            if least > (MAX_SAMPLES / channels) as u64 {
                let text = format!("it is over the limit of {MAX_SAMPLES} samples in memory");
                return Err(io::Error::other(text));
            }
            let chunk = reader.read(usize::MAX)?;
            if chunk.is_empty() {
                break;
            }
            frames += chunk.len() / channels;
            for (side, builder) in sides.iter_mut().enumerate() {
                part.clear();
                if channels > 2 {
                    part.extend(downmix.side(chunk, side));
                } else {
                    part.extend(chunk.chunks_exact(channels).map(|frame| frame[side]));
                }
                part.iter_mut().for_each(|it| *it = if it.abs() < 1e9 { *it } else { 0.0 });
                builder.extend(&part);
            }
            check_room(sides.iter().map(WaveBuilder::bytes).sum())?;
        }
        let mut waves = sides.into_iter().map(WaveBuilder::finish);
        let left = waves.next().filter(|_| frames > 0 && rate > 0).ok_or_else(no_sound)?;
        let (info, warnings) = reader.finish();
        Ok(Self { info, warnings, ..Self::new(origin, rate, left, waves.next()) })
    }

    pub fn peak_near(&self, position: i64) -> f32 {
        let index = (position.max(0) >> FRACTION_BITS) as usize / PEAK_FRAMES;
        self.peaks.iter().skip(index).take(2).fold(0.0, |most, peak| peak.max(most))
    }

    /// Call it before dropping a voice's reference. If only the cache has another, that is told.
    #[inline]
    pub fn note_last_use(self: &Arc<Self>) {
        if Arc::strong_count(self) <= 2 {
            self.has_unused.store(true, Relaxed);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.left.bytes() + self.right.as_ref().map_or(0, Wave::bytes)
    }
}
