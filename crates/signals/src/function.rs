//! Signal functions that are right to the last bit: a pitch that is off by one part in ten million
//! drifts audibly in phase from Pd's within seconds.

use crate::arithmetic::{function, operator};
use crate::prelude::*;
use fearless_simd::Level;
use santoor_dsp::Samples;
use santoor_dsp::block_math::{self, Function, MAX_SCALAR_FRAMES, Operator};

pub const CLASSES: &[&Class] = &[
    Pow::CLASS,
    Log::CLASS,
    Exp::CLASS,
    Mtof::CLASS,
    Ftom::CLASS,
    DbToRms::CLASS,
    RmsToDb::CLASS,
    DbToPow::CLASS,
    PowToDb::CLASS,
];

/// One copy serves every class and instruction set.
#[inline(never)]
fn apply(level: Level, function: &Function, batch: Batch) {
    let frames = batch.format.frames;
    for mut lane in batch {
        match (lane.input(0).read(), lane.output(0)) {
            (Samples::Constant(value), out) => out.set_constant((function.of_sample)(value)),
            (input, out) if frames <= MAX_SCALAR_FRAMES => {
                for (frame, out) in out.samples().iter_mut().enumerate() {
                    *out = (function.of_sample)(input.sample(frame));
                }
            }
            (Samples::Varying(input), out) => (function.of_block)(level, input, out.chunks()),
        }
    }
}

#[inline(never)]
fn combine(level: Level, operator: &Operator, frames: usize, lane: &mut Lane) {
    match ([lane.input(0).read(), lane.input(1).read()], lane.output(0)) {
        ([Samples::Constant(left), Samples::Constant(right)], out) => {
            out.set_constant((operator.of_samples)(left, right))
        }
        ([left, right], out) if frames <= MAX_SCALAR_FRAMES => {
            for (frame, out) in out.samples().iter_mut().enumerate() {
                *out = (operator.of_samples)(left.sample(frame), right.sample(frame));
            }
        }
        (inputs, out) => (operator.of_blocks)(level, &inputs, out.chunks()),
    }
}

/// Computes a batch sample by sample.
fn by_sample<T: Object>(batch: Batch, sample: fn(&T, [f32; 3]) -> f32) {
    for (object, _, mut lane) in batch.objects::<T>() {
        let [left, right] = [0, lane.input_count() - 1].map(|index| lane.input(index).read());
        if let [Samples::Constant(left), Samples::Constant(right)] = [left, right] {
            lane.output(0).set_constant(sample(object, [left, right, 0.0]));
            continue;
        }
        for (frame, out) in lane.output(0).samples().iter_mut().enumerate() {
            *out = sample(object, [left.sample(frame), right.sample(frame), 0.0]);
        }
    }
}

macro_rules! kernel {
    ($type:ident, |$this:pat_param, $inputs:pat_param| $sample:expr, |$level:ident, $batch:ident| $body:expr) => {
        kernel!($type, |$this, $inputs| $sample, exactly $sample, |$level, $batch| $body);
    };
    ($type:ident, |$this:pat_param, $inputs:pat_param| $sample:expr, exactly $exact:expr, |$level:ident, $batch:ident| $body:expr) => {
        impl Kernel for $type {
            const RUN_EXACT: Option<fn(Batch)> =
                Some(|batch| by_sample::<Self>(batch, |$this, $inputs| $exact));
            const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;
            const SERVES_ALL_CHANNELS: bool = true;
            const RUN_AHEAD: RunAhead = RunAhead::FAR;
            const SLEEP: Sleep = Sleep::OnceConstant;
            const HAS_SAMPLE: bool = true;

            fn sample(&self, _: &NodeContext, call: &SampleCall) -> f32 {
                let ($this, $inputs) = (self, call.operands);
                $sample
            }

            #[inline(always)]
            fn run<S: Simd>(simd: S, $batch: Batch) {
                let $level = simd.level();
                $body
            }
        }
    };
}

operator! {
    /// Raises the left signal to the power of the right. Where that has no real value, it gives zero.
    Pow as "pow~" by Kernel
}

kernel!(
    Pow,
    |_, [base, power, _]| (block_math::GUARDED_POW.of_samples)(base, power),
    |level, batch| {
        let frames = batch.format.frames;
        for mut lane in batch {
            combine(level, &block_math::GUARDED_POW, frames, &mut lane);
        }
    }
);

operator! {
    /// Gives the logarithm of the left signal, in the base of the right or else naturally. Zero and below give -1000.
    Log as "log~" by Kernel
}

impl Log {
    fn operator(&self) -> &'static Operator {
        match self.0.has_argument {
            true => &block_math::GUARDED_LOG_TO_FIXED_BASE,
            false => &block_math::GUARDED_LOG,
        }
    }
}

kernel!(Log, |log, [value, base, _]| (log.operator().of_samples)(value, base), |level, batch| {
    let frames = batch.format.frames;
    for (log, _, mut lane) in batch.objects::<Self>() {
        combine(level, log.operator(), frames, &mut lane);
    }
});

macro_rules! functions {
    ($($(#[doc = $doc:expr])+ $type:ident as $name:literal => $function:ident;)+) => {$(
        function! { $(#[doc = $doc])+ $type as $name by Kernel }
        kernel!(
            $type,
            |_, [value, ..]| (block_math::$function.of_sample)(value),
            |level, batch| apply(level, &block_math::$function, batch)
        );
    )+};
}

function! {
    /// Raises e to the power of the signal.
    Exp as "exp~" by Kernel
}

kernel!(
    Exp,
    |_, [value, ..]| (block_math::EXP.of_sample)(value),
    exactly value.exp(),
    |level, batch| apply(level, &block_math::EXP, batch)
);

functions! {
    /// Turns a MIDI pitch into Hz.
    Mtof as "mtof~" => MTOF;
    /// Turns Hz into a MIDI pitch.
    Ftom as "ftom~" => FTOM;
    /// Turns decibels into amplitude, where 100 dB is 1.
    DbToRms as "dbtorms~" => DBTORMS;
    /// Turns amplitude into decibels, where 1 is 100 dB.
    RmsToDb as "rmstodb~" => RMSTODB;
    /// Turns decibels into power, where 100 dB is 1.
    DbToPow as "dbtopow~" => DBTOPOW;
    /// Turns power into decibels, where 1 is 100 dB.
    PowToDb as "powtodb~" => POWTODB;
}
