//! Changes to an array as a whole, on behalf of whichever box asks for them.

use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

/// How many samples can be scanned or filled in the time of one message.
const SAMPLES_PER_WORK: usize = 16;
/// A playing array that shrinks keeps up to this much spare capacity, so that growing again is quick.
const MAX_SPARE_SAMPLES: usize = 1 << 24;

/// An index as Pd reads it: what is negative, or too large for 32 bits, is 0.
pub fn index(value: f32) -> usize {
    number::truncate(value).max(0) as usize
}

/// Counts a pass over this many samples. False once the cascade is cut.
#[must_use]
pub fn may_scan(cx: &NodeContext, samples: usize) -> bool {
    cx.spend(samples / SAMPLES_PER_WORK)
}

/// Keeps what fits and pads with zeros. False if the size was refused, which is reported.
pub fn resize(cx: &NodeContext, table: &Table, size: usize) -> bool {
    let size = size.max(1);
    let mut samples = table.samples.edit(cx);
    let (old_size, old_capacity) = (samples.len(), samples.capacity());
    if size == old_size {
        return true;
    }
    let keeps_capacity = cx.world.is_live()
        && old_capacity.checked_sub(size).is_some_and(|spare| spare <= MAX_SPARE_SAMPLES);
    if !keeps_capacity {
        if !cx.may_resize(old_capacity, size) {
            return false;
        }
        cx.note_blocking("finds memory for an array");
        samples.reserve_exact(size.saturating_sub(old_size));
    }
    samples.resize(size, 0.0);
    if !keeps_capacity {
        samples.shrink_to_fit();
    }
    if table.feeds_signals.get() {
        cx.world.reprepare();
    }
    may_scan(cx, size.saturating_sub(old_size))
}

/// As in Pd, a symbol counts as 0.
pub fn copy_atoms(atoms: &[Atom], samples: &mut [f32]) {
    samples.iter_mut().zip(atoms).for_each(|(sample, atom)| *sample = atom.float().unwrap_or(0.0));
}

/// The greatest distance from zero.
pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
