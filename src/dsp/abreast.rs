//! Runs the recursive filters of two crews side by side, which hides the wait for each step.

use super::crew::{Crew, Desk, Lanes, Role};
use super::recursion::{Real, Recursion, load_each, spread};
use super::sheet::{CREW, PAIRS, Sheet, cross};
use super::vector::*;
use super::{Chunk, LANES};
use std::cell::{Cell, Ref, RefMut};

/// Up to this many filters whose tuning moves, among steady ones, are faster one by one.
const MAX_LEFT_OUT: u32 = 2;

const SILENCE: &Sheet = &[[0.0; LANES]; PAIRS];

/// `describe` takes the crew and the lane of a node, and the first sample of each of its `P` inputs
/// after the first. It gives the settings and the memory of a filter that may run here. Returns a bit
/// for each node that did.
#[inline(always)]
pub fn filter<
    'a,
    S,
    F,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
    const P: usize,
>(
    simd: S,
    desk: &mut Desk<S>,
    (crews, rate): (&[Crew], f32),
    describe: impl Fn(usize, usize, [f32; P]) -> Option<([f32; C], &'a Cell<[f32; M]>)>,
) -> u32
where
    S: Simd,
    F: Recursion<I, O, C, M>,
{
    let (mut lively, mut tuning): ([Lanes; 2], [Lanes; 2]) = Default::default();
    for ((crew, lively), tuning) in crews.iter().zip(&mut lively).zip(&mut tuning) {
        if crew.has_half_in(desk.moving(&crew.inputs[0])) {
            *lively = crew.lanes;
            for input in &crew.inputs[1..I] {
                *tuning |= desk.moving(input) & crew.lanes;
            }
        }
    }
    if lively == [0; 2] {
        return 0;
    }
    let most_left_out = if F::IS_TUNED { MAX_LEFT_OUT } else { 0 };
    let is_steady = I == 1 || u16::from_ne_bytes(tuning).count_ones() <= most_left_out;
    let mut team = Team::<I, O, C, M> {
        inputs: [const { [const { None }; 2] }; I],
        outputs: [const { [const { None }; 2] }; O],
        levels: [[0.0; LANES]; I],
        settings: [[0.0; LANES]; C],
        remembered: [[0.0; LANES]; M],
    };
    let (mut done, mut memories) = (0, [None; LANES]);
    for (half, crew) in crews.iter().enumerate().take(2).filter(|&(half, _)| lively[half] != 0) {
        let mut firsts = [[0.0; CREW]; P];
        for (firsts, input) in firsts.iter_mut().zip(&crew.inputs[1..]) {
            *firsts = desk.first_samples(input);
        }
        for (levels, firsts) in team.levels.iter_mut().skip(1).zip(firsts) {
            levels.as_chunks_mut().0[half] = firsts;
        }
        for input in 0..if is_steady { 1 } else { I } {
            team.inputs[input][half] = Some(desk.signals(&crew.inputs[input]));
        }
        if F::IS_TUNED
            && let Some(hz) = &team.inputs[I - 1][half]
            && !is_low(simd, hz, rate)
        {
            continue;
        }
        let mut lanes = lively[half] & !if is_steady { tuning[half] } else { 0 };
        for lane in 0..CREW {
            if lanes >> lane & 1 == 0 {
                continue;
            }
            let firsts = std::array::from_fn(|input| firsts[input][lane]);
            let Some((settings, memory)) = describe(half, lane, firsts) else {
                lanes &= !(1 << lane);
                continue;
            };
            let place = half * CREW + lane;
            team.settings.iter_mut().zip(settings).for_each(|(all, one)| all[place] = one);
            team.remembered.iter_mut().zip(memory.get()).for_each(|(all, one)| all[place] = one);
            memories[place] = Some(memory);
        }
        done |= crew.nodes(lanes);
        for (sheets, output) in team.outputs.iter_mut().zip(&crew.outputs) {
            let is_read = output.role != Role::Output { is_handed: false, scattered: 0 };
            sheets[half] = is_read.then(|| desk.write(output));
        }
    }
    if is_steady {
        team.run::<S, F, true>(simd)
    } else {
        team.run::<S, F, false>(simd)
    }
    for (place, memory) in memories.iter().enumerate() {
        memory.inspect(|memory| memory.set(std::array::from_fn(|it| team.remembered[it][place])));
    }
    done
}

/// Whether no frequency is above a quarter of the rate.
#[inline(always)]
fn is_low<S: Simd>(simd: S, hz: &Sheet, rate: f32) -> bool {
    let mut highest = [splat(simd, 0.0); GROUP];
    for group in hz.as_chunks::<GROUP>().0 {
        for (highest, hz) in highest.iter_mut().zip(group) {
            *highest = highest.max(load(simd, hz));
        }
    }
    let [a, b, c, d] = highest;
    a.max(b).max(c.max(d)).simd_le(0.25 * rate).all_true()
}

/// Each half of a vector is one crew's.
struct Team<'a, const I: usize, const O: usize, const C: usize, const M: usize> {
    inputs: [[Option<Ref<'a, Sheet>>; 2]; I],
    outputs: [[Option<RefMut<'a, Sheet>>; 2]; O],
    levels: [Chunk; I],
    settings: [Chunk; C],
    remembered: [Chunk; M],
}

impl<const I: usize, const O: usize, const C: usize, const M: usize> Team<'_, I, O, C, M> {
    #[inline(always)]
    fn run<S: Simd, F: Recursion<I, O, C, M>, const STEADY: bool>(&mut self, simd: S) {
        let (levels, mut settings) =
            (load_each(simd, &self.levels), load_each(simd, &self.settings));
        if STEADY {
            settings = F::tune(levels, settings);
        }
        let mut memory = load_each(simd, &self.remembered);
        let inputs = self.inputs.each_ref().map(|sheets| {
            [sheets[0].as_deref().unwrap_or(SILENCE), sheets[1].as_deref().unwrap_or(SILENCE)]
        });
        let mut outputs =
            self.outputs.each_mut().map(|[low, high]| [low.as_deref_mut(), high.as_deref_mut()]);
        for pair in 0..PAIRS {
            let mut moments = spread(simd, levels);
            for input in 0..if STEADY { 1 } else { I } {
                let [low, high] = inputs[input];
                moments[input].0 = cross([load(simd, &low[pair]), load(simd, &high[pair])]);
            }
            let mut results = [moments[0]; O];
            macro_rules! step {
                ($moment:literal) => {
                    let mut heard = levels;
                    for (one, both) in heard.iter_mut().zip(moments) {
                        one.0 = [both.0[$moment]];
                    }
                    let tuned = if STEADY { settings } else { F::tune_low(heard, settings) };
                    for (both, one) in results.iter_mut().zip(F::step(heard, &tuned, &mut memory)) {
                        both.0[$moment] = one.0[0];
                    }
                };
            }
            step!(0);
            step!(1);
            for (sheets, results) in outputs.iter_mut().zip(results) {
                for (sheet, results) in sheets.iter_mut().zip(cross(results.0)) {
                    if let Some(sheet) = sheet {
                        results.store_array(&mut sheet[pair]);
                    }
                }
            }
        }
        for (stored, values) in self.remembered.iter_mut().zip(memory) {
            values.flushed().0[0].store_array(stored);
        }
    }
}
