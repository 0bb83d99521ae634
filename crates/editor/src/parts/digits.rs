//! Numbers and words as a page shows them.

use santoor_inspect::digits::Digits;
use santoor_patch::atom::value::Value;
use santoor_patch::atom::{Escaped, number};

pub fn digits(value: f64) -> String {
    Digits(value).to_string()
}

/// A glide or a MIDI controller leaves seventeen digits, of which objects use those of an f32.
pub fn parameter_digits(value: f64) -> String {
    const MAX_TYPED_LETTERS: usize = 15;
    let text = digits(value);
    let is_computed = value.fract() != 0.0 && text.len() > MAX_TYPED_LETTERS;
    if is_computed { digits((value as f32).into()) } else { text }
}

/// A backslash marks a string that would be taken for something else.
pub fn word(value: &Value) -> String {
    let is_ambiguous = |text: &str| {
        number::parse(text).is_some() || ["\"\"", "NaN", "inf", "-inf"].contains(&text)
    };
    match value {
        Value::Number(value) => digits(*value),
        Value::Symbol(text) if text.is_empty() => "\"\"".into(),
        Value::Symbol(text) if is_ambiguous(text) => format!("\\{text}"),
        other => Escaped(&other.to_string()).to_string(),
    }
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
