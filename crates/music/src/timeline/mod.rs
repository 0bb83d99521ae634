//! `[timeline]`: messages at beats, with loops.

mod events;

use crate::arguments::{Flags, fraction, usage};
use crate::tempo::MAX_BEAT;
use events::{Events, Place};
use santoor_runtime::prelude::*;
use santoor_runtime::{Follower, Transport, Turn};

pub const CLASSES: &[&Class] = &[Timeline::CLASS];

/// In beats or milliseconds.
const MIN_LOOP: f64 = 1e-3;

#[derive(Clone, Copy)]
struct Loop {
    start: f64,
    /// With `follows_events`, the least that it can be.
    end: f64,
    follows_events: bool,
}

state_fields!(Loop { start, end, follows_events });

#[derive(Clone, Copy)]
struct Playhead {
    /// Everything before this has had its turn in this pass.
    next: Place,
    /// The clock's elapsed beats at beat 0 of this pass. `None` until the first tick, since a patch
    /// that is being loaded does not know the time.
    origin: Option<f64>,
    is_looping: bool,
    /// Where this pass ends, once that has been computed.
    end: Option<f64>,
}

state_fields!(Playhead { next, origin, is_looping, end });

enum Step {
    Play,
    Wrap,
    Done,
    Wait(Option<Time>),
}

struct Timeline {
    clock: Follower,
    is_in_ms: bool,
    events: StateCell<Events>,
    looping: Cell<Option<Loop>>,
    /// `None` while it is stopped.
    playhead: Cell<Option<Playhead>>,
}

class! {
    /// Sends messages at beats, counted from 0, once it is started: `[timeline FILE]`, where the
    /// file is optional. With `-ms` it counts milliseconds, and `-clock NAME` follows another clock.
    Timeline as "timeline" {
        new(file_and_flags: &[Atom]);
        inlets {
            /// Edits and plays the timeline.
            control {
                /// Plays from a beat, 0 by default, now.
                start(beat: f64 = 0.0) => start,
                /// Plays from beat 0, now.
                bang() => restart,
                /// Stops.
                stop() => stop,
                /// `loop A B` goes back to beat A at beat B. `loop auto MIN` goes back to 0 at the
                /// beat after the last event, but not before MIN. `loop off` plays through.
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
        state { events, looping, playhead }
        hooks { tick: tick }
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
        let (events, looping, playhead) = Default::default();
        let clock = Follower::new(cx, name, Turn::Written);
        let timeline = Self { clock, is_in_ms, events, looping, playhead };
        timeline.events.edit(cx).make_room();
        file.inspect(|file| timeline.read(cx, *file));
        Ok(timeline)
    }

    /// Ticks once this cascade is over, so that `start`, `loop` and `add` may come in any order.
    fn schedule_tick(&self, cx: &NodeContext) {
        self.clock.call_at(cx, Some(cx.now()));
    }

    fn start(&self, cx: &mut MessageContext, beat: f64) {
        let Some(beat) = checked(cx, beat) else { return };
        self.playhead.set(Some(Playhead {
            next: (beat, 0),
            origin: None,
            is_looping: true,
            end: None,
        }));
        self.schedule_tick(cx);
    }

    fn restart(&self, cx: &mut MessageContext) {
        self.start(cx, 0.0);
    }

    fn stop(&self, _: &mut MessageContext) {
        self.playhead.set(None);
    }

    fn set_loop(&self, cx: &mut MessageContext, span: &[Atom]) {
        let is = |atom: Atom, word: &str| atom == Symbol::of(word).into();
        let (start, end, follows_events) = match *span {
            [word] if is(word, "off") => {
                self.looping.set(None);
                return self.release(cx);
            }
            [word] if is(word, "auto") => (0.0, 1.0, true),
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
        self.playhead.update(|head| head.map(|head| Playhead { is_looping, end: None, ..head }));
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
        self.schedule_tick(cx);
    }

    fn read(&self, cx: &NodeContext, file: Symbol) {
        let Some(path) = cx.open_file(&cx.text(file), |path| path) else { return };
        cx.add_source_file(&path);
        let mut events = self.events.edit(cx);
        if let Err(error) = events.read(cx, &path, self.is_in_ms) {
            cx.error(format_args!("cannot read {}: {error}", path.display()));
        }
        if cx.spend(events.size()) {
            self.schedule_tick(cx);
        }
    }

    fn tick(&self, cx: &mut MessageContext) {
        let mut message = cx.list();
        while let Some(mut head) = self.playhead.get().filter(|_| cx.spend(1)) {
            let step = self.step(cx, &mut head, &mut message);
            self.playhead.set(Some(head).filter(|_| !matches!(step, Step::Done)));
            match step {
                Step::Play => cx.send(0, Message::from_words(&message)),
                Step::Wrap => cx.send(1, Message::Other(cx.intern("wrap"), &[])),
                Step::Done => cx.send(1, Message::Other(cx.intern("done"), &[])),
                Step::Wait(time) => return self.clock.call_at(cx, time),
            }
        }
    }

    /// Moves the playhead over the next thing that is due.
    fn step(&self, cx: &NodeContext, head: &mut Playhead, message: &mut Vec<Atom>) -> Step {
        let transport =
            if self.is_in_ms { Transport::MILLISECONDS } else { self.clock.transport(cx) };
        let (events, elapsed) = (self.events.read(cx), transport.elapsed(cx.now()));
        let is_starting = head.origin.is_none();
        let origin = *head.origin.get_or_insert(elapsed - head.next.0);
        let (position, slack) = (elapsed - origin, transport.slack());
        let is_due = |beat: f64| transport.pace.is_running && beat <= position + slack;
        // What has been added behind the playhead waits for the next pass.
        if head.next.0 < position - 2.0 * slack {
            head.next = (position - 2.0 * slack, 0);
        }

        let looping = self.looping.get().filter(|_| head.is_looping);
        let end_of = |looping: Loop| {
            let last = events.last_beat().filter(|_| looping.follows_events);
            last.map_or(looping.end, |last| looping.end.max(last.floor() + 1.0))
        };
        if let Some(looping) = looping.filter(|_| head.end.is_none_or(is_due)) {
            let end = end_of(looping);
            head.end = match head.end {
                Some(reached) => Some(reached.max(end)),
                None if looping.follows_events => Some(end.max((position - slack).ceil())),
                // As on a tape, a loop that lies behind the playhead does not catch it.
                None => Some(end)
                    .filter(|&end| end > position + if is_starting { slack } else { -slack }),
            };
        }
        let next =
            events.next(head.next).filter(|((beat, _), _)| head.end.is_none_or(|end| *beat < end));
        match (next, head.end.zip(looping)) {
            (Some(((beat, serial), words)), _) if is_due(beat) => {
                head.next = (beat, serial + 1);
                words.clone_into(message);
                Step::Play
            }
            (None, Some((end, looping))) if is_due(end) => {
                (head.next, head.end) = ((looping.start, 0), Some(end_of(looping)));
                head.origin = Some(origin + end - looping.start);
                Step::Wrap
            }
            (Some(((beat, _), _)), _) | (None, Some((beat, _))) => {
                Step::Wait(transport.time_of_elapsed(origin + beat))
            }
            (None, None) => Step::Done,
        }
    }
}
