//! Numbers as a page shows them.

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

/// A glide or a MIDI controller leaves seventeen digits, of which objects use those of an f32.
pub fn parameter_digits(value: f64) -> String {
    const MAX_TYPED_LETTERS: usize = 15;
    let text = digits(value);
    let is_computed = value.fract() != 0.0 && text.len() > MAX_TYPED_LETTERS;
    if is_computed { digits((value as f32).into()) } else { text }
}

#[test]
fn no_digit_is_lost_and_none_is_made_up() {
    let values = [12345.67_f32.into(), 1_234_567.891, 4_294_967_297.0, 1e-30_f32.into(), f64::NAN];
    for show in [digits, parameter_digits] {
        assert_eq!(values.map(show), ["12345.67", "1234567.891", "4294967297", "1e-30", "NaN"]);
    }
    assert_eq!([digits, parameter_digits].map(|it| it(0.1 + 0.2)), ["0.30000000000000004", "0.3"]);
}

#[test]
fn a_number_has_all_its_digits_and_no_more() {
    let numbers =
        [1234.5677_f32.into(), 0.1_f32.into(), 0.1, 4_294_967_296.0, 1e-9_f32.into(), 440.0];
    assert_eq!(numbers.map(digits), ["1234.5677", "0.1", "0.1", "4294967296", "1e-9", "440"]);
}
