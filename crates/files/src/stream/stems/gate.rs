//! Lets a caller wait for a job on the worker.
//!
//! Offline, the job works only while it is waited for. So it sees its requests in the same order in
//! every render, and the decoders still allocate on a thread of their own.

use crate::stream::worker::{Disk, Job, JobRunner};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Awaited,
    /// The job is gone.
    Closed,
}

#[derive(Default)]
struct Gate {
    state: Mutex<State>,
    changed: Condvar,
}

impl Gate {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, state: State) {
        *self.state() = state;
        self.changed.notify_one();
    }
}

struct GatedJob<J> {
    job: J,
    gate: Arc<Gate>,
    real_time: bool,
}

impl<J: Job> Job for GatedJob<J> {
    fn step(&mut self) -> bool {
        let is_awaited = *self.gate.state() == State::Awaited;
        let was_busy = (self.real_time || is_awaited) && self.job.step();
        if is_awaited && !was_busy {
            self.gate.set(State::Idle);
        }
        was_busy
    }

    fn is_finished(&self) -> bool {
        self.job.is_finished()
    }
}

impl<J> Drop for GatedJob<J> {
    fn drop(&mut self) {
        self.gate.set(State::Closed);
    }
}

pub struct GatedRunner {
    gate: Arc<Gate>,
    pub real_time: bool,
    runner: JobRunner,
}

impl GatedRunner {
    pub fn new(disk: &Disk, real_time: bool, job: impl Job + 'static) -> io::Result<Self> {
        let gate = Arc::<Gate>::default();
        let job = GatedJob { job, gate: gate.clone(), real_time };
        Ok(Self { gate, real_time, runner: disk.spawn(true, Box::new(job))? })
    }

    /// It never waits, and does nothing offline.
    pub fn wake(&mut self) {
        if self.real_time {
            self.runner.wake();
        }
    }

    /// Waits until the job has nothing left to do.
    pub fn wait(&mut self) {
        let mut state = self.gate.state();
        if *state == State::Idle {
            *state = State::Awaited;
            self.runner.wake();
        }
        drop(self.gate.changed.wait_while(state, |state| *state == State::Awaited));
    }
}
