//! The recordings of one engine, shared by every box of its patch and by the patch's next version.

use super::sample::{Origin, Sample};
use super::sharing::{self, Slot};
use crate::vfs;
use rustc_hash::FxHashMap;
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What banks may take, however low the program's limit on memory is.
const MIN_LIMIT_MIB: usize = 2048;

/// It keeps every recording until nobody else does, so the audio thread never frees one.
#[derive(Clone, Default)]
pub struct Samples {
    cache: Arc<Mutex<SampleCache>>,
    limit_mib: Arc<AtomicUsize>,
    has_unused: Arc<AtomicBool>,
    skips_sound: bool,
}

#[derive(Default)]
struct SampleCache {
    by_origin: FxHashMap<Origin, (Arc<Sample>, Arc<Slot>)>,
    /// What other engines have too counts in full, so that a patch fits or not whatever they do.
    bytes: usize,
    /// Set once a recording has found no room, so that the rest of its folder is not decoded in vain.
    is_full: bool,
}

impl Samples {
    /// Reads only the headers of files, and gives recordings with no frames.
    pub(super) fn without_sound() -> Self {
        Self { skips_sound: true, ..Self::default() }
    }

    /// It is never held while a file is read.
    fn cache(&self) -> MutexGuard<'_, SampleCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets the recordings take all but an eighth of the program's memory.
    pub fn set_max_memory(&self, mib: u32) {
        self.limit_mib.store((mib - mib / 8) as usize, Relaxed);
    }

    fn check_room(&self, bytes: usize) -> io::Result<()> {
        let (limit, mut cache) = (self.limit_mib.load(Relaxed).max(MIN_LIMIT_MIB), self.cache());
        cache.is_full |= cache.bytes.saturating_add(bytes) >> 20 >= limit;
        if cache.is_full {
            return Err(io::Error::other(format!(
                "all banks together are over the limit of {limit} MiB; raise --max-memory"
            )));
        }
        Ok(())
    }

    /// True once, after a recording has lost its last voice. It takes no lock.
    #[inline]
    pub fn take_has_unused(&self) -> bool {
        self.has_unused.load(Relaxed) && self.has_unused.swap(false, Relaxed)
    }

    pub fn drop_unused(&self) {
        let cache = &mut *self.cache();
        cache.is_full = false;
        cache.by_origin.retain(|_, (sample, _)| Arc::strong_count(sample) > 1);
        cache.bytes = cache.by_origin.values().map(|(sample, _)| sample.bytes()).sum();
    }

    /// It is known to take `least_bytes`.
    pub fn get_or_make(
        &self,
        origin: Origin,
        least_bytes: usize,
        make: impl FnOnce(Origin) -> io::Result<Sample>,
    ) -> io::Result<Arc<Sample>> {
        if let Some((sample, _)) = self.cache().by_origin.get(&origin) {
            return Ok(sample.clone());
        }
        self.check_room(least_bytes)?;
        let (mut sample, slot) = sharing::get_or_make(origin.clone(), make)?;
        self.check_room(sample.bytes())?;
        sample.has_unused = self.has_unused.clone();
        let SampleCache { by_origin, bytes, .. } = &mut *self.cache();
        let (sample, _) = by_origin.entry(origin).or_insert_with(|| {
            *bytes += sample.bytes();
            (Arc::new(sample), slot)
        });
        Ok(sample.clone())
    }

    pub fn get(&self, path: &Path) -> io::Result<Arc<Sample>> {
        let origin = Origin::File(vfs::real_path(path)?, vfs::version(path)?);
        if self.skips_sound {
            return Sample::read_header(origin, path).map(Arc::new);
        }
        self.get_or_make(origin, 0, |origin| {
            Sample::read(origin, path, |bytes| self.check_room(bytes))
        })
    }
}
