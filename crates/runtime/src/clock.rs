//! Logical time. Each box has one clock; a box with many pending events queues their `Due`s.

use crate::context::Site;
use crate::node::{Node, NodeId};
use crate::world::World;
use std::cell::{Cell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// A moment, in Pd's units. Keeping its unit and its roundings keeps its order of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Time(pub f64);

impl Time {
    pub const UNITS_PER_MS: f64 = 32.0 * 441.0;
    pub const UNITS_PER_SECOND: f64 = Self::UNITS_PER_MS * 1000.0;

    pub fn plus_ms(self, ms: f64) -> Self {
        Self(self.0 + ms * Self::UNITS_PER_MS)
    }

    pub fn ms_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) / Self::UNITS_PER_MS
    }
}

/// A place in the order of events: equal times keep the order in which they were asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    pub time: Time,
    ticket: u64,
}

impl Eq for Due {}

impl Ord for Due {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.time.0.total_cmp(&other.time.0).then(self.ticket.cmp(&other.ticket))
    }
}

impl PartialOrd for Due {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The tickets below this are for the musical clocks, whose events come first.
const FIRST_TICKET: u64 = 1 << 63;

pub struct Clocks {
    pub(crate) now: Cell<Time>,
    tickets: Cell<u64>,
    /// An entry is stale, and skipped, once its box's clock says something else.
    queue: RefCell<BinaryHeap<Reverse<(Due, NodeId)>>>,
}

impl Default for Clocks {
    fn default() -> Self {
        Self { now: Cell::default(), tickets: Cell::new(FIRST_TICKET), queue: RefCell::default() }
    }
}

impl Clocks {
    /// Leaves the next tickets to the kernels of a block, which take theirs by rank.
    pub(crate) fn skip_tickets(&self, count: usize) {
        self.tickets.set(self.tickets.get() + count as u64);
    }

    pub(crate) fn reserve(&self, clocks: usize) {
        self.queue.borrow_mut().reserve(2 * clocks + 64);
    }
}

impl World {
    #[inline]
    pub fn now(&self) -> Time {
        self.clocks.now.get()
    }

    /// The place of an event asked for now. A time in the past, or no number, means now.
    #[inline]
    pub fn due_at(&self, time: Time) -> Due {
        let ticket = self.clocks.tickets.replace(self.clocks.tickets.get() + 1);
        Due { time: if time > self.now() { time } else { self.now() }, ticket }
    }

    fn is_current(&self, due: Due, node: NodeId) -> bool {
        self.node(node).is_some_and(|node| node.due.get() == Some(due))
    }

    pub(crate) fn set_clock(&self, node: &Node, due: Due) {
        if node.due.replace(Some(due)) != Some(due) {
            let mut queue = self.clocks.queue.borrow_mut();
            if queue.len() == queue.capacity() {
                queue.retain(|Reverse((due, node))| self.is_current(*due, *node));
            }
            queue.push(Reverse((due, node.id)));
        }
    }

    /// Takes the next clock that comes before `limit`, and moves time to it.
    pub(crate) fn take_clock(&self, limit: Due) -> Option<&Node> {
        let mut queue = self.clocks.queue.borrow_mut();
        loop {
            let Reverse((due, node)) =
                queue.peek().copied().filter(|Reverse((due, _))| *due < limit)?;
            queue.pop();
            if !self.is_current(due, node) {
                continue;
            }
            self.clocks.now.set(due.time);
            if due.ticket < FIRST_TICKET && self.musical.gathered_at.replace(due.time) != due.time {
                drop(queue);
                self.gather_musical_events();
                return self.take_clock(limit);
            }
            return self.node(node).inspect(|node| node.due.set(None));
        }
    }

    /// False only if no clock is due until after `time`.
    pub(crate) fn has_clock_by(&self, time: Time) -> bool {
        self.clocks.queue.borrow().peek().is_some_and(|Reverse((due, _))| due.time <= time)
    }

    /// Continues the time of the patch that this one replaces, whose clocks its boxes now hold.
    pub(crate) fn continue_clocks(&self, old: &Self) {
        self.clocks.now.set(old.now());
        self.clocks.tickets.set(self.clocks.tickets.get().max(old.clocks.tickets.get()));
        let mut queue = self.clocks.queue.borrow_mut();
        queue.clear();
        queue
            .extend(self.nodes.iter().filter_map(|node| Some(Reverse((node.due.get()?, node.id)))));
    }
}

impl Due {
    /// Higher for an event that was asked for later.
    pub fn ticket(self) -> u64 {
        self.ticket
    }

    /// The same place among the events of another time.
    pub fn at(self, time: Time) -> Self {
        Self { time, ..self }
    }

    pub(crate) fn musical(time: Time, place: u64) -> Self {
        Self { time, ticket: place % FIRST_TICKET }
    }

    /// Comes after the musical events of that time, and before all others.
    pub(crate) fn after_musical(time: Time) -> Self {
        Self { time, ticket: FIRST_TICKET }
    }

    /// Comes before every event at that time.
    pub fn start_of(time: Time) -> Self {
        Self { time, ticket: 0 }
    }
}

impl Site<'_> {
    #[inline]
    pub fn now(&self) -> Time {
        self.world.now()
    }

    /// Takes a place in the order of events, to give to [`Site::set_clock`] now or later.
    #[inline]
    pub fn due_at(&self, time: Time) -> Due {
        self.world.due_at(time)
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
    /// woken in Pd's signal order, whatever order their batches ran in.
    pub fn wake(&self) {
        let ticket = self.world.clocks.tickets.get() + u64::from(self.node.rank.get());
        self.set_clock(Due { time: self.now(), ticket });
    }
}
