//! Gives each signal a buffer for as long as something has yet to read it.

use super::flatten::{Source, Unit};
use crate::dsp::pool::{Slot, Wiring};
use rustc_hash::FxHashMap;

/// Never written.
const SILENCE: Slot = 0;

#[derive(Clone, Copy, Default)]
struct Signal {
    slot: Slot,
    readers_left: usize,
}

pub struct Allocator {
    /// By unit and output.
    signals: Vec<Vec<Signal>>,
    /// The most recently freed is reused first: it is still in the cache.
    free: Vec<Slot>,
    /// Each level has a buffer for good, whose samples are seldom touched and so take no cache.
    pub levels: FxHashMap<usize, Slot>,
    /// The same for each number in a formula, by its bits.
    pub constants: FxHashMap<u32, Slot>,
    pub slots: usize,
}

impl Allocator {
    pub fn new(units: &[Unit]) -> Self {
        let mut signals: Vec<_> =
            units.iter().map(|unit| vec![Signal::default(); unit.outputs]).collect();
        for source in units.iter().flat_map(|unit| &unit.inputs) {
            if let Source::Output { unit, output } = *source {
                signals[unit][output].readers_left += 1;
            }
        }
        Self {
            signals,
            free: Vec::new(),
            levels: FxHashMap::default(),
            constants: FxHashMap::default(),
            slots: 1,
        }
    }

    pub fn fresh(&mut self) -> Slot {
        self.slots += 1;
        self.slots as Slot - 1
    }

    /// For a source that is no unit's output.
    pub fn slot_of_constant(&mut self, source: Source) -> Slot {
        let next = self.slots as Slot;
        let slot = match source {
            Source::Level(level) => *self.levels.entry(level).or_insert(next),
            Source::Constant(value) => *self.constants.entry(value.to_bits()).or_insert(next),
            _ => SILENCE,
        };
        self.slots += usize::from(slot == next);
        slot
    }

    /// Wires the next step.
    pub fn wire(&mut self, units: &[Unit], batch: &[usize]) -> Wiring {
        let (mut nodes, mut spent, mut read_outputs) = (Vec::new(), Vec::new(), 0);
        for &index in batch {
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            for source in &units[index].inputs {
                inputs.push(match *source {
                    fixed @ (Source::Silence | Source::Level(_) | Source::Constant(_)) => {
                        self.slot_of_constant(fixed)
                    }
                    Source::Output { unit, output } => {
                        let signal = &mut self.signals[unit][output];
                        signal.readers_left -= 1;
                        spent.extend((signal.readers_left == 0).then_some(signal.slot));
                        signal.slot
                    }
                });
            }
            for output in 0..units[index].outputs {
                let slot = self.free.pop().unwrap_or_else(|| self.fresh());
                let signal = &mut self.signals[index][output];
                signal.slot = slot;
                spent.extend((signal.readers_left == 0).then_some(slot));
                read_outputs |= u32::from(signal.readers_left > 0).unbounded_shl(output as u32);
                outputs.push(slot);
            }
            nodes.push((inputs, outputs));
        }
        self.free.extend(spent);
        Wiring::new(&nodes, read_outputs)
    }
}
