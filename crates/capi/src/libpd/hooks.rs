//! What the patches say, on its way to the host's functions: at once, or through a queue that the host empties.

use super::atoms::{CAtom, Symbols};
use super::{PdInstance, edit, libpd_init, quietly};
use crate::{c_string, text};
use santoor_files::midi::codec::{
    BEND_CENTER, CHANNELS_PER_PORT, ChannelKind, join_14_bits, split_status,
};
use santoor_patch::Severity;
use santoor_patch::atom::value::{self, ValueRef};
use santoor_runtime::report::host_protocol::MIDI_OUT;
use santoor_runtime::report::{Direction, Record};
use std::ffi::{c_char, c_int};

/// What each box of mail holds without growing. A queue that is full drops what comes.
const READY_BYTES: usize = 1 << 16;

type Text = *const c_char;

macro_rules! hooks {
    ($($field:ident($($argument:ty),+) $(replaces $rival:ident)?: $set:ident, $set_queued:ident;)+) => {
        #[derive(Clone, Copy, Default)]
        struct Hooks {
            $($field: Option<extern "C" fn($($argument),+)>,)+
        }

        $(
            #[unsafe(no_mangle)]
            pub extern "C" fn $set(hook: Option<extern "C" fn($($argument),+)>) {
                change(false, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$rival = None;)?
                });
            }

            #[unsafe(no_mangle)]
            pub extern "C" fn $set_queued(hook: Option<extern "C" fn($($argument),+)>) {
                change(true, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$rival = None;)?
                });
            }
        )+
    };
}

hooks! {
    print(Text): libpd_set_printhook, libpd_set_queued_printhook;
    bang(Text): libpd_set_banghook, libpd_set_queued_banghook;
    float(Text, f32) replaces double: libpd_set_floathook, libpd_set_queued_floathook;
    double(Text, f64) replaces float: libpd_set_doublehook, libpd_set_queued_doublehook;
    symbol(Text, Text): libpd_set_symbolhook, libpd_set_queued_symbolhook;
    list(Text, c_int, *mut CAtom): libpd_set_listhook, libpd_set_queued_listhook;
    message(Text, Text, c_int, *mut CAtom): libpd_set_messagehook, libpd_set_queued_messagehook;
    note(c_int, c_int, c_int): libpd_set_noteonhook, libpd_set_queued_noteonhook;
    control(c_int, c_int, c_int): libpd_set_controlchangehook, libpd_set_queued_controlchangehook;
    program(c_int, c_int): libpd_set_programchangehook, libpd_set_queued_programchangehook;
    bend(c_int, c_int): libpd_set_pitchbendhook, libpd_set_queued_pitchbendhook;
    touch(c_int, c_int): libpd_set_aftertouchhook, libpd_set_queued_aftertouchhook;
    key_touch(c_int, c_int, c_int): libpd_set_polyaftertouchhook, libpd_set_queued_polyaftertouchhook;
    byte(c_int, c_int): libpd_set_midibytehook, libpd_set_queued_midibytehook;
}

fn change(is_queued: bool, change: impl FnOnce(&mut Hooks)) {
    edit(|it| change(&mut it.mail.hooks[usize::from(is_queued)]));
}

#[derive(Clone, Copy)]
pub enum Queue {
    Messages = 1,
    Midi = 2,
}

/// Records, and how many of their bytes have been read.
struct Tray(Vec<u8>, usize);

impl Default for Tray {
    fn default() -> Self {
        Self(Vec::with_capacity(READY_BYTES), 0)
    }
}

/// What the pointers of one call lead to. A hook may call libpd, so the instance lends these out.
#[derive(Default)]
struct Buffers {
    line: Vec<u8>,
    atoms: Vec<CAtom>,
}

#[derive(Default)]
pub struct Mail {
    /// The plain ones, then the queued.
    hooks: [Hooks; 2],
    /// What is due at once, then each queue.
    trays: [Tray; 3],
    has_queues: bool,
    buffers: Buffers,
    whole_line: Vec<u8>,
    line_hook: Option<extern "C" fn(Text)>,
}

/// A call of one hook, short of the hook.
#[derive(Clone, Copy)]
enum Call {
    Nothing,
    /// With whether the line's end is still to be sent. Hosts tell `[print]` from Pd's remarks by that.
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

impl Mail {
    pub fn sort(&mut self, mut records: &[u8]) {
        loop {
            let before = records;
            let Some(record) = Record::take(&mut records) else { break };
            let bytes = &before[..before.len() - records.len()];
            let queue = match record {
                Record::Event(Direction::Sent, ..) => Queue::Midi,
                _ => Queue::Messages,
            };
            self.trays[0].0.extend_from_slice(bytes);
            let Tray(queued, _) = &mut self.trays[queue as usize];
            if self.has_queues && queued.len() + bytes.len() <= queued.capacity() {
                queued.extend_from_slice(bytes);
            }
        }
    }
}

fn midi_call<'a>(words: impl Iterator<Item = ValueRef<'a>>) -> Option<Call> {
    let mut numbers =
        words.map(|word| if let ValueRef::Number(number) = word { number as c_int } else { 0 });
    let (port, status) = (numbers.next()?.saturating_sub(1).clamp(0, 0x0fff), numbers.next()?);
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
        Record::Problem(severity, number, [file, subject, message]) => {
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

impl PdInstance {
    fn next_call(
        &mut self,
        queue: Option<Queue>,
        buffers: &mut Option<Buffers>,
    ) -> Option<(Call, Hooks)> {
        self.collect_mail();
        let mail = &mut self.mail;
        let Tray(bytes, read) = &mut mail.trays[queue.map_or(0, |queue| queue as usize)];
        let mut rest = &bytes[*read..];
        let Some(record) = Record::take(&mut rest) else {
            bytes.clear();
            *read = 0;
            buffers.take().into_iter().for_each(|buffers| mail.buffers = buffers);
            return None;
        };
        *read = bytes.len() - rest.len();
        let buffers = buffers.get_or_insert_with(|| std::mem::take(&mut mail.buffers));
        let mut hooks = mail.hooks[usize::from(queue.is_some())];
        hooks.print = hooks.print.or(Some(print_plainly as _).filter(|_| !mail.has_queues));
        Some((prepare(record, &mut self.symbols, buffers).unwrap_or(Call::Nothing), hooks))
    }
}

extern "C" fn print_plainly(piece: Text) {
    // SAFETY: only `call` passes it, and that a C string.
    let piece = unsafe { text(piece) }.unwrap_or_default();
    let _ = std::io::Write::write_all(&mut std::io::stderr(), piece.as_bytes());
}

fn call(call: Call, hooks: Hooks, Buffers { line, atoms }: &mut Buffers) -> Option<()> {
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
            ChannelKind::PolyPressure => hooks.key_touch?(channel, first, second),
            ChannelKind::ControlChange => hooks.control?(channel, first, second),
            ChannelKind::ProgramChange => hooks.program?(channel, first),
            ChannelKind::ChannelPressure => hooks.touch?(channel, first),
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

pub fn call_all(queue: Option<Queue>) {
    let mut buffers = None;
    while let Some((next, hooks)) = quietly(|it| it.next_call(queue, &mut buffers)) {
        buffers.as_mut().and_then(|buffers| call(next, hooks, buffers));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_init() -> c_int {
    edit(|it| (it.mail.has_queues, it.mail.hooks[0]) = (true, Hooks::default()));
    libpd_init()
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_release() {
    edit(|it| {
        (it.mail.has_queues, it.mail.hooks[1]) = (false, Hooks::default());
        it.mail.trays[1..].fill_with(Tray::default);
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_pd_messages() {
    call_all(Some(Queue::Messages));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_midi_messages() {
    call_all(Some(Queue::Midi));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_concatenated_printhook(hook: Option<extern "C" fn(Text)>) {
    edit(|it| (it.mail.line_hook, it.mail.whole_line) = (hook, Vec::new()));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_print_concatenator(piece: Text) {
    let finished = quietly(|PdInstance { mail, .. }| {
        // SAFETY: it is null or a C string.
        let (hook, piece) = (mail.line_hook?, unsafe { text(piece) }?);
        mail.whole_line.extend_from_slice(piece.as_bytes());
        *mail.whole_line.last_mut().filter(|last| **last == b'\n')? = 0;
        Some((hook, std::mem::take(&mut mail.whole_line)))
    });
    if let Some((hook, mut line)) = finished {
        hook(line.as_ptr().cast());
        line.clear();
        edit(|it| it.mail.whole_line = line);
    }
}
