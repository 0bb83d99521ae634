//! What `[stream~]` and `[music~]` share in taking and sending messages.

use santoor_runtime::prelude::*;

/// A day.
pub const MAX_MS: f64 = 86_400_000.0;
pub const MAX_GAIN: f32 = 1000.0;

/// Reports a time that is out of range.
pub fn checked_ms(cx: &NodeContext, ms: f64) -> Option<f64> {
    let checked = (0.0..=MAX_MS).contains(&ms).then_some(ms);
    if checked.is_none() {
        cx.error(format_args!("a time must be from 0 to {MAX_MS} ms"));
    }
    checked
}

/// Reports a gain that is out of range.
pub fn checked_gain(cx: &NodeContext, gain: f32) -> Option<f32> {
    let checked = (gain.abs() <= MAX_GAIN).then_some(gain);
    if checked.is_none() {
        cx.error(format_args!("a gain is a factor, and must be within {MAX_GAIN} of 0"));
    }
    checked
}

/// A word from a file is a number if a patch would take it for one.
pub fn number_in(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite() && !word.starts_with('+'))
}

pub fn report(cx: &mut MessageContext, outlet: usize, selector: &str, atoms: &[Atom]) {
    cx.send(outlet, Message::Other(cx.intern(selector), atoms));
}
