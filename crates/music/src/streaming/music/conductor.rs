//! Plays a score: keeps voices booked for what comes next, and tells what happens when.

use super::booking::{Booking, Bookings, Fade};
use super::plan::{MAX_PARTS, Part, Request, extend};
use super::score::{Score, Stinger};
use super::script::When;
use crate::streaming::mixer::{MAX_VOICES, Mixer};
use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

/// The rest of the voices are for the parts and their tails.
const MAX_VOICES_FOR_STINGERS: usize = MAX_VOICES - MAX_PARTS;
/// What is this near is due, as for all that follows a musical clock.
pub const DUE_MS: f64 = 0.003;

pub enum Event {
    Status(&'static str, Option<Atom>),
    /// By the indices of its segment and itself.
    Cue(usize, usize),
    /// Nothing is due before this played frame.
    Wait(Option<f64>),
}

/// Its times are in played frames.
#[derive(Clone)]
pub struct Schedule {
    /// The present part, and those that are planned.
    pub parts: ArrayVec<Booking, MAX_PARTS>,
    /// What the state before a planned transition goes on with, while it fades.
    pub followers: Bookings,
    /// Those that have cues yet to send.
    pub stingers: ArrayVec<Booking, MAX_VOICES>,
    pub request: Option<Request>,
    pub owes_state: bool,
    pub owes_segment: bool,
    pub done_time: Option<f64>,
}

impl Schedule {
    pub fn silent(since: f64) -> Self {
        Self {
            parts: ArrayVec::from_iter([Booking::silent(Part::silence(since))]),
            followers: Bookings::new(),
            stingers: ArrayVec::new(),
            request: None,
            owes_state: false,
            owes_segment: false,
            done_time: None,
        }
    }
}

pub struct Conductor {
    pub schedule: Schedule,
    pub mixer: Mixer,
    pub score: Score,
}

impl Conductor {
    pub fn new(mut mixer: Mixer, score: Score) -> Self {
        score.layers.iter().for_each(|&(name, gain)| mixer.set_gain(name, gain, 0.0));
        Self { schedule: Schedule::silent(0.0), mixer, score }
    }

    /// The latest time that is due at `now`. What falls on the frame where a pause holds waits for its end.
    fn due_by(&self, now: f64) -> f64 {
        let (hold, slack) = (self.mixer.clock.hold, self.mixer.clock.frames_in(DUE_MS));
        (now + slack).min(hold.map_or(f64::INFINITY, |hold| hold as f64 - slack))
    }

    /// The last part that has begun. Live, the sound may be ahead of what has been reported.
    fn sounding(&self) -> usize {
        let now = self.due_by(self.mixer.now() as f64);
        self.schedule.parts.iter().rposition(|it| it.part.downbeat <= now).unwrap_or(0)
    }

    /// Asking for the present state takes back a change that is waiting.
    pub fn request(&mut self, state: usize) {
        let is_present = self.schedule.parts[self.sounding()].part.state == Some(state);
        let request = &mut self.schedule.request;
        if is_present || request.is_none_or(|request| request.state != state) {
            *request = (!is_present).then(|| Request { state, time: self.mixer.now() as f64 });
            self.schedule.done_time = None;
            self.plan();
        }
    }

    /// Takes all out of the schedule that has not begun.
    fn take_unbegun(&mut self) -> Bookings {
        let (kept, schedule) = (self.sounding() + 1, &mut self.schedule);
        let mut unbegun = schedule.followers.take();
        if schedule.parts[kept..].iter().all(|booking| booking.part.transition.is_none()) {
            // Their fade is under way.
            unbegun.clear();
        }
        unbegun.extend(schedule.parts.drain(kept..));
        unbegun
    }

    fn cancel(&mut self, bookings: &Bookings) {
        bookings.iter().filter_map(|it| it.sound).for_each(|sound| self.mixer.cancel(sound.voice));
    }

    /// Plans anew what has not begun.
    pub fn plan(&mut self) {
        let mut spare = self.take_unbegun();
        let Self { schedule: Schedule { parts: bookings, followers, request, .. }, mixer, score } =
            self;
        let mut parts = bookings.iter().map(|booking| booking.part).collect();
        extend(score, &mut parts, *request);
        bookings.last_mut().into_iter().for_each(|present| present.renew(score, mixer));
        for index in bookings.len()..parts.len() {
            let before = bookings[index - 1];
            if let Some(fade) = before.fade_before(&parts[index], score, mixer) {
                before.fade_out(fade, [followers, &mut spare], score, mixer);
            }
            bookings.push(Booking::new(parts[index], &mut spare, score, mixer));
        }
        self.cancel(&spare);
    }

    /// False if too much is sounding.
    pub fn add_stinger(&mut self, index: usize) -> bool {
        let (Stinger { segment, when, .. }, score) = (self.score.stingers[index], &self.score);
        if self.mixer.voice_count() >= MAX_VOICES_FOR_STINGERS || self.schedule.stingers.is_full() {
            return false;
        }
        let (now, parts) = (self.mixer.now() as f64, &self.schedule.parts[self.sounding()..]);
        let earliest = now + score.segments[segment].pickup;
        let point_in = |(index, booking): (usize, &Booking)| {
            let is_reached =
                |point: &f64| parts.get(index + 1).is_none_or(|next| *point <= next.part.downbeat);
            // Music that is about to start is waited for.
            let is_prelude = booking.part.segment.is_none() && index + 1 < parts.len();
            booking
                .part
                .next_point(score, when, earliest)
                .filter(|point| is_reached(point) && !is_prelude)
        };
        let last_end = || parts[parts.len() - 1].part.end(score).max(earliest);
        let downbeat = match when {
            When::Once => earliest,
            _ => parts.iter().enumerate().find_map(point_in).unwrap_or_else(last_end),
        };
        let part = Part { segment: Some(segment), ..Part::silence(downbeat) };
        let part = part.fitted_to_head(score, now);
        let booking = Booking::new(part, &mut Bookings::new(), score, &mut self.mixer);
        self.schedule.stingers.push(booking);
        true
    }

    pub fn stop(&mut self, ms: f64) {
        let mut spare = self.take_unbegun();
        let Self { schedule: Schedule { parts, followers, .. }, mixer, score } = self;
        if let Some(present) = parts.last_mut() {
            present.renew(score, mixer);
            let fade = Fade { start: mixer.now(), frames: mixer.stop_frames(ms), plays_on: true };
            present.fade_out(fade, [followers, &mut spare], score, mixer);
        }
        self.cancel(&spare);
        self.cut(ms);
    }

    /// Fades out the voices as they are, and forgets the schedule.
    pub fn cut(&mut self, ms: f64) {
        self.mixer.stop(ms);
        self.schedule = Schedule::silent(self.mixer.now() as f64);
    }

    /// Moves on over the next thing to report.
    pub fn next_event(&mut self, now: f64) -> Event {
        let (due, last_due) = (self.due_by(now), self.due_by(f64::INFINITY));
        loop {
            let Self { schedule, mixer, score } = self;
            let present = schedule.parts[0].part;
            if mixer.take_is_late() {
                return Event::Status("late", None);
            } else if std::mem::take(&mut schedule.owes_state) {
                return Event::Status("state", present.state.map(|state| score.states[state].name));
            } else if std::mem::take(&mut schedule.owes_segment) {
                return Event::Status(
                    "segment",
                    present.segment(score).map(|segment| segment.name),
                );
            } else if schedule.done_time.take_if(|time| *time <= due).is_some() {
                return Event::Status("done", None);
            }
            let next = schedule.parts.get(1).map(|booking| booking.part);
            schedule.stingers.retain(|stinger| stinger.cue_time(None, score).is_some());
            let stingers = schedule.stingers.iter_mut().map(|stinger| (stinger, None));
            let cued = [(&mut schedule.parts[0], next.as_ref())].into_iter().chain(stingers);
            let cues =
                cued.filter_map(|(booking, next)| Some((booking.cue_time(next, score)?, booking)));
            match (cues.min_by(|one, other| one.0.total_cmp(&other.0)), next) {
                (Some((time, booking)), _) if time <= due => {
                    booking.next_cue += 1;
                    return Event::Cue(booking.part.segment.unwrap_or(0), booking.next_cue - 1);
                }
                (_, Some(next)) if next.downbeat <= due => self.begin_next_part(),
                (cue, next) => {
                    let times =
                        [cue.map(|cue| cue.0), next.map(|next| next.downbeat), schedule.done_time];
                    let times = times.into_iter().flatten().filter(|time| *time <= last_due);
                    return Event::Wait(times.min_by(f64::total_cmp));
                }
            }
        }
    }

    fn begin_next_part(&mut self) {
        let schedule = &mut self.schedule;
        schedule.parts.remove(0);
        let part = schedule.parts[0].part;
        schedule.request.take_if(|request| Some(request.state) == part.state);
        (schedule.owes_state, schedule.owes_segment) = (part.opens_state, part.segment.is_some());
        self.plan();
        if part.state.is_none() && self.schedule.parts.len() == 1 {
            self.schedule.done_time = Some(part.downbeat.max(self.mixer.end() as f64));
        }
    }
}
