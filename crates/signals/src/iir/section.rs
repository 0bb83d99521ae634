//! What the filter classes share. They keep Pd's short value of pi and its order of operations.

use crate::prelude::*;
use santoor_dsp::iir::scan::Poles;
use santoor_exec::pool::Input;

#[expect(clippy::approx_constant, reason = "a truer value moves every cutoff away from Pd's")]
pub const SHORT_TAU: f64 = 2.0 * 3.14159;

/// The least that two poles may leak at 0 Hz. Below it, as under 25 Hz at 48 kHz, the rounding of
/// each of Pd's steps is audible, so a scan would sound different.
const MIN_LEAK_IN_VECTORS: f32 = 1e-5;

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

/// Notes a panic, which clears the filter. An offset at its input would then come as a step, and thump.
#[derive(Default)]
pub struct Restart(Cell<bool>);

impl Restart {
    pub fn note(&self) {
        self.0.set(true);
    }

    /// In the first block after a panic, the input if that is steady.
    #[inline(always)]
    pub fn steady_input(&self, memory: &Memory<1>, lane: &Lane) -> Option<f32> {
        #[cold]
        fn steady(samples: &[f32]) -> Option<f32> {
            let first = *samples.first().filter(|_| samples.len() >= santoor_dsp::LANES)?;
            samples.iter().all(|it| (it - first).abs() <= 1e-4 * first.abs()).then_some(first)
        }
        // A form that sees no lane may have run since.
        if !self.0.take() || memory.0.get() != [0.0] {
            return None;
        }
        let input = lane.input(0);
        input.constant().or_else(|| steady(input.samples())).filter(|value| value.is_finite())
    }
}

/// Coefficients, kept for as long as their parameters stay the same.
pub struct CachedCoefficients<const N: usize, const C: usize>(Cell<Option<([u32; N], [f32; C])>>);

impl<const N: usize, const C: usize> CachedCoefficients<N, C> {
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

/// The memory of a filter whose poles can be computed a vector at a time while they are fixed.
pub struct Section<const N: usize> {
    pub memory: Memory<N>,
    poles: StateCell<Poles<N>>,
}

impl<const N: usize> Section<N> {
    pub fn new() -> Self {
        Self { memory: Memory::new(), poles: StateCell::default() }
    }

    /// Silences a filter whose input and memory are all zeros, whatever its coefficients.
    #[inline(always)]
    pub fn is_idle(&self, lane: &mut Lane) -> bool {
        let is_idle = lane.input(0).is_silent() && self.memory.0.get().map(f32::to_bits) == [0; N];
        if is_idle {
            lane.output(0).set_constant(0.0);
        }
        is_idle
    }

    /// False if the block is left to be done sample by sample.
    #[inline(always)]
    pub fn scan<S: Simd, const Z: usize>(
        &self,
        (simd, cx): (S, &NodeContext),
        lane: &mut Lane,
        feedback: [f32; N],
        gain_and_zeros: (f32, [f32; Z]),
    ) -> bool {
        let (input, memory) = (lane.input(0), self.memory.0.get());
        let is_leaky = N == 1 || 1.0 - feedback[0] - feedback[N - 1] >= MIN_LEAK_IN_VECTORS;
        let is_done = is_leaky && needs_scan(input, memory);
        if is_done {
            let mut poles = self.poles.edit(cx);
            poles.tune(feedback);
            self.memory.0.set(poles.filter(
                simd,
                gain_and_zeros,
                memory,
                input.chunks(),
                lane.output(0).chunks(),
            ));
        }
        is_done
    }
}

/// False for a constant input other than silence, on which a filter must come to rest exactly where
/// Pd's does, and for a filter that is at rest.
#[inline(always)]
pub fn needs_scan<const N: usize>(input: Input, memory: [f32; N]) -> bool {
    input.constant().is_none_or(|value| value == 0.0 && memory != [0.0; N])
}

#[inline(always)]
pub fn radians_per_hz(rate: f32) -> f32 {
    (SHORT_TAU / f64::from(rate)) as f32
}
