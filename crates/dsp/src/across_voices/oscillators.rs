//! The oscillators of a voice group. Each lane has a phase of its own, so none needs a sum across
//! lanes.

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
    pub may_approximate: bool,
}

impl OscillatorGroup {
    /// Fills a block in which every frequency is constant.
    #[inline(always)]
    pub fn steady<S: Simd>(
        &mut self,
        simd: S,
        (hz, cache): (Octet, &CoefficientCache),
        shape: &impl Shape,
        out: &mut InterleavedBlock,
    ) {
        let (turns_per_hz, rounding) = (self.turns_per_hz, self.rounding);
        let has_recurrence = self.may_approximate && shape.recurrence().is_some();
        let [steps, advances, factors] = cache.get_or_compute(simd, (0, [hz]), move |_, [hz]| {
            let turns = f64::from(hz * turns_per_hz);
            let (step, advance) = (from_turns(turns), rounding.steady_advance(turns, BLOCK));
            let factor = if has_recurrence { cosine::Steady::factor_of(step) } else { 0.0 };
            [f32::from_bits(step), f32::from_bits(advance), factor]
        });
        let (start, step) =
            (u32x8::load_array(simd, self.phases), f32x8::load_array(simd, steps).to_bits());
        self.phases = (start + f32x8::load_array(simd, advances).to_bits()).to_array();
        let (phases, step) = (start.combine(start + step), step.combine(step));
        if has_recurrence {
            return cosine::steady_across_voices(phases, step, twice(simd, &factors), out);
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
        if self.may_approximate { fill!(approximately_at) } else { fill!(at) }
    }

    /// Fills a block from a frequency for each frame.
    #[inline(always)]
    pub fn modulated<S: Simd>(&mut self, simd: S, hz: &Cells, shape: &impl Shape, out: &Cells) {
        // The phases are stored in the output first, since two short loops pipeline better than one
        // long one.
        let may_truncate = self.may_approximate && self.rounding != Rounding::EachSample;
        if !(may_truncate && self.advance::<S, true>(simd, hz, out)) {
            self.advance::<S, false>(simd, hz, out);
        }
        for out in out.as_chunks::<2>().0.as_chunks::<2>().0 {
            for out in out {
                let [early, late] = load_cells(simd, out);
                store_cells(shape.at([early.to_bits(), late.to_bits()]), out);
            }
        }
    }

    /// Writes the phase of each frame. `TRUNCATE` truncates the steps instead of rounding them, and
    /// estimates the error of all from one vector in four. It then returns false, with the phases
    /// unchanged, if a frequency reaches half the sample rate.
    #[inline(always)]
    fn advance<S: Simd, const TRUNCATE: bool>(&mut self, simd: S, hz: &Cells, out: &Cells) -> bool {
        let (mut phase, zero) = (u32x8::load_array(simd, self.phases), splat(simd, 0.0));
        let (mut rounding_error, mut longest) = (zero, [zero; 2]);
        for (out, hz) in out.as_chunks::<GROUP>().0.iter().zip(hz.as_chunks::<GROUP>().0) {
            for (index, (out, hz)) in out.iter().zip(load_cells(simd, hz)).enumerate() {
                let steps = if TRUNCATE {
                    let units = hz * (self.turns_per_hz / TURNS_PER_UNIT);
                    let steps = units.to_int::<Ints<S>>();
                    longest[index % 2] = longest[index % 2].max(units.abs());
                    if index == 0 {
                        rounding_error = (units - steps.to_float::<Floats<S>>())
                            .mul_add(GROUP as f32, rounding_error);
                    }
                    steps.cast_unsigned()
                } else {
                    to_steps(hz * self.turns_per_hz, &mut rounding_error)
                };
                let (first, second) = steps.split();
                out.set(phase.combine(phase + first).bitcast::<Floats<S>>().to_array());
                phase = phase + first + second;
            }
        }
        if TRUNCATE && !longest[0].max(longest[1]).simd_lt(0.5 / TURNS_PER_UNIT).all_true() {
            return false;
        }
        if self.rounding != Rounding::EachSample {
            let rounding_error =
                (rounding_error.split().0 + rounding_error.split().1).round_ties_even();
            phase += rounding_error.to_int::<i32x8<S>>().cast_unsigned();
        }
        self.phases = phase.to_array();
        true
    }
}
