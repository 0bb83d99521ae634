//! Holds a box to the work budget and the memory limit.

use crate::model::{NodeContext, World};
use crate::parts::budget::MAX_LIST;
use crate::parts::budget::{Excess, room_for_list};

impl NodeContext<'_> {
    /// Drops the rest of this cascade and names the box.
    #[cold]
    pub(crate) fn cut(self, excess: Excess) {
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
    #[inline(always)]
    #[must_use]
    pub fn spend(&self, work: usize) -> bool {
        self.world.budget.spend(work).map_err(|excess| self.cut(excess)).is_ok()
    }

    /// Counts a send of this many atoms that `deliver` makes past the wires. Near a limit it gives false instead, and
    /// the message must go by the wires, which know what to do.
    #[inline(always)]
    pub fn count_send(&self, atoms: usize, deliver: impl FnOnce()) -> bool {
        let (budget, outer) = (&self.world.budget, self.world.budget.headroom());
        let is_clear = budget.enter_outlet(outer, atoms);
        if is_clear {
            deliver();
        }
        budget.set_headroom(outer);
        is_clear
    }

    /// Like [`NodeContext::spend`], for shifting items along in memory, which is far cheaper than a send.
    #[inline]
    #[must_use]
    pub fn spend_on_moving(&self, items: usize) -> bool {
        self.spend(items / 16)
    }

    /// Whether a list or text may grow to this many atoms. If not, the cascade is cut.
    #[inline]
    #[must_use]
    pub fn may_hold(&self, atoms: usize) -> bool {
        room_for_list(atoms, || self.world.is_out_of_memory())
            .map_err(|excess| self.cut(excess))
            .is_ok()
    }
}

impl NodeContext<'_> {
    #[cold]
    pub fn report_out_of_memory(&self) {
        let mebibytes = self.world.max_bytes() >> 20;
        self.error(format_args!(
            "the patch is over the memory limit of {mebibytes} MiB, and may grow no more; raise --max-memory"
        ));
    }

    /// Asks to grow or shrink a buffer of this box's own, such as a delay line. A refusal is reported.
    /// What the box holds is given back when it is deleted.
    #[must_use]
    pub fn may_resize(&self, from_samples: usize, to_samples: usize) -> bool {
        let is_granted = self.may_resize_shared(from_samples, to_samples);
        if is_granted {
            self.node.samples_held.update(|held| held.saturating_sub(from_samples) + to_samples);
        }
        is_granted
    }

    /// The same for what any box may resize, such as an array. Its holder must give it back in its `retire` hook.
    #[must_use]
    pub fn may_resize_shared(&self, from_samples: usize, to_samples: usize) -> bool {
        // Samples get a quarter, since a reload holds two versions of the patch at once.
        let (held, limit) =
            (&self.world.status.samples_held, self.world.max_bytes() / 4 / size_of::<f32>());
        let total = held.get().saturating_sub(from_samples).saturating_add(to_samples);
        // What is about to be freed leaves room for its replacement, but a loop cannot pile it up.
        let is_granted = total
            <= limit.saturating_add(self.world.status.samples_deleted.get().min(limit))
            || to_samples <= from_samples;
        if !is_granted {
            self.error(format_args!(
                "{to_samples} samples are too many: the memory limit for all arrays and delay lines is {limit}; raise --max-memory"
            ));
        } else {
            held.set(total);
        }
        is_granted
    }
}
impl World {
    pub fn is_out_of_memory(&self) -> bool {
        !self.has_room_for(0)
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.allocated_bytes().saturating_add(bytes) <= self.max_bytes()
    }

    /// What the memory limit leaves.
    pub fn free_bytes(&self) -> usize {
        self.max_bytes().saturating_sub(self.allocated_bytes())
    }

    fn allocated_bytes(&self) -> usize {
        self.settings.internal.allocated_bytes.map_or(0, |count| count())
    }

    fn max_bytes(&self) -> usize {
        (self.settings.max_memory as usize).saturating_mul(1 << 20)
    }
}
