//! What a box of the playing patch showed when it was last read.

use crate::digits::Digits;
use santoor_messages::ParameterRange;
use santoor_patch::atom::{Word, number};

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

/// As a box would hold it if it were typed, and with no sign on 0.
pub fn digits(value: f64) -> Digits {
    Digits(number::as_loaded(value) + 0.0)
}
