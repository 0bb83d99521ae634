//! Gathers a stream of MIDI bytes into events.

use super::events::{Event, MAX_EVENT_BYTES};
use santoor_files::midi::codec::{Parsed, Parser};
use santoor_runtime::prelude::*;

const SYSEX_END: u8 = 0xF7;

#[derive(Clone, Copy)]
pub struct Recorder {
    parser: Parser,
    /// When the last event came, or the recording began.
    last: Time,
    /// Whether the last event is a part of a system-exclusive message that may go on.
    is_open: bool,
}

state_fields!(Recorder { last, is_open });

impl Recorder {
    pub fn new(now: Time) -> Self {
        Self { parser: Parser::default(), last: now, is_open: false }
    }

    /// A message gets its status byte, and the time of its last byte.
    pub fn push(&mut self, events: &mut Vec<Event>, now: Time, byte: u8) {
        let wait_ms = now.ms_since(self.last);
        let parsed = self.parser.push(byte);
        let open = events
            .last_mut()
            .filter(|last| self.is_open && wait_ms == 0.0 && last.bytes().len() < MAX_EVENT_BYTES);
        match (parsed, open) {
            (Parsed::Channel(message), _) => events.push(Event::new(wait_ms, &message.to_bytes())),
            (Parsed::RealTime, _) | (Parsed::SysEx, None) => {
                events.push(Event::new(wait_ms, &[byte]))
            }
            (Parsed::SysEx, Some(last)) => last.push(byte),
            _ => return,
        }
        (self.last, self.is_open) = (now, parsed == Parsed::SysEx && byte != SYSEX_END);
    }
}
