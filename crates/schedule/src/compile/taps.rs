//! Finds where each wire's signal can be read, so that showing one needs no new plan.

use super::batch::Batch;
use super::buffers::{Allocator, fresh};
use super::fuse::FusedInto;
use crate::graph::{Source, Unit, Work};
use crate::plan::{Tap, Taps};
use santoor_exec::fused::Operation;
use santoor_exec::pool::Wiring;
use santoor_runtime::NodeId;

/// The units of a program, as they were batched and wired.
pub struct Wired<'a> {
    pub units: &'a [Unit],
    pub fused_into: &'a [FusedInto],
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
        let lane =
            source.producer().map_or(0, |unit| wired.units[wired.fused_into[unit].unit].lane);
        let (step, gate, operations, inputs) = match source {
            Source::Output { unit, output } => {
                let FusedInto { unit, operations } = wired.fused_into[unit];
                let ((step, lane), Unit { work, gate, .. }) = (places[unit], &wired.units[unit]);
                let (inputs, outputs) = wired.wirings[step].slots_of(lane);
                let (operations, inputs) = match (operations, work) {
                    (None, _) => (&[][..], &outputs[output..=output]),
                    (Some(count), Work::Fused(all)) => (&all[..count], &inputs[..=count]),
                    (Some(_), _) => (&[Operation::Multiply][..], &inputs[..2]),
                };
                (step, *gate, operations.to_vec(), inputs.to_vec())
            }
            fixed => (0, 0, Vec::new(), vec![allocator.slot_of(fixed)]),
        };
        Tap { step, gate, lane, operations, wiring: Wiring::new(&[(inputs, vec![spare])], 1) }
    };
    outlets.iter().map(|&(outlet, source)| (outlet, tap(source))).collect()
}
