//! A box's clock.

use crate::model::NodeContext;
use crate::time::{Due, Time};

impl NodeContext<'_> {
    #[inline]
    pub fn now(&self) -> Time {
        self.world.now()
    }

    /// See [`World::sound_time`](crate::World::sound_time).
    #[inline]
    pub fn sound_time(&self) -> Time {
        self.world.sound_time()
    }

    /// Takes a place in the order of events, to give to [`NodeContext::set_clock`] now or later.
    #[inline]
    pub fn due_at(&self, time: Time) -> Due {
        self.world.clocks.due_at(time)
    }

    #[inline]
    pub fn due_in_ms(&self, ms: f64) -> Due {
        self.due_at(self.now().plus_ms(ms))
    }

    /// Has this box's `tick` hook called then, instead of at any time asked for before.
    #[inline]
    pub fn set_clock(&self, due: Due) {
        self.world.set_clock(self.node, due);
    }

    #[inline]
    pub fn stop_clock(&self) {
        self.node.due.set(None);
    }

    #[inline]
    pub fn clock(&self) -> Option<Due> {
        self.node.due.get()
    }

    /// For kernels, which cannot send: has `tick` called at the start of the next block. Boxes are
    /// called in Pd's signal order, whatever order their batches ran in.
    #[inline]
    pub fn defer_tick(&self) {
        let due = self.world.clocks.due_by_rank(self.node.rank.get());
        // Messages that are behind may have yet to get to an earlier one.
        if self.clock().is_none_or(|pending| pending.time >= due.time) {
            self.set_clock(due);
        }
    }
}
