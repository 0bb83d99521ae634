//! Lets all engines of a process share a recording. The table holds none alive, and no audio thread looks at it.

use super::sample::{Origin, Sample};
use crate::vfs;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

/// A larger asset is more likely to be damaged than to be a sample.
const MAX_HASHED_BYTES: u64 = 1 << 30;

/// Locked while its recording is made, so that only those who want the same one wait.
pub type Slot = Mutex<Option<Sample>>;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Origin(Origin),
    /// Each set of assets has paths of its own, so the bytes must tell that two are alike.
    Contents {
        bytes: u64,
        hash: u64,
    },
}

static SLOTS: LazyLock<Mutex<HashMap<Key, Weak<Slot>>>> = LazyLock::new(Mutex::default);
static HASHING: LazyLock<RandomState> = LazyLock::new(RandomState::new);

fn hash_contents(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher, mut part) = (vfs::open(path)?, HASHING.build_hasher(), Vec::new());
    path.extension().hash(&mut hasher);
    while file.by_ref().take(1 << 16).read_to_end(&mut part)? > 0 {
        hasher.write(&part);
        part.clear();
    }
    Ok(hasher.finish())
}

fn key_of(origin: &Origin) -> Key {
    if let Origin::File(path, vfs::Version { bytes, .. }) = origin
        && *bytes <= MAX_HASHED_BYTES
        && !santoor_platform::fs::is_file(path)
        && let Ok(hash) = hash_contents(path)
    {
        return Key::Contents { bytes: *bytes, hash };
    }
    Key::Origin(origin.clone())
}

fn slot_for(key: Key) -> Arc<Slot> {
    let mut slots = SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
    if slots.len() == slots.capacity() {
        slots.retain(|_, slot| slot.strong_count() > 0);
        let count = slots.len();
        slots.reserve(count);
    }
    let known = slots.entry(key).or_default();
    let slot = known.upgrade().unwrap_or_default();
    *known = Arc::downgrade(&slot);
    slot
}

/// The recording, and what keeps it there for others to find.
pub fn get_or_make(
    origin: Origin,
    make: impl FnOnce(Origin) -> io::Result<Sample>,
) -> io::Result<(Sample, Arc<Slot>)> {
    let slot = slot_for(key_of(&origin));
    let mut stored = slot.lock().unwrap_or_else(PoisonError::into_inner);
    let mut sample = match &*stored {
        Some(sample) => sample.clone(),
        None => stored.insert(make(origin.clone())?).clone(),
    };
    sample.origin = origin;
    drop(stored);
    Ok((sample, slot))
}
