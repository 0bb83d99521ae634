//! A part that has been given a voice.

use super::plan::{MAX_PARTS, Part, Transition, notice, whole_frame};
use super::score::Score;
use super::script::When;
use crate::streaming::mixer::{Mixer, VoiceId};
use arrayvec::ArrayVec;
use santoor_files::stream::stems::{Leg, Route};

/// Times that are this near are the same.
const ROUNDING_FRAMES: f64 = 0.01;
/// A fade ends early if it would take more segments.
const MAX_FOLLOWERS: usize = 4;

pub type Bookings = ArrayVec<Booking, { MAX_PARTS + MAX_FOLLOWERS }>;

#[derive(Clone, Copy)]
pub struct Sound {
    pub voice: VoiceId,
    /// What it was made from, since a reload may change the score under it.
    hash: u64,
    start: f64,
}

#[derive(Clone, Copy)]
pub struct Fade {
    pub start: i64,
    pub frames: i64,
    /// Whether the state goes on to its next segments meanwhile.
    pub plays_on: bool,
}

#[derive(Clone, Copy)]
pub struct Booking {
    pub part: Part,
    pub sound: Option<Sound>,
    /// The first of its cues that has not been sent.
    pub next_cue: usize,
}

impl Booking {
    pub const fn silent(part: Part) -> Self {
        Self { part, sound: None, next_cue: 0 }
    }

    /// Whether its voice is just what that part needs.
    fn suits(&self, score: &Score, part: &Part) -> bool {
        self.sound.zip(part.segment(score)).is_some_and(|(sound, segment)| {
            sound.hash == segment.sound_hash
                && (sound.start - part.start(score)).abs() < ROUNDING_FRAMES
        })
    }

    /// It takes one of the `spare` voices if that suits, with what it has read.
    pub fn new(part: Part, spare: &mut Bookings, score: &Score, mixer: &mut Mixer) -> Self {
        let suited =
            spare.iter().position(|it| it.suits(score, &part) && it.part.fade_in == part.fade_in);
        let mut booking = Self {
            sound: suited.and_then(|index| spare.remove(index).sound),
            ..Self::silent(part)
        };
        booking.renew(score, mixer);
        booking
    }

    /// Takes back a fade that is planned. If the voice does not suit its part, it gives way to one that does.
    pub fn renew(&mut self, score: &Score, mixer: &mut Mixer) {
        let (earlier, now, frames) = (self.sound, mixer.now(), mixer.fade_frames(0.0));
        let onset =
            (!self.suits(score, &self.part)).then(|| self.add_voice(score, mixer).unwrap_or(now));
        match (earlier.and_then(|sound| mixer.voice(sound.voice)), onset) {
            (Some(voice), Some(onset)) => voice.end_from(onset, frames),
            (Some(voice), None) => voice.keep_on(now),
            (None, _) => {}
        }
    }

    /// Fades it out, and with it the segments that follow meanwhile, which are added to `followers`.
    pub fn fade_out(
        &self,
        Fade { start, frames, plays_on }: Fade,
        [followers, spare]: [&mut Bookings; 2],
        score: &Score,
        mixer: &mut Mixer,
    ) {
        let successors =
            std::iter::successors(self.part.successor(score), |part| part.successor(score));
        let is_heard = |part: &Part| {
            plays_on && part.state == self.part.state && part.start(score) < (start + frames) as f64
        };
        let first = followers.len();
        for part in successors.take_while(is_heard).take(MAX_FOLLOWERS.saturating_sub(first)) {
            followers.push(Self::new(part, spare, score, mixer));
        }
        // A fade that outlasts the sound would end with a step.
        let last = followers[first..].last().unwrap_or(self);
        let end = last
            .sound
            .and_then(|sound| mixer.voice(sound.voice))
            .map_or(start, |voice| voice.end());
        let frames = if end > start { frames.min(end - start) } else { frames };
        if let Some(voice) = self.sound.and_then(|sound| mixer.voice(sound.voice)) {
            voice.end_from(start, frames);
        }
        for sound in followers[first..].iter().filter_map(|booking| booking.sound) {
            mixer.voice(sound.voice).into_iter().for_each(|voice| voice.fade_out(start, frames));
        }
    }

    /// Has the part's files read and played. If their start has passed, they fade in as soon as they can.
    /// Gives the frame from which they are heard.
    fn add_voice(&mut self, score: &Score, mixer: &mut Mixer) -> Option<i64> {
        self.sound = None;
        let segment = self.part.segment(score)?;
        let (clip, start, now) = (&segment.clip, self.part.start(score), mixer.now());
        let (first, notice) = (whole_frame(start), notice(segment));
        let has_passed = first < now as f64 - 1.0;
        let is_exact = clip.reach > 0.0 && (has_passed || start - now as f64 >= notice);
        let fraction =
            Some(start - first).filter(|&it| is_exact && it > ROUNDING_FRAMES).unwrap_or(0.0);
        let route = Route::of(Leg::new(clip.clone(), 0, clip.reach + fraction, 0.0, None));
        let zero = (first - clip.reach) as i64;
        let onset = if has_passed { now + notice as i64 } else { zero.max(now) };
        let [fade_start, fade_end] = match self.part.fade_in {
            _ if has_passed => [onset, onset + mixer.fade_frames(0.0)],
            Some(fade) => fade.map(|time| whole_frame(time) as i64),
            None => [onset; 2],
        };
        let voice = mixer.add_voice(route, segment.layers.iter().copied());
        mixer.voice(voice)?.start(zero, onset, fade_start..fade_end);
        self.sound = Some(Sound { voice, hash: segment.sound_hash, start });
        Some(onset)
    }

    /// Where `next` has it fade out, and for how long. `None` if it plays to its end and rings on.
    pub fn fade_before(&self, next: &Part, score: &Score, mixer: &Mixer) -> Option<Fade> {
        let (Transition { rule, .. }, segment) = next.transition.zip(self.part.segment(score))?;
        let frames = segment.grid.frames(rule.fade_out).round() as i64;
        (frames > 0 || !self.is_whole_before(next, score)).then(|| Fade {
            start: (whole_frame(next.downbeat) as i64).max(mixer.now()),
            frames: frames.max(mixer.fade_frames(0.0)),
            plays_on: rule.when != When::End,
        })
    }

    /// The next part may have been moved by up to a frame.
    fn is_whole_before(&self, next: &Part, score: &Score) -> bool {
        next.downbeat > self.part.end(score) - 1.0
    }

    /// When its next cue is due. A cue just where `next` cuts it short belongs to music that is not heard,
    /// unless it is the cause.
    pub fn cue_time(&self, next: Option<&Part>, score: &Score) -> Option<f64> {
        let time = self.part.downbeat + self.part.segment(score)?.cues.get(self.next_cue)?.place;
        let Some(next) = next else { return Some(time) };
        let is_by_cue = next.transition.is_some_and(|it| matches!(it.rule.when, When::Cue(_)));
        let margin =
            if is_by_cue || self.is_whole_before(next, score) { 1.0 } else { -ROUNDING_FRAMES };
        (time < next.downbeat + margin).then_some(time.min(next.downbeat))
    }
}
