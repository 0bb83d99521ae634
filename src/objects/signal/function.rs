//! Signal classes that shape each sample on its own.

use super::prelude::*;
use crate::dsp::{cosine, units};
use std::marker::PhantomData;

trait Shaping: Send + 'static {
    fn vector<S: Simd>(input: Floats<S>) -> Floats<S>;

    #[inline(always)]
    fn scalar<S: Simd>(simd: S, input: f32) -> f32 {
        Self::vector(splat(simd, input))[0]
    }
}

struct Function<F>(PhantomData<F>);

impl<F> Function<F> {
    fn new(_: &mut Creation) -> Self {
        Self(PhantomData)
    }
}

impl<F: Shaping> Kernel for Function<F> {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for mut lane in batch {
            let input = lane.input(0);
            if let Some(value) = input.constant() {
                lane.output(0).set_constant(F::scalar(simd, value));
            } else {
                for (out, input) in lane.output(0).chunks().iter_mut().zip(input.chunks()) {
                    F::vector(load(simd, input)).store_array(out);
                }
            }
        }
    }
}

/// A function `by sample` is one whose last bit matters: a pitch that is off by one part in ten
/// million drifts audibly in phase from Pd's within seconds.
macro_rules! functions {
    ($($(#[doc = $doc:expr])+ $shaping:ident as $($name:literal)|+ => $form:ident $how:ident $function:expr;)+) => {
        pub const CLASSES: &[&Class] = &[Constant::CLASS, Clip::CLASS, $(Function::<$shaping>::CLASS),+];
        $(
            struct $shaping;

            impl Shaping for $shaping {
                functions!(@$how $function);
            }

            class! {
                $(#[doc = $doc])+
                Function<$shaping> as $($name)|+ {
                    new();
                    inlets {
                        /// The signal to work on.
                        input: Signal {}
                    }
                    outlets {
                        /// The result.
                        out: Signal,
                    }
                    hooks { signal: Self }
                }
            }
        )+
    };
    (@vector $function:expr) => {
        #[inline(always)]
        fn vector<S: Simd>(input: Floats<S>) -> Floats<S> {
            $function(input)
        }
    };
    (@sample $function:expr) => {
        #[inline(always)]
        fn vector<S: Simd>(input: Floats<S>) -> Floats<S> {
            load(input.simd, &input.to_array().map($function))
        }

        #[inline(always)]
        fn scalar<S: Simd>(_: S, input: f32) -> f32 {
            $function(input)
        }
    };
}

functions! {
    /// Gives the cosine of a phase, where 1 is a whole turn.
    Cosine as "cos~" => by vector cosine::of_turns;
    /// Gives the absolute value.
    Absolute as "abs~" => by vector Floats::abs;
    /// Gives the distance above the whole number below, from 0 to 1.
    Wrap as "wrap~" => by vector wrap;
    /// Gives the square root. Negative samples give zero.
    Root as "sqrt~" | "q8_sqrt~" => by vector root;
    /// Gives one over the square root. Zero and below give zero.
    InverseRoot as "rsqrt~" | "q8_rsqrt~" => by vector inverse_root;
    /// Raises e to the power of the signal.
    Exponential as "exp~" => by sample f32::exp;
    /// Turns a MIDI pitch into Hz.
    PitchToHz as "mtof~" => by sample units::mtof;
    /// Turns Hz into a MIDI pitch.
    HzToPitch as "ftom~" => by sample units::ftom;
    /// Turns decibels into amplitude, where 100 dB is 1.
    DecibelsToAmplitude as "dbtorms~" => by sample units::dbtorms;
    /// Turns amplitude into decibels, where 1 is 100 dB.
    AmplitudeToDecibels as "rmstodb~" => by sample units::rmstodb;
    /// Turns decibels into power, where 100 dB is 1.
    DecibelsToPower as "dbtopow~" => by sample units::dbtopow;
    /// Turns power into decibels, where 1 is 100 dB.
    PowerToDecibels as "powtodb~" => by sample units::powtodb;
}

#[inline(always)]
fn wrap<S: Simd>(input: Floats<S>) -> Floats<S> {
    input - input.floor()
}

#[inline(always)]
fn root<S: Simd>(input: Floats<S>) -> Floats<S> {
    input.simd_gt(0.0).select(input.sqrt(), splat(input.simd, 0.0))
}

#[inline(always)]
fn inverse_root<S: Simd>(input: Floats<S>) -> Floats<S> {
    input.simd_gt(0.0).select(splat(input.simd, 1.0) / input.sqrt(), splat(input.simd, 0.0))
}

struct Constant;

class! {
    /// Turns numbers into a signal.
    Constant as "sig~" {
        new(value: f32 = 0.0);
        inlets {
            /// The value of every sample, from the start of this block.
            value: Level {}
        }
        outlets {
            /// The signal.
            out: Signal,
        }
        hooks { signal: Self }
    }
}

impl Constant {
    fn new(creation: &mut Creation, value: f32) -> Self {
        creation.start_level(0, value);
        Self
    }
}

impl Kernel for Constant {
    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for mut lane in batch {
            let value = lane.level(0);
            lane.output(0).set_constant(value);
        }
    }
}

struct Clip;

class! {
    /// Keeps a signal between two limits.
    Clip as "clip~" {
        new(low: f32 = 0.0, high: f32 = 0.0);
        inlets {
            /// The signal to limit.
            input: Signal {}
            /// The lower limit.
            low: Level {}
            /// The upper limit, which wins if the two cross.
            high: Level {}
        }
        outlets {
            /// The limited signal.
            out: Signal,
        }
        hooks { signal: Self }
    }
}

impl Clip {
    fn new(creation: &mut Creation, low: f32, high: f32) -> Self {
        creation.start_level(1, low);
        creation.start_level(2, high);
        Self
    }
}

impl Kernel for Clip {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for mut lane in batch {
            let (input, low, high) = (lane.input(0), lane.level(1), lane.level(2));
            if let Some(value) = input.constant() {
                lane.output(0).set_constant(value.max(low).min(high));
            } else {
                for (out, input) in lane.output(0).chunks().iter_mut().zip(input.chunks()) {
                    load(simd, input).max(low).min(high).store_array(out);
                }
            }
        }
    }
}
