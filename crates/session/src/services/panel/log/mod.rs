//! The panel's log. The main thread words and stamps its lines, and each page reads them at its own pace.

mod cursor;
mod history;
mod text;

pub use history::History;
pub use text::read_typed;

use super::model::Model;
use crate::service::{Service, SessionContext};
use history::Kind;
use santoor_host::clock::WallClockAnchor;
use santoor_patch::Severity;
use santoor_runtime::report::host_protocol::{
    GUI, HOST_PREFIX, LEARNED, LINE_TIME, LINK, MIDI_IN, MIDI_OUT, PRESET_RECALL, PRESET_VALUES,
    UNLEARNED,
};
use santoor_runtime::report::{Event, Report};
use std::time::{Instant, SystemTime};

/// What santoor sends to itself. Link's beats come so often that they would hide all else.
const UNLOGGED: [&str; 7] =
    [GUI, LINE_TIME, LINK, PRESET_RECALL, PRESET_VALUES, LEARNED, UNLEARNED];

pub struct Log {
    model: Model,
    anchor: WallClockAnchor,
    /// The host's answers to requests. They are not in the console's transcript.
    replies: Vec<Event>,
}

fn seconds_since_1970() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn kind_of(report: &Report) -> Option<Kind> {
    Some(match report {
        Report::Print(_) => Kind::Print,
        Report::Notice(_) => Kind::Info,
        Report::Problem(problem) if problem.severity == Severity::Error => Kind::Error,
        Report::Problem(_) => Kind::Warning,
        Report::Received(it) | Report::Sent(it) if UNLOGGED.contains(&&*it.receiver) => {
            return None;
        }
        Report::Received(event) if event.receiver == MIDI_IN => Kind::MidiIn,
        Report::Received(_) => Kind::In,
        Report::Sent(event) if event.receiver == MIDI_OUT => Kind::MidiOut,
        Report::Sent(event) if event.receiver.starts_with(HOST_PREFIX) => Kind::Request,
        Report::Sent(_) => Kind::Out,
        _ => return None,
    })
}

impl Log {
    pub fn new(model: Model) -> Self {
        Self { model, anchor: WallClockAnchor::default(), replies: Vec::new() }
    }

    /// In seconds since 1970. A plug-in's host keeps no clock for it.
    fn time_of_first_frame(&mut self, now: f64, cx: &SessionContext) -> f64 {
        let clock = &cx.sender.clock;
        let frame = clock.frame_at(Instant::now()).unwrap_or(cx.controller.frame() as f64);
        self.anchor.start(now, now - frame / clock.rate_hz)
    }
}

impl Service for Log {
    fn poll(&mut self, cx: &mut SessionContext) {
        let (now, rate_hz) = (seconds_since_1970(), cx.sender.clock.rate_hz);
        let start = self.time_of_first_frame(now, cx);
        let (history, has_pages) = (&self.model.log, self.model.has_pages());
        // A line of text has the time of the event before it, if there is one.
        let mut seconds = now;
        for report in std::mem::take(&mut cx.console.transcript) {
            if let Report::Received(event) | Report::Sent(event) = &report {
                seconds = start + event.frame as f64 / rate_hz;
            }
            let Some(kind) = kind_of(&report) else { continue };
            match report {
                Report::Received(event) | Report::Sent(event) if has_pages => {
                    history.add_event(kind, seconds, event)
                }
                Report::Print(line) | Report::Notice(line) => history.add(kind, seconds, &line),
                Report::Problem(problem) => history.add(kind, seconds, &text::of_problem(&problem)),
                _ => {}
            }
        }
        self.replies.drain(..).for_each(|reply| history.add_event(Kind::Out, now, reply));
    }

    fn on_report(&mut self, report: &Report, _: &mut SessionContext) {
        if let Report::Sent(reply) = report
            && reply.receiver.starts_with(HOST_PREFIX)
            && self.model.has_pages()
        {
            self.replies.push(reply.clone());
        }
    }
}
