//! Classes that keep track of notes, each a pitch and a velocity. A velocity of 0 ends a note.

use crate::pending::PendingEvents;
use rustc_hash::FxHasher;
use santoor_patch::atom::number::{are_equal, truncate};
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
                float(pitch: f64) => play,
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
        hooks { tick: tick, end_notes: stop }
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

    fn play(&self, cx: &mut MessageContext, pitch: f64) {
        if send_start(cx, pitch, self.velocity.get()) {
            self.pending.add(cx, self.duration_ms.get(), [Atom::Float(pitch)].into_iter());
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
fn send_start(cx: &mut MessageContext, pitch: f64, velocity: f32) -> bool {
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
                float(pitch: f64) => pass,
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

    fn pass(&self, cx: &mut MessageContext, pitch: f64) {
        send_start(cx, pitch, self.velocity.get());
    }
}

const MAX_VOICES: i32 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Voice {
    pitch: f64,
    is_sounding: bool,
    /// The count of changes when it last started or ended.
    changed_at: u64,
    /// Whether it was held over an edit upstream, so that its end may come with another pitch.
    is_rewired: bool,
}

state_fields!(Voice { pitch, is_sounding, changed_at });

/// The voices, and how many of them take new notes. An edit can leave more, whose notes have yet to end.
struct Voices(Vec<Voice>, usize);

impl State for Voices {
    fn digest(&self, hasher: &mut FxHasher) {
        self.0.digest(hasher);
    }

    /// Held notes stay in their voices when the author changes how many there are, so they still get their ends.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        if old.0.iter().skip(self.0.len()).any(|voice| voice.is_sounding) {
            std::mem::swap(&mut self.0, &mut old.0);
        } else if old.0.iter().any(|voice| voice.is_sounding || voice.changed_at > 0) {
            self.copy_from(old);
        }
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(mine, theirs)| *mine = *theirs);
    }
}

pub struct Poly {
    voices: StateCell<Voices>,
    steals: Cell<bool>,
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
                float(pitch: f64) => note,
                /// Ends all notes.
                stop() => stop,
                /// Frees all voices without ending their notes.
                clear() => clear,
                /// Changes the number of voices, and ends the notes of those that go.
                resize(voices: f32) => resize,
                /// Anything but 0 lets a new note take the voice of the oldest.
                steal(on: f32) => set_stealing,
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
        state { voices, steals, velocity, changes }
        hooks { rewired: note_rewiring, end_notes: stop }
    }
}

fn voice_count(voices: f32) -> Result<usize, String> {
    if voices > MAX_VOICES as f32 {
        return Err(format!("{voices} voices are over the limit of {MAX_VOICES}"));
    }
    Ok(truncate(voices).max(1) as usize)
}

/// What an outlet sets off may resize it, so a voice can be gone after any send.
impl Poly {
    fn new(_: &mut BuildContext, voices: f32, steal: f32) -> Result<Self, String> {
        let count = voice_count(voices)?;
        Ok(Self {
            voices: StateCell::new(Voices(vec![Voice::default(); count], count)),
            steals: Cell::new(steal != 0.0),
            velocity: Cell::new(0.0),
            changes: Cell::new(0),
        })
    }

    pub fn count(&self, cx: &NodeContext) -> usize {
        self.voices.read(cx).0.len()
    }

    fn voice(&self, cx: &NodeContext, index: usize) -> Voice {
        self.voices.read(cx).0.get(index).copied().unwrap_or_default()
    }

    /// Among the first `count`.
    fn oldest(
        &self,
        cx: &NodeContext,
        count: usize,
        wanted: impl Fn(&Voice) -> bool,
    ) -> Option<usize> {
        let voices = self.voices.read(cx);
        let candidates = voices.0.iter().take(count).enumerate().filter(|(_, voice)| wanted(voice));
        candidates.min_by_key(|(_, voice)| voice.changed_at).map(|(index, _)| index)
    }

    /// The voice that the end of a note is for.
    fn holder_of(&self, cx: &NodeContext, pitch: f64) -> Option<usize> {
        self.oldest(cx, usize::MAX, |it| it.is_sounding && are_equal(it.pitch, pitch)).or_else(
            || {
                let (voices, distance) =
                    (self.voices.read(cx), |it: &Voice| (it.pitch - pitch).abs());
                let rewired = voices.0.iter().enumerate().filter(|(_, it)| it.is_rewired);
                rewired
                    .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
                    .map(|(index, _)| index)
            },
        )
    }

    fn note_rewiring(&self, cx: &mut MessageContext) {
        self.voices.edit(cx).0.iter_mut().for_each(|voice| voice.is_rewired = voice.is_sounding);
    }

    fn note(&self, cx: &mut MessageContext, pitch: f64) {
        if !cx.spend(self.count(cx)) {
            return;
        }
        if self.velocity.get() > 0.0 {
            self.start(cx, pitch);
        } else if let Some(index) = self.holder_of(cx, pitch) {
            self.mark(cx, index, false);
            self.output(cx, index, 0.0);
        }
    }

    /// As in Pd, the voice counts as taken only after the note has gone out.
    fn start(&self, cx: &mut MessageContext, pitch: f64) {
        let count = self.voices.read(cx).1;
        let free = self.oldest(cx, count, |voice| !voice.is_sounding);
        let Some(index) = free.or_else(|| self.oldest(cx, count, |_| self.steals.get())) else {
            return;
        };
        if free.is_none() {
            self.output(cx, index, 0.0);
        }
        if self.voices.edit(cx).0.get_mut(index).map(|voice| voice.pitch = pitch).is_some() {
            self.output(cx, index, self.velocity.get());
            self.mark(cx, index, true);
        }
    }

    fn stop(&self, cx: &mut MessageContext) {
        self.stop_from(cx, 0);
    }

    fn stop_from(&self, cx: &mut MessageContext, first: usize) {
        if !cx.spend(self.count(cx)) {
            return;
        }
        for index in first..self.count(cx) {
            if self.voice(cx, index).is_sounding {
                self.output(cx, index, 0.0);
                self.mark(cx, index, false);
            }
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        if cx.spend(self.count(cx)) {
            self.voices.edit(cx).0.fill(Voice::default());
        }
    }

    fn resize(&self, cx: &mut MessageContext, voices: f32) {
        match voice_count(voices) {
            Ok(count) if cx.spend(count) => {
                self.stop_from(cx, count);
                let Voices(voices, in_use) = &mut *self.voices.edit(cx);
                *in_use = count;
                cx.world.offload_bulk(count, || voices.resize(count, Voice::default()));
            }
            Ok(_) => {}
            Err(error) => cx.error(error),
        }
    }

    fn set_stealing(&self, _: &mut MessageContext, on: f32) {
        self.steals.set(on != 0.0);
    }

    fn mark(&self, cx: &NodeContext, index: usize, is_sounding: bool) {
        let changed_at = self.changes.replace(self.changes.get() + 1);
        if let Some(voice) = self.voices.edit(cx).0.get_mut(index) {
            *voice = Voice { is_sounding, changed_at, is_rewired: false, ..*voice };
        }
    }

    fn output(&self, cx: &mut MessageContext, index: usize, velocity: f32) {
        cx.send_float(2, velocity);
        cx.send_float(1, self.voice(cx, index).pitch);
        cx.send_float(0, (index + 1) as f64);
    }
}

/// Room for every key of a MIDI keyboard.
const RESERVED_NUMBERS: usize = 128;

struct Bag {
    adds: Cell<f32>,
    is_unique: Cell<bool>,
    numbers: StateCell<VecDeque<f64>>,
}

class! {
    /// Collects numbers, such as the pitches of the keys that are held. `[bag -u]` adds no
    /// number that it already has.
    Bag as "bag" {
        new(flag: Option<Atom>);
        inlets {
            /// The number to add or remove.
            value {
                /// Is added, or its oldest copy is removed.
                float(value: f64) => change,
                /// Sends all numbers, oldest first, and keeps them.
                bang() => give,
                /// Tells how many copies of a number it has.
                count(value: f64) => count,
                /// Anything but 0 acts as `-u` from now on.
                unique(on: f32) => set_unique,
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
            /// The numbers, on a bang or `flush`.
            value,
            /// The answer to `count`, and a bang for a number that `-u` keeps out.
            count,
        }
        state { adds, is_unique, numbers }
    }
}

impl Bag {
    fn new(cx: &mut BuildContext, flag: Option<Atom>) -> Self {
        let is_unique = flag == Some(Symbol::of("-u").into());
        if let Some(flag) = flag.and_then(Atom::symbol).filter(|_| !is_unique) {
            cx.warn(format_args!("`{}` is left out; the only flag is -u", cx.text(flag)));
        }
        Self {
            adds: Cell::new(0.0),
            is_unique: Cell::new(is_unique),
            numbers: StateCell::new(VecDeque::with_capacity(RESERVED_NUMBERS)),
        }
    }

    fn copies(&self, cx: &NodeContext, value: f64) -> Option<usize> {
        let numbers = self.numbers.read(cx);
        cx.spend(numbers.len()).then(|| numbers.iter().filter(|it| are_equal(**it, value)).count())
    }

    fn count(&self, cx: &mut MessageContext, value: f64) {
        if let Some(copies) = self.copies(cx, value) {
            cx.send_float(1, copies as f64);
        }
    }

    fn set_unique(&self, _: &mut MessageContext, on: f32) {
        self.is_unique.set(on != 0.0);
    }

    /// Sends a copy, since what it sets off may change the bag.
    fn give(&self, cx: &mut MessageContext) {
        let mut copy = cx.list();
        copy.extend(self.numbers.read(cx).iter().map(|&number| Atom::Float(number)));
        for &number in copy.iter() {
            if !cx.spend(1) {
                break;
            }
            cx.send(0, Message::from_atom(number));
        }
    }

    fn change(&self, cx: &mut MessageContext, value: f64) {
        if self.adds.get() != 0.0 && self.is_unique.get() && self.copies(cx, value) != Some(0) {
            return cx.send_bang(1);
        }
        let mut numbers = self.numbers.edit(cx);
        if self.adds.get() == 0.0 {
            let found = numbers.iter().position(|number| are_equal(*number, value));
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
