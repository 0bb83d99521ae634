//! Starts, seeks and stops the files of a `[stream~]`, and tells what happens when.

use super::looping::Looping;
use super::playhead::{Playhead, Step};
use super::playlist::{Entry, Playlist};
use crate::streaming::mixer::{Mixer, VoiceId};
use rustc_hash::FxHasher;
use santoor_files::stream::stems::{Clip, Leg, MAX_STEMS, Names};
use santoor_runtime::prelude::*;
use std::sync::Arc;

/// What is this near is due.
const DUE_FRAMES: f64 = 0.02;
/// A change of loop comes just after all that is due.
const CHANGE_DELAY_FRAMES: f64 = 0.05;
/// Live, a loop that is shorter goes on for this long after a change, while the worker computes what follows.
const SHORT_LOOP_MS: f64 = 50.0;

pub enum Event {
    Status(&'static str),
    Marker(Arc<Clip>, usize),
    /// Nothing is due until then.
    Wait(Option<Time>),
}

/// A voice, and when its route's time is 0 if it has started.
#[derive(Clone)]
struct Playback {
    voice: VoiceId,
    playhead: Playhead,
    zero: Option<i64>,
}

#[derive(Clone, Default)]
struct Progress {
    looping: Looping,
    playback: Option<Playback>,
    /// Where the present file is to be readied, once it is open.
    wanted_position: Option<f64>,
    wants_start: bool,
    /// What plays on until a seek has its sound.
    outgoing: Option<VoiceId>,
    owes_ready: bool,
    has_played_out: bool,
}

pub struct Player {
    progress: Progress,
    pub mixer: Mixer,
    /// Dropped last, so that it frees the clips that the rest held.
    pub playlist: Playlist,
}

impl State for Player {
    const FITS_ANY_VERSION: bool = true;

    fn digest(&self, hasher: &mut FxHasher) {
        let position =
            self.progress.playback.as_ref().map(|it| it.playhead.route.legs[0].passage.pass(0).1);
        position.digest(hasher);
        (self.playlist.names_hash(), self.is_playing()).digest(hasher);
    }

    fn shift_times(&mut self, by: Time) {
        self.mixer.clock.shift_times(by);
    }

    fn copy_from(&mut self, other: &Self) {
        self.mixer.listen_to(&other.mixer);
        self.progress.clone_from(&other.progress);
        self.playlist.entries.clone_from(&other.playlist.entries);
    }
}

impl Player {
    pub fn new(cx: &NodeContext) -> Result<Self, String> {
        let mut mixer = Mixer::new(cx)?;
        (0..MAX_STEMS).for_each(|stem| mixer.set_gain(Atom::Float(stem as f64), 1.0, 0.0));
        Ok(Self { progress: Progress::default(), mixer, playlist: Playlist::new(cx)? })
    }

    pub fn is_playing(&self) -> bool {
        self.progress.wants_start
            || self.progress.playback.as_ref().is_some_and(|it| it.zero.is_some())
    }

    /// A fade after `stop` counts too.
    pub fn is_heard(&self) -> bool {
        self.is_playing() || self.mixer.voice_count() > self.progress.playback.iter().len()
    }

    /// Whether something is on its way from the disk.
    pub fn is_waiting(&self) -> bool {
        self.progress.wants_start || self.progress.owes_ready || self.playlist.is_opening()
    }

    pub fn looping(&self) -> Looping {
        self.progress.looping
    }

    pub fn open(&mut self, cx: &NodeContext, names: &Names) {
        self.progress.owes_ready = true;
        self.stop(0.0);
        self.playlist.clear();
        self.playlist.push(cx, names);
    }

    /// False if the queue is full.
    pub fn queue(&mut self, cx: &NodeContext, names: &Names) -> bool {
        let is_full = self.playlist.entries.is_full();
        if self.progress.has_played_out {
            self.playlist.clear();
            self.playlist.push(cx, names);
            self.play();
        } else if self.playlist.entries.is_empty() {
            self.open(cx, names);
        } else if !is_full {
            self.playlist.push(cx, names);
        }
        !is_full
    }

    /// From where it is readied, or else from the start.
    pub fn play(&mut self) {
        let is_readied = self.progress.playback.as_ref().is_some_and(|it| it.zero.is_none());
        if !is_readied && self.progress.wanted_position.is_none() {
            self.seek(0.0);
        }
        self.progress.wants_start = true;
    }

    pub fn seek(&mut self, position: f64) {
        let progress = &mut self.progress;
        match progress.playback.take() {
            Some(Playback { voice, zero: Some(_), .. }) => {
                (progress.outgoing, progress.wants_start) = (Some(voice), true);
            }
            Some(Playback { voice, .. }) => self.mixer.cancel(voice),
            None => {}
        }
        (progress.wanted_position, progress.has_played_out) = (Some(position), false);
    }

    /// The present file stays open, and the queue is dropped.
    pub fn stop(&mut self, ms: f64) {
        self.mixer.stop(ms);
        self.playlist.entries.truncate(1);
        let progress = &mut self.progress;
        progress.wanted_position = progress.owes_ready.then_some(0.0);
        (progress.playback, progress.outgoing) = (None, None);
        (progress.wants_start, progress.has_played_out) = (false, false);
    }

    pub fn set_looping(&mut self, cx: &NodeContext, looping: Looping) {
        self.progress.looping = looping;
        self.playlist.clip().inspect(|clip| looping.check(cx, clip));
        let present = self.mixer.clock.played_at(cx.sound_time());
        let Some(Playback { playhead, zero, .. }) = &mut self.progress.playback else { return };
        let start = playhead.route.legs[0].passage.start;
        let now = zero.map_or(start, |zero| start.max(present - zero as f64)) + CHANGE_DELAY_FRAMES;
        let short = self.mixer.clock.frames_in(SHORT_LOOP_MS);
        let is_short = playhead.loop_frames_at(now).is_some_and(|frames| frames < short);
        let delay = if is_short && zero.is_some() && cx.world.is_live() { short } else { 0.0 };
        let change = playhead.change_loop([now, now + delay], |clip| looping.in_clip(clip));
        self.extend_route(change);
    }

    /// Adds the queued files that can follow. `change` is the time from which the route differs already.
    fn extend_route(&mut self, mut change: Option<f64>) {
        let Progress { playback: Some(playback), looping, .. } = &mut self.progress else {
            return;
        };
        let Some(voice) = self.mixer.voice(playback.voice) else { return };
        let last_serial = playback.playhead.last_leg().serial;
        for Entry { serial, clip } in
            self.playlist.entries.iter().filter(|entry| entry.serial > last_serial)
        {
            let start = playback.playhead.last_leg().passage.end;
            let Some(clip) = clip.clone().filter(|_| start.is_finite()) else { break };
            let looped = looping.in_clip(&clip);
            playback.playhead.push(Leg::new(clip, *serial, start, 0.0, looped));
            change = Some(change.map_or(start, |change| change.min(start)));
        }
        change.inspect(|change| voice.feed.reroute(playback.playhead.route.clone(), *change));
    }

    /// Takes what has come from the disk, and readies and starts what has waited for that.
    pub fn update(&mut self, cx: &NodeContext) {
        while let Some(clip) = self.playlist.receive(cx) {
            self.progress.looping.check(cx, clip);
            self.extend_route(None);
        }
        let progress = &mut self.progress;
        if let Some(Entry { serial, clip: Some(clip) }) = self.playlist.entries.first()
            && let Some(from) = progress.wanted_position.take()
        {
            let leg =
                Leg::new(clip.clone(), *serial, clip.reach, from, progress.looping.in_clip(clip));
            let (playhead, stems) =
                (Playhead::new(leg), (0..).map(|stem| Atom::Float(stem.into())));
            let voice = self.mixer.add_voice(playhead.route.clone(), stems);
            progress.playback = Some(Playback { voice, playhead, zero: None });
            self.extend_route(None);
        }
        if self.progress.wants_start && self.is_ready() {
            self.start();
        }
    }

    fn is_ready(&mut self) -> bool {
        let playback = self.progress.playback.as_ref();
        playback.is_some_and(|it| it.zero.is_some() || self.mixer.is_ready(it.voice))
    }

    /// Only a start from the file's own beginning is not faded in.
    fn start(&mut self) {
        let Progress { playback: Some(playback), outgoing, wants_start, .. } = &mut self.progress
        else {
            return;
        };
        let (times, from) = playback.playhead.leg().passage.pass(0);
        let (now, is_faded) = (self.mixer.now(), from > 0.0 || outgoing.is_some());
        let (zero, fade) =
            (now - times.start as i64, if is_faded { self.mixer.fade_frames(0.0) } else { 0 });
        outgoing.take().inspect(|voice| self.mixer.cancel(*voice));
        if let Some(voice) = self.mixer.voice(playback.voice) {
            voice.start(zero, now, now..now + fade);
        }
        (playback.zero, *wants_start) = (Some(zero), false);
    }

    /// Moves on over the next thing to report.
    pub fn next_event(&mut self, cx: &NodeContext) -> Event {
        loop {
            self.update(cx);
            if self.mixer.take_is_late() {
                return Event::Status("late");
            } else if self.progress.owes_ready && self.is_ready() {
                self.progress.owes_ready = false;
                if self.playlist.clip().is_some_and(|clip| clip.frames > 0.0) {
                    return Event::Status("ready");
                }
            }
            let Some(Playback { playhead, zero: Some(zero), .. }) = &mut self.progress.playback
            else {
                return Event::Wait(None);
            };
            let (step, time) = playhead.peek();
            let played = *zero as f64 + time;
            if played > self.mixer.clock.played_at(cx.now()) + DUE_FRAMES {
                return Event::Wait(self.mixer.clock.time_of(played));
            }
            playhead.take(step);
            match step {
                Step::Marker(index) => return Event::Marker(playhead.leg().clip.clone(), index),
                Step::Wrap => return Event::Status("wrap"),
                Step::NewLoop => {}
                Step::NextFile => {
                    self.playlist.drop_before(playhead.leg().serial);
                    return Event::Status("next");
                }
                Step::End => return self.end(),
            }
        }
    }

    /// A queued file that was not open in time starts as soon as it is.
    fn end(&mut self) -> Event {
        self.progress.playback = None;
        let Some(next) = self.playlist.entries.get(1) else {
            self.progress.has_played_out = true;
            return Event::Status("done");
        };
        self.playlist.drop_before(next.serial);
        self.play();
        self.mixer.note_if_late(self.playlist.clip().is_none());
        Event::Status("next")
    }
}
