//! The one thread that serves all streams of a patch. It sleeps until a stream wakes it.

use super::packet::PACKET_SAMPLES;
use santoor_platform::thread::{self, Thread};
use std::io;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

/// Offline, a ring holds only what one step leaves in it.
const MIN_PACKETS: usize = 8;

/// The worker's side of a stream.
pub(super) trait Job: Send {
    /// Does one short piece of work, so that streams take turns. False if there was none.
    fn step(&mut self) -> bool;

    /// Whether the stream's other end is gone and nothing is left to do.
    fn is_finished(&self) -> bool;
}

type AnyJob = Box<dyn Job>;

pub(super) struct Worker {
    /// `None` only while it is dropped.
    running: Option<(mpsc::Sender<AnyJob>, Thread)>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let (sender, new_jobs) = mpsc::channel();
        let thread = Thread::spawn("santoor disk", move || serve(&new_jobs))?;
        Ok(Self { running: Some((sender, thread)) })
    }

    fn wake(&self) {
        if let Some((_, thread)) = &self.running {
            thread.unpark();
        }
    }
}

fn serve(new_jobs: &mpsc::Receiver<AnyJob>) {
    let mut jobs = Vec::new();
    loop {
        let is_closing = loop {
            match new_jobs.try_recv() {
                Ok(job) => jobs.push(job),
                Err(error) => break error == mpsc::TryRecvError::Disconnected,
            }
        };
        let mut was_busy = false;
        jobs.retain_mut(|job| {
            was_busy |= job.step();
            !job.is_finished()
        });
        match (was_busy, is_closing) {
            (true, _) => {}
            (false, true) => return,
            (false, false) => thread::park(),
        }
    }
}

/// Waits, so that every recording is whole once its patch is gone.
impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            thread.unpark();
            thread.join();
        }
    }
}

/// Where a stream's job runs. A stream that outlives its patch in a reload keeps the worker alive.
pub(super) enum JobRunner {
    /// Offline it runs on the calling thread, so that a render always repeats.
    Inline(AnyJob),
    Worker(Arc<Worker>),
}

/// Has the worker notice that the stream is gone, and free its side. So a stream declares its runner last.
impl Drop for JobRunner {
    fn drop(&mut self) {
        if let Self::Worker(worker) = self {
            worker.wake();
        }
    }
}

impl JobRunner {
    /// Has at least one step done: now if offline, and otherwise soon.
    pub(super) fn wake(&mut self) {
        match self {
            Self::Inline(job) => drop(job.step()),
            Self::Worker(worker) => worker.wake(),
        }
    }

    pub(super) fn is_inline(&self) -> bool {
        matches!(self, Self::Inline(_))
    }

    /// How many packets a ring needs to hold this many samples ahead.
    pub(super) fn packets(real_time: bool, samples: usize) -> usize {
        MIN_PACKETS + if real_time { samples / PACKET_SAMPLES } else { 0 }
    }
}

/// Gives the streams of one patch their worker, which starts with the first that needs it.
#[derive(Default)]
pub struct Disk(Mutex<Option<Arc<Worker>>>);

impl Disk {
    pub(super) fn spawn(&self, real_time: bool, job: AnyJob) -> io::Result<JobRunner> {
        if !real_time {
            return Ok(JobRunner::Inline(job));
        }
        let mut started = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = started.clone().map_or_else(|| Worker::start().map(Arc::new), Ok)?;
        *started = Some(worker.clone());
        let sent = worker.running.as_ref().and_then(|(sender, _)| sender.send(job).ok());
        sent.map(|()| JobRunner::Worker(worker)).ok_or_else(|| io::Error::other("it has stopped"))
    }
}
