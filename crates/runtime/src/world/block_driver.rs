//! One block: its messages, then its sound. Live, the messages may fall behind the sound and catch up.

use crate::model::{NodeContext, World};
use crate::time::{Due, Time};

/// What a block with no message counts as at a checkpoint.
const BLOCK_WORK: usize = 8;

impl World {
    /// When the present block of messages ends.
    #[inline]
    pub fn block_end(&self) -> Time {
        self.clocks.block_end.get()
    }

    /// The logical time, or where the sound has got to if that is later. A signal box goes by this, so that its
    /// ramps run on while messages are behind, and a late one starts from its beginning.
    #[inline]
    pub fn sound_time(&self) -> Time {
        let (now, sound) = (self.now(), self.clocks.sound.get());
        if now > sound { now } else { sound }
    }

    /// Whether the block of sound that is to be computed next has yet to get its messages.
    #[inline]
    pub fn has_messages_due(&self) -> bool {
        self.now() <= self.clocks.sound.get()
    }

    /// Starts a block's messages, and says when it ends.
    #[inline]
    pub fn begin_block(&self) -> Time {
        self.budget.refill();
        self.clocks.block_end.set(Time(self.now().0 + self.clocks.block_units));
        self.clocks.block_end.get()
    }

    /// Runs the block's remaining clocks, and brings the plan up to date with all that its messages did.
    #[inline(always)]
    pub fn finish_messages(&mut self) {
        let end = self.clocks.block_end.get();
        if self.clocks.has_any_by(end) {
            self.run_until(Due::start_of(end));
        }
        self.clocks.now.set(end);
        if !self.may_postpone_plan() {
            self.settle_plan();
            if self.is_due_to_reclaim() {
                let panicked =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.reclaim()));
                panicked.unwrap_or_else(|_| self.report_panic(self.host().node));
            }
        }
        self.tend_symbols();
        self.checkpoint(BLOCK_WORK);
    }

    /// Computes the next block of sound into `output`.
    #[inline(always)]
    pub fn compute_sound(&self) {
        let (sound, units) = (&self.clocks.sound, self.clocks.block_units);
        sound.set(Time(sound.get().0 + units));
        self.io.begin_block();
        if self.plan.is_playing.get() {
            self.wake_counters.look_ahead(Time(sound.get().0 + units));
            self.clocks.deferred_until.set(self.block_end());
            self.with_kernel_budget(|| {
                _ = self.guarded(self.host().node, || self.with_plan(|plan| plan.run(self)))
            });
            self.clocks.deferred_until.take();
            self.status.dsp_blocks.set(self.status.dsp_blocks.get() + 1);
        }
        if self.crossfade.is_active.get() {
            self.mix_crossfade();
        }
        if self.io.finish_block() {
            self.warn_of_bad_samples();
        }
    }

    /// Lets a box send what its kernel could not, so that the last block of a render loses nothing.
    #[inline(always)]
    pub fn finish_sound(&self) {
        #[cold]
        fn tick(world: &World) -> Option<bool> {
            let node = world.node(world.status.awaits_sound.take()?)?;
            let (cx, object) = (NodeContext { world, node }, node.object()?);
            Some(world.cascade(node, || cx.enter(|cx| object.tick(cx))))
        }
        if self.status.awaits_sound.get().is_some() {
            tick(self);
        }
    }

    #[cold]
    fn warn_of_bad_samples(&self) {
        let ms = self.clocks.sound.get().ms_since(Time::default());
        self.host().warn(format_args!(
                "at {ms:.0} ms [dac~] got samples that are not finite, which play as 0; look for feedback that grows"
        ));
    }
}
