//! What a register holds: a number for one voice, or a vector for sixteen.

use crate::pool::Ports;
use santoor_dsp::vector::{self, *};
use santoor_dsp::{BLOCK, LANES, Octet, cosine, fast_math, transpose};
use std::cell::Cell;
use std::ops::{Add, Div, Mul, Sub};

/// A method that needs no value uses `self` for its instruction set.
pub trait Lanes<const W: usize>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn load(self, from: &[f32; W]) -> Self;
    fn store(self) -> [f32; W];

    /// Reads up to a block of an input of each voice, from frame `start`.
    fn gather(self, voices: &[Ports], input: usize, start: usize, track: &mut [[f32; W]; BLOCK]);
    fn scatter(self, track: &[[f32; W]; BLOCK], voices: &mut [Ports], output: usize, start: usize);

    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self;
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    fn flush(self) -> Self;
    fn absolute(self) -> Self;
    fn round_down(self) -> Self;
    fn root(self) -> Self;
    fn hyperbolic_tangent(self) -> Self;
    /// Of a phase in turns.
    fn cosine(self) -> Self;

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        other.if_less(self, self, other)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }
}

/// Methods that take only `self`.
macro_rules! functions {
    ($($name:ident: |$value:ident| $result:expr,)+) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            let $value = self;
            $result
        }
    )+};
}

impl Lanes<1> for f32 {
    #[inline(always)]
    fn load(self, [value]: &[f32; 1]) -> Self {
        *value
    }

    #[inline(always)]
    fn store(self) -> [f32; 1] {
        [self]
    }

    #[inline(always)]
    fn gather(self, voices: &[Ports], input: usize, start: usize, track: &mut [[f32; 1]; BLOCK]) {
        let chunks = &voices[0].input(input).chunks()[start / LANES..];
        for (to, from) in track.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(chunks) {
            *to = *from;
        }
    }

    #[inline(always)]
    fn scatter(self, track: &[[f32; 1]; BLOCK], voices: &mut [Ports], output: usize, start: usize) {
        let chunks = &mut voices[0].output(output).chunks()[start / LANES..];
        for (to, from) in chunks.iter_mut().zip(track.as_flattened().as_chunks().0) {
            *to = *from;
        }
    }

    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self == other { then } else { otherwise }
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    functions! {
        flush: |value| santoor_dsp::flush(value),
        absolute: |value| value.abs(),
        round_down: |value| value.floor(),
        root: |value| value.sqrt(),
        hyperbolic_tangent: |value| f64::from(value).tanh() as f32,
        cosine: |turns| cosine::by_table(f64::from(turns) * cosine::TABLE_SIZE as f64),
    }
}

impl<S: Simd> Lanes<LANES> for Floats<S> {
    #[inline(always)]
    fn load(self, from: &[f32; LANES]) -> Self {
        load(self.simd, from)
    }

    #[inline(always)]
    fn store(self) -> [f32; LANES] {
        self.to_array()
    }

    #[inline(always)]
    fn gather(
        self,
        voices: &[Ports],
        input: usize,
        start: usize,
        track: &mut [[f32; LANES]; BLOCK],
    ) {
        let mut signals: [&[Octet]; LANES] = [&[[0.0; 8]; BLOCK / 8]; LANES];
        for (signal, ports) in signals.iter_mut().zip(voices) {
            *signal = ports.input(input).chunks().as_flattened()[start..].as_chunks().0;
        }
        for (octet, frames) in
            track.as_chunks_mut::<8>().0.iter_mut().enumerate().take(signals[0].len())
        {
            let mut runs = [&signals[0][octet]; LANES];
            for (run, signal) in runs.iter_mut().zip(signals) {
                *run = &signal[octet];
            }
            for (frame, values) in
                frames.iter_mut().zip(transpose::gather(self.simd, runs).as_flattened())
            {
                values.store_array(frame);
            }
        }
    }

    #[inline(always)]
    fn scatter(
        self,
        track: &[[f32; LANES]; BLOCK],
        voices: &mut [Ports],
        output: usize,
        start: usize,
    ) {
        let spare = [const { Cell::new([0.0; 8]) }; BLOCK / 8];
        let mut signals: [&[Cell<Octet>]; LANES] = [&spare; LANES];
        for (signal, ports) in signals.iter_mut().zip(voices) {
            let samples = &mut ports.output(output).chunks().as_flattened_mut()[start..];
            *signal = Cell::from_mut(samples.as_chunks_mut().0).as_slice_of_cells();
        }
        for (octet, frames) in track.as_chunks::<8>().0.iter().enumerate().take(signals[0].len()) {
            let mut runs = [&signals[0][octet]; LANES];
            for (run, signal) in runs.iter_mut().zip(signals) {
                *run = &signal[octet];
            }
            let quads = frames.as_chunks().0;
            transpose::scatter(
                [load_group(self.simd, &quads[0]), load_group(self.simd, &quads[1])],
                runs,
            );
        }
    }

    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_eq(other).select(then, otherwise)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(other).select(then, otherwise)
    }

    functions! {
        flush: |values| vector::flush(values),
        absolute: |values| values.abs(),
        round_down: |values| values.floor(),
        root: |values| values.sqrt(),
        hyperbolic_tangent: |values| fast_math::tanh(values),
        cosine: |turns| cosine::of_turns([turns])[0],
    }
}
