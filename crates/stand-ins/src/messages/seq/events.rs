//! A sequence of MIDI messages, and its forms as a text and as a MIDI file.

use santoor_files::{self as files, midi};
use santoor_patch::atom::{Word, number};
use santoor_patch::lexer::Lexer;
use santoor_runtime::MAX_LIST;
use santoor_runtime::prelude::*;
use std::io::{self, Write};
use std::path::Path;

pub const MAX_EVENT_BYTES: usize = 4;
/// At a MIDI file's default tempo, a tick is then a millisecond.
const TICKS_PER_BEAT: u16 = 500;
/// The most that a MIDI file's four bytes of seven bits can hold.
const MAX_DELTA_TICKS: u32 = (1 << 28) - 1;
const END_OF_TRACK: [u8; 3] = [0xFF, 0x2F, 0];

/// One message, or a part of a system-exclusive one. With no bytes, it is the end of a file's last track.
#[derive(Clone, Copy)]
pub struct Event {
    /// Since the event before.
    pub wait_ms: f64,
    bytes: [u8; MAX_EVENT_BYTES],
    length: u8,
}

state_fields!(Event { wait_ms, bytes, length });

impl Event {
    /// Bytes that do not fit are left out.
    pub fn new(wait_ms: f64, given: &[u8]) -> Self {
        let bytes = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
        Self { wait_ms, bytes, length: given.len().min(MAX_EVENT_BYTES) as u8 }
    }

    pub fn push(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(usize::from(self.length)) {
            (*slot, self.length) = (byte, self.length + 1);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

#[derive(Default)]
pub struct Loaded {
    pub events: Vec<Event>,
    pub warnings: Vec<String>,
    end_ms: f64,
}

impl Loaded {
    fn push(&mut self, ms: f64, bytes: &[u8]) {
        let mut parts = bytes.chunks(MAX_EVENT_BYTES);
        self.events.push(Event::new((ms - self.end_ms).max(0.0), parts.next().unwrap_or_default()));
        self.events.extend(parts.map(|part| Event::new(0.0, part)));
        self.end_ms = self.end_ms.max(ms);
    }
}

/// A file is MIDI by its first bytes, whatever its name.
pub fn read(path: &Path) -> io::Result<Loaded> {
    let mut loaded = Loaded::default();
    match midi::read(path) {
        Ok(sequence) => {
            for event in &sequence.events {
                if let midi::Content::Bytes(bytes) = &event.content {
                    loaded.push(event.ms, bytes);
                }
            }
            loaded.push(sequence.end_ms, &[]);
            loaded.warnings = sequence.warnings;
        }
        Err(error) if midi::has_extension(path) => return Err(error),
        Err(_) => read_lines(&files::read_text(path)?, &mut loaded)?,
    }
    Ok(loaded)
}

fn read_lines(text: &str, loaded: &mut Loaded) -> io::Result<()> {
    let words = Vec::from_iter(Lexer::new(text).take(MAX_LIST + 1));
    if words.len() > MAX_LIST {
        return Err(io::Error::other(format!("it is over the limit of {MAX_LIST} words")));
    }
    let lines = words.first().zip(words.last()).map(|(first, last)| [first.1.line, last.1.line]);
    if lines.is_some_and(|[first, last]| first != last)
        && words.iter().all(|it| it.0 != Word::Semicolon)
    {
        return Err(io::Error::other("each of its lines must end with a semicolon"));
    }
    for line in words.split(|(word, _)| *word == Word::Semicolon) {
        let Some(((time, span), rest)) = line.split_first() else { continue };
        let byte = |word: &Word| word.number().filter(|it| (0.0..256.0).contains(it));
        let bytes: Option<Vec<_>> = rest.iter().map(|it| Some(byte(&it.0)? as u8)).collect();
        let Some((ms, bytes)) = time.number().filter(|ms| ms.is_finite()).zip(bytes) else {
            let line = span.line;
            return Err(io::Error::other(format!("line {line} is not a time and then MIDI bytes")));
        };
        loaded.push(ms, &bytes);
    }
    Ok(())
}

/// Each event with its time from the start.
fn timed(events: &[Event]) -> impl Iterator<Item = (f64, &[u8])> {
    events.iter().scan(0.0, |ms, event| {
        *ms += event.wait_ms;
        Some((*ms, event.bytes()))
    })
}

/// A name that ends in `.txt` gets a text, and any other a MIDI file.
pub fn write(path: &Path, events: &[Event]) -> io::Result<()> {
    let is_text = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"));
    files::write_file(path, |out| {
        if is_text { write_lines(events, out) } else { write_midi(events, out) }
    })
}

fn write_lines(events: &[Event], out: &mut impl Write) -> io::Result<()> {
    for (ms, bytes) in timed(events).filter(|(_, bytes)| !bytes.is_empty()) {
        // Pd's six digits would round the times of a long piece to whole tens.
        write!(out, "{}", number::General { value: ms, digits: 10 })?;
        bytes.iter().try_for_each(|byte| write!(out, " {byte}"))?;
        writeln!(out, ";")?;
    }
    Ok(())
}

/// One track, with the channel messages only.
fn write_midi(events: &[Event], out: &mut impl Write) -> io::Result<()> {
    let is_kept = |bytes: &[u8]| midi::codec::ChannelMessage::parse(bytes).is_some();
    let end = (timed(events).last().map_or(0.0, |(ms, _)| ms), &END_OF_TRACK[..]);
    let (mut track, mut last_tick) = (Vec::new(), 0);
    for (ms, bytes) in timed(events).filter(|(_, bytes)| is_kept(bytes)).chain([end]) {
        let tick = ms.round() as u32;
        let delta = tick.saturating_sub(last_tick).min(MAX_DELTA_TICKS);
        let high_groups = [21, 14, 7].map(|shift| delta >> shift).into_iter();
        track.extend(high_groups.filter(|group| *group > 0).map(|group| group as u8 | 0x80));
        track.push(delta as u8 & midi::codec::MAX_DATA);
        track.extend(bytes);
        last_tick = tick;
    }
    out.write_all(b"MThd\0\0\0\x06\0\x01\0\x01")?;
    out.write_all(&TICKS_PER_BEAT.to_be_bytes())?;
    out.write_all(b"MTrk")?;
    out.write_all(&(track.len() as u32).to_be_bytes())?;
    out.write_all(&track)
}
