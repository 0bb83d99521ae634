//! Decoded recordings, shared by every sampler of a patch and by the patch's next version.

use crate::{sound, vfs};
use rustc_hash::FxHashMap;
use santoor_dsp::sinc::{FRACTION_BITS, Wave};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// With their decimated copies, they take 2 GiB.
const MAX_SAMPLES: usize = 1 << 28;
const PEAK_FRAMES: usize = 2048;

/// A file as it was when it was read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FileVersion(PathBuf, vfs::Version);

pub struct Sample {
    pub version: FileVersion,
    pub rate: u32,
    pub left: Wave,
    pub right: Option<Wave>,
    /// One for each `PEAK_FRAMES`.
    peaks: Box<[f32]>,
}

impl Sample {
    pub fn peak_near(&self, position: i64) -> f32 {
        let index = (position.max(0) >> FRACTION_BITS) as usize / PEAK_FRAMES;
        self.peaks.iter().skip(index).take(2).fold(0.0, |most, peak| peak.max(most))
    }

    fn size(&self) -> usize {
        self.left.frames() * (1 + usize::from(self.right.is_some()))
    }
}

/// It keeps every recording until nobody else does, so the audio thread never frees one.
#[derive(Clone, Default)]
pub struct Samples(Arc<Mutex<SampleCache>>);

#[derive(Default)]
struct SampleCache {
    by_version: FxHashMap<FileVersion, Arc<Sample>>,
    size: usize,
}

impl Samples {
    pub fn drop_unused(&self) {
        let cache = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.by_version.retain(|_, sample| Arc::strong_count(sample) > 1);
        cache.size = cache.by_version.values().map(|sample| sample.size()).sum();
    }

    /// Channels after the second are left out.
    pub fn get(&self, path: &Path) -> io::Result<Arc<Sample>> {
        let version = FileVersion(vfs::real_path(path)?, vfs::version(path)?);
        let cache = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(sample) = cache.by_version.get(&version) {
            return Ok(sample.clone());
        }
        let sound = sound::read(path)?;
        if sound.samples.is_empty() || sound.rate == 0 {
            return Err(io::Error::other("it holds no sound"));
        }
        if cache.size + sound.samples.len() > MAX_SAMPLES {
            return Err(io::Error::other(format!(
                "all banks together are over the limit of {MAX_SAMPLES} samples"
            )));
        }
        let wave = |channel: usize| {
            let samples = sound.samples.chunks_exact(sound.channels).map(|frame| frame[channel]);
            Wave::new(samples.map(|sample| if sample.abs() < 1e9 { sample } else { 0.0 }))
        };
        let (left, right) = (wave(0), (sound.channels > 1).then(|| wave(1)));
        let peak = |part: &[f32]| part.iter().fold(0.0, |most, sample| sample.abs().max(most));
        let peaks = sound.samples.chunks(PEAK_FRAMES * sound.channels).map(peak).collect();
        let sample =
            Arc::new(Sample { version: version.clone(), rate: sound.rate, left, right, peaks });
        cache.size += sample.size();
        cache.by_version.insert(version, sample.clone());
        Ok(sample)
    }
}
