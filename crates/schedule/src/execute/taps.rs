//! Reads the signal of a wire for telemetry, even one that fusion has kept in registers.

use crate::plan::Tap;
use santoor_exec::fused::in_passes;
use santoor_exec::pool::Pool;
use santoor_runtime::World;

impl Tap {
    #[cold]
    pub fn read(&self, world: &World, pool: &mut Pool, is_open: bool) {
        for (_, mut ports) in pool.open::<false>(&self.wiring, 1) {
            if is_open {
                santoor_dsp::dispatch!(world.simd(), simd => in_passes::run::<_, 1>(simd, &self.operations, &mut ports, usize::MAX));
            } else {
                ports.silence();
            }
            world.telemetry.note_signal(ports.written(0));
        }
    }
}
