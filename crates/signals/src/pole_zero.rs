//! Single poles and zeros, real and complex, from which other filters are built.

use crate::iir::driver::{Filter, filter_kernel};
use crate::iir::scan_form::{ScanForm, Zero};
use crate::iir::section::Memory;
use crate::prelude::*;
use santoor_dsp::iir::{self, RecursiveFilter, SampleMath, scan};

pub const CLASSES: &[&Class] = &[
    RealPole::CLASS,
    RealZero::CLASS,
    ReversedRealZero::CLASS,
    ComplexPole::CLASS,
    ComplexZero::CLASS,
    ReversedComplexZero::CLASS,
];

macro_rules! section {
    ($type:ident, $width:literal, $scan_form:ty, |$inputs:pat_param, $last:ident| $step:expr) => {
        struct $type {
            memory: Memory<$width>,
            scan_form: StateCell<$scan_form>,
        }

        impl $type {
            fn new(cx: &mut BuildContext, coefficient: &[Atom]) -> Self {
                for (part, value) in coefficient.iter().enumerate() {
                    cx.set_default_scalar($width + part, value.float().unwrap_or(0.0));
                }
                Self { memory: Memory::new(), scan_form: StateCell::default() }
            }

            fn set(&self, _: &mut MessageContext, parts: &[Atom]) {
                self.memory.0.set(std::array::from_fn(|part| {
                    parts.get(part).and_then(|atom| atom.float()).unwrap_or(0.0)
                }));
            }
        }

        impl RecursiveFilter<{ 2 * $width }, $width, 0, $width> for $type {
            #[inline(always)]
            fn step<R: SampleMath>(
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
            fn pole<R: SampleMath>(
                inputs: [R; 2 * $width],
                _: &[R; 0],
            ) -> Option<[[R; $width]; 2]> {
                let (drive, pole) = (*inputs.first_chunk()?, *inputs.last_chunk()?);
                <$scan_form as ScanForm<$width, { 2 * $width }>>::IS_POLE.then_some([pole, drive])
            }
        }

        impl Filter<{ 2 * $width }, $width, 0, $width, 0> for $type {
            const ALWAYS_SCANS: bool = !<$scan_form as ScanForm<$width, { 2 * $width }>>::IS_POLE;
            const SCANNED_INPUTS: usize = if Self::ALWAYS_SCANS { 2 * $width } else { $width };

            #[inline(always)]
            fn memory(&self) -> &Memory<$width> {
                &self.memory
            }

            #[inline(always)]
            fn settings(&self, _: &NodeContext, _: f32, []: [f32; 0]) -> [f32; 0] {
                []
            }

            #[inline(always)]
            fn scan<S: Simd>(
                &self,
                simd: S,
                cx: &NodeContext,
                lane: &mut Lane,
                []: [f32; 0],
            ) -> bool {
                let (form, Memory(memory)) = (&mut *self.scan_form.edit(cx), &self.memory);
                let next = ScanForm::filter::<S, Self>(form, simd, lane, memory.get());
                next.map(|next| memory.set(next)).is_some()
            }
        }

        filter_kernel!($type);
    };
}

/// The step gives the output and what to remember.
macro_rules! real {
    ($(#[doc = $doc:expr])+ $type:ident as $name:literal by $scan_form:ty => $($step:tt)+) => {
        section!($type, 1, $scan_form, $($step)+);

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
                hooks { signal: Kernel }
            }
        }
    };
}

macro_rules! complex {
    ($(#[doc = $doc:expr])+ $type:ident as $name:literal by $scan_form:ty => $($step:tt)+) => {
        section!($type, 2, $scan_form, $($step)+);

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
                hooks { signal: Kernel }
            }
        }
    };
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
    ComplexPole as "cpole~" by iir::ComplexPole => |[x, xi, a, ai], last| {
        let next = [x + a * last[0] - ai * last[1], xi + (a * last[1] + ai * last[0])];
        (next, next)
    }
}

complex! {
    /// One complex zero: `y[n] = x[n] - a x[n-1]`.
    ComplexZero as "czero~" by Zero => |[x, xi, a, ai], last| {
        ([x + ai * last[1] - a * last[0], xi - (a * last[1] + ai * last[0])], [x, xi])
    }
}

complex! {
    /// One complex zero, reversed in time: `y[n] = x[n-1] - a conj(x[n])`.
    ReversedComplexZero as "czero_rev~" by Zero => |[x, xi, a, ai], last| {
        ([last[0] - (a * x + ai * xi), last[1] + (a * xi - ai * x)], [x, xi])
    }
}
