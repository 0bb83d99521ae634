//! What there is to say about one instrument, kept short however many regions share a fault.

use rustc_hash::FxHashSet;
use santoor_patch::{Diagnostic, Severity};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

const MAX_MESSAGES: usize = 10;
const MAX_NAMES: usize = 100;
const MAX_QUOTED_LETTERS: usize = 120;

#[derive(Clone)]
pub struct Place {
    pub file: Rc<Path>,
    pub line: u32,
}

/// Names that go into one message, at the place of the first.
#[derive(Default)]
pub struct Names {
    first: Option<Place>,
    names: BTreeSet<String>,
}

impl Names {
    pub fn add(&mut self, place: &Place, name: &str) {
        self.first.get_or_insert_with(|| place.clone());
        if self.names.len() < MAX_NAMES {
            self.names.insert(quote(name));
        }
    }

    fn warning(self, before: impl Display) -> Option<Diagnostic> {
        let (Place { file, line }, names) = (self.first?, Vec::from_iter(self.names).join(", "));
        let message = format_args!("{before}: {names}");
        Some(Diagnostic::new(Severity::Warning, &file, Some(line), message))
    }
}

#[derive(Default)]
pub struct Report {
    messages: Vec<Diagnostic>,
    said: FxHashSet<String>,
    unsaid: usize,
    /// Opcodes and headers that have no effect.
    pub skipped: Names,
    /// Conditions that keep regions silent, and how many.
    pub unknown_conditions: Names,
    pub silent_regions: usize,
}

/// The start of a text that may be anything, fit for a message.
pub fn quote(text: &str) -> String {
    let printable = |letter: char| if letter.is_control() { '\u{fffd}' } else { letter };
    text.chars().take(MAX_QUOTED_LETTERS).map(printable).collect()
}

impl Report {
    pub fn error(&mut self, place: &Place, message: impl Display) {
        self.add(Severity::Error, place, message);
    }

    pub fn warn(&mut self, place: &Place, message: impl Display) {
        self.add(Severity::Warning, place, message);
    }

    fn add(&mut self, severity: Severity, place: &Place, message: impl Display) {
        let message = message.to_string();
        if self.said.contains(&message) {
        } else if self.messages.len() < MAX_MESSAGES {
            self.messages.push(Diagnostic::new(severity, &place.file, Some(place.line), &message));
            self.said.insert(message);
        } else {
            self.unsaid += 1;
        }
    }

    /// For why the reading ended, which is said however much else was.
    pub fn give_up(&mut self, Place { file, line }: &Place, reason: impl Display) {
        let message = format_args!("{reason}, so the rest is left out");
        self.messages.push(Diagnostic::error(file, Some(*line), message));
    }

    pub fn finish(mut self, path: &Path) -> Vec<Diagnostic> {
        if self.unsaid > 0 {
            let message = format_args!("it has further faults: {}", self.unsaid);
            self.messages.push(Diagnostic::error(path, None, message));
        }
        let regions = match self.silent_regions {
            1 => "1 region stays".into(),
            count => format!("{count} regions stay"),
        };
        let silent = format_args!("{regions} silent, since santoor cannot meet these conditions");
        self.messages.extend(self.unknown_conditions.warning(silent));
        self.messages.extend(self.skipped.warning("santoor skips these"));
        self.messages
    }
}
