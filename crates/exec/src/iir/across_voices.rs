//! Runs the recursive filters of two crews side by side, which hides the wait for each step.

use super::batch::{RecursiveFilter, SampleMath, Vectors};
use crate::voice_group::{PlanBuffers, VoiceGroup};
use fearless_simd::f32x8;
use santoor_dsp::across_voices::interleaved::{GROUP_VOICES, LaneMask};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Octet};
use std::cell::Cell;

/// The moments over which coefficients may glide.
const STRETCH: usize = 8;

/// A loop over a stretch, written out, since the compiler would keep it a loop.
macro_rules! each_moment {
    (|$offset:ident| $body:expr) => {
        each_moment!($offset, $body, 0 1 2 3 4 5 6 7)
    };
    ($offset:ident, $body:expr, $($value:literal)+) => {$({
        let $offset: usize = $value;
        $body
    })+};
}

/// Each half is one crew's.
type Moment<S> = Vectors<S, 1>;

#[inline(always)]
fn join<S: Simd>(simd: S, low: Octet, high: Octet) -> Moment<S> {
    Vectors([f32x8::load_array(simd, low).combine(f32x8::load_array(simd, high))])
}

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

type Sheets<'a> = [&'a [Cell<Octet>; BLOCK]; 2];

struct FilterGroupPair<'a, S: Simd, const I: usize, const O: usize, const C: usize, const M: usize>
{
    inputs: [Sheets<'a>; I],
    outputs: [Sheets<'a>; O],
    settings: [Moment<S>; C],
    memory: [Moment<S>; M],
}

impl<S: Simd, const I: usize, const O: usize, const C: usize, const M: usize>
    FilterGroupPair<'_, S, I, O, C, M>
{
    #[inline(always)]
    fn input(&self, index: usize, moment: usize) -> Moment<S> {
        let [low, high] = self.inputs[index];
        join(self.memory[0].0[0].simd, low[moment].get(), high[moment].get())
    }

    #[inline(always)]
    fn heard(&self, moment: usize) -> [Moment<S>; I] {
        let mut heard = [self.memory[0]; I];
        for (index, heard) in heard.iter_mut().enumerate() {
            *heard = self.input(index, moment);
        }
        heard
    }

    #[inline(always)]
    fn step<F: RecursiveFilter<I, O, C, M>>(
        &mut self,
        moment: usize,
        heard: [Moment<S>; I],
        tuned: &[Moment<S>; C],
    ) {
        for (sheets, result) in self.outputs.iter().zip(F::step(heard, tuned, &mut self.memory)) {
            let (low, high) = result.0[0].split();
            sheets[0][moment].set(low.to_array());
            sheets[1][moment].set(high.to_array());
        }
    }

    #[inline(always)]
    fn run_steady<F: RecursiveFilter<I, O, C, M>>(&mut self, mut heard: [Moment<S>; I]) {
        let tuned = F::tune(heard, self.settings);
        for stretch in 0..BLOCK / STRETCH {
            each_moment!(|offset| {
                heard[0] = self.input(0, stretch * STRETCH + offset);
                self.step::<F>(stretch * STRETCH + offset, heard, &tuned);
            });
        }
    }

    /// Tunes each moment of one stretch.
    #[inline(always)]
    fn follow<F: RecursiveFilter<I, O, C, M>>(&mut self, stretch: usize) {
        for moment in (stretch * STRETCH..BLOCK).take(STRETCH) {
            let heard = self.heard(moment);
            self.step::<F>(moment, heard, &F::tune(heard, self.settings));
        }
    }

    /// Tunes only the end of each stretch in which the last input is nearly straight. Each part has
    /// a loop of its own, since together they would not fit the registers.
    #[inline(always)]
    fn glide<F: RecursiveFilter<I, O, C, M>>(&mut self) {
        const SHARE: f32 = 1.0 / STRETCH as f32;
        let (mut heard, next) = (self.heard(0), self.input(I - 1, STRETCH - 1));
        let mut line = heard[I - 1] + (heard[I - 1] - next) * (1.0 / (STRETCH - 1) as f32);
        let mut ends = [self.settings; BLOCK / STRETCH + 1];
        for (index, end) in ends.iter_mut().enumerate() {
            heard[I - 1] = if index == 0 { line } else { self.input(I - 1, index * STRETCH - 1) };
            *end = F::tune(heard, self.settings);
        }
        let mut straight = 0_u32;
        for stretch in 0..BLOCK / STRETCH {
            let last = self.input(I - 1, stretch * STRETCH + STRETCH - 1);
            let (rise, mut stray) = (last - line, line.splat_like(0.0));
            each_moment!(|offset| if offset + 1 < STRETCH {
                let expected = rise.times_plus(rise.splat_like(SHARE * (offset + 1) as f32), line);
                let off = expected - self.input(I - 1, stretch * STRETCH + offset);
                stray = off.times_plus(off, stray);
            });
            let slack =
                F::slack([&ends[stretch], &ends[stretch + 1]], stray * SHARE, &self.settings);
            straight |= u32::from(slack.0[0].simd_ge(0.0).all_true()) << stretch;
            line = last;
        }
        for stretch in 0..BLOCK / STRETCH {
            if straight >> stretch & 1 == 0 {
                self.follow::<F>(stretch);
                continue;
            }
            let (mut tuned, mut steps) = (ends[stretch], ends[stretch + 1]);
            for (step, from) in steps.iter_mut().zip(tuned) {
                *step = (*step - from) * SHARE;
            }
            each_moment!(|offset| {
                for (tuned, step) in tuned.iter_mut().zip(steps) {
                    *tuned = *tuned + step;
                }
                let moment = stretch * STRETCH + offset;
                self.step::<F>(moment, self.heard(moment), &tuned);
            });
        }
    }
}
