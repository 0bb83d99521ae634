//! Stops runaway messages. Work is counted, not timed, so that a render always repeats.
//!
//! The budget is a token bucket that each block tops up: a patch can save for a burst, such as filling a
//! table, but cannot keep one up.

use santoor_patch::atom::Message;
use std::cell::Cell;

/// How many blocks' worth of work loading a patch may take.
const LOAD_BLOCKS: i64 = 800;
/// How many a running patch can save up for a burst, such as filling a table.
const BURST_BLOCKS: i64 = 200;
/// What the other events of a block get once a runaway has used up the budget.
const GRACE_WORK: i64 = 20_000;
/// Far enough below zero that no refund in the same cascade brings it back.
const CUT: i64 = i64::MIN / 2;

/// Atoms in one list or text.
pub const MAX_LIST: usize = 1 << 22;
/// A list this short needs no new memory.
const SHORT_LIST: usize = 512;
/// What making a box costs, in messages.
pub const BOX_WORK: usize = 200;

#[derive(Clone, Copy)]
pub enum Excess {
    Work,
    Depth,
    Length,
    Memory,
}

#[inline(always)]
pub(crate) fn room_for_list(
    atoms: usize,
    is_out_of_memory: impl FnOnce() -> bool,
) -> Result<(), Excess> {
    match atoms {
        ..=SHORT_LIST => Ok(()),
        _ if atoms > MAX_LIST => Err(Excess::Length),
        _ if is_out_of_memory() => Err(Excess::Memory),
        _ => Ok(()),
    }
}

pub struct Budget {
    work: Cell<i64>,
    /// The work that was left when the cascade was cut.
    saved: Cell<Option<i64>>,
    /// How many more calls may nest.
    headroom: Cell<u32>,
    /// The same for sends by name, which Pd does not count but which can loop without an outlet.
    pub name_headroom: Cell<u32>,
    pub(crate) max_depth: u32,
    /// The outlet calls and atoms that each block adds to the budget.
    block_work: i64,
}

impl Budget {
    pub fn new(max_depth: u32, block_work: u32) -> Self {
        Self {
            block_work: block_work.into(),
            work: Cell::new(LOAD_BLOCKS * i64::from(block_work)),
            saved: Cell::new(None),
            headroom: Cell::new(max_depth),
            name_headroom: Cell::new(max_depth),
            max_depth,
        }
    }

    #[inline(always)]
    pub fn enter(
        &self,
        message: Message<'_>,
        is_out_of_memory: impl FnOnce() -> bool,
    ) -> Result<(), Excess> {
        let atoms = match message {
            Message::List(atoms) | Message::Other(_, atoms) => atoms.len(),
            _ => 0,
        };
        // Whichever box gets it may keep a copy.
        room_for_list(atoms, is_out_of_memory)?;
        self.spend(atoms + 1)?;
        let headroom = self.headroom.get();
        if headroom <= 1 {
            return Err(Excess::Depth);
        }
        self.headroom.set(headroom - 1);
        Ok(())
    }

    #[inline(always)]
    pub fn leave(&self) {
        self.headroom.set(self.headroom.get() + 1);
    }

    #[inline(always)]
    pub fn spend(&self, work: usize) -> Result<(), Excess> {
        let left = self.work.get() - work as i64;
        self.work.set(left);
        if left < 0 { Err(Excess::Work) } else { Ok(()) }
    }

    /// Refuses all further work in this cascade. False if it was cut already.
    pub(crate) fn cut(&self) -> bool {
        let first = self.saved.get().is_none();
        if first {
            self.saved.set(Some(self.work.replace(CUT)));
        }
        first
    }

    /// Makes ready for the next cascade. True if this one was cut.
    #[inline]
    pub fn end_cascade(&self) -> bool {
        self.headroom.set(self.max_depth);
        self.name_headroom.set(self.max_depth);
        self.saved.take().map(|left| self.work.set(left.max(GRACE_WORK))).is_some()
    }

    /// Adds one block's work to the budget.
    #[inline]
    pub fn refill(&self) {
        self.work.set((self.work.get() + self.block_work).min(BURST_BLOCKS * self.block_work));
    }

    pub fn begin_load(&self) {
        self.work.set(LOAD_BLOCKS * self.block_work);
    }
}
