//! Reads the signal of a wire for telemetry, even one that fusion has kept in registers.

use crate::plan::{Tap, Taps};
use santoor_exec::fused::in_passes;
use santoor_exec::pool::Pool;
use santoor_runtime::World;

/// Those of a program that telemetry asks for, each with its index in the request.
pub fn wanted<'a>(taps: &'a Taps, world: &'a World) -> impl Iterator<Item = (usize, &'a Tap)> {
    world.telemetry.tapped_signals().filter_map(|(index, outlet)| Some((index, taps.get(&outlet)?)))
}

/// A bit for each loop that has a tapped wire.
#[cold]
pub fn tapped_lanes(taps: &Taps, world: &World) -> u32 {
    wanted(taps, world).fold(0, |lanes, (_, tap)| lanes | 1 << tap.lane)
}

impl Tap {
    #[cold]
    pub fn read(&self, index: usize, world: &World, pool: &mut Pool, rate: f32, is_open: bool) {
        for (_, mut ports) in pool.open::<false>(&self.wiring, 1) {
            if is_open {
                santoor_dsp::dispatch!(world.simd(), simd => in_passes::run::<_, 1>(simd, &self.operations, &mut ports, usize::MAX));
            } else {
                ports.silence();
            }
            world.telemetry.note_signal(index, ports.written(0), rate, world.rate());
        }
    }
}
