//! Has a musical clock keep the music's tempo, meter and place.

use super::conductor::{Conductor, DUE_MS};
use santoor_runtime::Follower;
use santoor_runtime::prelude::*;

/// A change that comes on a beat which has just been counted sets the clock this much later, so that
/// the beat is not counted twice.
const SUDDEN_DELAY_MS: f64 = 0.01;

/// What the clock was last set to. In between, others may change it.
#[derive(Clone, Copy, PartialEq)]
pub struct Beat {
    /// In played frames.
    downbeat: f64,
    beat_frames: f64,
    meter: f64,
    is_running: bool,
}

state_fields!(Beat { downbeat });

impl Beat {
    /// Sets the clock if the music has changed, and says at which played frame it must be called again.
    pub fn drive(
        last: &Cell<Option<Self>>,
        cx: &NodeContext,
        clock: Follower,
        conductor: &Conductor,
    ) -> Option<f64> {
        let Conductor { schedule, mixer, score } = conductor;
        let (now, slack) = (mixer.clock.played_at(cx.now()), mixer.clock.frames_in(DUE_MS));
        // Out of silence, the clock counts in through the pickup.
        let mut begun =
            schedule.parts.iter().take(2).filter(|it| it.part.start(score) <= now + slack);
        let Some((part, segment)) = begun.find_map(|it| Some((it.part, it.part.segment(score)?)))
        else {
            if last.take().is_some_and(|last| !last.is_running) {
                clock.change(cx, |transport, now| transport.set_running(now, true));
            }
            return None;
        };
        let hold = mixer.clock.hold.map(|hold| hold as f64);
        let (beat_frames, meter) = (segment.grid.beat_frames, segment.grid.meter);
        let is_running = hold.is_none_or(|hold| hold > now + slack);
        let wanted = Self { downbeat: part.downbeat, beat_frames, meter, is_running };
        if last.get() != Some(wanted) {
            let delayed = part.downbeat + mixer.clock.frames_in(SUDDEN_DELAY_MS);
            let transport = clock.transport(cx);
            let past_beat = (transport.position(cx.now()) + transport.slack()).rem_euclid(1.0);
            let is_counted = part.transition.is_some_and(|it| it.is_sudden)
                && last.get().is_some_and(|last| past_beat * last.beat_frames < 1.0);
            if is_counted && is_running && now + slack < delayed {
                return Some(delayed);
            }
            // A message within the frame of the first beat must not put the clock past that.
            let place = now - part.downbeat;
            let place = if (0.0..1.0).contains(&place) && !is_counted { 0.0 } else { place };
            let is_new_place =
                last.replace(Some(wanted)).is_none_or(|last| Self { is_running, ..last } != wanted);
            clock.change(cx, |transport, time| {
                if is_new_place {
                    transport.set_bpm(time, segment.bpm);
                    transport.hurry(time, 60.0 * mixer.clock.rate / beat_frames);
                    transport.set_meter(time, meter);
                    transport.locate(time, place / beat_frames);
                }
                transport.set_running(time, is_running);
            });
        }
        hold.filter(|_| is_running)
    }
}
