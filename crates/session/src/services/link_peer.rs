//! Joins an Ableton Link session while a `[tempo]` asks for it, and sends its time to the engine.

use crate::service::{Service, SessionContext};
use rusty_link::{AblLink, SessionState};
use santoor_host::clock::Clock;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use santoor_runtime::report::host_protocol::LINK;
use std::time::Instant;

/// Peers agree on a beat modulo any quantum. Every bar of up to 16 beats divides this one, so one
/// number serves all clocks.
const QUANTUM: f64 = 720_720.0;
/// The least time between two messages. Each is sent this far ahead too, so that none is late.
const INTERVAL_SECONDS: f64 = 0.02;
/// A `[tempo]` that follows asks twice a second.
const LEASE_SECONDS: f64 = 2.0;

#[derive(Default)]
pub struct LinkPeer(Option<Joined>);

struct Joined {
    link: AblLink,
    state: SessionState,
    asked_frame: u64,
    sent_frame: u64,
    peers: Option<u64>,
}

/// When a frame leaves the device, in microseconds of Link's clock.
fn link_time(link: &AblLink, clock: &Clock, frame: u64) -> Option<i64> {
    let heard = clock.instant_of(frame)? + clock.output_latency();
    // The thread may be held up between the readings of the two clocks, so the quickest try counts.
    let tries = (0..3).map(|_| (Instant::now(), link.clock_micros(), Instant::now()));
    let (now, micros, _) = tries.min_by_key(|(before, _, after)| *after - *before)?;
    let [ahead, behind] = [(heard, now), (now, heard)]
        .map(|(later, earlier)| later.saturating_duration_since(earlier).as_micros() as i64);
    Some(micros + ahead - behind)
}

impl Joined {
    /// The patch's own tempo and beat hold until an older session is found.
    fn new(bpm: f64, beat: f64, frame: u64, clock: &Clock) -> Self {
        let (link, mut state) = (AblLink::new(bpm), SessionState::new());
        if let Some(time) = link_time(&link, clock, frame) {
            link.capture_app_session_state(&mut state);
            state.force_beat_at_time(beat, time, QUANTUM);
            link.commit_app_session_state(&state);
        }
        link.enable(true);
        Self { link, state, asked_frame: frame, sent_frame: 0, peers: None }
    }

    fn set_tempo(&mut self, bpm: f64) {
        self.link.capture_app_session_state(&mut self.state);
        self.state.set_tempo(bpm, self.link.clock_micros());
        self.link.commit_app_session_state(&self.state);
    }

    fn send_time(&mut self, cx: &SessionContext) -> Option<()> {
        let clock = &cx.sender.clock;
        let interval = (INTERVAL_SECONDS * clock.rate_hz) as u64;
        let frame = clock.frame_at(Instant::now())? as u64 + interval;
        if frame >= self.sent_frame + interval {
            self.link.capture_app_session_state(&mut self.state);
            let beat = self.state.phase_at_time(link_time(&self.link, clock, frame)?, QUANTUM);
            // Peers pass a tempo on as whole microseconds for a beat, which makes 123 into 122.99997.
            let bpm = (self.state.tempo() * 1000.0).round() / 1000.0;
            cx.sender.send_at(frame, LINK, &[bpm.into(), beat.into()]);
            self.sent_frame = frame;
        }
        Some(())
    }
}

impl Service for LinkPeer {
    fn poll(&mut self, cx: &mut SessionContext) {
        let Some(joined) = &mut self.0 else { return };
        let lease = (LEASE_SECONDS * cx.sender.clock.rate_hz) as u64;
        if cx.controller.frame() > joined.asked_frame + lease {
            self.0 = None;
            return cx.console.say("left the Link session");
        }
        let peers = joined.link.num_peers();
        if joined.peers.replace(peers) != Some(peers) {
            let plural = if peers == 1 { "" } else { "s" };
            cx.console.say(format_args!("following Link, with {peers} peer{plural}"));
        }
        joined.send_time(cx);
    }

    fn on_request(&mut self, request: &Event, cx: &mut SessionContext) -> bool {
        match (&*request.receiver, &request.message[..]) {
            (LINK, [Value::Symbol(verb), Value::Number(bpm), _]) if verb == "tempo" => {
                self.0.iter_mut().for_each(|joined| joined.set_tempo(*bpm));
                true
            }
            (LINK, [Value::Symbol(_), Value::Number(bpm), Value::Number(beat)]) => {
                let join = || Joined::new(*bpm, *beat, request.frame, &cx.sender.clock);
                // Not the request's frame, which is old while the messages are behind the sound.
                self.0.get_or_insert_with(join).asked_frame = cx.controller.frame();
                true
            }
            // The time comes back once the last `[tempo]` is gone.
            (LINK, _) => self.0.is_some(),
            _ => false,
        }
    }
}
