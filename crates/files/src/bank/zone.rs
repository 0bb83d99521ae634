//! One recording of a bank, with the notes that it plays and how.

use super::instrument::Instrument;
use super::sample::Sample;
use super::samples::Samples;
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

    /// An SFZ region with none is there to silence others.
    pub fn has_sound(&self) -> bool {
        self.sample.left.frames() > 0 && self.mapping.frames.end > 0
    }
}

pub struct Bank {
    pub zones: Vec<Zone>,
    /// That of an SFZ file. In a plain bank, the nearest root plays.
    pub instrument: Option<Box<Instrument>>,
}

impl Bank {
    /// Carries the playing state of an SFZ instrument over to its next version.
    pub fn migrate_from(&mut self, old: &Self) {
        if let (Some(instrument), Some(former)) = (&mut self.instrument, &old.instrument) {
            instrument.migrate_from(former);
        }
    }

    /// The root nearest to a note. A tie goes up.
    pub fn nearest_root(&self, note: f32) -> f32 {
        let roots = self.zones.iter().map(|zone| zone.mapping.root);
        let nearer =
            |a: &f32, b: &f32| (a - note).abs().total_cmp(&(b - note).abs()).then(b.total_cmp(a));
        roots.min_by(nearer).unwrap_or(note)
    }

    /// The index of the zone of a plain bank that is to sound. `random` is from 0 to 1.
    pub fn choose(&mut self, note: f32, random: f32) -> Option<usize> {
        let root = self.nearest_root(note);
        self.choose_among(random, |_, zone| zone.mapping.root == root)
    }

    /// The index of any zone with sound that a key would start, whatever its root.
    pub fn choose_any(&mut self, random: f32) -> Option<usize> {
        let instrument = self.instrument.take();
        let is_attack =
            |index: usize| instrument.as_ref().is_none_or(|it| it.regions[index].is_attack());
        let index = self.choose_among(random, |index, zone| is_attack(index) && zone.has_sound());
        self.instrument = instrument;
        index
    }

    /// Never the same twice running, unless there is only one.
    fn choose_among(
        &mut self,
        random: f32,
        counts: impl Fn(usize, &Zone) -> bool,
    ) -> Option<usize> {
        let variations =
            || self.zones.iter().enumerate().filter(|(index, zone)| counts(*index, zone));
        let is_any_fresh = variations().any(|(_, zone)| !zone.was_last);
        let fresh = || variations().filter(|(_, zone)| !is_any_fresh || !zone.was_last);
        let count = fresh().count();
        let (chosen, _) =
            fresh().nth(((random * count as f32) as usize).min(count.checked_sub(1)?))?;
        for (index, zone) in self.zones.iter_mut().enumerate() {
            if counts(index, zone) {
                zone.was_last = index == chosen;
            }
        }
        Some(chosen)
    }
}
