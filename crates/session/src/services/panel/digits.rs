//! Numbers as a page shows them.

use santoor_patch::atom::number::MAX_WHOLE;

/// The fewest digits that tell a number from all others. One that fits an f32 is taken for one.
pub fn exact(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < MAX_WHOLE {
        format!("{value}")
    } else if f64::from(value as f32) == value {
        format!("{:?}", value as f32)
    } else {
        format!("{value:?}")
    }
}

/// A glide or a MIDI controller leaves seventeen digits, of which objects use those of an f32.
pub fn of_parameter(value: f64) -> String {
    const MAX_TYPED_LETTERS: usize = 15;
    let text = exact(value);
    let is_computed = value.fract() != 0.0 && text.len() > MAX_TYPED_LETTERS;
    if is_computed { exact((value as f32).into()) } else { text }
}

#[test]
fn no_digit_is_lost_and_none_is_made_up() {
    let values = [12345.67_f32.into(), 1_234_567.891, 4_294_967_297.0, 1e-30_f32.into(), f64::NAN];
    for show in [exact, of_parameter] {
        assert_eq!(values.map(show), ["12345.67", "1234567.891", "4294967297", "1e-30", "NaN"]);
    }
    assert_eq!([exact, of_parameter].map(|it| it(0.1 + 0.2)), ["0.30000000000000004", "0.3"]);
}
