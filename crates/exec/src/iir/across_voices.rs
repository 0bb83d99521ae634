//! Gathers the signals, settings and memory of two voice groups of filters, runs them as a pair,
//! and stores their memory back.

use crate::voice_group::{PlanBuffers, VoiceGroup};
use santoor_dsp::across_voices::interleaved::{GROUP_VOICES, LaneMask};
use santoor_dsp::iir::across_voices::{FilterGroupPair, SEGMENT, join};
use santoor_dsp::iir::{RecursiveFilter, SampleMath, Vectors};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Octet};
use std::cell::Cell;

/// One or two voice groups of filters with `C` settings and `M` samples of memory.
pub trait FilterGroups<const C: usize, const M: usize> {
    fn group(&self, half: usize) -> &VoiceGroup;
    fn settings<S: Simd>(&self, simd: S, buffers: &PlanBuffers, half: usize) -> [Octet; C];
    fn memory(&self, half: usize, lane: usize) -> &Cell<[f32; M]>;
}

/// Both halves may be the same group. Returns a bit for each node that it has computed.
#[inline(always)]
pub fn filter<S, F, const I: usize, const O: usize, const C: usize, const M: usize>(
    simd: S,
    buffers: &mut PlanBuffers,
    filters: &impl FilterGroups<C, M>,
) -> u32
where
    S: Simd,
    F: RecursiveFilter<I, O, C, M>,
{
    let (groups, zero) = ([filters.group(0), filters.group(1)], Vectors([splat(simd, 0.0)]));
    let (mut is_steady, mut scalars) = (true, [zero; I]);
    for (input, scalars) in scalars.iter_mut().enumerate().skip(1) {
        let [low, high] = [&groups[0].inputs[input], &groups[1].inputs[input]];
        is_steady &= buffers.varying(simd, low) | buffers.varying(simd, high) == 0;
        *scalars = join(simd, buffers.scalars(simd, low), buffers.scalars(simd, high));
    }
    let (mut settings, mut stored_memory) =
        ([[[0.0; GROUP_VOICES]; C]; 2], [[[0.0; GROUP_VOICES]; M]; 2]);
    for half in 0..2 {
        if half == 0 || !std::ptr::eq(groups[0], groups[1]) {
            for input in &groups[half].inputs[..if is_steady { 1 } else { I }] {
                buffers.ensure_interleaved(simd, input);
            }
        }
        settings[half] = filters.settings(simd, buffers, half);
        for lane in 0..GROUP_VOICES {
            let memory = filters.memory(half, lane).get();
            stored_memory[half].iter_mut().zip(memory).for_each(|(all, one)| all[lane] = one);
        }
    }
    let cells = buffers.cells();
    let mut pair = FilterGroupPair {
        inputs: [[cells.of(&groups[0].inputs[0]); 2]; I],
        outputs: [[cells.of(&groups[0].outputs[0]); 2]; O],
        settings: [zero; C],
        memory: [zero; M],
    };
    for (index, blocks) in pair.inputs.iter_mut().enumerate() {
        *blocks = [cells.of(&groups[0].inputs[index]), cells.of(&groups[1].inputs[index])];
    }
    for (index, blocks) in pair.outputs.iter_mut().enumerate() {
        *blocks = [cells.of(&groups[0].outputs[index]), cells.of(&groups[1].outputs[index])];
    }
    for (index, both) in pair.settings.iter_mut().enumerate() {
        *both = join(simd, settings[0][index], settings[1][index]);
    }
    for (index, both) in pair.memory.iter_mut().enumerate() {
        *both = join(simd, stored_memory[0][index], stored_memory[1][index]);
    }
    let firsts = if is_steady { scalars } else { pair.samples(0) };
    let inaccurate = F::accuracy_margin(firsts, pair.settings).0[0].simd_lt(0.0).to_bitmask();
    match is_steady {
        true => pair.run_steady::<F>(scalars),
        false if F::IS_TUNED => pair.run_interpolated::<F>(),
        false => {
            for segment in 0..BLOCK / SEGMENT {
                pair.run_exact_segment::<F>(segment)
            }
        }
    }
    for (index, both) in pair.memory.into_iter().enumerate() {
        let (low, high) = both.flushed().0[0].split();
        (stored_memory[0][index], stored_memory[1][index]) = (low.to_array(), high.to_array());
    }
    let mut done = 0;
    for (half, group) in groups.into_iter().enumerate() {
        let lanes = group.lanes & !(inaccurate >> (half * GROUP_VOICES)) as LaneMask;
        for lane in 0..GROUP_VOICES {
            if lanes >> lane & 1 == 0 {
                continue;
            }
            for (one, all) in
                filters.memory(half, lane).as_array_of_cells().iter().zip(&stored_memory[half])
            {
                one.set(all[lane]);
            }
        }
        done |= group.nodes(lanes);
    }
    done
}
