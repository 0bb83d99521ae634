//! Conversions of pitch and level. The constants and limits are Pd's, whose last digits are audible.

use std::f64::consts::LN_10;

/// A MIDI pitch as a frequency in Hz.
#[inline]
pub fn mtof(pitch: f32) -> f32 {
    if pitch <= -1500.0 {
        return 0.0;
    }
    (8.175_798_915_64 * (0.057_762_265 * at_most(pitch, 1499.0)).exp()) as f32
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
