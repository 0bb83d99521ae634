//! One recording of a bank, with the notes that it plays and how.

use super::instrument::Instrument;
use super::samples::{Sample, Samples};
use super::seam::Seam;
use crate::sound::{LoopDirection, SampleLoop};
use std::io;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Looping {
    #[default]
    Never,
    /// Plays to its end, whatever becomes of its note.
    OneShot,
    Always,
    UntilReleased,
}

#[derive(Clone, Debug)]
pub struct Mapping {
    pub root: f32,
    /// These two are added to every note.
    pub transpose: f32,
    pub cents: f32,
    /// Semitones for each key away from the root.
    pub key_tracking: f32,
    pub frames: Range<usize>,
    pub is_reversed: bool,
    pub looping: Looping,
    pub loop_frames: Range<usize>,
    pub loop_direction: LoopDirection,
    /// Attack, decay and release in ms, and the sustain level in between, where the bank sets them.
    pub envelope: [Option<f32>; 4],
}

impl Default for Mapping {
    fn default() -> Self {
        Self {
            root: 60.0,
            transpose: 0.0,
            cents: 0.0,
            key_tracking: 1.0,
            frames: 0..usize::MAX,
            is_reversed: false,
            looping: Looping::Never,
            loop_frames: 0..usize::MAX,
            loop_direction: LoopDirection::Forward,
            envelope: [None; 4],
        }
    }
}

impl Mapping {
    /// Takes over the loop that a file holds, if it has one.
    pub fn with_loop_of(mut self, sample: &Sample) -> Self {
        if let Some(SampleLoop { frames, direction }) = &sample.info.sustain_loop {
            self.loop_frames = frames.start as usize..frames.end as usize;
            self.loop_direction = *direction;
        }
        self
    }
}

#[derive(Clone)]
pub struct Zone {
    pub sample: Arc<Sample>,
    pub mapping: Mapping,
    /// A loop over a whole recording needs none.
    pub seam: Option<Seam>,
    /// Whether it was the last of its variations to play.
    was_last: bool,
}

impl Zone {
    pub fn new(sample: Arc<Sample>, mapping: Mapping, samples: &Samples) -> io::Result<Self> {
        let (length, direction) = (sample.left.frames(), mapping.loop_direction);
        let frames = mapping.loop_frames.start..mapping.loop_frames.end.min(length);
        let is_whole = frames == (0..length) && direction == LoopDirection::Forward;
        let seam = (!is_whole && !frames.is_empty())
            .then(|| Seam::new(&sample, frames, direction, samples))
            .transpose()?;
        Ok(Self { sample, mapping, seam, was_last: false })
    }
}

pub struct Bank {
    pub zones: Vec<Zone>,
    /// That of an SFZ file. In a plain bank, the nearest root plays.
    pub instrument: Option<Box<Instrument>>,
}

impl Bank {
    /// The root nearest to a note. A tie goes up.
    pub fn nearest_root(&self, note: f32) -> f32 {
        let roots = self.zones.iter().map(|zone| zone.mapping.root);
        let nearer =
            |a: &f32, b: &f32| (a - note).abs().total_cmp(&(b - note).abs()).then(b.total_cmp(a));
        roots.min_by(nearer).unwrap_or(note)
    }

    /// The zone of a plain bank that is to sound. `random` is from 0 up to 1.
    pub fn choose(&mut self, note: f32, random: f32) -> Option<&Zone> {
        let root = self.nearest_root(note);
        let variations = || self.zones.iter().filter(|zone| zone.mapping.root == root);
        let is_alone = variations().count() == 1;
        let fresh = variations().filter(|zone| is_alone || !zone.was_last).count();
        let (mut countdown, mut chosen) = ((random * fresh as f32) as isize, None);
        for zone in self.zones.iter_mut().filter(|zone| zone.mapping.root == root) {
            let is_fresh = is_alone || !zone.was_last;
            zone.was_last = is_fresh && countdown == 0;
            countdown -= isize::from(is_fresh);
            chosen = zone.was_last.then_some(&*zone).or(chosen);
        }
        chosen
    }
}
