//! Changes to an array as a whole, on behalf of whichever box asks for them.

use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use std::ops::Range;

/// How many samples can be scanned or filled in the time of one message.
const SAMPLES_PER_WORK: usize = 16;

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
    let (old_size, old_capacity) = (table.samples.length(cx), table.samples.capacity(cx));
    if size == old_size {
        return true;
    }
    let is_bulk = cx.world.is_bulk_of_samples(size.max(old_capacity));
    // A small array that shrinks while it plays keeps its memory, so that growing again needs none.
    let keeps_capacity = cx.world.is_live() && !is_bulk && size <= old_capacity;
    if !keeps_capacity && !cx.may_resize_shared(old_capacity, size) {
        return false;
    }
    if is_bulk {
        table.replace(cx, table.samples.copy(cx, 0..size.min(old_size), size));
    } else {
        let mut samples = table.samples.edit(cx);
        samples.reserve_exact(size.saturating_sub(old_size));
        samples.resize(size, 0.0);
        if !keeps_capacity {
            samples.shrink_to_fit();
        }
        if table.feeds_signals.get() {
            cx.world.reprepare();
        }
    }
    may_scan(cx, size.saturating_sub(old_size))
}

/// Calls `visit` with a range of the points. A long one is copied for the worker.
#[inline]
pub fn scan<T: Send>(
    cx: &NodeContext,
    table: &Table,
    range: Range<usize>,
    visit: impl FnOnce(&[f32]) -> T + Send,
) -> T {
    if !cx.world.is_bulk_of_samples(range.len()) {
        return visit(&table.samples.read_range(cx, range.start, range.len())[range]);
    }
    let copy = table.samples.copy(cx, range.clone(), range.len());
    cx.world.offload(move || visit(&copy))
}

/// Has `fill` change the points. If that is much work, the worker does it on a copy, and the sound changes over at once.
pub fn rewrite(
    cx: &NodeContext,
    table: &Table,
    work_per_point: usize,
    fill: impl FnOnce(&mut [f32]) + Send,
) {
    let (size, capacity) = (table.samples.length(cx), table.samples.capacity(cx));
    if !cx.world.is_bulk_of_samples(size.saturating_mul(work_per_point)) {
        return fill(&mut table.samples.edit(cx));
    }
    let mut samples = table.samples.copy(cx, 0..size, size);
    cx.world.offload(|| fill(&mut samples));
    let _shrinking_is_never_refused = cx.may_resize_shared(capacity, size);
    table.replace(cx, samples);
}

/// Writes as many as the range holds. As in Pd, a symbol counts as 0.
#[inline]
pub fn write_atoms(cx: &NodeContext, table: &Table, range: Range<usize>, atoms: &[Atom]) {
    let start = range.start;
    table.samples.edit_in_parts(cx, start..start + range.len().min(atoms.len()), |first, part| {
        part.iter_mut()
            .zip(&atoms[first - start..])
            .for_each(|(sample, atom)| *sample = atom.float().unwrap_or(0.0));
    });
}

/// The greatest distance from zero.
pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
