//! Loads a sampler's banks while it plays on, and frees those that it no longer uses.

use super::packet::Name;
use super::worker::{Disk, Job, JobRunner};
use crate::bank::{Collection, Loaded, Samples, Source};
use crate::search::find;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_patch::atom::Symbol;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Folders and banks that may be waiting to load at once. Banks leave half of it to folders.
const MAX_WAITING: usize = 16;

#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box a name")]
enum Request {
    Folder { name: Name, is_lazy: bool },
    Bank(Symbol, Arc<Source>),
}

#[expect(clippy::large_enum_variant, reason = "the audio thread cannot free a boxed name")]
pub enum Arrival {
    Folder(Box<Collection>),
    MissingFolder(Name),
    Bank(Symbol, Arc<Source>, Loaded),
}

/// The audio thread's end.
pub struct BankLoader {
    requests: Producer<Request>,
    loaded: Consumer<Arrival>,
    retired: Producer<Box<Collection>>,
    waiting: usize,
    wants_sweep: Arc<AtomicBool>,
    runner: JobRunner,
}

struct BankLoadJob {
    requests: Consumer<Request>,
    loaded: Producer<Arrival>,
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
        let (requests, requests_out) = RingBuffer::new(MAX_WAITING);
        let (loaded_in, loaded) = RingBuffer::new(MAX_WAITING);
        let (retired, retired_out) = RingBuffer::new(2 * MAX_WAITING);
        let wants_sweep = Arc::<AtomicBool>::default();
        let job = BankLoadJob {
            requests: requests_out,
            loaded: loaded_in,
            retired: retired_out,
            folders,
            samples,
            wants_sweep: wants_sweep.clone(),
        };
        Ok(Self {
            requests,
            loaded,
            retired,
            waiting: 0,
            wants_sweep,
            runner: disk.spawn(real_time, Box::new(job))?,
        })
    }

    /// False if too many are waiting, or the name is too long.
    pub fn ask_for_folder(&mut self, name: &str, is_lazy: bool) -> bool {
        Name::from(name).is_ok_and(|name| self.ask(Request::Folder { name, is_lazy }))
    }

    /// False if too many are waiting.
    pub fn ask_for_bank(&mut self, key: Symbol, source: &Arc<Source>) -> bool {
        self.waiting < MAX_WAITING / 2 && self.ask(Request::Bank(key, source.clone()))
    }

    fn ask(&mut self, request: Request) -> bool {
        let is_taken = self.waiting < MAX_WAITING && self.requests.push(request).is_ok();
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

    pub fn next_arrival(&mut self) -> Option<Arrival> {
        self.loaded.pop().ok().inspect(|_| self.waiting -= 1)
    }

    /// Has the folder freed whose place an arrival has taken.
    pub fn retire(&mut self, collection: Box<Collection>) {
        // There is room: the other end empties this ring before it loads.
        let _ = self.retired.push(collection);
        self.free_unused();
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
        let Ok(request) = self.requests.pop() else { return false };
        let _ = self.loaded.push(match request {
            Request::Folder { name, is_lazy } => match find(&self.folders, &name) {
                Some(path) if is_lazy => Arrival::Folder(Collection::list(&path).into()),
                Some(path) => Arrival::Folder(Collection::load(&path, &self.samples).into()),
                None => Arrival::MissingFolder(name),
            },
            Request::Bank(key, source) => {
                let loaded = source.load(&self.samples);
                Arrival::Bank(key, source, loaded)
            }
        });
        true
    }

    fn is_finished(&self) -> bool {
        self.requests.is_abandoned()
    }
}

/// Its sampler has been deleted, or replaced in a reload.
impl Drop for BankLoadJob {
    fn drop(&mut self) {
        while self.retired.pop().is_ok() {}
        self.samples.drop_unused();
    }
}
