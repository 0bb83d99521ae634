//! What follows the bank in a `start` message, and the ranges that `set` shares with it.

use santoor_runtime::prelude::*;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct StartFlags {
    pub note: Option<f32>,
    pub gain: f32,
    pub pan: f32,
    pub pitch: f32,
    pub offset_ms: f32,
}

/// Beyond ten octaves, a pitch was probably meant in cents.
pub const PITCHES: RangeInclusive<f32> = -120.0..=120.0;
pub const GAINS: RangeInclusive<f32> = -1e6..=1e6;
pub const PANS: RangeInclusive<f32> = -1.0..=1.0;

/// Reports a value that is out of its range.
pub fn is_within(cx: &NodeContext, name: &str, value: f32, range: RangeInclusive<f32>) -> bool {
    if !range.contains(&value) {
        cx.error(format_args!("{name} must be from {} to {}", range.start(), range.end()));
    }
    range.contains(&value)
}

impl StartFlags {
    /// Reports the first word that is wrong. A sound that `is_placed` has no note and no pan.
    pub fn of(cx: &NodeContext, words: &[Atom], is_placed: bool) -> Option<Self> {
        let mut flags = Self { note: None, gain: 1.0, pan: 0.0, pitch: 0.0, offset_ms: 0.0 };
        for pair in words.chunks(2) {
            let is = |flag: &str| pair[0] == Symbol::of(flag).into();
            let (name, field, range) = match () {
                () if is("-note") && !is_placed => ("-note", flags.note.insert(0.0), -1e9..=1e9),
                () if is("-pan") && !is_placed => ("-pan", &mut flags.pan, PANS),
                () if is("-gain") => ("-gain", &mut flags.gain, GAINS),
                () if is("-pitch") => ("-pitch", &mut flags.pitch, PITCHES),
                () if is("-offset") => ("-offset", &mut flags.offset_ms, 0.0..=1e9),
                () => {
                    let further = if is_placed { "" } else { "-note, -pan, " };
                    cx.error(format_args!(
                        "`{}` is no flag of `start`; it takes {further}-gain, -pitch and -offset",
                        cx.show(&pair[..1])
                    ));
                    return None;
                }
            };
            let Some(value) = pair.get(1).and_then(|value| value.float()) else {
                cx.error(format_args!("write a finite number after `{name}`"));
                return None;
            };
            *field = is_within(cx, name, value, range).then_some(value)?;
        }
        Some(flags)
    }
}
