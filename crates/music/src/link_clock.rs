//! Keeps a musical clock in step with an Ableton Link session, whose time the host sends.

use crate::limits::{BPM, MAX_BEAT};
use santoor_patch::atom::value::ValueRef;
use santoor_runtime::prelude::*;
use santoor_runtime::report::Direction;
use santoor_runtime::report::host_protocol::LINK;
use santoor_runtime::{Follower, Transport};

/// The host leaves the session unless it is asked again, so a deleted box need not say that it has gone.
const ASK_INTERVAL_MS: f64 = 500.0;
/// With no word from the session for this long, the patch may set the tempo again.
const SILENCE_MS: f64 = 1000.0;
/// A lag is made up in no less than this, which evens out jitter.
const MIN_CATCH_UP_BEATS: f64 = 0.25;
/// A musical event may be called a hair early.
const SLACK_MS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub struct LinkInput {
    last_asked: Option<Time>,
    last_heard: Option<Time>,
    /// When the lag will have been made up.
    in_step_at: Option<Time>,
}

state_fields!(LinkInput { last_heard, in_step_at });

impl LinkInput {
    pub fn is_heard(&self, now: Time) -> bool {
        self.last_heard.is_some_and(|time| now.ms_since(time) < SILENCE_MS)
    }

    /// The tempo and the beat in a message from the host. Any other message is reported.
    pub fn read_time(cx: &NodeContext, message: Message) -> Option<(f64, f64)> {
        match message {
            Message::List(&[Atom::Float(bpm), Atom::Float(beat)])
                if BPM.contains(&bpm) && (-MAX_BEAT..=MAX_BEAT).contains(&beat) =>
            {
                return Some((bpm, beat));
            }
            _ => cx.error(format_args!("{LINK} takes a tempo from 0.1 to 10000 BPM, and a beat")),
        }
        None
    }

    /// Does what is due for a box that may follow Link, and returns when that is next needed.
    pub fn keep(field: &Cell<Option<Self>>, cx: &NodeContext, clock: Follower) -> Option<Time> {
        let mut link_input = field.get()?;
        if link_input.has_caught_up(cx.now()) {
            clock.change(cx, |transport, now| transport.hurry(now, transport.pace.bpm));
        }
        link_input.ask_if_due(cx, clock.transport(cx));
        field.set(Some(link_input));
        link_input.in_step_at
    }

    /// Asks the host to give the session this tempo.
    pub fn propose_tempo(cx: &NodeContext, bpm: f64) {
        let words = [ValueRef::Symbol("tempo"), ValueRef::Number(bpm), ValueRef::Number(0.0)];
        cx.world.report_event(Direction::Sent, LINK, words.into_iter());
    }

    /// Peers share the place in the bar, and not the count of bars.
    pub fn on_time(&mut self, bpm: f64, beat: f64, transport: &mut Transport, now: Time) {
        let (meter, (_, own)) =
            (transport.pace.meter, transport.bar_and_beat(transport.position(now)));
        let lag = (beat - own + meter / 2.0).rem_euclid(meter) - meter / 2.0;
        // At half to double speed. A jump would skip beats, and leave timelines off the bar.
        let beats = MIN_CATCH_UP_BEATS.max(lag).max(-2.0 * lag);
        transport.set_bpm(now, bpm);
        transport.hurry(now, bpm * (1.0 + lag / beats));
        (self.last_heard, self.in_step_at) = (Some(now), Some(now.plus_ms(beats * 60_000.0 / bpm)));
    }

    /// True once, when it is time to go on at the plain tempo.
    fn has_caught_up(&mut self, now: Time) -> bool {
        self.in_step_at.take_if(|time| time.ms_since(now) < SLACK_MS).is_some()
    }

    /// Gives the clock's own tempo and place, with which a new session starts.
    fn ask_if_due(&mut self, cx: &NodeContext, transport: Transport) {
        if self.last_asked.is_none_or(|time| cx.now().ms_since(time).abs() >= ASK_INTERVAL_MS) {
            self.last_asked = Some(cx.now());
            let (bar, beat) = transport.bar_and_beat(transport.position(cx.now()));
            let numbers = [transport.pace.bpm, bar * transport.pace.meter + beat];
            let words =
                [ValueRef::Symbol("follow")].into_iter().chain(numbers.map(ValueRef::Number));
            cx.world.report_event(Direction::Sent, LINK, words);
        }
    }
}
