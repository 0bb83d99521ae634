//! Runs the recursive filters of two crews side by side, which hides the wait for each step.

use crate::voice_group::{PlanBuffers, VoiceGroup};
use santoor_dsp::across_voices::interleaved::{GROUP_VOICES, LaneMask};
use santoor_dsp::iir::across_voices::{FilterGroupPair, STRETCH, join};
use santoor_dsp::iir::{RecursiveFilter, SampleMath, Vectors};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Octet};
use std::cell::Cell;

/// One or two crews of filters with `C` settings and `M` samples of memory.
pub trait FilterGroups<const C: usize, const M: usize> {
    fn group(&self, half: usize) -> &VoiceGroup;
    fn settings<S: Simd>(&self, simd: S, buffers: &PlanBuffers, half: usize) -> [Octet; C];
    fn memory(&self, half: usize, lane: usize) -> &Cell<[f32; M]>;
}

/// Both halves may be the same crew. Returns a bit for each node that it has computed.
#[inline(always)]
pub fn filter<S, F, const I: usize, const O: usize, const C: usize, const M: usize>(
    simd: S,
    buffers: &mut PlanBuffers,
    members: &impl FilterGroups<C, M>,
) -> u32
where
    S: Simd,
    F: RecursiveFilter<I, O, C, M>,
{
    let (groups, zero) = ([members.group(0), members.group(1)], Vectors([splat(simd, 0.0)]));
    let (mut is_steady, mut levels) = (true, [zero; I]);
    for (input, levels) in levels.iter_mut().enumerate().skip(1) {
        let [low, high] = [&groups[0].inputs[input], &groups[1].inputs[input]];
        is_steady &= buffers.varying(simd, low) | buffers.varying(simd, high) == 0;
        *levels = join(simd, buffers.scalars(simd, low), buffers.scalars(simd, high));
    }
    let (mut settings, mut remembered) =
        ([[[0.0; GROUP_VOICES]; C]; 2], [[[0.0; GROUP_VOICES]; M]; 2]);
    for half in 0..2 {
        if half == 0 || !std::ptr::eq(groups[0], groups[1]) {
            for input in &groups[half].inputs[..if is_steady { 1 } else { I }] {
                buffers.ensure_interleaved(simd, input);
            }
        }
        settings[half] = members.settings(simd, buffers, half);
        for lane in 0..GROUP_VOICES {
            let memory = members.memory(half, lane).get();
            remembered[half].iter_mut().zip(memory).for_each(|(all, one)| all[lane] = one);
        }
    }
    let cells = buffers.cells();
    let mut team = FilterGroupPair {
        inputs: [[cells.of(&groups[0].inputs[0]); 2]; I],
        outputs: [[cells.of(&groups[0].outputs[0]); 2]; O],
        settings: [zero; C],
        memory: [zero; M],
    };
    for (index, sheets) in team.inputs.iter_mut().enumerate() {
        *sheets = [cells.of(&groups[0].inputs[index]), cells.of(&groups[1].inputs[index])];
    }
    for (index, sheets) in team.outputs.iter_mut().enumerate() {
        *sheets = [cells.of(&groups[0].outputs[index]), cells.of(&groups[1].outputs[index])];
    }
    for (index, both) in team.settings.iter_mut().enumerate() {
        *both = join(simd, settings[0][index], settings[1][index]);
    }
    for (index, both) in team.memory.iter_mut().enumerate() {
        *both = join(simd, remembered[0][index], remembered[1][index]);
    }
    let firsts = if is_steady { levels } else { team.heard(0) };
    let unfit = F::headroom(firsts, team.settings).0[0].simd_lt(0.0).to_bitmask();
    match is_steady {
        true => team.run_steady::<F>(levels),
        false if F::IS_TUNED => team.glide::<F>(),
        false => {
            for stretch in 0..BLOCK / STRETCH {
                team.follow::<F>(stretch)
            }
        }
    }
    for (index, both) in team.memory.into_iter().enumerate() {
        let (low, high) = both.flushed().0[0].split();
        (remembered[0][index], remembered[1][index]) = (low.to_array(), high.to_array());
    }
    let mut done = 0;
    for (half, group) in groups.into_iter().enumerate() {
        let lanes = group.lanes & !(unfit >> (half * GROUP_VOICES)) as LaneMask;
        for lane in 0..GROUP_VOICES {
            if lanes >> lane & 1 == 0 {
                continue;
            }
            for (one, all) in
                members.memory(half, lane).as_array_of_cells().iter().zip(&remembered[half])
            {
                one.set(all[lane]);
            }
        }
        done |= group.nodes(lanes);
    }
    done
}
