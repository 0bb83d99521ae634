//! Decoded recordings, shared by every sampler of a patch and by the patch's next version.

use crate::sound::{self, SamplerInfo};
use crate::vfs;
use rustc_hash::FxHashMap;
use santoor_dsp::sinc::{FRACTION_BITS, Wave};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

/// With its decimated copies.
const BYTES_PER_SAMPLE: usize = 8;
/// What banks may take, however low the program's limit on memory is.
const MIN_LIMIT_MIB: usize = 2048;
const PEAK_FRAMES: usize = 2048;

/// What a recording was made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// As it was when it was read.
    File(PathBuf, vfs::Version),
    Generator(String),
    /// With the frames of the loop, and its direction.
    Seam(Box<Origin>, Range<usize>, u8),
}

pub struct Sample {
    pub origin: Origin,
    pub rate: u32,
    pub left: Wave,
    pub right: Option<Wave>,
    pub info: SamplerInfo,
    /// What was lost or repaired in reading its file.
    pub warnings: Vec<String>,
    /// One for each `PEAK_FRAMES`.
    peaks: Box<[f32]>,
    /// That of the cache that it is in.
    has_unused: Arc<AtomicBool>,
}

impl Sample {
    pub fn new(origin: Origin, rate: u32, left: Wave, right: Option<Wave>) -> Self {
        let mut peaks = vec![0.0; left.frames().div_ceil(PEAK_FRAMES)].into_boxed_slice();
        for wave in right.iter().chain([&left]) {
            for (peak, part) in peaks.iter_mut().zip(wave.samples().chunks(PEAK_FRAMES)) {
                *peak = part.iter().fold(*peak, |most, sample| sample.abs().max(most));
            }
        }
        Self {
            origin,
            rate,
            left,
            right,
            info: SamplerInfo::default(),
            warnings: Vec::new(),
            peaks,
            has_unused: Arc::default(),
        }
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

    fn size(&self) -> usize {
        self.left.frames() * (1 + usize::from(self.right.is_some()))
    }
}

/// It keeps every recording until nobody else does, so the audio thread never frees one.
#[derive(Clone, Default)]
pub struct Samples {
    cache: Arc<Mutex<SampleCache>>,
    has_unused: Arc<AtomicBool>,
}

#[derive(Default)]
struct SampleCache {
    by_origin: FxHashMap<Origin, Arc<Sample>>,
    size: usize,
    limit_mib: usize,
    /// Set once a recording has found no room, so that the rest of its folder is not decoded in vain.
    is_full: bool,
}

impl SampleCache {
    fn check_room(&mut self, size: usize) -> io::Result<()> {
        let limit = self.limit_mib.max(MIN_LIMIT_MIB);
        self.is_full |= (self.size + size) / ((1 << 20) / BYTES_PER_SAMPLE) >= limit;
        if self.is_full {
            return Err(io::Error::other(format!(
                "all banks together are over the limit of {limit} MiB; raise --max-memory"
            )));
        }
        Ok(())
    }
}

impl Samples {
    /// Lets the recordings take all but an eighth of the program's memory.
    pub fn set_max_memory(&self, mib: u32) {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner).limit_mib =
            (mib - mib / 8) as usize;
    }

    /// True once, after a recording has lost its last voice. It takes no lock.
    #[inline]
    pub fn take_has_unused(&self) -> bool {
        self.has_unused.load(Relaxed) && self.has_unused.swap(false, Relaxed)
    }

    pub fn drop_unused(&self) {
        let cache = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        cache.is_full = false;
        cache.by_origin.retain(|_, sample| Arc::strong_count(sample) > 1);
        cache.size = cache.by_origin.values().map(|sample| sample.size()).sum();
    }

    /// `least_size` is a number of samples that it is known to have.
    pub fn get_or_make(
        &self,
        origin: Origin,
        least_size: usize,
        make: impl FnOnce(Origin) -> io::Result<Sample>,
    ) -> io::Result<Arc<Sample>> {
        let cache = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(sample) = cache.by_origin.get(&origin) {
            return Ok(sample.clone());
        }
        cache.check_room(least_size)?;
        let sample =
            Arc::new(Sample { has_unused: self.has_unused.clone(), ..make(origin.clone())? });
        cache.check_room(sample.size())?;
        cache.size += sample.size();
        cache.by_origin.insert(origin, sample.clone());
        Ok(sample)
    }

    /// Channels after the second are left out.
    pub fn get(&self, path: &Path) -> io::Result<Arc<Sample>> {
        self.get_or_make(Origin::File(vfs::real_path(path)?, vfs::version(path)?), 0, |origin| {
            let sound = sound::read(path)?;
            if sound.samples.is_empty() || sound.rate == 0 {
                return Err(io::Error::other("it holds no sound"));
            }
            let wave = |channel: usize| {
                let samples = sound.samples.chunks_exact(sound.channels).map(|it| it[channel]);
                Wave::new(samples.map(|sample| if sample.abs() < 1e9 { sample } else { 0.0 }))
            };
            let (left, right) = (wave(0), (sound.channels > 1).then(|| wave(1)));
            let (info, warnings) = (sound.sampler, sound.warnings);
            Ok(Sample { info, warnings, ..Sample::new(origin, sound.rate, left, right) })
        })
    }
}
