//! Gives each signal a constant tag, and a buffer for as long as something has yet to read it.

use crate::graph::{Source, Unit};
use rustc_hash::FxHashMap;
use santoor_exec::pool::{Extent, Slot, Wiring};

/// Never written.
const SILENCE: Slot = Slot { buffer: 0, tag: 0 };

#[derive(Clone, Copy, Default)]
struct Signal {
    slot: Slot,
    readers_left: usize,
}

pub struct Allocator {
    /// By unit and output.
    signals: Vec<Vec<Signal>>,
    /// The most recently freed is reused first: it is still in the cache.
    free: Vec<u32>,
    /// Each inlet scalar has a buffer for good, whose samples are seldom touched and so take no cache.
    pub scalars: FxHashMap<usize, Slot>,
    /// The same for each number in a formula, by its bits.
    pub constants: FxHashMap<u32, Slot>,
    /// And for each input of a loop.
    pub inputs: FxHashMap<usize, Slot>,
    pub extent: Extent,
}

impl Allocator {
    /// The buffers of `results` are never freed.
    pub fn new(units: &[Unit], results: &[Source]) -> Self {
        let mut signals: Vec<_> =
            units.iter().map(|unit| vec![Signal::default(); unit.outputs]).collect();
        for source in units.iter().flat_map(|unit| &unit.inputs).chain(results) {
            if let Source::Output { unit, output } = *source {
                signals[unit][output].readers_left += 1;
            }
        }
        Self {
            signals,
            free: Vec::new(),
            scalars: FxHashMap::default(),
            constants: FxHashMap::default(),
            inputs: FxHashMap::default(),
            extent: Extent { buffers: 1, tags: 1 },
        }
    }

    /// A unit's output must have been wired.
    pub fn slot_of(&mut self, source: Source) -> Slot {
        let fresh = || fresh(&mut self.extent);
        match source {
            Source::Scalar(scalar) => *self.scalars.entry(scalar).or_insert_with(fresh),
            Source::Constant(value) => *self.constants.entry(value.to_bits()).or_insert_with(fresh),
            Source::Input(input) => *self.inputs.entry(input).or_insert_with(fresh),
            Source::Output { unit, output } => self.signals[unit][output].slot,
            Source::Silence => SILENCE,
        }
    }

    /// Wires the next step. It goes port by port, so that like signals get tags in a row.
    pub fn wire(&mut self, units: &[Unit], batch: &[usize]) -> Wiring {
        let mut nodes = vec![(Vec::new(), Vec::new()); batch.len()];
        let (mut spent, mut read_outputs) = (Vec::new(), 0);
        for input in 0..units[batch[0]].inputs.len() {
            for (&index, (inputs, _)) in batch.iter().zip(&mut nodes) {
                inputs.push(match units[index].inputs[input] {
                    Source::Output { unit, output } => {
                        let signal = &mut self.signals[unit][output];
                        signal.readers_left -= 1;
                        spent.extend((signal.readers_left == 0).then_some(signal.slot.buffer));
                        signal.slot
                    }
                    fixed => self.slot_of(fixed),
                });
            }
        }
        for output in 0..units[batch[0]].outputs {
            for (&index, (_, outputs)) in batch.iter().zip(&mut nodes) {
                let buffer = self.free.pop().unwrap_or_else(|| count(&mut self.extent.buffers));
                let signal = &mut self.signals[index][output];
                signal.slot = Slot { buffer, tag: count(&mut self.extent.tags) };
                spent.extend((signal.readers_left == 0).then_some(buffer));
                read_outputs |= u32::from(signal.readers_left > 0).unbounded_shl(output as u32);
                outputs.push(signal.slot);
            }
        }
        self.free.extend(spent);
        Wiring::new(&nodes, read_outputs)
    }
}

pub fn fresh(extent: &mut Extent) -> Slot {
    Slot { buffer: count(&mut extent.buffers), tag: count(&mut extent.tags) }
}

fn count(total: &mut usize) -> u32 {
    *total += 1;
    *total as u32 - 1
}
