//! Single poles and zeros, real and complex, from which other filters are built.

use crate::iir::scan_form::{Shortcut, Zero};
use crate::iir::section::{Memory, goes_one_by_one};
use crate::prelude::*;
use santoor_dsp::BLOCK;
use santoor_dsp::iir::scan;
use santoor_exec::iir::batch::{Jobs, Real, Recursion};

pub const CLASSES: &[&Class] = &[
    RealPole::CLASS,
    RealZero::CLASS,
    ReversedRealZero::CLASS,
    ComplexPole::CLASS,
    ComplexZero::CLASS,
    ReversedComplexZero::CLASS,
];

macro_rules! section {
    ($type:ident, $width:literal, $shortcut:ty, |$inputs:pat_param, $last:ident| $step:expr) => {
        struct $type {
            memory: Memory<$width>,
            shortcut: Store<$shortcut>,
        }

        impl $type {
            fn new(creation: &mut Creation, coefficient: &[Atom]) -> Self {
                for (part, value) in coefficient.iter().enumerate() {
                    creation.start_level($width + part, value.float().unwrap_or(0.0));
                }
                Self { memory: Memory::new(), shortcut: Store::default() }
            }

            fn set(&self, _: &mut Context, parts: &[Atom]) {
                self.memory.0.set(std::array::from_fn(|part| {
                    parts.get(part).and_then(|atom| atom.float()).unwrap_or(0.0)
                }));
            }
        }

        impl Recursion<{ 2 * $width }, $width, 0, $width> for $type {
            #[inline(always)]
            fn step<R: Real>(
                $inputs: [R; 2 * $width],
                _: &[R; 0],
                memory: &mut [R; $width],
            ) -> [R; $width] {
                let $last = *memory;
                let output;
                (output, *memory) = $step;
                output
            }

            #[inline(always)]
            fn pole<R: Real>(inputs: [R; 2 * $width], _: &[R; 0]) -> Option<[[R; $width]; 2]> {
                let (drive, pole) = (*inputs.first_chunk()?, *inputs.last_chunk()?);
                <$shortcut as Shortcut<$width, { 2 * $width }>>::IS_POLE.then_some([pole, drive])
            }
        }

        impl Kernel for $type {
            const HAS_SAMPLE: bool = $width == 1;
            const LEAD: usize = usize::MAX;

            #[inline(always)]
            fn sample(&self, _: &Site, _: &Format, inputs: [f32; 2]) -> f32 {
                Self::step_once(std::array::from_fn(|index| inputs[index % 2]), [], &self.memory.0)
                    [0]
            }

            #[inline(always)]
            fn run<S: Simd>(simd: S, batch: Batch) {
                let mut jobs = Jobs::<Self, _, _, _, _>::new();
                let one_by_one = goes_one_by_one(&batch)
                    || !<$shortcut as Shortcut<$width, { 2 * $width }>>::IS_POLE
                        && batch.format.frames >= BLOCK;
                for (this, site, mut lane) in batch.objects::<Self>() {
                    let Memory(memory) = &this.memory;
                    let shortcut = &mut *this.shortcut.edit(&site);
                    if one_by_one
                        && let Some(next) =
                            Shortcut::filter::<S, Self>(shortcut, simd, &mut lane, memory.get())
                    {
                        memory.set(next);
                    } else {
                        jobs.add(lane.ports, [], memory);
                    }
                }
                jobs.finish(simd);
            }
        }
    };
}

/// The step gives the output and what to remember.
macro_rules! real {
    ($(#[doc = $doc:expr])+ $type:ident as $name:literal by $shortcut:ty => $($step:tt)+) => {
        section!($type, 1, $shortcut, $($step)+);

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new(coefficient: &[Atom]);
                inlets {
                    /// The signal to filter.
                    input: Signal {
                        /// Sets the sample that it remembers.
                        set(value: &[Atom]) => set,
                        /// Forgets what came before.
                        clear() => memory.clear,
                    }
                    /// The coefficient, `a`.
                    coefficient: Signal {}
                }
                outlets {
                    /// The filtered signal.
                    out: Signal,
                }
                state { memory.0 }
                hooks { signal: Self }
            }
        }
    };
}

macro_rules! complex {
    ($(#[doc = $doc:expr])+ $type:ident as $name:literal by $shortcut:ty => $($step:tt)+) => {
        section!($type, 2, $shortcut, $($step)+);

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new(coefficient: &[Atom]);
                inlets {
                    /// The real part of the signal to filter.
                    real: Signal {
                        /// Sets the real and imaginary parts of the sample that it remembers.
                        set(parts: &[Atom]) => set,
                        /// Forgets what came before.
                        clear() => memory.clear,
                    }
                    /// Its imaginary part.
                    imaginary: Signal {}
                    /// The real part of the coefficient, `a`.
                    coefficient_real: Signal {}
                    /// Its imaginary part.
                    coefficient_imaginary: Signal {}
                }
                outlets {
                    /// The real part of the filtered signal.
                    out_real: Signal,
                    /// Its imaginary part.
                    out_imaginary: Signal,
                }
                state { memory.0 }
                hooks { signal: Self }
            }
        }
    };
}

#[inline(always)]
fn times<R: Real>([a, b]: [R; 2], [c, d]: [R; 2]) -> [R; 2] {
    [a * c - b * d, a * d + b * c]
}

#[inline(always)]
fn minus<R: Real>([a, b]: [R; 2], [c, d]: [R; 2]) -> [R; 2] {
    [a - c, b - d]
}

real! {
    /// One real pole: `y[n] = x[n] + a y[n-1]`.
    RealPole as "rpole~" by scan::Poles<1> => |[x, a], last| ([x + a * last[0]], [x + a * last[0]])
}

real! {
    /// One real zero: `y[n] = x[n] - a x[n-1]`.
    RealZero as "rzero~" by Zero => |[x, a], last| ([x - a * last[0]], [x])
}

real! {
    /// One real zero, reversed in time: `y[n] = x[n-1] - a x[n]`.
    ReversedRealZero as "rzero_rev~" by Zero => |[x, a], last| ([last[0] - a * x], [x])
}

complex! {
    /// One complex pole: `y[n] = x[n] + a y[n-1]`.
    ComplexPole as "cpole~" by scan::ComplexPole => |[x, xi, a, ai], last| {
        let [fed, fed_imaginary] = times([a, ai], last);
        ([x + fed, xi + fed_imaginary], [x + fed, xi + fed_imaginary])
    }
}

complex! {
    /// One complex zero: `y[n] = x[n] - a x[n-1]`.
    ComplexZero as "czero~" by Zero => |[x, xi, a, ai], last| (minus([x, xi], times([a, ai], last)), [x, xi])
}

complex! {
    /// One complex zero, reversed in time: `y[n] = x[n-1] - a conj(x[n])`.
    ReversedComplexZero as "czero_rev~" by Zero => |[x, xi, a, ai], last| (minus(last, times([a, ai], [x, xi * -1.0])), [x, xi])
}
