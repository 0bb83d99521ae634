//! What a patch has to say, as records of bytes that cross to the controller without allocating.
//!
//! Lines are worded here because only the engine knows the text of its symbols.

use crate::{Time, World};
use santoor_dsp::BLOCK;
use santoor_patch::atom::value::{self, Field, Value};
use santoor_patch::atom::{Atom, Message, Symbol};
use santoor_patch::{Diagnostic, Severity};

/// Addresses that start so are requests to the host. The engine answers some itself.
pub const HOST_PREFIX: &str = "/santoor/";

pub const PARAMETER: &str = "/santoor/parameter";
pub const PRESET_SAVE: &str = "/santoor/preset/save";
/// What the engine answers to the two requests that it cannot finish by itself.
pub const PRESET_VALUES: &str = "/santoor/preset/values";
pub const LEARNED: &str = "/santoor/learned";

/// News for the host, from a patch or about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// What `[print]` and its kin say, worded as in Pd.
    Print(String),
    /// A problem, with its place.
    Problem(Diagnostic),
    /// What the patch sent to a name that starts with `/`, or anyone to one under `/santoor/`.
    Sent(Event),
    /// What reached the patch from outside, if
    /// [`Settings::reports_received`](santoor_engine::Settings::reports_received) asks for it.
    Received(Event),
    /// The answer to [`Controller::request_array`](santoor_engine::Controller::request_array).
    Array {
        /// The name that was asked for.
        name: String,
        /// All its values at one moment between two blocks.
        samples: Vec<f32>,
    },
}

/// A message that left or entered a patch.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The frame in which it happened, counted from the engine's first.
    pub frame: u64,
    /// The name or address that it was sent to.
    pub receiver: String,
    /// Its words. A selector other than `list`, `float`, `symbol` or `bang` is the first.
    pub message: Vec<Value>,
    #[doc(hidden)]
    pub time: Time,
}

/// Its number is the kind of its record, after those of a print, a warning and an error.
#[derive(Clone, Copy)]
pub enum Direction {
    Sent = 3,
    Received = 4,
}

const HEADER_BYTES: usize = 20;
/// An event's time and frame.
const STAMP_BYTES: usize = 16;
const LIVE_BYTES: usize = 1 << 18;
const MAX_BYTES: usize = 1 << 26;

pub struct Outbox {
    bytes: Vec<u8>,
    /// How many of them have been handed on.
    taken: usize,
    limit: usize,
    pub dropped: usize,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(LIVE_BYTES), taken: 0, limit: MAX_BYTES, dropped: 0 }
    }
}

impl Outbox {
    /// From now on a record that does not fit is dropped and counted.
    pub fn stop_growing(&mut self) {
        self.limit = self.bytes.capacity();
    }

    pub fn print(&mut self, line: &str) {
        self.push(None, 0, ["", "", line]);
    }

    pub fn problem(&mut self, severity: Severity, line: u32, [file, subject, message]: [&str; 3]) {
        self.push(Some(severity), line, [file, subject, message]);
    }

    fn push(&mut self, severity: Option<Severity>, line: u32, texts: [&str; 3]) {
        let kind = severity.map_or(0, |severity| 1 + u32::from(severity == Severity::Error));
        let [file, subject, message] = texts.map(|text| text.len() as u32);
        let header = [kind, line, file, subject, message].map(u32::to_le_bytes);
        let size = header.as_flattened().len() + (file + subject + message) as usize;
        if self.admits(size) {
            self.bytes.extend_from_slice(header.as_flattened());
            texts.iter().for_each(|text| self.bytes.extend_from_slice(text.as_bytes()));
        }
    }

    fn admits(&mut self, size: usize) -> bool {
        let has_room = self.bytes.len() + size <= self.limit;
        self.dropped += usize::from(!has_room);
        has_room
    }

    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.taken += bytes;
        if 2 * self.taken >= self.bytes.len() {
            self.bytes.drain(..std::mem::take(&mut self.taken));
        }
    }
}

impl World {
    /// Tells the host of a message at the present time.
    pub fn report_event<'a>(
        &self,
        direction: Direction,
        receiver: &'a str,
        words: impl Iterator<Item = Field<'a>> + Clone,
    ) {
        // Logical time is a sum of rounded steps, so the start of a frame may fall a hair short.
        const SLACK_FRAMES: f64 = 1e-3;
        let fields = std::iter::once(Field::Symbol(receiver)).chain(words);
        let size = STAMP_BYTES + fields.clone().map(Field::size).sum::<usize>();
        let mut outbox = self.outbox.borrow_mut();
        if outbox.admits(HEADER_BYTES + size) {
            let header = [direction as u32, 0, 0, 0, size as u32].map(u32::to_le_bytes);
            let frame = self.now().0 / self.block_units() * BLOCK as f64 + SLACK_FRAMES;
            outbox.bytes.extend(header.as_flattened());
            outbox.bytes.extend([self.now().0, frame].map(f64::to_le_bytes).as_flattened());
            fields.for_each(|field| field.put(&mut outbox.bytes));
        }
    }

    /// Whether a box listens to this address under [`HOST_PREFIX`], or to its first two parts.
    pub fn answers_itself(&self, address: &str) -> bool {
        address.strip_prefix(HOST_PREFIX).is_some_and(|name| {
            let topic = &address[..HOST_PREFIX.len() + name.find('/').unwrap_or(name.len())];
            [address, topic].into_iter().any(|name| self.has_bindings(Symbol::of(name)))
        })
    }

    #[inline(never)]
    pub(crate) fn send_to_host(&self, address: Symbol, message: Message<'_>) {
        let (symbols, (first, rest)) = (self.symbols.borrow(), message.as_list());
        let text = symbols.text(address);
        if text.starts_with(HOST_PREFIX) && self.has_bindings(address) {
            return;
        }
        let words = first.iter().chain(rest).filter_map(|atom| match *atom {
            Atom::Float(value) => Some(Field::Number(value)),
            other => Some(Field::Symbol(symbols.text(other.symbol()?))),
        });
        self.report_event(Direction::Sent, text, words);
    }
}

/// One record, as it lies in the bytes.
pub enum Record<'a> {
    Print(&'a str),
    /// With its line or 0, and its file, subject and message.
    Problem(Severity, u32, [&'a str; 3]),
    /// With its stamp, and its receiver and words as [`value::decode`] reads them.
    Event(Direction, &'a [u8; STAMP_BYTES], &'a [u8]),
}

impl<'a> Record<'a> {
    /// Reads one off the front of `bytes`, or leaves them alone if it is not whole yet.
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let (header, mut rest) = bytes.split_first_chunk::<HEADER_BYTES>()?;
        let field = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        let mut part = |index| rest.split_off(..field(index) as usize);
        let parts = [part(2)?, part(3)?, part(4)?];
        *bytes = rest;
        let texts = || parts.map(|part| str::from_utf8(part).unwrap_or_default());
        let event = |direction| {
            parts[2].split_first_chunk().map(|(stamp, words)| Self::Event(direction, stamp, words))
        };
        match field(0) {
            0 => Some(Self::Print(texts()[2])),
            1 => Some(Self::Problem(Severity::Warning, field(1), texts())),
            2 => Some(Self::Problem(Severity::Error, field(1), texts())),
            3 => event(Direction::Sent),
            _ => event(Direction::Received),
        }
    }

    pub fn to_report(&self) -> Option<Report> {
        Some(match *self {
            Self::Print(line) => Report::Print(line.into()),
            Self::Problem(severity, line, [file, subject, message]) => {
                let line = Some(line).filter(|&line| line > 0);
                let mut problem = Diagnostic::new(severity, file.as_ref(), line, message);
                problem.subject = Some(subject.to_owned()).filter(|subject| !subject.is_empty());
                Report::Problem(problem)
            }
            Self::Event(direction, stamp, words) => {
                let [time, frame] =
                    [0, 1].map(|index| f64::from_le_bytes(stamp.as_chunks().0[index]));
                let (receiver, words) = value::decode(words)?;
                let message = words.map(Field::to_value).collect();
                let event = Event {
                    frame: frame as u64,
                    receiver: receiver.into(),
                    message,
                    time: Time(time),
                };
                match direction {
                    Direction::Sent => Report::Sent(event),
                    Direction::Received => Report::Received(event),
                }
            }
        })
    }
}

pub fn decode(bytes: &mut &[u8]) -> Option<Report> {
    Record::take(bytes)?.to_report()
}
