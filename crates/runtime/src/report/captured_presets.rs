//! Presets on their way from a patch to its controller. They are too long for the outbox, which carries only their numbers.

use santoor_patch::preset::{MAX_POINTS, Preset};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_WAITING: usize = 4096;
const MAX_WAITING_POINTS: usize = 4 * MAX_POINTS;

/// A preset, or why there is none.
pub type Capture = Result<Preset, String>;

#[derive(Debug, Default)]
struct Queue {
    /// Each with its number and its size.
    waiting: VecDeque<(u64, usize, Capture)>,
    last_number: u64,
}

/// It locks, so a patch uses it only on the worker.
#[derive(Clone, Debug, Default)]
pub struct CapturedPresets(Arc<Mutex<Queue>>);

impl CapturedPresets {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns its number. If too much is waiting, the oldest go.
    pub fn push(&self, capture: Capture) -> u64 {
        let size = capture.as_ref().map_or(0, |preset| preset.points() + preset.entries());
        let Queue { waiting, last_number } = &mut *self.lock();
        *last_number += 1;
        waiting.push_back((*last_number, size, capture));
        while waiting.len() > MAX_WAITING
            || waiting.iter().map(|it| it.1).sum::<usize>() > MAX_WAITING_POINTS
        {
            waiting.pop_front();
        }
        *last_number
    }

    pub fn take(&self, number: u64) -> Capture {
        let waiting = &mut self.lock().waiting;
        let found = waiting.iter().position(|it| it.0 == number).and_then(|at| waiting.remove(at));
        found.map_or_else(|| Err("too many saves were waiting to be written".into()), |it| it.2)
    }
}
