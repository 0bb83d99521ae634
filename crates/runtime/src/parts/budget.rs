//! Stops runaway messages. Work is counted, not timed, so that a render always repeats.
//!
//! The budget is a token bucket that each block tops up: a patch can save for a burst, such as filling a
//! table, but cannot keep one up. Live, it is handed out in small allowances, and the clock is looked at between them.

use crate::hint::usually;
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
/// What opening a file counts as, so that a runaway loop is cut off in good time.
pub const OPENING_WORK: usize = 1000;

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

/// How many more sends may nest: by outlet in the low half, and by name in the high half. Pd does not count the
/// latter, but they can loop without an outlet.
#[derive(Clone, Copy)]
pub struct Headroom(i64);

impl Headroom {
    const OUTLET: i64 = 1;
    const NAME: i64 = 1 << 32;

    fn new(max_depth: u32) -> Self {
        Self(i64::from(max_depth.min(i32::MAX as u32)) * (Self::OUTLET + Self::NAME))
    }

    #[inline(always)]
    pub fn is_used_up_by_outlets(self) -> bool {
        self.0 as i32 <= 0
    }

    #[inline(always)]
    pub fn is_used_up_by_names(self) -> bool {
        self.0 < 0
    }
}

/// `allowance` and `reserve` lie apart, or a checkpoint would load both at once, and stall after each send.
#[repr(C)]
pub struct Budget {
    /// What may be spent before the next checkpoint. It may be negative.
    allowance: Cell<i64>,
    /// That of the box that was entered last, which may have returned since.
    headroom: Cell<Headroom>,
    full_headroom: Headroom,
    /// The rest, which may be negative too.
    reserve: Cell<i64>,
    /// The work that was left when the cascade was cut.
    saved: Cell<Option<i64>>,
    pub(crate) max_depth: u32,
    /// The outlet calls and atoms that each block adds to the budget.
    block_work: i64,
    /// If set, there is never any allowance.
    checks_every_send: Cell<bool>,
    /// While sends are diverted, the allowance that is kept back from them. It counts as part of the reserve.
    withheld: Cell<Option<i64>>,
}

impl Budget {
    pub fn new(max_depth: u32, block_work: u32) -> Self {
        Self {
            block_work: block_work.into(),
            allowance: Cell::new(0),
            reserve: Cell::new(LOAD_BLOCKS * i64::from(block_work)),
            saved: Cell::new(None),
            headroom: Cell::new(Headroom::new(max_depth)),
            full_headroom: Headroom::new(max_depth),
            max_depth,
            checks_every_send: Cell::new(false),
            withheld: Cell::new(None),
        }
    }

    #[inline(always)]
    pub fn headroom(&self) -> Headroom {
        self.headroom.get()
    }

    #[inline(always)]
    pub fn set_headroom(&self, headroom: Headroom) {
        self.headroom.set(headroom);
    }

    /// Whether something has been sent since the last cascade ended.
    pub(crate) fn is_in_cascade(&self) -> bool {
        self.headroom.get().0 != self.full_headroom.0
    }

    /// Counts a send from a box with this headroom. False if it may be at a limit, or at a checkpoint.
    #[inline(always)]
    pub fn enter_outlet(&self, outer: Headroom, atoms: usize) -> bool {
        let inner = Headroom(outer.0 - Headroom::OUTLET);
        self.enter(inner, atoms + 1, inner.is_used_up_by_outlets()) && usually(atoms <= SHORT_LIST)
    }

    /// The same for a send by name.
    #[inline(always)]
    pub fn enter_name(&self, outer: Headroom) -> bool {
        let inner = Headroom(outer.0 - Headroom::NAME);
        self.enter(inner, 1, inner.is_used_up_by_names())
    }

    /// With each test right after its subtraction, neither needs a comparison.
    #[inline(always)]
    fn enter(&self, inner: Headroom, work: usize, is_too_deep: bool) -> bool {
        self.headroom.set(inner);
        usually(!is_too_deep) && usually(!self.overdraws(work))
    }

    #[inline(always)]
    fn overdraws(&self, work: usize) -> bool {
        let left = self.allowance.get() - work as i64;
        self.allowance.set(left);
        left < 0
    }

    #[inline(always)]
    pub fn spend(&self, work: usize) -> Result<(), Excess> {
        if self.overdraws(work) && self.is_spent() { Err(Excess::Work) } else { Ok(()) }
    }

    /// Uses up allowance without spending it. True if none is left.
    #[inline(always)]
    pub(crate) fn pass(&self, work: usize) -> bool {
        self.reserve.set(self.reserve.get() + work as i64);
        self.overdraws(work)
    }

    #[inline(always)]
    fn total(&self) -> i64 {
        self.allowance.get() + self.reserve.get()
    }

    #[inline(always)]
    pub(crate) fn is_spent(&self) -> bool {
        self.total() < 0
    }

    #[inline]
    fn set(&self, total: i64, most_allowed: i64) {
        let allowed = total.min(most_allowed);
        self.withheld.update(|withheld| withheld.map(|_| allowed.max(0)));
        self.allowance.set(allowed - self.withheld.get().unwrap_or(0));
        self.reserve.set(total - self.allowance.get());
    }

    #[inline]
    pub(crate) fn allowance(&self) -> i64 {
        self.allowance.get() + self.withheld.get().unwrap_or(0)
    }

    /// Has every send take the path of one at a checkpoint. The checkpoints themselves stay where they are.
    #[cold]
    pub(crate) fn divert_sends(&self, is_on: bool) {
        let allowance = self.allowance();
        self.withheld.set(is_on.then_some(0));
        self.set(self.total(), allowance);
    }

    /// While sends are diverted, lets this much work take the usual path first.
    pub(crate) fn divert_after(&self, work: i64) {
        let (allowed, total) = (self.allowance(), self.total());
        if self.withheld.get().is_some() {
            self.allowance.set(allowed.min(work));
            self.withheld.set(Some(allowed - self.allowance.get()));
            self.reserve.set(total - self.allowance.get());
        }
    }

    /// Lets this much of the budget be spent before the next checkpoint.
    #[inline]
    pub(crate) fn allow(&self, work: i64) {
        self.set(self.total(), if self.checks_every_send() { 0 } else { work });
    }

    pub(crate) fn check_every_send(&self, is_on: bool) {
        self.checks_every_send.set(is_on);
        self.allow(0);
    }

    #[inline(always)]
    pub(crate) fn checks_every_send(&self) -> bool {
        self.checks_every_send.get()
    }

    /// Refuses all further work in this cascade. False if it was cut already.
    pub(crate) fn cut(&self) -> bool {
        let first = self.saved.get().is_none();
        if first {
            self.saved.set(Some(self.total()));
            self.set(CUT, 0);
        }
        first
    }

    /// Makes ready for the next cascade. True if this one was cut.
    #[inline]
    pub fn end_cascade(&self) -> bool {
        self.headroom.set(self.full_headroom);
        self.saved.take().map(|left| self.set(left.max(GRACE_WORK), 0)).is_some()
    }

    /// Adds one block's work to the budget.
    #[inline]
    pub fn refill(&self) {
        self.set(
            (self.total() + self.block_work).min(BURST_BLOCKS * self.block_work),
            self.allowance(),
        );
    }

    pub fn begin_load(&self) {
        self.set(LOAD_BLOCKS * self.block_work, 0);
    }

    /// Swaps with another of the same limits.
    #[inline]
    pub(crate) fn swap(&self, other: &Self) {
        self.allowance.swap(&other.allowance);
        self.reserve.swap(&other.reserve);
        self.saved.swap(&other.saved);
        self.withheld.swap(&other.withheld);
        self.headroom.swap(&other.headroom);
    }
}
