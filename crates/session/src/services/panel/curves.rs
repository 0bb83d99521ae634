//! How traces, spectra and exact numbers are spelled for a page.

use santoor_host::scope::{Trace, range_of};
use serde_json::{Value as Json, json};
use std::fmt::{Display, LowerExp};

/// The fewest digits that give this very number.
pub fn digits(value: f64) -> String {
    fn spelled(value: impl Display + LowerExp, size: f64) -> String {
        if size == 0.0 || (1e-5..1e16).contains(&size) {
            value.to_string()
        } else {
            format!("{value:e}")
        }
    }
    // Boxes compute in 32 bits, but a whole number keeps all its digits.
    if f64::from(value as f32) == value && (value.fract() != 0.0 || value.abs() >= 1e16) {
        spelled(value as f32, value.abs())
    } else {
        spelled(value, value.abs())
    }
}

/// Two hexadecimal digits for each share from 0 to 1. No plot is higher than that resolves.
pub fn hex(shares: impl Iterator<Item = f64>) -> String {
    let byte = |share: f64| (255.0 * share).round() as u8;
    let nibbles = shares.map(byte).flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}

/// The next window of a trace. Its columns are relative to their own range.
pub fn window_of(trace: &mut Trace) -> Json {
    let (ms, width, is_rolling) = (trace.span_ms, trace.width, trace.is_rolling());
    let window = trace.take_window();
    let [low, high] = range_of(window).unwrap_or_default().map(f64::from);
    let share = |value: &f32| (f64::from(*value) - low) / (high - low).max(f64::MIN_POSITIVE);
    json!({
        "low": digits(low),
        "high": digits(high),
        "columns": hex(window.as_flattened().iter().map(share)),
        "width": width,
        "ms": ms,
        "isRolling": is_rolling,
    })
}

#[test]
fn a_number_has_all_its_digits_and_no_more() {
    let numbers =
        [1234.5677_f32.into(), 0.1_f32.into(), 0.1, 4_294_967_296.0, 1e-9_f32.into(), 440.0];
    assert_eq!(numbers.map(digits), ["1234.5677", "0.1", "0.1", "4294967296", "1e-9", "440"]);
}
