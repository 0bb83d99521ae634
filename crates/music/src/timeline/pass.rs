//! A timeline's way through its events and round its loop.

use super::events::{Events, Place};
use santoor_runtime::Transport;
use santoor_runtime::prelude::*;

/// In beats or milliseconds.
pub const MIN_LOOP: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Loop {
    pub start: f64,
    /// With `follows_events`, the least that it can be, or 0 if none was given.
    pub end: f64,
    pub follows_events: bool,
}

state_fields!(Loop { start, end, follows_events });

#[derive(Clone, Copy)]
pub struct Playhead {
    /// Everything before this has had its turn in this pass.
    next: Place,
    /// The clock's elapsed beats at beat 0 of this pass. `None` until the first tick, since a patch
    /// that is being loaded does not know the time.
    origin: Option<f64>,
    is_looping: bool,
    /// Where this pass ends, once that has been computed.
    end: Option<f64>,
    /// The clock's elapsed beats when a pause began.
    paused_at: Option<f64>,
}

state_fields!(Playhead { next, origin, is_looping, end, paused_at });

pub enum Step {
    Play { is_from_clip: bool },
    Wrap,
    Done,
    Wait(Option<Time>),
}

impl Playhead {
    pub fn at(beat: f64) -> Self {
        Self { next: (beat, 0), origin: None, is_looping: true, end: None, paused_at: None }
    }

    /// Has the end of the pass worked out anew.
    pub fn looping(self, is_looping: bool) -> Self {
        Self { is_looping, end: None, ..self }
    }

    /// Going on, it moves its origin by as many beats as have elapsed in the pause.
    pub fn paused(self, is_paused: bool, elapsed: f64) -> Self {
        let missed = self.paused_at.map_or(0.0, |paused_at| elapsed - paused_at);
        let origin = self.origin.map(|origin| origin + missed);
        Self { origin, paused_at: is_paused.then_some(elapsed), ..self }
    }

    /// Moves the playhead over the next thing that is due.
    pub fn step(
        &mut self,
        events: &Events,
        looping: Option<Loop>,
        transport: Transport,
        now: Time,
        message: &mut Vec<Atom>,
    ) -> Step {
        let elapsed = transport.elapsed(now);
        let is_starting = self.origin.is_none();
        let origin = *self.origin.get_or_insert(elapsed - self.next.0);
        let (position, slack) = (elapsed - origin, transport.slack());
        let is_due = |beat: f64| transport.pace.is_running && beat <= position + slack;
        // What has been added behind the playhead waits for the next pass.
        if self.next.0 < position - 2.0 * slack {
            self.next = (position - 2.0 * slack, 0);
        }

        let looping = looping.filter(|_| self.is_looping);
        let end_of = |looping: Loop| {
            if !looping.follows_events {
                return looping.end;
            }
            let least = match looping.end {
                0.0 if events.has_clip() => MIN_LOOP,
                0.0 => 1.0,
                given => given,
            };
            events.end().map_or(least, |end| least.max(end))
        };
        if let Some(looping) = looping.filter(|_| self.end.is_none_or(is_due)) {
            let end = end_of(looping);
            self.end = match self.end {
                Some(reached) => Some(reached.max(end)),
                None if looping.follows_events => {
                    let is_in_clip = events.has_clip() && position - slack <= end;
                    Some(if is_in_clip { end } else { end.max((position - slack).ceil()) })
                }
                // As on a tape, a loop that lies behind the playhead does not catch it.
                None => Some(end)
                    .filter(|&end| end > position + if is_starting { slack } else { -slack }),
            };
        }
        // What a MIDI file has at its very end belongs to the pass that ends there.
        let plays_whole_clip = looping.is_some_and(|looping| looping.follows_events);
        let next = events.next(self.next).filter(|&((beat, _), _, is_from_clip)| {
            plays_whole_clip && is_from_clip || self.end.is_none_or(|end| beat < end)
        });
        match (next, self.end.zip(looping)) {
            (Some(((beat, serial), words, is_from_clip)), _) if is_due(beat) => {
                self.next = (beat, serial + 1);
                words.clone_into(message);
                Step::Play { is_from_clip }
            }
            (None, Some((end, looping))) if is_due(end) => {
                (self.next, self.end) = ((looping.start, 0), Some(end_of(looping)));
                self.origin = Some(origin + end - looping.start);
                Step::Wrap
            }
            (Some(((beat, _), ..)), _) | (None, Some((beat, _))) => {
                Step::Wait(transport.time_of_elapsed(origin + beat))
            }
            (None, None) => Step::Done,
        }
    }
}
