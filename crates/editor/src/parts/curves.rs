//! How traces and spectra are spelled for a page.

use super::digits::digits;
use crate::parts::scope::{Trace, range_of};
use serde_json::{Value as Json, json};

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
