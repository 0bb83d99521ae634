//! The oscillators of a crew. Each lane has a phase of its own, so none needs a sum across lanes.

use super::phase::{Rounding, Shape, from_turns, to_steps};
use super::sheet::{CREW, Sheet, twice};
use super::vector::*;
use super::{BLOCK, Octet, cosine};
use fearless_simd::u32x8;

pub struct Chorus {
    pub phases: [u32; CREW],
    pub turns_per_hz: f32,
    pub rounding: Rounding,
    pub may_be_rough: bool,
}

impl Chorus {
    /// `factors` takes each lane's step, and gives those of [`cosine::Steady`] if the shape has them.
    #[inline(always)]
    pub fn steady<S: Simd>(
        &mut self,
        simd: S,
        hz: Octet,
        (shape, factors): (&impl Shape, impl FnOnce(&[u32; CREW]) -> Option<Octet>),
        out: &mut Sheet,
    ) {
        let (start, mut steps) = (u32x8::load_array(simd, self.phases), [0; CREW]);
        for ((step, phase), hz) in steps.iter_mut().zip(&mut self.phases).zip(hz) {
            let turns = f64::from(hz * self.turns_per_hz);
            *step = from_turns(turns);
            *phase = phase.wrapping_add(self.rounding.steady_gain(turns, BLOCK));
        }
        let step = u32x8::load_array(simd, steps);
        let (phases, step) = (start.combine(start + step), step.combine(step));
        if self.may_be_rough
            && let Some(factors) = factors(&steps)
        {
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
    pub fn modulated<S: Simd>(&mut self, simd: S, hz: &Sheet, shape: &impl Shape, out: &mut Sheet) {
        let (mut phase, mut lost) = (u32x8::load_array(simd, self.phases), splat(simd, 0.0));
        // The phases wait in the output, as two short loops overlap their turns better than a long one.
        for (out, hz) in out.as_chunks_mut::<2>().0.iter_mut().zip(hz.as_chunks::<2>().0) {
            for (out, hz) in out.iter_mut().zip(hz) {
                let (first, second) =
                    to_steps(load(simd, hz) * self.turns_per_hz, &mut lost).split();
                phase.combine(phase + first).bitcast::<Floats<S>>().store_array(out);
                phase = phase + first + second;
            }
        }
        for out in out.as_chunks_mut::<2>().0 {
            let [early, late] = load_group(simd, out);
            store_group(shape.at([early.to_bits(), late.to_bits()]), out);
        }
        let lost = (lost.split().0 + lost.split().1).to_array();
        for ((next, phase), lost) in self.phases.iter_mut().zip(phase.to_array()).zip(lost) {
            *next = phase.wrapping_add(self.rounding.regained(lost));
        }
    }
}
