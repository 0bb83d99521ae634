//! One block: its clocks, then its sound.

use crate::model::World;
use crate::time::{Due, Time};
use santoor_dsp::BLOCK;

impl World {
    /// The length of a block in logical time. Pd divides in f32, which decides events on the edge.
    #[inline]
    pub(crate) fn block_units(&self) -> f64 {
        f64::from(BLOCK as f32 / self.rate()) * Time::UNITS_PER_SECOND
    }

    /// When the present block ends.
    #[inline]
    pub fn block_end(&self) -> Time {
        self.clocks.block_end.get()
    }

    /// Starts a block, and says when it ends.
    pub fn begin_block(&self) -> Time {
        self.budget.refill();
        self.clocks.block_end.set(Time(self.now().0 + self.block_units()));
        self.clocks.block_end.get()
    }

    /// Runs the block's remaining clocks, then computes its sound into `output`.
    pub fn finish_block(&self) {
        self.run_until(Due::start_of(self.clocks.block_end.get()));
        self.io.begin_block();
        if self.status.dsp_is_on.get() {
            self.wake_counters.look_ahead(Time(self.now().0 + self.block_units()));
            self.guarded(self.host().node, || self.with_plan(|plan| plan.run(self)));
            self.status.dsp_blocks.set(self.status.dsp_blocks.get() + 1);
        }
        if self.io.finish_block(self.simd()) {
            let ms = self.now().ms_since(Time::default());
            self.host().warn(format_args!(
                "at {ms:.0} ms [dac~] got samples that are not finite, which play as 0; look for feedback that grows"
    ));
        }
    }
}
