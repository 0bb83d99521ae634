//! Finds the nodes of a step that would only repeat their last block. A constant stays in its flag, so
//! they need not run at all.

use santoor_dsp::LANES;
use santoor_dsp::vector::*;
use santoor_exec::constant_tags::{Flag, MOVING, Row};
use santoor_exec::pool::{Pool, Wiring};
use santoor_runtime::World;
use santoor_runtime::signal::{Change, Sleep};

/// Fewer nodes than this are faster run than watched.
const FEWEST_NODES: u32 = 4;

pub struct Sleepers {
    rule: Sleep,
    heeds: Option<Change>,
    edition: u64,
    /// A bit for each node.
    asleep: u32,
    /// With their flags as of the last block, if any node sleeps.
    inputs: Box<[(Row<LANES>, [Flag; LANES])]>,
    outputs: Box<[Row<LANES>]>,
}

impl Sleepers {
    pub fn new(rule: Sleep, heeds: Option<Change>, wiring: &Wiring) -> Option<Self> {
        let (inputs, outputs) = wiring.shape();
        let row = |port| Row::new(&Vec::from_iter(wiring.column(port).iter().map(|it| it.flag)));
        (rule != Sleep::Never && wiring.nodes().count_ones() >= FEWEST_NODES).then(|| Self {
            rule,
            heeds,
            edition: 0,
            asleep: 0,
            inputs: (0..inputs).map(|port| (row(port), [0; LANES])).collect(),
            outputs: (inputs..inputs + outputs).map(row).collect(),
        })
    }

    /// Before the step: a bit for each node that may be passed over.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, world: &World, pool: &Pool) -> u32 {
        if self.rule == Sleep::InSilence {
            let mut silent = 0;
            for (row, _) in &self.inputs {
                silent |= (row.read(simd, pool.flags()) << 1).simd_eq(0).to_bitmask() as u32;
            }
            return silent;
        }
        if self.asleep == 0 {
            return 0;
        }
        let mut changes = Bits::splat(simd, 0);
        for (row, seen) in &mut self.inputs {
            let flags = row.read(simd, pool.flags());
            changes |= flags ^ Bits::load_array_ref(simd, seen);
            flags.store_array(seen);
        }
        if self.catch_up(world) { 0 } else { self.asleep & changes.simd_eq(0).to_bitmask() as u32 }
    }

    /// After the step, in which the nodes in `on` were neither switched off nor abreast.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, world: &World, pool: &Pool, on: u32) {
        if on == 0 || self.rule == Sleep::InSilence {
            self.asleep = 0;
            return;
        }
        let mut resting = on;
        for row in &self.outputs {
            resting &= !row.read(simd, pool.flags()).simd_eq(MOVING).to_bitmask() as u32;
        }
        if std::mem::replace(&mut self.asleep, resting) == 0 && resting != 0 {
            self.catch_up(world);
            for (row, seen) in &mut self.inputs {
                row.read(simd, pool.flags()).store_array(seen);
            }
        }
    }

    /// Whether anything that the nodes heed has changed.
    #[inline(always)]
    fn catch_up(&mut self, world: &World) -> bool {
        let edition = self.heeds.map_or(0, |change| world.changes.edition(change));
        std::mem::replace(&mut self.edition, edition) != edition
    }
}
