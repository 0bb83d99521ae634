//! Opens clips for the audio thread, and frees those that it no longer uses.

use super::clip::Clip;
use super::gate::GatedRunner;
use super::resampler::Resamplers;
use crate::search::find_file;
use crate::stream::worker::{Disk, Job};
use arrayvec::ArrayString;
use rtrb::{Consumer, Producer, RingBuffer};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const MAX_WAITING: usize = 16;

/// The files of a clip as the patch wrote them, each with a 0 after it.
pub type Names = ArrayString<4000>;

/// The audio thread's end. Each request has a higher serial number than the last.
pub struct ClipLoader {
    requests: Producer<(u32, Names)>,
    clips: Consumer<(u32, Arc<Clip>)>,
    first_wanted: Arc<AtomicU32>,
    runner: GatedRunner,
}

struct ClipLoadJob {
    requests: Consumer<(u32, Names)>,
    clips: Producer<(u32, Arc<Clip>)>,
    first_wanted: Arc<AtomicU32>,
    folders: Vec<PathBuf>,
    resamplers: Resamplers,
    /// Each is kept until nobody else has it.
    opened: Vec<Arc<Clip>>,
}

impl ClipLoader {
    pub fn new(disk: &Disk, real_time: bool, rate: u32, folders: Vec<PathBuf>) -> io::Result<Self> {
        let (requests, inbox) = RingBuffer::new(MAX_WAITING);
        let (outbox, clips) = RingBuffer::new(MAX_WAITING);
        let first_wanted = Arc::<AtomicU32>::default();
        let job = ClipLoadJob {
            requests: inbox,
            clips: outbox,
            first_wanted: first_wanted.clone(),
            folders,
            resamplers: Resamplers::new(rate),
            opened: Vec::new(),
        };
        Ok(Self { requests, clips, first_wanted, runner: GatedRunner::new(disk, real_time, job)? })
    }

    pub fn has_room(&self) -> bool {
        !self.requests.is_full()
    }

    /// Call it only if there is room.
    pub fn ask(&mut self, serial: u32, names: &Names) {
        let _ = self.requests.push((serial, *names));
        self.runner.wake();
    }

    /// Drops the earlier requests that have not been begun, and has the clips freed that nobody uses.
    pub fn drop_before(&mut self, serial: u32) {
        self.first_wanted.store(serial, Relaxed);
        self.runner.wake();
    }

    /// Waits until all that was asked for is open.
    pub fn wait(&mut self) {
        self.runner.wait();
    }

    pub fn take_clip(&mut self) -> Option<(u32, Arc<Clip>)> {
        self.clips.pop().ok().inspect(|_| self.runner.wake())
    }
}

impl Job for ClipLoadJob {
    fn step(&mut self) -> bool {
        self.opened.retain(|clip| Arc::strong_count(clip) > 1);
        if self.clips.is_full() {
            return false;
        }
        let Ok((serial, names)) = self.requests.pop() else { return false };
        if serial >= self.first_wanted.load(Relaxed) {
            let find = |name| {
                find_file(&self.folders, name).ok_or_else(|| {
                    format!("cannot find the file {name}; put it beside the patch, or add its folder with --path")
                })
            };
            let files = names.split_terminator('\0').map(find).collect();
            let clip = Arc::new(Clip::open(files, &mut self.resamplers));
            self.opened.push(clip.clone());
            let _ = self.clips.push((serial, clip));
        }
        true
    }

    fn is_finished(&self) -> bool {
        self.requests.is_abandoned()
    }
}
