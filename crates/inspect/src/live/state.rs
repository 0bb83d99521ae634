//! What a box of the playing patch showed when it was last read.

use santoor_messages::ParameterRange;
use santoor_patch::atom::Word;
use std::fmt;

#[derive(Clone, Default, PartialEq)]
pub enum BoxValue {
    #[default]
    None,
    Number(f64, ParameterRange),
    /// It changes with each press of a button.
    Press(u64),
    /// RMS and peak, in dB.
    Levels([f32; 2]),
    Words(Vec<Word>),
    /// An array's size, and the least and greatest value in each of its equal parts.
    Points(usize, Vec<(f64, f64)>),
}

#[derive(Clone, Default, PartialEq)]
pub struct BoxState {
    pub(super) value: BoxValue,
    /// The messages that have changed its look, each from its selector on.
    pub(super) appearance: Vec<Vec<Word>>,
}

impl BoxState {
    /// The words after this selector.
    pub(super) fn setting(&self, selector: &str) -> Option<&[Word]> {
        let mut messages = self.appearance.iter().filter_map(|words| words.split_first());
        messages.find(|(first, _)| first.symbol() == Some(selector)).map(|(_, rest)| rest)
    }

    pub(super) fn setting_number(&self, selector: &str, nth: usize) -> Option<f64> {
        self.setting(selector)?.get(nth)?.number()
    }
}

/// Shows a number with the fewest digits that give it back. As in a patch, only a whole one has more than 32 bits.
pub struct Digits(pub f64);

impl fmt::Display for Digits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0.0 => out.write_str("0"),
            value if !(1e-6..1e15).contains(&value.abs()) => write!(out, "{:e}", value as f32),
            value if value.fract() == 0.0 => write!(out, "{value}"),
            value => write!(out, "{}", value as f32),
        }
    }
}
