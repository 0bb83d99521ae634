//! The present time, and the queue of clocks.
//!
//! Each box has one clock. One with many pending events, such as `[pipe]`, queues their [`Due`]s itself.

use super::clock_queue::ClockQueue;
use crate::id::NodeId;
use crate::time::{Due, FIRST_TICKET, Time};
use santoor_dsp::BLOCK;
use std::cell::{Cell, RefCell};

pub struct Clocks {
    pub(crate) now: Cell<Time>,
    /// The length of a block in logical time.
    pub(crate) block_units: f64,
    pub(crate) block_end: Cell<Time>,
    /// The end of the last block of sound that has been begun.
    pub(crate) sound: Cell<Time>,
    /// While sound is computed, the end of the block of messages that may be suspended.
    pub(crate) deferred_until: Cell<Time>,
    tickets: Cell<u64>,
    /// An entry is stale, and skipped, once its box's clock says something else.
    queue: RefCell<ClockQueue>,
}

impl Clocks {
    pub(crate) fn new(rate: u32) -> Self {
        let (now, block_units, block_end, sound, deferred_until, queue) = Default::default();
        let tickets = Cell::new(FIRST_TICKET);
        let mut clocks =
            Self { now, block_units, block_end, sound, deferred_until, tickets, queue };
        clocks.set_rate(rate);
        clocks
    }

    /// Pd divides in f32, which decides events on the edge.
    pub(crate) fn set_rate(&mut self, rate: u32) {
        self.block_units = f64::from(BLOCK as f32 / rate as f32) * Time::UNITS_PER_SECOND;
    }

    /// The place of an event asked for now. A time in the past, or no number, means now.
    #[inline]
    pub fn due_at(&self, time: Time) -> Due {
        let (now, ticket) = (self.now.get(), self.tickets.replace(self.tickets.get() + 1));
        Due { time: if time > now { time } else { now }, ticket }
    }

    /// The place that a kernel of this rank in Pd's signal order takes, right after the block.
    #[inline]
    pub(crate) fn due_by_rank(&self, rank: u32) -> Due {
        let (now, until) = (self.now.get(), self.deferred_until.get());
        Due {
            time: if until > now { until } else { now },
            ticket: self.tickets.get() + u64::from(rank),
        }
    }

    /// Passes the tickets that [`Clocks::due_by_rank`] may have given out.
    #[inline]
    pub(crate) fn skip_tickets(&self, count: usize) {
        self.tickets.set(self.tickets.get() + count as u64);
    }

    pub(crate) fn reserve(&self, clocks: usize) {
        self.queue.borrow_mut().reserve(2 * clocks + 64);
    }

    #[inline(always)]
    pub(crate) fn push(&self, due: Due, node: NodeId, is_current: impl Fn(Due, NodeId) -> bool) {
        self.queue.borrow_mut().push(due, node, is_current);
    }

    /// The entry may be stale.
    #[inline(always)]
    pub(crate) fn pop_before(&self, limit: Due) -> Option<(Due, NodeId)> {
        self.queue.borrow_mut().pop_before(limit)
    }

    /// False only if no clock is due until after `time`.
    #[inline]
    pub(crate) fn has_any_by(&self, time: Time) -> bool {
        self.queue.borrow().has_any_by(time)
    }

    /// Continues the time of the patch that this one replaces, with the clocks that its boxes now hold.
    pub(crate) fn continue_from(&self, old: &Self, clocks: impl Iterator<Item = (Due, NodeId)>) {
        self.now.set(old.now.get());
        self.sound.set(old.sound.get());
        self.tickets.set(self.tickets.get().max(old.tickets.get()));
        self.queue.borrow_mut().refill(clocks);
    }
}
