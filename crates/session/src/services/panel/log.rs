//! The lines of the panel's log.

use super::section::{Section, Update};
use crate::service::{Service, SessionContext};
use santoor_host::lock;
use santoor_patch::Severity;
use santoor_patch::atom::value::{Value, ValueRef};
use santoor_patch::atom::{Escaped, number};
use santoor_runtime::report::host_protocol::{LINK, MIDI_IN, MIDI_OUT};
use santoor_runtime::report::{Event, Report};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex};

/// For one frame. Nobody can read more.
const MAX_LINES: usize = 100;
const MAX_LETTERS: usize = 500;

#[derive(Default)]
pub struct Log {
    lines: Vec<Json>,
    skipped: usize,
}

/// As a score has it, so that the page can send it again.
fn typed(event: &Event) -> String {
    let word = |value: &Value| match ValueRef::of(value) {
        ValueRef::Number(value) if value.fract() == 0.0 => format!(" {value}"),
        ValueRef::Number(value) => format!(" {}", number::show(value)),
        ValueRef::Symbol(text) => format!(" {}", Escaped(text)),
    };
    Escaped(&event.receiver).to_string()
        + &String::from_iter(event.message.iter().take(MAX_LETTERS).map(word))
}

impl Log {
    pub fn add(&mut self, report: &Report) {
        if self.lines.len() >= MAX_LINES {
            self.skipped += 1;
            return;
        }
        let (kind, text) = match report {
            Report::Print(line) => ("print", line.clone()),
            Report::Problem(diagnostic) if diagnostic.severity == Severity::Error => {
                ("error", diagnostic.to_string())
            }
            Report::Problem(diagnostic) => ("warning", diagnostic.to_string()),
            // It comes so often that it would hide all else.
            Report::Received(event) if event.receiver == LINK => return,
            Report::Received(event) => {
                (if event.receiver == MIDI_IN { "midi-in" } else { "in" }, typed(event))
            }
            Report::Sent(event) => {
                (if event.receiver == MIDI_OUT { "midi-out" } else { "out" }, typed(event))
            }
            _ => return,
        };
        self.lines.push(json!([kind, String::from_iter(text.chars().take(MAX_LETTERS))]));
    }

    pub fn take(&mut self) -> Vec<Json> {
        let Self { mut lines, skipped } = std::mem::take(self);
        lines.extend(
            (skipped > 0)
                .then(|| json!(["warning", format!("{skipped} lines came too fast to show")])),
        );
        lines
    }
}

#[derive(Clone, Default)]
pub struct Lines(Arc<Mutex<Log>>);

impl Lines {
    pub fn section(&self) -> impl Section + use<> {
        self.clone()
    }
}

impl Section for Lines {
    fn update(&mut self, update: &mut Update) {
        let lines = lock(&self.0).take();
        if !lines.is_empty() {
            update.insert("log", Json::from(lines));
        }
    }
}

impl Service for Lines {
    fn on_report(&mut self, report: &Report, _: &mut SessionContext) {
        lock(&self.0).add(report);
    }

    fn on_request(&mut self, request: &Event, _: &mut SessionContext) -> bool {
        if request.receiver == MIDI_OUT {
            lock(&self.0).add(&Report::Sent(request.clone()));
        }
        false
    }
}
