//! What follows the bank in a `start` message.

use santoor_runtime::prelude::*;

#[derive(Clone, Copy)]
pub struct StartFlags {
    pub note: Option<f32>,
    pub gain: f32,
    pub pan: f32,
    pub pitch: f32,
    pub offset_ms: f32,
}

impl StartFlags {
    /// Reports the first word that is wrong.
    pub fn of(cx: &NodeContext, words: &[Atom]) -> Option<Self> {
        let mut flags = Self { note: None, gain: 1.0, pan: 0.0, pitch: 0.0, offset_ms: 0.0 };
        for pair in words.chunks(2) {
            let is = |flag: &str| pair[0] == Symbol::of(flag).into();
            let (field, least) = match () {
                () if is("-note") => (flags.note.insert(0.0), -1e9),
                () if is("-gain") => (&mut flags.gain, -1e9),
                () if is("-pan") => (&mut flags.pan, -1e9),
                () if is("-pitch") => (&mut flags.pitch, -1e9),
                () if is("-offset") => (&mut flags.offset_ms, 0.0),
                () => {
                    cx.error(format_args!(
                        "`{}` is no flag of `start`; it takes -note, -gain, -pan, -pitch and -offset",
                        cx.show(&pair[..1])
                    ));
                    return None;
                }
            };
            let value = pair.get(1).and_then(|value| value.float());
            let Some(value) = value.filter(|value| (least..1e9).contains(value)) else {
                let kind = if least == 0.0 { "a time of 0 ms or more" } else { "a finite number" };
                cx.error(format_args!("write {kind} after `{}`", cx.show(&pair[..1])));
                return None;
            };
            *field = value;
        }
        Some(flags)
    }
}
