//! One recording of a bank, with the notes that it plays and how.

use super::samples::Sample;
use std::ops::{Range, RangeInclusive};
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
    pub keys: RangeInclusive<f32>,
    pub velocities: RangeInclusive<f32>,
    /// It plays when a random number from 0 to 1 lies here.
    pub chance: Range<f32>,
    /// Round robin: it plays at this position, counted from 0, in each `sequence_length` notes.
    pub sequence_position: u32,
    pub sequence_length: u32,
    /// These two are added to every note.
    pub transpose: f32,
    pub cents: f32,
    /// Semitones for each key away from the root.
    pub key_tracking: f32,
    pub gain: f32,
    pub pan: f32,
    pub frames: Range<usize>,
    pub looping: Looping,
    pub loop_frames: Range<usize>,
    /// Attack, decay and release in ms, and the sustain level in between, where the bank sets them.
    pub envelope: [Option<f32>; 4],
}

impl Default for Mapping {
    fn default() -> Self {
        Self {
            root: 60.0,
            keys: 0.0..=127.0,
            velocities: 0.0..=127.0,
            chance: 0.0..1.0,
            sequence_position: 0,
            sequence_length: 1,
            transpose: 0.0,
            cents: 0.0,
            key_tracking: 1.0,
            gain: 1.0,
            pan: 0.0,
            frames: 0..usize::MAX,
            looping: Looping::Never,
            loop_frames: 0..usize::MAX,
            envelope: [None; 4],
        }
    }
}

pub struct Zone {
    pub sample: Arc<Sample>,
    pub mapping: Mapping,
    /// How many notes have been in its ranges.
    hits: u32,
    /// Whether it was the last of its variations to play.
    was_last: bool,
}

impl Zone {
    pub fn new(sample: Arc<Sample>, mapping: Mapping) -> Self {
        Self { sample, mapping, hits: 0, was_last: false }
    }
}

pub struct Bank {
    pub zones: Vec<Zone>,
    /// Whether its zones have ranges, as in SFZ. If not, the nearest root plays.
    pub is_mapped: bool,
}

impl Bank {
    /// The root nearest to a note. A tie goes up.
    pub fn nearest_root(&self, note: f32) -> f32 {
        let roots = self.zones.iter().map(|zone| zone.mapping.root);
        let nearer =
            |a: &f32, b: &f32| (a - note).abs().total_cmp(&(b - note).abs()).then(b.total_cmp(a));
        roots.min_by(nearer).unwrap_or(note)
    }

    /// Calls `play` for each zone that is to sound. `random` is from 0 up to 1.
    pub fn choose(&mut self, note: f32, velocity: f32, random: f32, mut play: impl FnMut(&Zone)) {
        if self.is_mapped {
            for zone in &mut self.zones {
                let Mapping {
                    keys, velocities, chance, sequence_position, sequence_length, ..
                } = &zone.mapping;
                if keys.contains(&note.round()) && velocities.contains(&velocity) {
                    let is_due = zone.hits % sequence_length == *sequence_position
                        && chance.contains(&random);
                    zone.hits = zone.hits.wrapping_add(1);
                    is_due.then(|| play(zone));
                }
            }
            return;
        }
        let root = self.nearest_root(note);
        let variations = || self.zones.iter().filter(|zone| zone.mapping.root == root);
        let is_alone = variations().count() == 1;
        let fresh = variations().filter(|zone| is_alone || !zone.was_last).count();
        let mut countdown = (random * fresh as f32) as isize;
        for zone in self.zones.iter_mut().filter(|zone| zone.mapping.root == root) {
            let is_fresh = is_alone || !zone.was_last;
            zone.was_last = is_fresh && countdown == 0;
            countdown -= isize::from(is_fresh);
            zone.was_last.then(|| play(zone));
        }
    }
}
