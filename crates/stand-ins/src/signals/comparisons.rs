//! Comparisons and logic on signals.

use santoor_dsp::Samples;
use santoor_dsp::vector::*;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, RunAhead, SampleCall, Sensitivity, Sleep};

/// The originals cut off the fraction first.
#[inline(always)]
fn is_true(sample: f32) -> bool {
    sample.abs() >= 1.0
}

#[inline(always)]
fn compare<S: Simd>(simd: S, batch: Batch, holds: impl Fn(f32, f32) -> bool) {
    for mut lane in batch {
        match ([lane.input(0).read(), lane.input(1).read()], lane.output(0)) {
            ([Samples::Constant(left), Samples::Constant(right)], out) => {
                out.set_constant(holds(left, right).into())
            }
            ([left, right], out) => {
                for (chunk, out) in out.chunks().iter_mut().enumerate() {
                    let left = left.vector(simd, chunk).to_array();
                    let right = right.vector(simd, chunk).to_array();
                    for (frame, out) in out.iter_mut().enumerate() {
                        *out = if holds(left[frame], right[frame]) { 1.0 } else { 0.0 };
                    }
                }
            }
        }
    }
}

macro_rules! comparisons {
    ($($(#[doc = $doc:expr])+ $type:ident as $($name:literal)|+ => |$left:ident, $right:ident| $holds:expr;)+) => {
        pub const CLASSES: &[&Class] = &[$($type::CLASS),+];
        $(
            struct $type;

            class! {
                $(#[doc = $doc])+
                $type as $($name)|+ {
                    new(operand: f32 = 0.0);
                    inlets {
                        /// The signal to test.
                        left: Signal {}
                        /// What it is tested with. The argument is its first value.
                        right: Signal {}
                    }
                    outlets {
                        /// 1 or 0.
                        out: Signal,
                    }
                    hooks { signal: Kernel }
                }
            }

            impl $type {
                fn new(cx: &mut BuildContext, operand: f32) -> Self {
                    cx.set_default_scalar(1, operand);
                    Self
                }

                #[inline(always)]
                fn holds($left: f32, $right: f32) -> bool {
                    $holds
                }
            }

            impl Kernel for $type {
                const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;
                const SERVES_ALL_CHANNELS: bool = true;
                const RUN_AHEAD: RunAhead = RunAhead::FAR;
                const SLEEP: Sleep = Sleep::OnceConstant;
                const HAS_SAMPLE: bool = true;

                fn sample(&self, _: &NodeContext, call: &SampleCall) -> f32 {
                    Self::holds(call.operands[0], call.operands[1]).into()
                }

                #[inline(always)]
                fn run<S: Simd>(simd: S, batch: Batch) {
                    compare(simd, batch, Self::holds);
                }
            }
        )+
    };
}

comparisons! {
    /// Gives 1 where the left signal is greater than the right.
    Greater as ">~" | "zexy/>~" | "cyclone/>~" => |left, right| left > right;
    /// Gives 1 where the left signal is less than the right.
    Less as "<~" | "zexy/<~" | "cyclone/<~" => |left, right| left < right;
    /// Gives 1 where two signals are equal.
    Equal as "==~" | "zexy/==~" | "cyclone/==~" => |left, right| left == right;
    /// Gives 1 where both signals have a whole part other than 0.
    And as "&&~" | "zexy/&&~" => |left, right| is_true(left) & is_true(right);
    /// Gives 1 where either signal has a whole part other than 0.
    Or as "||~" | "zexy/||~" => |left, right| is_true(left) | is_true(right);
}
