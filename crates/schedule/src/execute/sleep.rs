//! Finds the nodes of a step that would only repeat their last block. A constant stays in its tag, so
//! they need not run at all, which is exact.
//!
//! In a step of four or more nodes at 64 frames, one vector compares the tags of all their inputs.
//!
//! | Class | Sleeps | Until |
//! |---|---|---|
//! | Arithmetic | Once its output is constant | An input's tag changes |
//! | `[lop~]`, `[hip~]`, `[bp~]`, `[biquad~]`, `[vcf~]` | Once its input is constant and a step changes nothing | That, or any filter gets a message |
//! | `[line~]`, `[vline~]` | While it holds a value, unless it is under a `[switch~]` or reblocked | Any ramp gets a message, or one that waits is due |
//! | `[tabread4~]` | While its index is constant | That changes, or any array does |
//! | `[throw~]` | While its input or gain is silent | It is not |
//!
//! Messages and edits are counted by [`WakeReason`](santoor_runtime::signal::WakeReason) for the whole patch, and each wakes all nodes
//! of its kind for one block. Oscillators and noise never sleep, so their phase stays exact.

use crate::plan::Sleepers;
use fearless_simd::Simd;
use santoor_dsp::vector::*;
use santoor_exec::constant_tags::VARYING;
use santoor_exec::pool::Pool;
use santoor_runtime::World;
use santoor_runtime::signal::Sleep;

/// While all nodes of a step are active, it is checked for sleepers only this often, because reading tags that have
/// just been written stalls the processor.
const BLOCKS_BETWEEN_CHECKS: u8 = 15;

impl Sleepers {
    /// Before the step: a bit for each node that may be passed over.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, world: &World, pool: &Pool) -> u32 {
        if self.rule == Sleep::InSilence {
            let mut silent = 0;
            for (row, _) in &self.inputs {
                silent |= (row.read(simd, pool.tags()) << 1).simd_eq(0).to_bitmask() as u32;
            }
            return silent;
        }
        if self.asleep == 0 {
            return 0;
        }
        let mut changes = Bits::splat(simd, 0);
        for (row, seen) in &mut self.inputs {
            let tags = row.read(simd, pool.tags());
            changes |= tags ^ Bits::load_array_ref(simd, seen);
            tags.store_array(seen);
        }
        if self.has_wake_reason(world) {
            0
        } else {
            self.asleep & changes.simd_eq(0).to_bitmask() as u32
        }
    }

    /// After the step, in which the nodes in `on` were neither switched off nor run across voices.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, world: &World, pool: &Pool, on: u32) {
        if on == 0 || self.rule == Sleep::InSilence {
            self.asleep = 0;
            return;
        }
        if self.blocks_until_check > 0 {
            self.blocks_until_check -= 1;
            return;
        }
        let mut resting = on;
        for row in &self.outputs {
            resting &= !row.read(simd, pool.tags()).simd_eq(VARYING).to_bitmask() as u32;
        }
        self.blocks_until_check = if resting == 0 { BLOCKS_BETWEEN_CHECKS } else { 0 };
        if std::mem::replace(&mut self.asleep, resting) == 0 && resting != 0 {
            self.has_wake_reason(world);
            for (row, seen) in &mut self.inputs {
                row.read(simd, pool.tags()).store_array(seen);
            }
        }
    }

    /// Whether the nodes' wake reason has come up since the last call.
    #[inline(always)]
    fn has_wake_reason(&mut self, world: &World) -> bool {
        let generation = self.wakes_on.map_or(0, |change| world.wake_counters.generation(change));
        std::mem::replace(&mut self.generation, generation) != generation
    }
}
