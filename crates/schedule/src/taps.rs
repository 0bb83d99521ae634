//! Reads the signal of any wire from a finished plan, even one that fusion has kept in registers.

use crate::batch::Batch;
use crate::buffers::{Allocator, fresh};
use crate::flatten::{Source, Unit, Work};
use crate::fuse::Fate;
use rustc_hash::FxHashMap;
use santoor_exec::fused::in_passes;
use santoor_exec::fused::in_registers::Operation;
use santoor_exec::pool::{Pool, Wiring};
use santoor_runtime::{NodeId, World};

pub type Taps = FxHashMap<(NodeId, usize), Tap>;

pub struct Tap {
    /// The buffers that it needs are whole right after this step.
    pub step: usize,
    pub gate: usize,
    operations: Vec<Operation>,
    wiring: Wiring,
}

/// The units of a program, as they were batched and wired.
pub struct Wired<'a> {
    pub units: &'a [Unit],
    pub fates: &'a [Fate],
    pub batches: &'a [Batch],
    pub wirings: &'a [Wiring],
}

pub fn find(
    outlets: &[((NodeId, usize), Source)],
    wired: &Wired,
    allocator: &mut Allocator,
) -> Taps {
    if outlets.is_empty() {
        return Taps::default();
    }
    let (spare, mut places) = (fresh(&mut allocator.extent), vec![(0, 0); wired.units.len()]);
    for (step, batch) in wired.batches.iter().enumerate() {
        batch.units.iter().enumerate().for_each(|(lane, &unit)| places[unit] = (step, lane));
    }
    let mut tap = |source: Source| {
        let (step, gate, operations, inputs) = match source {
            Source::Output { unit, output } => {
                let Fate { unit, operations } = wired.fates[unit];
                let ((step, lane), Unit { work, gate, .. }) = (places[unit], &wired.units[unit]);
                let (inputs, outputs) = wired.wirings[step].slots_of(lane);
                let (operations, inputs) = match (operations, work) {
                    (None, _) => (&[][..], &outputs[output..=output]),
                    (Some(count), Work::Chain(all)) => (&all[..count], &inputs[..=count]),
                    (Some(_), _) => (&[Operation::Multiply][..], &inputs[..2]),
                };
                (step, *gate, operations.to_vec(), inputs.to_vec())
            }
            fixed => (0, 0, Vec::new(), vec![allocator.slot_of_constant(fixed)]),
        };
        Tap { step, gate, operations, wiring: Wiring::new(&[(inputs, vec![spare])], 1) }
    };
    outlets.iter().map(|&(outlet, source)| (outlet, tap(source))).collect()
}

impl Tap {
    #[cold]
    pub fn read(&self, world: &World, pool: &mut Pool, is_open: bool) {
        for (_, mut ports) in pool.open::<false>(&self.wiring, 1) {
            if is_open {
                fearless_simd::dispatch!(world.simd(), simd => in_passes::run::<_, 1>(simd, &self.operations, &mut ports, usize::MAX));
            } else {
                ports.silence();
            }
            world.lookout.note_signal(ports.written(0));
        }
    }
}
