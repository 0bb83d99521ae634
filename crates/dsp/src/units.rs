//! Conversions of pitch and level. The constants and limits are Pd's, whose last digits are audible.
//!
//! On vectors, `mtof`, `dbtorms` and `dbtopow` sum a series in f64, since an error in the last bit
//! of a pitch becomes an audible drift in phase.

use crate::fast_math::wide_exp;
use crate::vector::*;
use std::f64::consts::LN_10;

const LOWEST_HZ: f64 = 8.175_798_915_64;
const SEMITONE: f64 = 0.057_762_265;
/// No limit applies to a pitch or level up to this size, and each gives a normal number.
const ORDINARY: f32 = 400.0;

/// A MIDI pitch as a frequency in Hz.
#[inline]
pub fn mtof(pitch: f32) -> f32 {
    if pitch <= -1500.0 {
        return 0.0;
    }
    (LOWEST_HZ * (SEMITONE * at_most(pitch, 1499.0)).exp()) as f32
}

/// [`mtof`] on each lane, if all are ordinary.
#[inline(always)]
pub fn all_mtof<S: Simd>(pitches: Floats<S>) -> Option<Floats<S>> {
    pitches.abs().simd_le(ORDINARY).all_true().then_some(())?;
    Some(wide_exp(pitches, [SEMITONE, LOWEST_HZ.ln()]))
}

/// [`dbtorms`] on each lane, or with `POWER` [`dbtopow`], if all are ordinary.
#[inline(always)]
pub fn all_from_decibels<S: Simd, const POWER: bool>(decibels: Floats<S>) -> Option<Floats<S>> {
    decibels.simd_le(ORDINARY).all_true().then_some(())?;
    let (rate, zero) = (LN_10 * if POWER { 0.1 } else { 0.05 }, splat(decibels.simd, 0.0));
    Some(decibels.simd_gt(zero).select(wide_exp(decibels.max(zero), [rate, -100.0 * rate]), zero))
}

/// A frequency in Hz as a MIDI pitch.
#[inline]
pub fn ftom(hz: f32) -> f32 {
    if hz > 0.0 {
        (17.312_340_504_6 * (0.122_312_205_85 * f64::from(hz)).ln()) as f32
    } else {
        -1500.0
    }
}

/// Decibels as an amplitude: 100 dB is 1, and 0 dB is silence.
#[inline]
pub fn dbtorms(decibels: f32) -> f32 {
    from_decibels(decibels, 0.05, 485.0)
}

#[inline]
pub fn dbtopow(decibels: f32) -> f32 {
    from_decibels(decibels, 0.1, 870.0)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn vectors_give_the_very_same_bits() {
        for level in [Level::new(), Level::baseline()] {
            for value in (-4000..=4000).map(|tenths| tenths as f32 / 10.0) {
                let got = dispatch!(level, simd => {
                    let all = splat(simd, value);
                    [all_mtof(all), all_from_decibels::<_, false>(all), all_from_decibels::<_, true>(all)]
                        .map(|results| results.unwrap()[9])
                });
                assert_eq!(got, [mtof(value), dbtorms(value), dbtopow(value)], "{value}");
            }
        }
    }
}
