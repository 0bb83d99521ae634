//! Counts what may end the sleep of a signal box, other than a change at its inputs.

use crate::time::Time;
use std::cell::Cell;

/// Each kind is counted for the whole patch, and so wakes all nodes that wake on it for one block.
#[derive(Clone, Copy, PartialEq)]
pub enum WakeReason {
    Ramp,
    Array,
    Setting,
    /// No node wakes on it, but the plan looks at its gates.
    Switch,
}

pub struct WakeCounters {
    counts: [Cell<u64>; 4],
    next_ramp: Cell<Time>,
}

const NEVER: Time = Time(f64::INFINITY);

impl Default for WakeCounters {
    fn default() -> Self {
        Self { counts: Default::default(), next_ramp: Cell::new(NEVER) }
    }
}

impl WakeCounters {
    #[inline(always)]
    pub fn note(&self, change: WakeReason) {
        self.counts[change as usize].update(|count| count + 1);
    }

    pub fn count_all(&self) {
        self.counts.iter().for_each(|count| count.update(|count| count + 1));
    }

    /// Goes up with every change of that kind.
    #[inline(always)]
    pub fn generation(&self, change: WakeReason) -> u64 {
        self.counts[change as usize].get()
    }

    /// A ramp that waits must say so each time that it runs.
    #[inline(always)]
    pub fn expect_ramp(&self, start: Time) {
        if start < self.next_ramp.get() {
            self.next_ramp.set(start);
        }
    }

    /// Notes the ramps that start by this time.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, time: Time) {
        if time >= self.next_ramp.get() {
            self.next_ramp.set(NEVER);
            self.note(WakeReason::Ramp);
        }
    }
}
