//! What the filter classes share. They keep Pd's short value of pi and its order of operations.

use super::prelude::*;
use crate::dsp::poles::Poles;
use crate::dsp::pool::Input;
use crate::dsp::recursion::Recursion;
use crate::dsp::{BLOCK, abreast};

#[expect(clippy::approx_constant, reason = "a truer value moves every cutoff away from Pd's")]
pub const SHORT_TAU: f64 = 2.0 * 3.14159;

/// What a filter remembers from one sample to the next.
pub struct Memory<const M: usize>(pub Cell<[f32; M]>);

impl<const M: usize> Memory<M> {
    pub fn new() -> Self {
        Self(Cell::new([0.0; M]))
    }

    pub fn clear(&self) {
        self.0.set([0.0; M]);
    }
}

/// Coefficients, kept for as long as what they are worked out from stays the same.
pub struct Tuning<const N: usize, const C: usize>(Cell<Option<([u32; N], [f32; C])>>);

impl<const N: usize, const C: usize> Tuning<N, C> {
    pub fn new() -> Self {
        Self(Cell::new(None))
    }

    #[inline(always)]
    pub fn get(&self, wanted: [f32; N], design: impl FnOnce([f32; N]) -> [f32; C]) -> [f32; C] {
        let bits = wanted.map(f32::to_bits);
        match self.0.get() {
            Some((known, coefficients)) if known == bits => coefficients,
            _ => {
                let coefficients = design(wanted);
                self.0.set(Some((bits, coefficients)));
                coefficients
            }
        }
    }
}

/// The memory of a filter whose poles can be computed a vector at a time while they stay put.
pub struct Section<const N: usize> {
    pub memory: Memory<N>,
    poles: Store<Poles<N>>,
}

impl<const N: usize> Section<N> {
    pub fn new() -> Self {
        Self { memory: Memory::new(), poles: Store::default() }
    }

    /// Silences a filter that hears and remembers nothing, whatever its tuning.
    #[inline(always)]
    pub fn rests(&self, lane: &mut Lane) -> bool {
        let rests = lane.input(0).is_silent() && self.memory.0.get().map(f32::to_bits) == [0; N];
        if rests {
            lane.output(0).set_constant(0.0);
        }
        rests
    }

    /// False if the block is left to be done sample by sample.
    #[inline(always)]
    pub fn filter<S: Simd, const Z: usize>(
        &self,
        (simd, site): (S, &Site),
        lane: &mut Lane,
        feedback: [f32; N],
        gain_and_zeros: (f32, [f32; Z]),
    ) -> bool {
        let (input, memory) = (lane.input(0), self.memory.0.get());
        let is_moving = is_moving(input, memory);
        if is_moving {
            let mut poles = self.poles.edit(site);
            poles.tune(feedback);
            self.memory.0.set(poles.filter(
                simd,
                gain_and_zeros,
                memory,
                input.chunks(),
                lane.output(0).chunks(),
            ));
        }
        is_moving
    }
}

/// False for a constant input other than silence, on which a filter must come to rest exactly where
/// Pd's does, and for a filter that is at rest.
#[inline(always)]
pub fn is_moving<const N: usize>(input: Input, memory: [f32; N]) -> bool {
    input.constant().is_none_or(|value| value == 0.0 && memory != [0.0; N])
}

/// Whether each filter of a batch is best computed by itself, a vector at a time. In a small block
/// none is, and enough of them are faster side by side.
#[inline(always)]
pub fn goes_one_by_one(batch: &Batch) -> bool {
    const CROWD: usize = 9;
    batch.format.frames >= BLOCK && !batch.has_moving(CROWD)
}

/// `describe` is as in [`abreast::filter`].
#[inline(always)]
pub fn filter_abreast<
    S,
    F,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
    const P: usize,
>(
    simd: S,
    crews: &mut Crews<S>,
    describe: impl Fn(&F, [f32; P]) -> Option<([f32; C], &Memory<M>)>,
) -> u32
where
    S: Simd,
    F: Object + Recursion<I, O, C, M>,
{
    let mut all = crews.each::<F>();
    let Some(first) = all.next() else { return 0 };
    let second = all.next();
    let objects = [first.1, second.unwrap_or(first).1];
    abreast::filter::<S, F, I, O, C, M, P>(
        simd,
        &mut crews.desk,
        (crews.all, crews.rate),
        #[inline(always)]
        |half, lane, firsts| {
            describe(objects[half][lane], firsts).map(|(settings, memory)| (settings, &memory.0))
        },
    )
}

pub fn radians_per_hz(rate: f32) -> f32 {
    (SHORT_TAU / f64::from(rate)) as f32
}
