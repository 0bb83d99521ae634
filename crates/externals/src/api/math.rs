//! Conversions of pitch and level, and Pd's quick roots.

use santoor_dsp::units;
use std::ffi::c_int;

macro_rules! conversions {
    ($($name:ident)*) => {$(
        pub extern "C" fn $name(value: f32) -> f32 {
            units::$name(value)
        }
    )*};
}

conversions!(mtof ftom dbtorms rmstodb dbtopow powtodb);

pub extern "C" fn ilog2(value: c_int) -> c_int {
    value.checked_ilog2().unwrap_or(0) as c_int
}

/// Pd looks up the exponent and the first ten bits of the fraction, and multiplies what it finds.
pub extern "C" fn q8_rsqrt(value: f32) -> f32 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const KEPT_BITS: u32 = 0x3ff << (FRACTION_BITS - 10);
    let inverse_root = |bits| f64::from(f32::from_bits(bits)).sqrt().recip() as f32;
    let exponent = (value.abs().to_bits() >> FRACTION_BITS).clamp(1, 254) << FRACTION_BITS;
    let fraction = 1_f32.to_bits() | value.to_bits() & KEPT_BITS;
    if value < 0.0 { 0.0 } else { inverse_root(exponent) * inverse_root(fraction) }
}

pub extern "C" fn q8_sqrt(value: f32) -> f32 {
    if value < 0.0 { 0.0 } else { value * q8_rsqrt(value) }
}

#[test]
fn the_quick_roots_have_pds_errors() {
    let values = [-1.0, 0.0, 2.0, 3.3, 1000.7];
    assert_eq!(
        values.map(|it| q8_rsqrt(it)),
        [0.0, 9.223372e18, 0.70710677, 0.55057967, 0.031614874]
    );
    assert_eq!(
        values.map(|it| q8_sqrt(it)),
        [0.0, 0.0, std::f32::consts::SQRT_2, 1.8169129, 31.637005]
    );
}
