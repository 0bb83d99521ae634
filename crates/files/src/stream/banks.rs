//! Loads a sampler's banks while it plays on, and frees those that it no longer uses.

use super::packet::Name;
use super::worker::{Disk, Job, JobRunner};
use crate::bank::{Collection, Samples};
use crate::search::find;
use rtrb::{Consumer, Producer, RingBuffer};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Folders that may be waiting to load at once.
const MAX_WAITING: usize = 8;

/// The audio thread's end.
pub struct BankLoader {
    names: Producer<Name>,
    loaded: Consumer<(Name, Option<Box<Collection>>)>,
    retired: Producer<Box<Collection>>,
    waiting: usize,
    wants_sweep: Arc<AtomicBool>,
    runner: JobRunner,
}

struct BankLoadJob {
    names: Consumer<Name>,
    loaded: Producer<(Name, Option<Box<Collection>>)>,
    retired: Consumer<Box<Collection>>,
    folders: Vec<PathBuf>,
    samples: Samples,
    wants_sweep: Arc<AtomicBool>,
}

impl BankLoader {
    pub fn new(
        disk: &Disk,
        real_time: bool,
        folders: Vec<PathBuf>,
        samples: Samples,
    ) -> io::Result<Self> {
        let (names, names_out) = RingBuffer::new(MAX_WAITING);
        let (loaded_in, loaded) = RingBuffer::new(MAX_WAITING);
        let (retired, retired_out) = RingBuffer::new(2 * MAX_WAITING);
        let wants_sweep = Arc::<AtomicBool>::default();
        let job = BankLoadJob {
            names: names_out,
            loaded: loaded_in,
            retired: retired_out,
            folders,
            samples,
            wants_sweep: wants_sweep.clone(),
        };
        Ok(Self {
            names,
            loaded,
            retired,
            waiting: 0,
            wants_sweep,
            runner: disk.spawn(real_time, Box::new(job))?,
        })
    }

    /// False if too many are waiting, or the name is too long.
    pub fn ask(&mut self, name: &str) -> bool {
        let is_taken = self.waiting < MAX_WAITING
            && Name::from(name).is_ok_and(|name| self.names.push(name).is_ok());
        self.waiting += usize::from(is_taken);
        self.runner.wake();
        is_taken
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting > 0
    }

    /// Has the recordings freed that no bank or voice holds any more.
    pub fn free_unused(&mut self) {
        self.wants_sweep.store(true, Release);
        self.runner.wake();
    }

    /// Swaps in the next folder that has arrived. `Err` has the name of one that is not there.
    pub fn deliver(&mut self, collection: &mut Box<Collection>) -> Option<Result<(), Name>> {
        let (name, loaded) = self.loaded.pop().ok()?;
        self.waiting -= 1;
        let Some(loaded) = loaded else { return Some(Err(name)) };
        // There is room: the other end empties this ring before it loads.
        let _ = self.retired.push(std::mem::replace(collection, loaded));
        self.runner.wake();
        Some(Ok(()))
    }
}

impl Job for BankLoadJob {
    fn step(&mut self) -> bool {
        // Read first: a collection that was retired before the request must be gone by the sweep.
        let wants_sweep = self.wants_sweep.swap(false, Acquire);
        while self.retired.pop().is_ok() {}
        if wants_sweep {
            self.samples.drop_unused();
        }
        let Ok(name) = self.names.pop() else { return false };
        let collection =
            find(&self.folders, &name).map(|path| Box::new(Collection::load(&path, &self.samples)));
        let _ = self.loaded.push((name, collection));
        true
    }

    fn is_finished(&self) -> bool {
        self.names.is_abandoned()
    }
}

/// Its sampler has been deleted, or replaced in a reload.
impl Drop for BankLoadJob {
    fn drop(&mut self) {
        while self.retired.pop().is_ok() {}
        self.samples.drop_unused();
    }
}
