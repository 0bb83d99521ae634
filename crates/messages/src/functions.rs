//! Functions of one number, and random numbers.

use santoor_dsp::units;
use santoor_patch::atom::number::{truncate, truncate_wide};
use santoor_runtime::prelude::*;

/// Declares a class for each formula of one number.
macro_rules! functions {
    ($($(#[doc = $doc:expr])+ $type:ident as $name:literal => $formula:expr;)+) => {
        pub const CLASSES: &[&Class] = &[$($type::CLASS,)+ Clip::CLASS, Random::CLASS];

        $(
            struct $type;

            class! {
                $(#[doc = $doc])+
                $type as $name {
                    new();
                    inlets {
                        /// The number.
                        input {
                            /// Sends the result for it.
                            float(value: f32) => apply,
                        }
                    }
                    outlets {
                        /// The result.
                        result,
                    }
                }
            }

            impl $type {
                fn new(_: &mut BuildContext) -> Self {
                    Self
                }

                #[inline(always)]
                fn apply(&self, cx: &mut MessageContext, value: f32) {
                    let formula: fn(f32) -> f32 = $formula;
                    cx.send_float(0, formula(value));
                }
            }
        )+
    };
}

/// Where Pd stops `exp`, a little before it would overflow.
const MAX_EXPONENT: f32 = 87.3365;

functions! {
    /// The sine of an angle in radians.
    Sin as "sin" => f32::sin;
    /// The cosine of an angle in radians.
    Cos as "cos" => f32::cos;
    /// The tangent of an angle in radians.
    Tan as "tan" => f32::tan;
    /// The angle in radians that has this tangent.
    Atan as "atan" => f32::atan;
    /// The square root. Negative numbers give 0.
    Sqrt as "sqrt" => |value| if value > 0.0 { value.sqrt() } else { 0.0 };
    /// Raises e to the power of a number.
    Exp as "exp" => |value| if value > MAX_EXPONENT { MAX_EXPONENT } else { value }.exp();
    /// A number without its sign.
    Abs as "abs" => f32::abs;
    /// How far a number lies above the whole number below it.
    Wrap as "wrap" => |value| value - value.floor();
    /// Turns a MIDI pitch into a frequency in Hz.
    Mtof as "mtof" => units::mtof;
    /// Turns a frequency in Hz into a MIDI pitch.
    Ftom as "ftom" => units::ftom;
    /// Turns decibels into an amplitude: 100 gives 1, and 0 gives silence.
    DbToRms as "dbtorms" => units::dbtorms;
    /// Turns an amplitude into decibels: 1 gives 100, and silence gives 0.
    RmsToDb as "rmstodb" => units::rmstodb;
    /// Turns decibels into a power: 100 gives 1, and 0 gives silence.
    DbToPow as "dbtopow" => units::dbtopow;
    /// Turns a power into decibels: 1 gives 100, and silence gives 0.
    PowToDb as "powtodb" => units::powtodb;
}

struct Clip {
    value: Cell<f32>,
    low: Cell<f32>,
    high: Cell<f32>,
}

class! {
    /// Keeps numbers within a range.
    Clip as "clip" {
        new(low: f32 = 0.0, high: f32 = 0.0);
        inlets {
            /// The number.
            input {
                /// Clips the last number again.
                bang() => output,
                /// Is clipped and sent on.
                float(value: f32) => float,
            }
            /// The bottom of the range.
            low {
                /// Sets it.
                float(low: f32) => low.set,
            }
            /// The top of the range.
            high {
                /// Sets it.
                float(high: f32) => high.set,
            }
        }
        outlets {
            /// The number, or the end of the range that it lies beyond.
            result,
        }
        state { value, low, high }
    }
}

impl Clip {
    fn new(_: &mut BuildContext, low: f32, high: f32) -> Self {
        Self { value: Cell::new(0.0), low: low.into(), high: high.into() }
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext) {
        let (value, low, high) = (self.value.get(), self.low.get(), self.high.get());
        // Not `clamp`, which panics on a range that is upside down.
        let capped = if value > high { high } else { value };
        cx.send_float(0, if value < low { low } else { capped });
    }

    #[inline(always)]
    fn float(&self, cx: &mut MessageContext, value: f32) {
        self.value.set(value);
        self.output(cx);
    }
}

/// Steps once for each `[random]` that a patch makes.
struct Seeds(Cell<u32>);

impl Default for Seeds {
    fn default() -> Self {
        Self(Cell::new(1_489_853_723))
    }
}

struct Random {
    range: Cell<f32>,
    generator: Cell<u32>,
}

class! {
    /// Picks whole numbers from 0 up to one below the range. A patch picks the same ones each time
    /// it is opened, unless it gives a seed.
    Random as "random" {
        new(range: f32 = 0.0);
        inlets {
            /// Asks for a number.
            pick {
                /// Sends the next one.
                bang() => pick,
                /// Sets the range, and sends the next one.
                float(range: f32) => pick_below,
                /// Starts the series that belongs to this number.
                seed(seed: f32) => seed,
            }
            /// How many numbers there are to pick from.
            range {
                /// Sets it.
                float(range: f32) => range.set,
            }
        }
        outlets {
            /// The number.
            value,
        }
        state { range, generator }
    }
}

impl Random {
    fn new(cx: &mut BuildContext, range: f32) -> Self {
        let Seeds(seed) = cx.singleton();
        seed.update(|seed| seed.wrapping_mul(435_898_247).wrapping_add(938_284_287));
        Self { range: range.into(), generator: Cell::new(seed.get() & 0x7fff_ffff) }
    }

    #[inline(always)]
    fn pick(&self, cx: &mut MessageContext) {
        self.generator.update(|last| last.wrapping_mul(472_940_017).wrapping_add(832_416_023));
        let range = truncate(self.range.get()).max(1);
        let fraction = f64::from(self.generator.get()) / 4_294_967_296.0;
        cx.send_float(0, ((f64::from(range) * fraction) as i32).min(range - 1) as f32);
    }

    fn pick_below(&self, cx: &mut MessageContext, range: f32) {
        self.range.set(range);
        self.pick(cx);
    }

    fn seed(&self, _: &mut MessageContext, seed: f32) {
        self.generator.set(truncate_wide(seed) as u32);
    }
}
