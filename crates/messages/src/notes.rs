//! Classes that keep track of notes, each a pitch and a velocity. A velocity of 0 ends a note.

use crate::pending::PendingEvents;
use santoor_patch::atom::number::truncate;
use santoor_runtime::prelude::*;
use std::collections::VecDeque;

pub const CLASSES: &[&Class] = &[MakeNote::CLASS, StripNote::CLASS, Poly::CLASS, Bag::CLASS];

struct MakeNote {
    velocity: Cell<f32>,
    duration_ms: Cell<f32>,
    pending: PendingEvents,
}

class! {
    /// Starts a note, and ends it after a time.
    MakeNote as "makenote" {
        new(velocity: f32 = 0.0, duration_ms: f32 = 0.0);
        inlets {
            /// Starts and ends notes.
            pitch {
                /// Starts a note, unless the velocity is 0.
                float(pitch: f32) => play,
                /// Ends all notes now, newest first.
                stop() => stop,
                /// Forgets the notes without ending them.
                clear() => clear,
            }
            /// The velocity of the notes to come.
            velocity {
                /// Sets it.
                float(velocity: f32) => velocity.set,
            }
            /// The length of the notes to come.
            duration {
                /// Sets it, in milliseconds.
                float(ms: f32) => duration_ms.set,
            }
        }
        outlets {
            /// The pitch of a note that starts or ends.
            pitch,
            /// Its velocity, or 0 at its end.
            velocity,
        }
        state { velocity, duration_ms, pending.queue }
        hooks { tick: tick }
    }
}

impl MakeNote {
    fn new(_: &mut BuildContext, velocity: f32, duration_ms: f32) -> Self {
        Self {
            velocity: velocity.into(),
            duration_ms: duration_ms.into(),
            pending: PendingEvents::new(1),
        }
    }

    fn play(&self, cx: &mut MessageContext, pitch: f32) {
        if send_start(cx, pitch, self.velocity.get()) {
            self.pending.add(cx, self.duration_ms.get(), [pitch.into()].into_iter());
        }
    }

    fn stop(&self, cx: &mut MessageContext) {
        self.pending.flush(cx, send_end);
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.pending.clear(cx);
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.pending.send_due(cx, send_end);
    }
}

/// False, with nothing sent, if the velocity starts no note.
fn send_start(cx: &mut MessageContext, pitch: f32, velocity: f32) -> bool {
    if velocity != 0.0 {
        cx.send_float(1, velocity);
        cx.send_float(0, pitch);
    }
    velocity != 0.0
}

fn send_end(cx: &mut MessageContext, pitch: &[Atom]) {
    cx.send_float(1, 0.0);
    cx.send(0, Message::from_words(pitch));
}

struct StripNote {
    velocity: Cell<f32>,
}

class! {
    /// Passes the starts of notes, and drops their ends.
    StripNote as "stripnote" {
        new();
        inlets {
            /// The note's pitch.
            pitch {
                /// Passes, unless the velocity is 0.
                float(pitch: f32) => pass,
            }
            /// The note's velocity.
            velocity {
                /// Stores it.
                float(velocity: f32) => velocity.set,
            }
        }
        outlets {
            /// The pitch.
            pitch,
            /// The velocity.
            velocity,
        }
        state { velocity }
    }
}

impl StripNote {
    fn new(_: &mut BuildContext) -> Self {
        Self { velocity: Cell::new(0.0) }
    }

    fn pass(&self, cx: &mut MessageContext, pitch: f32) {
        send_start(cx, pitch, self.velocity.get());
    }
}

const MAX_VOICES: i32 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Voice {
    pitch: f32,
    is_sounding: bool,
    /// The count of changes when it last started or ended.
    changed_at: u64,
}

state_fields!(Voice { pitch, is_sounding, changed_at });

struct Poly {
    voices: Box<[Cell<Voice>]>,
    steals: bool,
    velocity: Cell<f32>,
    changes: Cell<u64>,
}

class! {
    /// Gives each note one of a number of voices. When all are busy a new note is dropped, or, if
    /// `steal` is not 0, takes the voice of the oldest.
    Poly as "poly" {
        new(voices: f32 = 1.0, steal: f32 = 0.0);
        inlets {
            /// Starts and ends notes.
            pitch {
                /// Starts a note if the velocity is above 0, or else ends the oldest of this pitch.
                float(pitch: f32) => note,
                /// Ends all notes.
                stop() => stop,
                /// Frees all voices without ending their notes.
                clear() => clear,
            }
            /// The note's velocity.
            velocity {
                /// Stores it.
                float(velocity: f32) => velocity.set,
            }
        }
        outlets {
            /// The voice, counted from 1.
            voice,
            /// The pitch.
            pitch,
            /// The velocity, or 0 at the note's end.
            velocity,
        }
        state { voices, velocity, changes }
    }
}

impl Poly {
    fn new(_: &mut BuildContext, voices: f32, steal: f32) -> Result<Self, String> {
        if voices > MAX_VOICES as f32 {
            return Err(format!("{voices} voices are over the limit of {MAX_VOICES}"));
        }
        Ok(Self {
            voices: vec![Cell::default(); truncate(voices).max(1) as usize].into(),
            steals: steal != 0.0,
            velocity: Cell::new(0.0),
            changes: Cell::new(0),
        })
    }

    fn oldest(&self, wanted: impl Fn(Voice) -> bool) -> Option<usize> {
        let voices = self.voices.iter().map(Cell::get).enumerate();
        let candidates = voices.filter(|(_, voice)| wanted(*voice));
        candidates.min_by_key(|(_, voice)| voice.changed_at).map(|(index, _)| index)
    }

    fn note(&self, cx: &mut MessageContext, pitch: f32) {
        if !cx.spend(self.voices.len()) {
            return;
        }
        if self.velocity.get() > 0.0 {
            self.start(cx, pitch);
        } else if let Some(index) = self.oldest(|voice| voice.is_sounding && voice.pitch == pitch) {
            self.mark(index, false);
            self.output(cx, index, 0.0);
        }
    }

    /// As in Pd, the voice counts as taken only after the note has gone out.
    fn start(&self, cx: &mut MessageContext, pitch: f32) {
        let free = self.oldest(|voice| !voice.is_sounding);
        let Some(index) = free.or_else(|| self.oldest(|_| self.steals)) else { return };
        if free.is_none() {
            self.output(cx, index, 0.0);
        }
        self.voices[index].update(|voice| Voice { pitch, ..voice });
        self.output(cx, index, self.velocity.get());
        self.mark(index, true);
    }

    fn stop(&self, cx: &mut MessageContext) {
        if !cx.spend(self.voices.len()) {
            return;
        }
        for (index, voice) in self.voices.iter().enumerate() {
            if voice.get().is_sounding {
                self.output(cx, index, 0.0);
                self.mark(index, false);
            }
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        if cx.spend(self.voices.len()) {
            self.voices.iter().for_each(|voice| voice.set(Voice::default()));
        }
    }

    fn mark(&self, index: usize, is_sounding: bool) {
        let changed_at = self.changes.replace(self.changes.get() + 1);
        self.voices[index].update(|voice| Voice { is_sounding, changed_at, ..voice });
    }

    fn output(&self, cx: &mut MessageContext, index: usize, velocity: f32) {
        cx.send_float(2, velocity);
        cx.send_float(1, self.voices[index].get().pitch);
        cx.send_float(0, (index + 1) as f64);
    }
}

/// Room for every key of a MIDI keyboard.
const RESERVED_NUMBERS: usize = 128;

struct Bag {
    adds: Cell<f32>,
    numbers: StateCell<VecDeque<f64>>,
}

class! {
    /// Collects numbers, such as the pitches of the keys that are held.
    Bag as "bag" {
        new();
        inlets {
            /// The number to add or remove.
            value {
                /// Is added, or its oldest copy is removed.
                float(value: f64) => change,
                /// Sends all numbers, oldest first, and empties the bag.
                flush() => flush,
                /// Empties the bag.
                clear() => clear,
            }
            /// Whether numbers are added or removed.
            add {
                /// Zero removes, and any other number adds.
                float(add: f32) => adds.set,
            }
        }
        outlets {
            /// The numbers, on `flush`.
            value,
        }
        state { adds, numbers }
    }
}

impl Bag {
    fn new(_: &mut BuildContext) -> Self {
        Self {
            adds: Cell::new(0.0),
            numbers: StateCell::new(VecDeque::with_capacity(RESERVED_NUMBERS)),
        }
    }

    fn change(&self, cx: &mut MessageContext, value: f64) {
        let mut numbers = self.numbers.edit(cx);
        if self.adds.get() == 0.0 {
            let found = numbers.iter().position(|number| *number as f32 == value as f32);
            if cx.spend(found.unwrap_or(numbers.len())) {
                found.and_then(|index| numbers.remove(index));
            }
        } else if cx.may_hold(numbers.len() + 1) {
            numbers.push_back(value);
        }
    }

    fn flush(&self, cx: &mut MessageContext) {
        while cx.spend(1) {
            let Some(value) = self.numbers.edit(cx).pop_front() else { break };
            cx.send_float(0, value);
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.numbers.edit(cx).clear();
    }
}
