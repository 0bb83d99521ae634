//! Holds what the patches have sent and printed until it is turned into calls of the host's hooks:
//! at once, or through a queue that the host empties.

use super::atoms::{CAtom, Symbols};
use crate::{c_string, text};
use santoor_files::midi::codec::{
    BEND_CENTER, CHANNELS_PER_PORT, ChannelKind, join_14_bits, split_status,
};
use santoor_patch::Severity;
use santoor_patch::atom::value::{self, ValueRef};
use santoor_runtime::report::host_protocol::MIDI_OUT;
use santoor_runtime::report::{Direction, Record};
use std::ffi::{c_char, c_int};

/// The highest MIDI port that libpd takes.
pub const MAX_PORT: c_int = 0x0fff;
/// What each queue holds without growing. One that the host empties drops what does not fit.
const QUEUE_BYTES: usize = 1 << 16;

pub type Text = *const c_char;

#[derive(Clone, Copy, Default)]
pub struct Hooks {
    pub print: Option<extern "C" fn(Text)>,
    pub bang: Option<extern "C" fn(Text)>,
    pub float: Option<extern "C" fn(Text, f32)>,
    pub double: Option<extern "C" fn(Text, f64)>,
    pub symbol: Option<extern "C" fn(Text, Text)>,
    pub list: Option<extern "C" fn(Text, c_int, *mut CAtom)>,
    pub message: Option<extern "C" fn(Text, Text, c_int, *mut CAtom)>,
    pub note: Option<extern "C" fn(c_int, c_int, c_int)>,
    pub control: Option<extern "C" fn(c_int, c_int, c_int)>,
    pub program: Option<extern "C" fn(c_int, c_int)>,
    pub bend: Option<extern "C" fn(c_int, c_int)>,
    pub aftertouch: Option<extern "C" fn(c_int, c_int)>,
    pub poly_aftertouch: Option<extern "C" fn(c_int, c_int, c_int)>,
    pub byte: Option<extern "C" fn(c_int, c_int)>,
}

#[derive(Clone, Copy)]
pub enum QueueKind {
    Messages = 1,
    Midi = 2,
}

/// Records, and how many of their bytes have been read.
pub struct HookQueue {
    records: Vec<u8>,
    read: usize,
}

impl Default for HookQueue {
    fn default() -> Self {
        Self { records: Vec::with_capacity(QUEUE_BYTES), read: 0 }
    }
}

/// What the pointers of one call point to. A hook may call libpd, so these are moved out of the
/// instance while it runs.
#[derive(Default)]
pub struct Buffers {
    line: Vec<u8>,
    atoms: Vec<CAtom>,
}

#[derive(Default)]
pub struct PendingHooks {
    /// The plain ones, then the queued.
    pub hooks: [Hooks; 2],
    /// What is due at once, then each queue.
    pub queues: [HookQueue; 3],
    pub has_queues: bool,
    /// False until the host sets a hook on this instance.
    pub has_own_hooks: bool,
    buffers: Buffers,
    /// What `libpd_print_concatenator` has gathered, and the hook that gets it.
    pub whole_line: Vec<u8>,
    pub line_hook: Option<extern "C" fn(Text)>,
}

/// Which hook to call, and with what.
#[derive(Clone, Copy)]
pub enum Call {
    Nothing,
    /// With whether the line's end is still to be sent. Hosts tell `[print]` from Pd's diagnostics by that.
    Line(bool),
    Bang(Text),
    Float(Text, f32),
    Symbol(Text, Text),
    List(Text),
    Message(Text, Text),
    Byte(c_int, c_int),
    /// With the channel, counted from 0 across all ports, and two data bytes.
    Midi(ChannelKind, [c_int; 3]),
}

impl PendingHooks {
    /// Adds encoded records to the immediate queue, and to the queue of their kind.
    pub fn enqueue(&mut self, records: &[u8]) {
        self.queues[0].records.extend_from_slice(records);
        self.add_to_queues(records);
    }

    /// Queues a record of an instance that has no hooks, and gives the hooks to call at once.
    pub fn serve_another(&mut self, record: &[u8]) -> Hooks {
        self.add_to_queues(record);
        self.hooks_for(None)
    }

    fn add_to_queues(&mut self, mut records: &[u8]) {
        while self.has_queues {
            let before = records;
            let Some(record) = Record::take(&mut records) else { break };
            let bytes = &before[..before.len() - records.len()];
            let queue = match record {
                Record::Event(Direction::Sent, ..) => QueueKind::Midi,
                _ => QueueKind::Messages,
            };
            let queued = &mut self.queues[queue as usize].records;
            if queued.len() + bytes.len() <= queued.capacity() {
                queued.extend_from_slice(bytes);
            }
        }
    }

    fn hooks_for(&self, queue: Option<QueueKind>) -> Hooks {
        let mut hooks = self.hooks[usize::from(queue.is_some())];
        hooks.print = hooks.print.or(Some(print_to_stderr as _).filter(|_| !self.has_queues));
        hooks
    }
}

fn midi_call<'a>(words: impl Iterator<Item = ValueRef<'a>>) -> Option<Call> {
    let mut numbers =
        words.map(|word| if let ValueRef::Number(number) = word { number as c_int } else { 0 });
    let (port, status) = (numbers.next()?.saturating_sub(1).clamp(0, MAX_PORT), numbers.next()?);
    let Some(first) = numbers.next() else { return Some(Call::Byte(port, status)) };
    let (kind, channel) = split_status(status as u8)?;
    let channel = c_int::from(CHANNELS_PER_PORT) * port + c_int::from(channel);
    Some(Call::Midi(kind, [channel, first, numbers.next().unwrap_or(0)]))
}

fn prepare(
    record: Record,
    symbols: &mut Symbols,
    Buffers { line, atoms }: &mut Buffers,
) -> Option<Call> {
    let (direction, (name, mut words)) = match record {
        Record::Print(text) => {
            c_string(line, format_args!("{text}"));
            return Some(Call::Line(true));
        }
        Record::Notice(text) => {
            c_string(line, format_args!("{text}\n"));
            return Some(Call::Line(false));
        }
        Record::Diagnostic(severity, number, [file, subject, message]) => {
            let kind = if severity == Severity::Error { "error" } else { "warning" };
            c_string(line, format_args!("{kind}: {file}:{number}: {subject} {message}\n"));
            return Some(Call::Line(false));
        }
        Record::Event(direction, _, bytes) => (direction, value::decode(bytes)?),
    };
    if let Direction::Sent = direction {
        return midi_call(words).filter(|_| name == MIDI_OUT);
    }
    let (name, ValueRef::Symbol(selector)) = (symbols.name(name), words.next()?) else {
        return None;
    };
    Some(match (selector, words.clone().next()) {
        ("bang", _) => Call::Bang(name),
        ("float", Some(ValueRef::Number(value))) => Call::Float(name, value as f32),
        ("symbol", Some(ValueRef::Symbol(text))) => Call::Symbol(name, symbols.name(text)),
        _ => {
            atoms.clear();
            atoms.extend(words.map(|word| match word {
                ValueRef::Number(value) => CAtom::of_float(value as f32),
                ValueRef::Symbol(text) => symbols.atom(text),
            }));
            if selector == "list" {
                Call::List(name)
            } else {
                Call::Message(name, symbols.name(selector))
            }
        }
    })
}

impl PendingHooks {
    /// Takes the next record. `buffers` is lent from the first call until the queue is empty.
    /// Without hooks of its own, it gives the record to `share`, which answers with the hooks to call.
    pub fn next_call(
        &mut self,
        queue: Option<QueueKind>,
        symbols: &mut Symbols,
        buffers: &mut Option<Buffers>,
        share: impl FnOnce(&[u8]) -> Option<Hooks>,
    ) -> Option<(Call, Hooks)> {
        let own_hooks = self.hooks_for(queue);
        let HookQueue { records: bytes, read } =
            &mut self.queues[queue.map_or(0, |queue| queue as usize)];
        let mut rest = &bytes[*read..];
        let Some(record) = Record::take(&mut rest) else {
            bytes.clear();
            *read = 0;
            buffers.take().into_iter().for_each(|buffers| self.buffers = buffers);
            return None;
        };
        let taken = &bytes[*read..bytes.len() - rest.len()];
        *read += taken.len();
        let hooks = if self.has_own_hooks { own_hooks } else { share(taken).unwrap_or(own_hooks) };
        let buffers = buffers.get_or_insert_with(|| std::mem::take(&mut self.buffers));
        Some((prepare(record, symbols, buffers).unwrap_or(Call::Nothing), hooks))
    }
}

extern "C" fn print_to_stderr(piece: Text) {
    // SAFETY: only `call` passes it, and that a C string.
    let piece = unsafe { text(piece) }.unwrap_or_default();
    let _ = std::io::Write::write_all(&mut std::io::stderr(), piece.as_bytes());
}

pub fn call(call: Call, hooks: Hooks, Buffers { line, atoms }: &mut Buffers) -> Option<()> {
    let (count, atoms) = (atoms.len() as c_int, atoms.as_mut_ptr());
    match call {
        Call::Line(is_open) => {
            hooks.print?(line.as_ptr().cast());
            hooks.print.filter(|_| is_open)?(c"\n".as_ptr());
        }
        Call::Bang(name) => hooks.bang?(name),
        Call::Float(name, value) if hooks.float.is_some() => hooks.float?(name, value),
        Call::Float(name, value) => hooks.double?(name, value.into()),
        Call::Symbol(name, symbol) => hooks.symbol?(name, symbol),
        Call::List(name) => hooks.list?(name, count, atoms),
        Call::Message(name, selector) => hooks.message?(name, selector, count, atoms),
        Call::Byte(port, byte) => hooks.byte?(port, byte),
        Call::Midi(kind, [channel, first, second]) => match kind {
            ChannelKind::NoteOn => hooks.note?(channel, first, second),
            ChannelKind::PolyPressure => hooks.poly_aftertouch?(channel, first, second),
            ChannelKind::ControlChange => hooks.control?(channel, first, second),
            ChannelKind::ProgramChange => hooks.program?(channel, first),
            ChannelKind::ChannelPressure => hooks.aftertouch?(channel, first),
            ChannelKind::PitchBend => {
                let bend = join_14_bits([first as u8, second as u8]);
                hooks.bend?(channel, c_int::from(bend) - c_int::from(BEND_CENTER))
            }
            // libpd has no hook for it: `[noteout]` ends a note with velocity 0.
            ChannelKind::NoteOff => {}
        },
        Call::Nothing => {}
    }
    Some(())
}
