//! Keeps a musical clock in step with an Ableton Link session, whose time the host sends.

use santoor_patch::atom::value::ValueRef;
use santoor_runtime::Transport;
use santoor_runtime::prelude::*;
use santoor_runtime::report::Direction;
use santoor_runtime::report::host_protocol::LINK;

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
    pub in_step_at: Option<Time>,
}

state_fields!(LinkInput { last_heard, in_step_at });

impl LinkInput {
    pub fn is_heard(&self, now: Time) -> bool {
        self.last_heard.is_some_and(|time| now.ms_since(time) < SILENCE_MS)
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
    pub fn has_caught_up(&mut self, now: Time) -> bool {
        self.in_step_at.take_if(|time| time.ms_since(now) < SLACK_MS).is_some()
    }

    /// Gives the clock's own tempo and place, with which a new session starts.
    pub fn ask_if_due(&mut self, cx: &NodeContext, transport: Transport) {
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
