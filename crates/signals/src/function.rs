//! Signal functions that are right to the last bit, most of them computed sample by sample: a pitch
//! that is off by one part in ten million drifts audibly in phase from Pd's within seconds.

use crate::arithmetic::{function, operator};
use crate::prelude::*;
use santoor_dsp::{Samples, units};
use santoor_exec::pool::Ports;

fn apply<const N: usize>(ports: &mut Ports, function: impl Fn([f32; N]) -> f32) {
    let inputs: [_; N] = std::array::from_fn(|index| ports.input(index));
    if inputs.iter().all(|input| input.constant().is_some()) {
        ports.output(0).set_constant(function(inputs.map(|input| input.samples()[0])));
    } else {
        let inputs = inputs.map(|input| input.samples());
        for (frame, out) in ports.output(0).samples().iter_mut().enumerate() {
            *out = function(inputs.map(|input| input[frame]));
        }
    }
}

/// `None` if the block is left to be done sample by sample.
#[inline(always)]
fn by_vector<S: Simd>(
    simd: S,
    lane: &mut Lane,
    function: impl Fn(Floats<S>) -> Option<Floats<S>>,
) -> Option<()> {
    let Samples::Varying(input) = lane.input(0).read() else { return None };
    for (out, input) in lane.output(0).chunks().iter_mut().zip(input) {
        function(load(simd, input))?.store_array(out);
    }
    Some(())
}

/// A function with a vector form gets a SIMD kernel, and any other a plain one.
macro_rules! class_of_function {
    ($(#[doc = $doc:expr])+ $form:ident $type:ident as $name:literal => $function:expr) => {
        $form! { $(#[doc = $doc])+ $type as $name by PlainKernel }

        impl PlainKernel for $type {
            const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;
            const SERVES_ALL_CHANNELS: bool = true;
            const RUN_AHEAD: RunAhead = RunAhead::Always;

            fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
                apply(&mut buffers.ports, $function);
            }
        }
    };
    ($(#[doc = $doc:expr])+ $form:ident $type:ident as $name:literal => $function:expr, $on_vectors:expr) => {
        $form! { $(#[doc = $doc])+ $type as $name by Kernel }

        impl Kernel for $type {
            const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;
            const SERVES_ALL_CHANNELS: bool = true;
            const RUN_AHEAD: RunAhead = RunAhead::Always;

            #[inline(always)]
            fn run<S: Simd>(simd: S, batch: Batch) {
                // One copy serves every instruction set.
                #[inline(never)]
                fn by_sample(ports: &mut Ports) {
                    apply(ports, $function);
                }
                for mut lane in batch {
                    if by_vector(simd, &mut lane, #[inline(always)] |values| $on_vectors(values)).is_none() {
                        by_sample(&mut lane);
                    }
                }
            }
        }
    };
}

macro_rules! functions {
    ($($(#[doc = $doc:expr])+ $form:ident $type:ident as $name:literal => $function:expr $(, $on_vectors:expr)?;)+) => {
        pub const CLASSES: &[&Class] = &[$($type::CLASS),+];
        $(class_of_function! { $(#[doc = $doc])+ $form $type as $name => $function $(, $on_vectors)? })+
    };
}

functions! {
    /// Raises the left signal to the power of the right. Where that has no real value, it gives zero.
    operator Pow as "pow~" => power;
    /// Gives the logarithm of the left signal, in the base of the right or else naturally. Zero and below give -1000.
    operator Log as "log~" => logarithm;
    /// Raises e to the power of the signal.
    function Exp as "exp~" => |[power]: [f32; 1]| power.exp();
    /// Turns a MIDI pitch into Hz.
    function Mtof as "mtof~" => |[pitch]| units::mtof(pitch), units::all_mtof;
    /// Turns Hz into a MIDI pitch.
    function Ftom as "ftom~" => |[hz]| units::ftom(hz);
    /// Turns decibels into amplitude, where 100 dB is 1.
    function DbToRms as "dbtorms~" => |[decibels]| units::dbtorms(decibels), units::all_from_decibels::<S, false>;
    /// Turns amplitude into decibels, where 1 is 100 dB.
    function RmsToDb as "rmstodb~" => |[amplitude]| units::rmstodb(amplitude);
    /// Turns decibels into power, where 100 dB is 1.
    function DbToPow as "dbtopow~" => |[decibels]| units::dbtopow(decibels), units::all_from_decibels::<S, true>;
    /// Turns power into decibels, where 1 is 100 dB.
    function PowToDb as "powtodb~" => |[power]| units::powtodb(power);
}

fn power([base, exponent]: [f32; 2]) -> f32 {
    let is_undefined = base == 0.0 && exponent < 0.0 || base < 0.0 && exponent.fract() != 0.0;
    if is_undefined { 0.0 } else { base.powf(exponent) }
}

fn logarithm([value, base]: [f32; 2]) -> f32 {
    match (value, base) {
        (..=0.0, _) => -1000.0,
        (_, ..=0.0 | 1.0) => value.ln(),
        _ => value.ln() / base.ln(),
    }
}
