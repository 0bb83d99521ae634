//! Conversions of pitch and level. The constants and limits are Pd's, whose last digits are audible.
//!
//! Those in [`lanes`] are computed in f64 too, since an error in the last bit of a pitch becomes an
//! audible drift in phase.

use std::f64::consts::LN_10;

const LOWEST_HZ: f64 = 8.175_798_915_64;
const SEMITONE: f64 = 0.057_762_265;
/// Their reciprocals, as Pd rounds them.
const PER_LOWEST_HZ: f64 = 0.122_312_205_85;
const PER_SEMITONE: f64 = 17.312_340_504_6;
const SILENT_PITCH: f32 = -1500.0;
const MAX_PITCH: f32 = 1499.0;
const MAX_RMS_DB: f32 = 485.0;
const MAX_POWER_DB: f32 = 870.0;

/// A MIDI pitch as a frequency in Hz.
#[inline]
pub fn mtof(pitch: f32) -> f32 {
    if pitch <= SILENT_PITCH {
        return 0.0;
    }
    (LOWEST_HZ * (SEMITONE * at_most(pitch, MAX_PITCH)).exp()) as f32
}

/// A frequency in Hz as a MIDI pitch.
#[inline]
pub fn ftom(hz: f32) -> f32 {
    if hz > 0.0 {
        (PER_SEMITONE * (PER_LOWEST_HZ * f64::from(hz)).ln()) as f32
    } else {
        SILENT_PITCH
    }
}

/// Decibels as an amplitude: 100 dB is 1, and 0 dB is silence.
#[inline]
pub fn dbtorms(decibels: f32) -> f32 {
    from_decibels(decibels, 0.05, MAX_RMS_DB)
}

#[inline]
pub fn dbtopow(decibels: f32) -> f32 {
    from_decibels(decibels, 0.1, MAX_POWER_DB)
}

#[inline]
pub fn rmstodb(amplitude: f32) -> f32 {
    to_decibels(amplitude, 20.0)
}

#[inline]
pub fn powtodb(power: f32) -> f32 {
    to_decibels(power, 10.0)
}

#[inline]
fn from_decibels(decibels: f32, decades_per_decibel: f64, limit: f32) -> f32 {
    if decibels <= 0.0 {
        return 0.0;
    }
    (LN_10 * decades_per_decibel * (at_most(decibels, limit) - 100.0)).exp() as f32
}

#[inline]
fn to_decibels(level: f32, decibels_per_decade: f64) -> f32 {
    let decibels = (100.0 + decibels_per_decade / LN_10 * f64::from(level).ln()) as f32;
    if level <= 0.0 || decibels < 0.0 { 0.0 } else { decibels }
}

/// Unlike `min`, lets NaN through.
#[inline]
fn at_most(value: f32, limit: f32) -> f64 {
    f64::from(if value > limit { limit } else { value })
}

/// The same conversions on sixteen lanes.
pub mod lanes {
    use super::*;
    use crate::doubles::Doubles;
    use crate::precise_math::clip;
    use crate::vector::*;
    use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

    #[inline(always)]
    pub fn mtof<S: Simd>(pitches: Floats<S>) -> Floats<S> {
        let limited = Doubles::of(clip(pitches, SILENT_PITCH, MAX_PITCH));
        let hz = ((limited * (SEMITONE * LOG2_E)).exp2() * LOWEST_HZ).narrow();
        pitches.simd_le(SILENT_PITCH).select(splat(pitches.simd, 0.0), hz)
    }

    #[inline(always)]
    pub fn ftom<S: Simd>(hz: Floats<S>) -> Floats<S> {
        let pitches = ((Doubles::of(hz) * PER_LOWEST_HZ).log2() * (PER_SEMITONE * LN_2)).narrow();
        let pitches = hz.simd_le(f32::MAX).select(pitches, hz);
        hz.simd_gt(0.0).select(pitches, splat(hz.simd, SILENT_PITCH))
    }

    #[inline(always)]
    pub fn dbtorms<S: Simd>(decibels: Floats<S>) -> Floats<S> {
        from_decibels(decibels, 0.05, MAX_RMS_DB)
    }

    #[inline(always)]
    pub fn dbtopow<S: Simd>(decibels: Floats<S>) -> Floats<S> {
        from_decibels(decibels, 0.1, MAX_POWER_DB)
    }

    #[inline(always)]
    pub fn rmstodb<S: Simd>(amplitudes: Floats<S>) -> Floats<S> {
        to_decibels(amplitudes, 20.0)
    }

    #[inline(always)]
    pub fn powtodb<S: Simd>(powers: Floats<S>) -> Floats<S> {
        to_decibels(powers, 10.0)
    }

    #[inline(always)]
    fn from_decibels<S: Simd>(decibels: Floats<S>, decades: f64, limit: f32) -> Floats<S> {
        let octaves = LOG2_10 * decades;
        let levels = Doubles::of(clip(decibels, 0.0, limit)).mul_add(octaves, -100.0 * octaves);
        decibels.simd_le(0.0).select(splat(decibels.simd, 0.0), levels.exp2().narrow())
    }

    #[inline(always)]
    fn to_decibels<S: Simd>(levels: Floats<S>, per_decade: f64) -> Floats<S> {
        let decibels = Doubles::of(levels).log2().mul_add(per_decade * LOG10_2, 100.0).narrow();
        let decibels = levels.simd_le(f32::MAX).select(decibels, levels);
        (levels.simd_le(0.0) | decibels.simd_lt(0.0)).select(splat(levels.simd, 0.0), decibels)
    }
}
