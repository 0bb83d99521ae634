//! Powers and logarithms of two signals. One of the two is nearly always constant, which saves work.

use super::forms::{Operator, fill};
use crate::doubles::Doubles;
use crate::precise_math::{self, clip};
use crate::vector::*;
use crate::{Chunk, Samples};
use fearless_simd::Level;
use std::f64::consts::LN_2;

/// Any power of two beyond this is zero or infinite in f32.
const MAX_OCTAVES: f64 = 300.0;
const MAX_WHOLE_EXPONENT: f32 = 64.0;
/// Pd asks whether an exponent is whole by converting it to 32 bits.
const WHOLE_EXPONENTS: std::ops::Range<f32> = i32::MIN as f32..-(i32::MIN as f32);
const LOG_OF_SILENCE: f32 = -1000.0;

/// C's `pow`.
pub static POW: Operator = Operator { of_samples: pow, of_blocks: pow_of_blocks };

/// `[pow~]`, which gives 0 where a power has no real value.
pub static GUARDED_POW: Operator = Operator {
    of_samples: |base, exponent| {
        if is_undefined(base, exponent) { 0.0 } else { pow(base, exponent) }
    },
    of_blocks: guarded_pow_of_blocks,
};

/// `[log~]` with a signal for its base.
pub static GUARDED_LOG: Operator = Operator {
    of_samples: |value, base| guarded_log(value, factor_for(base)),
    of_blocks: |level, &[values, bases], out| match bases {
        Samples::Constant(base) => scaled_logs(level, values, factor_for(base), out),
        Samples::Varying(_) => logs_to_varying_base(level, [values, bases], out),
    },
};

/// `[log~]` with an argument, for which Pd rounds the factor to f32.
pub static GUARDED_LOG_TO_FIXED_BASE: Operator = Operator {
    of_samples: |value, base| guarded_log(value, f64::from(factor_for(base) as f32)),
    of_blocks: |level, &[values, bases], out| {
        scaled_logs(level, values, f64::from(factor_for(bases.sample(0)) as f32), out)
    },
};

fn pow(base: f32, exponent: f32) -> f32 {
    f64::from(base).powf(exponent.into()) as f32
}

fn is_whole(exponent: f32) -> bool {
    WHOLE_EXPONENTS.contains(&exponent) && exponent as i32 as f32 == exponent
}

fn is_undefined(base: f32, exponent: f32) -> bool {
    base == 0.0 && exponent < 0.0 || base < 0.0 && !is_whole(exponent)
}

fn pow_of_blocks(level: Level, operands: &[Samples; 2], out: &mut [Chunk]) {
    if !fractional_pow(level, operands, [f32::INFINITY, f32::NAN], out) {
        other_pow(level, operands, out);
    }
}

/// The most common form: finite bases, to a constant that is not whole. False if that is not the case.
/// `undefined` has the results for 0 to a negative power, and for a negative base.
#[inline(always)]
fn fractional_pow(
    level: Level,
    operands: &[Samples; 2],
    undefined: [f32; 2],
    out: &mut [Chunk],
) -> bool {
    let &[Samples::Varying(bases), Samples::Constant(exponent)] = operands else { return false };
    // Every greater float is whole.
    let has_fraction = exponent.abs() < 1.0 / f32::EPSILON && !is_whole(exponent);
    if !has_fraction {
        return false;
    }
    let of_zero = if exponent > 0.0 { 0.0 } else { undefined[0] };
    pow_in_two_passes(level, bases, [exponent, of_zero, undefined[1]], out)
}

/// In a single pass, each vector's chain of steps would be too long for the processor to overlap with the next.
#[inline(never)]
fn pow_in_two_passes(
    level: Level,
    bases: &[Chunk],
    [exponent, of_zero, of_negative]: [f32; 3],
    out: &mut [Chunk],
) -> bool {
    crate::dispatch!(level, simd => {
        let mut octaves = [Doubles::splat(simd, 0.0); GROUP];
        for (bases, out) in bases.chunks(GROUP).zip(out.chunks_mut(GROUP)) {
            for (octaves, bases) in octaves.iter_mut().zip(bases) {
                let bases = load(simd, bases);
                if !bases.is_finite().all_true() {
                    return false;
                }
                *octaves = (Doubles::of(bases).log2() * f64::from(exponent)).within(MAX_OCTAVES);
            }
            for ((out, octaves), bases) in out.iter_mut().zip(&octaves).zip(bases) {
                let (bases, mut powers) = (load(simd, bases), octaves.exp2().narrow());
                if bases.simd_le(0.0).any_true() {
                    let others = bases.simd_eq(0.0).select(splat(simd, of_zero), splat(simd, of_negative));
                    powers = bases.simd_le(0.0).select(others, powers);
                }
                powers.store_array(out);
            }
        }
        true
    })
}

fn other_pow(level: Level, &[bases, exponents]: &[Samples; 2], out: &mut [Chunk]) {
    match (bases, exponents) {
        (_, Samples::Constant(2.0)) => fill!(level, out, bases => bases * bases),
        (_, Samples::Constant(exponent @ 1.0..=MAX_WHOLE_EXPONENT)) if is_whole(exponent) => {
            fill!(level, out, bases => precise_math::whole_pow(bases, exponent as u32))
        }
        (Samples::Constant(base @ f32::MIN_POSITIVE..=f32::MAX), _) if base != 1.0 => {
            let octaves = f64::from(base).log2();
            let limit = (MAX_OCTAVES / octaves.abs()) as f32;
            fill!(level, out, exponents => {
                (Doubles::of(clip(exponents, -limit, limit)) * octaves).exp2().narrow()
            })
        }
        _ => fill!(level, out, bases, exponents => precise_math::pow(bases, exponents)),
    }
}

fn guarded_pow_of_blocks(level: Level, operands: &[Samples; 2], out: &mut [Chunk]) {
    if fractional_pow(level, operands, [0.0; 2], out) {
        return;
    }
    other_pow(level, operands, out);
    let &[bases, exponents] = operands;
    match (bases, exponents) {
        (Samples::Constant(base), _) if base > 0.0 => return,
        (_, Samples::Constant(exponent @ 0.0..)) if is_whole(exponent) => return,
        _ => {}
    }
    crate::dispatch!(level, simd => for (chunk, out) in out.iter_mut().enumerate() {
        let bases = bases.vector(simd, chunk);
        if bases.simd_le(0.0).any_true() {
            let exponents = exponents.vector(simd, chunk);
            let is_whole = exponents.trunc().simd_eq(exponents)
                & exponents.simd_ge(WHOLE_EXPONENTS.start)
                & exponents.simd_lt(WHOLE_EXPONENTS.end);
            let is_undefined =
                bases.simd_eq(0.0) & exponents.simd_lt(0.0) | bases.simd_lt(0.0) & !is_whole;
            is_undefined.select(splat(simd, 0.0), load(simd, out)).store_array(out);
        }
    })
}

/// What turns a natural logarithm into one to this base. A base that has none counts as e.
fn factor_for(base: f32) -> f64 {
    if base <= 0.0 || base == 1.0 { 1.0 } else { f64::from(base).ln().recip() }
}

fn guarded_log(value: f32, factor: f64) -> f32 {
    if value <= 0.0 { LOG_OF_SILENCE } else { (f64::from(value).ln() * factor) as f32 }
}

fn scaled_logs(level: Level, values: Samples, factor: f64, out: &mut [Chunk]) {
    fill!(level, out, values => {
        let logarithms = (Doubles::of(values).log2() * (LN_2 * factor)).narrow();
        let logarithms = values.is_finite().select(logarithms, values * factor as f32);
        values.simd_le(0.0).select(splat(values.simd, LOG_OF_SILENCE), logarithms)
    })
}

fn logs_to_varying_base(level: Level, [values, bases]: [Samples; 2], out: &mut [Chunk]) {
    fill!(level, out, values, bases => {
        let octaves = Doubles::of(values).log2();
        let to_base = (octaves / Doubles::of(bases).log2()).narrow();
        let is_natural = bases.simd_le(0.0) | bases.simd_eq(1.0);
        let logarithms = is_natural.select((octaves * LN_2).narrow(), to_base);
        if (values.is_finite() & bases.is_finite()).all_true() {
            values.simd_le(0.0).select(splat(values.simd, LOG_OF_SILENCE), logarithms)
        } else {
            Floats::from_fn(values.simd, |lane| (GUARDED_LOG.of_samples)(values[lane], bases[lane]))
        }
    })
}
