//! `[timeline]`: messages at beats, with loops.

mod events;
mod file;
mod held;
mod pass;

use crate::arguments::{Flags, fraction, usage};
use crate::limits::MAX_BEAT;
use events::Events;
use held::HeldNotes;
use pass::{Loop, MIN_LOOP, Playhead, Step};
use santoor_runtime::prelude::*;
use santoor_runtime::{Follower, Transport, Turn};

pub const CLASSES: &[&Class] = &[Timeline::CLASS];

struct Timeline {
    clock: Follower,
    is_in_ms: bool,
    events: StateCell<Events>,
    looping: Cell<Option<Loop>>,
    /// `None` while it is stopped.
    playhead: Cell<Option<Playhead>>,
    held: StateCell<HeldNotes>,
    /// The held notes are released before anything else is sent.
    is_releasing: Cell<bool>,
    is_paused: Cell<bool>,
}

class! {
    /// Sends messages at beats, counted from 0, once it is started: `[timeline FILE]`, where the
    /// file is optional. With `-ms` it counts milliseconds, and `-clock NAME` follows another clock.
    Timeline as "timeline" {
        new(file_and_flags: &[Atom]);
        inlets {
            /// Edits and plays the timeline.
            control {
                /// Plays from a beat, 0 by default, now. Like `stop` and the end of a loop, it releases
                /// the notes of a MIDI file that are on.
                start(beat: f64 = 0.0) => start,
                /// Plays from beat 0, now.
                bang() => restart,
                /// Stops.
                stop() => stop,
                /// With 1, holds its place until it is 0. The notes of a MIDI file that are on end, and start again
                /// then. The musical clock runs on. The time is for `[sampler~]`'s sake, and has no effect here.
                pause(on: f32, ms: f32 = 0.0) => pause,
                /// `loop A B` goes back to beat A at beat B. `loop auto MIN` goes back to 0 at the
                /// end of a MIDI file or the beat after the last event, but not before MIN. `loop off`
                /// plays through.
                r#loop(span: &[Atom]) => set_loop,
                /// Plays on past the end of the loop, until the next `start`.
                release() => release,
                /// Adds a message, in place of any with that ID. Ahead of the playhead, it plays in this pass.
                add(id: Atom, beat: f64, message: &[Atom]) => add,
                /// Removes the message with that ID.
                remove(id: Atom) => remove,
                /// Removes all messages.
                clear() => clear,
                /// Replaces all messages by those of a text or MIDI file.
                read(file: Symbol) => read,
            }
        }
        outlets {
            /// The messages. A MIDI file gives `note PITCH VELOCITY CHANNEL`, and `cue WORDS...` for a marker.
            message,
            /// `wrap` when the loop starts again, and `done` after the last message.
            status,
        }
        state { events, looping, playhead, held, is_releasing, is_paused }
        hooks { tick: tick, end_notes: release_notes_now }
    }
}

fn checked(cx: &NodeContext, beat: f64) -> Option<f64> {
    let beat = (-MAX_BEAT..=MAX_BEAT).contains(&beat).then(|| fraction(beat));
    if beat.is_none() {
        cx.error(format_args!("a beat must be within {MAX_BEAT} of 0"));
    }
    beat
}

impl Timeline {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let (name, is_in_ms) = (flags.name("-clock")?, flags.switch("-ms"));
        let file = match flags.rest()[..] {
            [] | [Atom::Float(0.0)] => None,
            [Atom::Symbol(file)] => Some(file),
            _ => return Err(usage("timeline [FILE] [-ms] [-clock NAME]")),
        };
        let (events, looping, playhead, held, is_releasing, is_paused) = Default::default();
        let clock = Follower::new(cx, name, Turn::Written);
        let timeline =
            Self { clock, is_in_ms, events, looping, playhead, held, is_releasing, is_paused };
        timeline.events.edit(cx).make_room();
        file.inspect(|file| timeline.read(cx, *file));
        Ok(timeline)
    }

    /// Ticks once this cascade is over, so that `start`, `loop` and `add` may come in any order.
    fn schedule_tick(&self, cx: &NodeContext) {
        self.clock.call_at(cx, Some(cx.now()));
    }

    /// The notes end in the tick, so that no note-off can overtake a note-on that is still being sent.
    fn release_notes(&self, cx: &NodeContext) {
        self.held.edit(cx).forget_suspended();
        if !self.held.read(cx).is_empty() {
            self.is_releasing.set(true);
            self.schedule_tick(cx);
        }
    }

    /// It plays on.
    fn release_notes_now(&self, cx: &mut MessageContext) {
        self.held.edit(cx).forget_suspended();
        self.is_releasing.set(!self.held.read(cx).is_empty());
        self.send_held_notes(cx);
    }

    /// Ends the notes that must end, and starts those again that a pause has ended. False if the work budget runs out first.
    fn send_held_notes(&self, cx: &mut MessageContext) -> bool {
        loop {
            let mut held = self.held.edit(cx);
            self.is_releasing.set(self.is_releasing.get() && !held.is_empty());
            let note = match (self.is_releasing.get(), self.is_paused.get()) {
                (false, false) if !held.has_suspended() => return true,
                _ if !cx.spend(1) => return false,
                (false, false) => held.resume_next(),
                (is_releasing, _) => held.release_next(!is_releasing),
            };
            drop(held);
            let Some(note) = note else { return true };
            cx.send(0, Message::Other(cx.intern("note"), &note));
        }
    }

    fn transport(&self, cx: &NodeContext) -> Transport {
        if self.is_in_ms { Transport::MILLISECONDS } else { self.clock.transport(cx) }
    }

    fn pause(&self, cx: &mut MessageContext, on: f32, _ms: f32) {
        if self.is_paused.replace(on != 0.0) != (on != 0.0) {
            let elapsed = self.transport(cx).elapsed(cx.now());
            self.playhead.update(|head| head.map(|head| head.paused(on != 0.0, elapsed)));
            self.schedule_tick(cx);
        }
    }

    fn start(&self, cx: &mut MessageContext, beat: f64) {
        let Some(beat) = checked(cx, beat) else { return };
        self.playhead.set(Some(Playhead::at(beat)));
        self.release_notes(cx);
        self.schedule_tick(cx);
    }

    fn restart(&self, cx: &mut MessageContext) {
        self.start(cx, 0.0);
    }

    fn stop(&self, cx: &mut MessageContext) {
        self.playhead.set(None);
        self.release_notes(cx);
    }

    fn set_loop(&self, cx: &mut MessageContext, span: &[Atom]) {
        let is = |atom: Atom, word: &str| atom == Symbol::of(word).into();
        let (start, end, follows_events) = match *span {
            [word] if is(word, "off") => {
                self.looping.set(None);
                return self.release(cx);
            }
            [word] if is(word, "auto") => (0.0, 0.0, true),
            [word, Atom::Float(min)] if is(word, "auto") => (0.0, min.max(MIN_LOOP), true),
            [Atom::Float(start), Atom::Float(end)] if end - start >= MIN_LOOP => {
                (start, end, false)
            }
            _ => return cx.error("write `loop A B` with B after A, `loop auto MIN` or `loop off`"),
        };
        let Some((start, end)) = checked(cx, start).zip(checked(cx, end)) else { return };
        self.looping.set(Some(Loop { start, end, follows_events }));
        self.set_looping(cx, true);
    }

    fn release(&self, cx: &mut MessageContext) {
        self.set_looping(cx, false);
    }

    fn set_looping(&self, cx: &NodeContext, is_looping: bool) {
        self.playhead.update(|head| head.map(|head| head.looping(is_looping)));
        self.schedule_tick(cx);
    }

    fn add(&self, cx: &mut MessageContext, id: Atom, beat: f64, message: &[Atom]) {
        let mut events = self.events.edit(cx);
        if let Some(beat) = checked(cx, beat)
            && cx.may_hold(events.size() + message.len() + 1)
            && cx.spend_on_moving(events.size())
        {
            let events = &mut *events;
            cx.world.offload_bulk(events.size(), || events.add(id, beat, message));
            self.schedule_tick(cx);
        }
    }

    fn remove(&self, cx: &mut MessageContext, id: Atom) {
        let mut events = self.events.edit(cx);
        if cx.spend_on_moving(events.size()) {
            events.remove(id);
            self.schedule_tick(cx);
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.events.edit(cx).clear();
        self.release_notes(cx);
        self.schedule_tick(cx);
    }

    fn read(&self, cx: &NodeContext, file: Symbol) {
        let Some(path) = cx.open_file(&cx.text(file), |path| path) else { return };
        cx.add_source_file(&path);
        let mut events = self.events.edit(cx);
        match events.read(cx, &path, self.is_in_ms) {
            Ok(()) => self.release_notes(cx),
            Err(error) => cx.error(format_args!("cannot read {}: {error}", path.display())),
        }
        if events.has_clip() {
            let held = &mut *self.held.edit(cx);
            cx.world.offload(|| held.make_room());
        }
        if cx.spend(events.size()) {
            self.schedule_tick(cx);
        }
    }

    fn tick(&self, cx: &mut MessageContext) {
        let mut message = cx.list();
        while self.send_held_notes(cx)
            && !self.is_paused.get()
            && let Some(mut head) = self.playhead.get().filter(|_| cx.spend(1))
        {
            let (transport, looping) = (self.transport(cx), self.looping.get());
            let step = head.step(&self.events.read(cx), looping, transport, cx.now(), &mut message);
            self.playhead.set(Some(head).filter(|_| !matches!(step, Step::Done)));
            match step {
                Step::Play { is_from_clip } => {
                    if is_from_clip {
                        self.held.edit(cx).follow(&message);
                    }
                    cx.send(0, Message::from_words(&message));
                }
                Step::Wrap => {
                    self.is_releasing.set(!self.held.read(cx).is_empty());
                    self.send_held_notes(cx);
                    cx.send(1, Message::Other(cx.intern("wrap"), &[]));
                }
                Step::Done => cx.send(1, Message::Other(cx.intern("done"), &[])),
                Step::Wait(time) => return self.clock.call_at(cx, time),
            }
        }
    }
}
