//! Stops runaway messages. Work is counted, not timed, so that a render always repeats.

use crate::context::Site;
use crate::world::World;
use santoor_patch::atom::Message;
use std::cell::Cell;

/// How many blocks' worth of work loading a patch may take.
const LOAD_BLOCKS: i64 = 800;
/// How many a running patch can save up for a burst, such as filling a table.
const BURST_BLOCKS: i64 = 200;
/// What the innocent events of a block get once a runaway has used up the savings.
const GRACE_WORK: i64 = 20_000;
/// Far enough below zero that no refund in the same cascade brings it back.
const CUT: i64 = i64::MIN / 2;

/// Atoms in one list or text.
pub const MAX_LIST: usize = 1 << 22;
/// A list this short needs no new memory.
const SHORT_LIST: usize = 512;

#[derive(Clone, Copy)]
pub enum Excess {
    Work,
    Depth,
    Length,
    Memory,
}

#[inline(always)]
fn room_for_list(world: &World, atoms: usize) -> Result<(), Excess> {
    match atoms {
        ..=SHORT_LIST => Ok(()),
        _ if atoms > MAX_LIST => Err(Excess::Length),
        _ if world.is_out_of_memory() => Err(Excess::Memory),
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
    max_depth: u32,
    /// The outlet calls and atoms that each block adds to the savings.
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
    pub fn enter(&self, world: &World, message: Message<'_>) -> Result<(), Excess> {
        let atoms = match message {
            Message::List(atoms) | Message::Other(_, atoms) => atoms.len(),
            _ => 0,
        };
        // Whichever box gets it may keep a copy.
        room_for_list(world, atoms)?;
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
    fn cut(&self) -> bool {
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

    /// Adds one block's work to the savings.
    pub fn earn(&self) {
        self.work.set((self.work.get() + self.block_work).min(BURST_BLOCKS * self.block_work));
    }

    pub fn begin_load(&self) {
        self.work.set(LOAD_BLOCKS * self.block_work);
    }
}

impl Site<'_> {
    /// Drops the rest of this cascade and names the box.
    #[cold]
    pub(crate) fn cut(&self, excess: Excess) {
        let budget = &self.world.budget;
        if budget.cut() {
            match excess {
                Excess::Work => self.error(
                    "a runaway loop went over the work budget here and was cut off; give it a way to stop, or raise --max-work",
                ),
                Excess::Depth => self.error(format_args!(
                    "stack overflow: a message loop went {} deep and was cut off; break it with a test or a [delay]",
                    budget.max_depth
                )),
                Excess::Memory => self.report_out_of_memory(),
                Excess::Length => {
                    self.error(format_args!("a list grew over the limit of {MAX_LIST} atoms and was dropped"));
                }
            }
        }
    }

    /// Counts work that sends nothing, such as one turn of a loop or a scan of `work` items.
    /// False once the cascade is cut, when a loop must end.
    #[inline]
    #[must_use]
    pub fn spend(&self, work: usize) -> bool {
        self.world.budget.spend(work).map_err(|excess| self.cut(excess)).is_ok()
    }

    /// Like [`Site::spend`], for shifting items along in memory, which is far cheaper than a send.
    #[inline]
    #[must_use]
    pub fn spend_on_moving(&self, items: usize) -> bool {
        self.spend(items / 16)
    }

    /// Whether a list or text may grow to this many atoms. If not, the cascade is cut.
    #[inline]
    #[must_use]
    pub fn may_hold(&self, atoms: usize) -> bool {
        room_for_list(self.world, atoms).map_err(|excess| self.cut(excess)).is_ok()
    }
}
