//! The panel's log. The main thread words and stamps its lines, and each page reads them at its own pace.

mod cursor;
mod history;
mod text;

pub use cursor::Cursor;
pub use history::{History, seconds_since_1970};
pub use text::read_typed;

use crate::page::Mailboxes;
use history::Kind;
use santoor_patch::Severity;
use santoor_runtime::report::host_protocol::{
    GUI, HOST_PREFIX, LEARNED, LINE_TIME, LINK, MIDI_IN, MIDI_OUT, PRESET_RECALL, PRESET_VALUES,
    UNLEARNED,
};
use santoor_runtime::report::{Event, Report};

/// What santoor sends to itself. Link's beats come so often that they would hide all else.
const UNLOGGED: [&str; 7] =
    [GUI, LINE_TIME, LINK, PRESET_RECALL, PRESET_VALUES, LEARNED, UNLEARNED];

pub struct Log {
    history: History,
    pages: Mailboxes,
    rate_hz: f64,
    /// The host's answers to requests. They are not in the console's transcript.
    replies: Vec<Event>,
    /// Whether a page was open at the last poll, if one has ever been.
    had_pages: Option<bool>,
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
    pub fn new(history: History, pages: Mailboxes, rate_hz: f64) -> Self {
        Self { history, pages, rate_hz, replies: Vec::new(), had_pages: None }
    }

    /// Takes all reports in their order. `start` is the time of the engine's first frame, in seconds since 1970.
    pub fn add(&mut self, transcript: Vec<Report>, start: f64) {
        let (now, rate_hz) = (seconds_since_1970(), self.rate_hz);
        let (history, has_pages) = (&self.history, self.pages.has_pages());
        if has_pages && self.had_pages == Some(false) {
            history.add(
                Kind::Info,
                now,
                "No page was open, so the messages until now are not logged",
            );
        }
        self.had_pages = Some(has_pages).filter(|_| has_pages || self.had_pages.is_some());
        // A line of text has the time of the event before it, if there is one.
        let (mut seconds, mut received) = (now, None);
        for report in transcript {
            if let Report::Received(event) | Report::Sent(event) = &report {
                seconds = start + event.frame as f64 / rate_hz;
            }
            // A request for a new version is reported as received, and then as passed on.
            let is_echo =
                matches!(&report, Report::Sent(event) if received.as_ref() == Some(event));
            received = match &report {
                Report::Received(event) if event.receiver.starts_with(HOST_PREFIX) => {
                    Some(event.clone())
                }
                _ => None,
            };
            let Some(kind) = kind_of(&report).filter(|_| !is_echo) else { continue };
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

    /// Gets what the host has made of a request.
    pub fn on_report(&mut self, report: &Report) {
        if let Report::Sent(reply) = report
            && reply.receiver.starts_with(HOST_PREFIX)
            && self.pages.has_pages()
        {
            self.replies.push(reply.clone());
        }
    }
}
