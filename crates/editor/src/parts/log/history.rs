//! The recent lines, for pages to catch up on, and the messages that `repeat` cannot read from their text.

use super::text::{of_message, shortened, stands_for};
use santoor_patch::atom::value::ValueRef;
use santoor_platform::clock::wall_time;
use santoor_platform::thread::lock;
use santoor_runtime::report::Event;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

const MAX_LINE_BYTES: usize = 4 << 20;
const MAX_PROBLEM_BYTES: usize = 1 << 16;
const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// A page knows it by its number.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    In,
    Out,
    MidiIn,
    MidiOut,
    Request,
    Print,
    Info,
    Warning,
    Error,
    /// Stands for lines that are left out.
    Gap,
}

#[derive(Clone)]
pub struct Line {
    pub kind: Kind,
    pub ms_since_1970: i64,
    pub text: String,
    /// Whether its text is not enough to repeat it.
    pub has_message: bool,
}

/// Items by rising numbers. The oldest go when it is full.
pub struct Recent<T, const MAX_BYTES: usize> {
    /// Each with its number and its size.
    items: VecDeque<(u64, usize, T)>,
    bytes: usize,
}

impl<T, const MAX_BYTES: usize> Recent<T, MAX_BYTES> {
    fn new() -> Self {
        Self { items: VecDeque::new(), bytes: 0 }
    }

    fn push(&mut self, number: u64, heap_bytes: usize, item: T) {
        let size = heap_bytes + size_of::<(u64, usize, T)>();
        self.items.push_back((number, size, item));
        self.bytes += size;
        while self.bytes > MAX_BYTES
            && let Some((_, size, _)) = self.items.pop_front()
        {
            self.bytes -= size;
        }
    }

    pub fn from(&self, first: u64) -> impl Iterator<Item = (u64, &T)> {
        let items = self.items.range(self.items.partition_point(|it| it.0 < first)..);
        items.map(|(number, _, item)| (*number, item))
    }
}

pub struct Lines {
    /// Tells this log from that of an earlier run, whose lines a page may still have.
    pub run: String,
    /// How many there have been.
    pub count: u64,
    pub all: Recent<Line, MAX_LINE_BYTES>,
    /// The errors and warnings again, where no flood of other lines pushes them out.
    pub problems: Recent<Line, MAX_PROBLEM_BYTES>,
    messages: Recent<Event, MAX_MESSAGE_BYTES>,
}

#[derive(Clone)]
pub struct History(pub(super) Arc<Mutex<Lines>>);

pub fn seconds_since_1970() -> f64 {
    wall_time().as_secs_f64()
}

impl Default for History {
    fn default() -> Self {
        let run = seconds_since_1970().to_string();
        let (all, problems, messages) = (Recent::new(), Recent::new(), Recent::new());
        Self(Arc::new(Mutex::new(Lines { run, count: 0, all, problems, messages })))
    }
}

impl History {
    pub(super) fn add(&self, kind: Kind, seconds: f64, text: &str) {
        self.push(kind, seconds, shortened(text), None);
    }

    pub(super) fn add_event(&self, kind: Kind, seconds: f64, event: Event) {
        let text = of_message(&event.receiver, &event.message);
        let is_needed = matches!(kind, Kind::In | Kind::MidiIn | Kind::Request)
            && !stands_for(&text, &event.receiver, &event.message);
        self.push(kind, seconds, text, is_needed.then_some(event));
    }

    fn push(&self, kind: Kind, seconds: f64, text: String, message: Option<Event>) {
        let lines = &mut *lock(&self.0);
        let (number, bytes) = (lines.count, text.capacity());
        let ms_since_1970 = (seconds * 1000.0).round() as i64;
        let line = Line { kind, ms_since_1970, text, has_message: message.is_some() };
        if matches!(kind, Kind::Warning | Kind::Error) {
            lines.problems.push(number, bytes, line.clone());
        }
        if let Some(event) = message {
            let words = event.message.iter().map(|it| size_of_val(it) + ValueRef::of(it).size());
            lines.messages.push(number, event.receiver.len() + words.sum::<usize>(), event);
        }
        lines.all.push(number, bytes, line);
        lines.count += 1;
    }

    /// That of the line with this id, which is its run and its number.
    pub fn message(&self, id: &str) -> Option<Event> {
        let lines = lock(&self.0);
        let number = id.strip_prefix(&lines.run)?.strip_prefix(' ')?.parse().ok()?;
        let found = lines.messages.from(number).next().filter(|found| found.0 == number);
        found.map(|(_, event)| event.clone())
    }
}
