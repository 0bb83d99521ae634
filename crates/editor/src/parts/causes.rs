//! Puts each diagnostic beside the part of a page that has caused it.
//!
//! The engine reports a message from outside, and then all that follows from it.

use crate::page::{Mailbox, Mailboxes, Place};
use santoor_patch::atom::value::{self, Value};
use santoor_platform::clock::Instant;
use santoor_runtime::report::host_protocol::{
    HOST_PREFIX, LEARN, LINE_TIME, MIDI_OUT, PRESET_RECALL, UNLEARN,
};
use santoor_runtime::report::{Event, Report};
use std::time::Duration;

/// The engine drops what it has no room for, so not every message is reported.
const MAX_WAIT: Duration = Duration::from_secs(30);
const MAX_AWAITED: usize = 256;

struct Awaited {
    /// As bytes, so that NaN equals itself.
    message: Box<[u8]>,
    page: Mailbox,
    since: Instant,
}

enum Cause {
    SendField(Mailbox),
    /// It is shown on every page.
    Shared(Place),
}

/// The messages of send fields that the engine has yet to report.
#[derive(Default)]
pub struct Causes(Vec<Awaited>);

impl Causes {
    pub fn await_message(&mut self, page: &Mailbox, receiver: &str, words: &[Value]) {
        if self.0.len() < MAX_AWAITED {
            let (message, page) = (value::encode(receiver, words), page.clone());
            self.0.push(Awaited { message, page, since: Instant::now() });
        }
    }

    fn of(&mut self, Event { receiver, message, .. }: &Event) -> Option<Cause> {
        if !self.0.is_empty() {
            let bytes = value::encode(receiver, message);
            if let Some(index) = self.0.iter().position(|it| it.message == bytes) {
                return Some(Cause::SendField(self.0.remove(index).page));
            }
        }
        Some(Cause::Shared(match &**receiver {
            PRESET_RECALL => Place::Presets,
            LEARN | UNLEARN => Place::Parameter(message.first()?.to_string()),
            _ => return None,
        }))
    }

    pub fn show_problems(&mut self, transcript: &[Report], pages: &Mailboxes) {
        let is_request = |name: &str| name.starts_with(HOST_PREFIX) && name != MIDI_OUT;
        let (mut cause, mut frame) = (None, 0);
        for report in transcript {
            match report {
                Report::Received(event) if event.receiver == LINE_TIME => {
                    cause = cause.filter(|_| event.frame == frame)
                }
                Report::Received(event) => (cause, frame) = (self.of(event), event.frame),
                Report::Sent(event) if is_request(&event.receiver) => {
                    if let Some(own) = self.of(event) {
                        (cause, frame) = (Some(own), event.frame);
                    }
                }
                Report::Problem(problem) => match &cause {
                    Some(Cause::SendField(page)) => page.show_problem(&Place::SendField, problem),
                    Some(Cause::Shared(place)) => pages.show_problem(place, problem),
                    None => {}
                },
                _ => {}
            }
        }
        self.0.retain(|awaited| awaited.since.elapsed() < MAX_WAIT);
    }
}
