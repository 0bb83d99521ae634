//! Words diagnostics and events, and puts them in the outbox.

use crate::id::Origin;
use crate::model::World;
use crate::parts::scratch::Scratch;
use crate::report::codec::Direction;
use crate::report::host_protocol::{HOST_PREFIX, LINE_TIME};
use santoor_dsp::BLOCK;
use santoor_patch::Severity;
use santoor_patch::atom::value::ValueRef;
use santoor_patch::atom::{Atom, Message, Symbol};
use std::fmt::Display;
use std::fmt::Write;

const MAX_LABEL_BYTES: usize = 60;

impl World {
    pub(crate) fn format_text(&self, message: impl Display) -> Scratch<'_, String> {
        let mut text = self.scratch.strings.take();
        // Writing to a string cannot fail.
        let _ = write!(text, "{message}");
        text
    }

    pub fn report(&self, severity: Severity, origin: Origin, message: impl Display) {
        self.report_line_time();
        let message = self.format_text(message);
        let symbols = self.symbols.borrow();
        let label = symbols.text(origin.label);
        let (start, rest) = label.split_at(label.floor_char_boundary(MAX_LABEL_BYTES));
        let label =
            self.format_text(format_args!("{start}{}", if rest.is_empty() { "" } else { "..." }));
        self.outbox.borrow_mut().diagnostic(
            severity,
            origin.line,
            [symbols.text(origin.file), &label, &message],
        );
    }

    /// Comes before a print or a diagnostic, which has no time of its own.
    pub(crate) fn report_line_time(&self) {
        let (telemetry, now) = (&self.telemetry, Some(self.now()));
        if telemetry.logs_input.get() && telemetry.line_time.replace(now) != now {
            self.report_event(Direction::Received, LINE_TIME, std::iter::empty());
        }
    }

    /// Tells the host of a message at the present time.
    pub fn report_event<'a>(
        &self,
        direction: Direction,
        receiver: &'a str,
        words: impl Iterator<Item = ValueRef<'a>> + Clone,
    ) {
        // Logical time is a sum of rounded steps, so the start of a frame may fall a hair short.
        const SLACK_FRAMES: f64 = 1e-3;
        let frame = self.now().0 / self.clocks.block_units * BLOCK as f64 + SLACK_FRAMES;
        let values = std::iter::once(ValueRef::Symbol(receiver)).chain(words);
        self.outbox.borrow_mut().event(direction, (self.now(), frame), values);
    }

    /// Whether a box listens to this address under [`HOST_PREFIX`], or to its first two parts.
    pub fn answers_itself(&self, address: &str) -> bool {
        address.strip_prefix(HOST_PREFIX).is_some_and(|name| {
            let topic = &address[..HOST_PREFIX.len() + name.find('/').unwrap_or(name.len())];
            [address, topic].into_iter().any(|name| self.names.has_bindings(Symbol::of(name)))
        })
    }

    #[inline(never)]
    pub(crate) fn send_to_host(&self, address: Symbol, message: Message<'_>) {
        let (symbols, (first, rest)) = (self.symbols.borrow(), message.as_list());
        let text = symbols.text(address);
        if text.starts_with(HOST_PREFIX) && self.names.has_bindings(address) {
            return;
        }
        let words = first.iter().chain(rest).filter_map(|atom| match *atom {
            Atom::Float(value) => Some(ValueRef::Number(value)),
            other => Some(ValueRef::Symbol(symbols.text(other.symbol()?))),
        });
        self.report_event(Direction::Sent, text, words);
    }
}
