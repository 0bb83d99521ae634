//! A music file as it is played: names have become indices, and lengths frames.

use super::script::{Ending, When};
use super::words::Length;
use santoor_files::stream::stems::Clip;
use santoor_runtime::prelude::*;
use std::sync::Arc;

/// A point that is this little before a time still counts.
const ROUNDING_FRAMES: f64 = 0.01;

pub struct Cue {
    /// From the first bar.
    pub place: f64,
    pub words: Vec<Atom>,
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub beat_frames: f64,
    pub meter: f64,
    pub frames_per_ms: f64,
}

impl Grid {
    pub fn frames(self, length: Length) -> f64 {
        match length {
            Length::Bars(bars) => bars * self.meter * self.beat_frames,
            Length::Beats(beats) => beats * self.beat_frames,
            Length::Ms(ms) => ms * self.frames_per_ms,
        }
    }
}

pub struct Segment {
    pub name: Atom,
    pub clip: Arc<Clip>,
    /// That of each stem.
    pub layers: Vec<Atom>,
    /// Changes with its files and layers.
    pub sound_hash: u64,
    /// In its own beats. The grid may be off from it by a frame in all, so that it ends with the files.
    pub bpm: f64,
    pub grid: Grid,
    pub pickup: f64,
    pub length: f64,
    /// In order.
    pub cues: Vec<Cue>,
}

impl Segment {
    pub fn cues_with(&self, word: Option<Atom>) -> impl Iterator<Item = &Cue> {
        self.cues.iter().filter(move |cue| word.is_none_or(|word| cue.words.first() == Some(&word)))
    }

    /// The first such point from `place` on. Its end counts as a beat and a bar, and its start as the
    /// end of the segment before.
    pub fn next_point(&self, when: When<Atom>, place: f64) -> Option<f64> {
        let from = place - ROUNDING_FRAMES;
        let on_grid = |frames: f64| ((from.max(0.0) / frames).ceil() * frames).min(self.length);
        let point = match when {
            When::Once => place.max(0.0).min(self.length),
            When::Beat => on_grid(self.grid.beat_frames),
            When::Bar => on_grid(self.grid.beat_frames * self.grid.meter),
            When::Cue(word) => {
                self.cues_with(word).map(|cue| cue.place).find(|&place| place >= from)?
            }
            When::End => on_grid(self.length),
        };
        (point >= from).then_some(point)
    }
}

pub struct MusicState {
    pub name: Atom,
    pub segments: Vec<usize>,
    pub ending: Ending<usize>,
}

#[derive(Clone, Copy)]
pub struct Stinger {
    pub name: Atom,
    pub segment: usize,
    pub when: When<Atom>,
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// From and to. `None` is any state.
    pub states: [Option<usize>; 2],
    pub when: When<Atom>,
    pub fade_out: Length,
    pub fade_in: Length,
    pub bridge: Option<usize>,
}

impl Rule {
    pub const USUAL: Self = Self {
        states: [None; 2],
        when: When::Bar,
        fade_out: Length::Ms(0.0),
        fade_in: Length::Ms(0.0),
        bridge: None,
    };
}

#[derive(Default)]
pub struct Score {
    pub segments: Vec<Segment>,
    pub states: Vec<MusicState>,
    pub stingers: Vec<Stinger>,
    pub rules: Vec<Rule>,
    /// Each with the gain that it starts with.
    pub layers: Vec<(Atom, f32)>,
    pub longest_pickup: f64,
    /// Changes with its text and its files.
    pub hash: u64,
}

impl Score {
    pub fn rule(&self, from: usize, to: usize) -> Rule {
        let patterns = [[Some(from), Some(to)], [None, Some(to)], [Some(from), None], [None; 2]];
        let found = patterns
            .iter()
            .find_map(|states| self.rules.iter().find(|rule| rule.states == *states));
        found.copied().unwrap_or(Rule::USUAL)
    }

    pub fn state_named(&self, name: Atom) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    pub fn segment_named(&self, name: Atom) -> Option<usize> {
        self.segments.iter().position(|segment| segment.name == name)
    }
}
