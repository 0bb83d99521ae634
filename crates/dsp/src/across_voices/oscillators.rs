//! The oscillators of a crew. Each lane has a phase of its own, so none needs a sum across lanes.

use super::coefficient_cache::CoefficientCache;
use super::interleaved::{GROUP_VOICES, InterleavedBlock, PAIRS, twice};
use crate::oscillator::Shape;
use crate::phase::{Rounding, TURNS_PER_UNIT, from_turns, to_steps};
use crate::vector::*;
use crate::{BLOCK, Chunk, Octet, cosine};
use fearless_simd::{f32x8, i32x8, u32x8};
use std::cell::Cell;

type Cells = [Cell<Chunk>; PAIRS];

pub struct OscillatorGroup {
    pub phases: [u32; GROUP_VOICES],
    pub turns_per_hz: f32,
    pub rounding: Rounding,
    pub may_be_rough: bool,
}

impl OscillatorGroup {
    #[inline(always)]
    pub fn steady<S: Simd>(
        &mut self,
        simd: S,
        (hz, cache): (Octet, &CoefficientCache),
        shape: &impl Shape,
        out: &mut InterleavedBlock,
    ) {
        let (turns_per_hz, rounding) = (self.turns_per_hz, self.rounding);
        let has_recurrence = self.may_be_rough && shape.recurrence().is_some();
        let [steps, gains, factors] = cache.get_or_compute(simd, (0, [hz]), move |_, [hz]| {
            let turns = f64::from(hz * turns_per_hz);
            let (step, gain) = (from_turns(turns), rounding.steady_gain(turns, BLOCK));
            let factor = if has_recurrence { cosine::Steady::factor_of(step) } else { 0.0 };
            [f32::from_bits(step), f32::from_bits(gain), factor]
        });
        let (start, step) =
            (u32x8::load_array(simd, self.phases), f32x8::load_array(simd, steps).to_bits());
        self.phases = (start + f32x8::load_array(simd, gains).to_bits()).to_array();
        let (phases, step) = (start.combine(start + step), step.combine(step));
        if has_recurrence {
            return cosine::steady_sheet(phases, step, twice(simd, &factors), out);
        }
        let mut pairs = [phases, phases + (step << 1)];
        macro_rules! fill {
            ($at:ident) => {
                for out in out.as_chunks_mut::<2>().0.as_chunks_mut::<4>().0 {
                    for out in out {
                        store_group(shape.$at(pairs), out);
                        pairs = [pairs[0] + (step << 2), pairs[1] + (step << 2)];
                    }
                }
            };
        }
        if self.may_be_rough { fill!(nearly_at) } else { fill!(at) }
    }

    #[inline(always)]
    pub fn modulated<S: Simd>(&mut self, simd: S, hz: &Cells, shape: &impl Shape, out: &Cells) {
        // The phases wait in the output, as two short loops overlap their turns better than a long one.
        let is_quick = self.may_be_rough && self.rounding == Rounding::EachBlock;
        if !(is_quick && self.advance::<S, true>(simd, hz, out)) {
            self.advance::<S, false>(simd, hz, out);
        }
        for out in out.as_chunks::<2>().0.as_chunks::<2>().0 {
            for out in out {
                let [early, late] = load_cells(simd, out);
                store_cells(shape.at([early.to_bits(), late.to_bits()]), out);
            }
        }
    }

    /// Writes the phase of each moment. `QUICK` cuts the steps off instead of rounding them, and takes
    /// what one in four has lost for all. It fails, with the phases as they were, at half the rate.
    #[inline(always)]
    fn advance<S: Simd, const QUICK: bool>(&mut self, simd: S, hz: &Cells, out: &Cells) -> bool {
        let (mut phase, zero) = (u32x8::load_array(simd, self.phases), splat(simd, 0.0));
        let (mut lost, mut longest) = (zero, [zero; 2]);
        for (out, hz) in out.as_chunks::<GROUP>().0.iter().zip(hz.as_chunks::<GROUP>().0) {
            for (index, (out, hz)) in out.iter().zip(load_cells(simd, hz)).enumerate() {
                let steps = if QUICK {
                    let units = hz * (self.turns_per_hz / TURNS_PER_UNIT);
                    let steps = units.to_int::<Ints<S>>();
                    longest[index % 2] = longest[index % 2].max(units.abs());
                    if index == 0 {
                        lost = (units - steps.to_float::<Floats<S>>()).mul_add(GROUP as f32, lost);
                    }
                    steps.cast_unsigned()
                } else {
                    to_steps(hz * self.turns_per_hz, &mut lost)
                };
                let (first, second) = steps.split();
                out.set(phase.combine(phase + first).bitcast::<Floats<S>>().to_array());
                phase = phase + first + second;
            }
        }
        if QUICK && !longest[0].max(longest[1]).simd_lt(0.5 / TURNS_PER_UNIT).all_true() {
            return false;
        }
        if self.rounding == Rounding::EachBlock {
            let lost = (lost.split().0 + lost.split().1).round_ties_even();
            phase += lost.to_int::<i32x8<S>>().cast_unsigned();
        }
        self.phases = phase.to_array();
        true
    }
}
