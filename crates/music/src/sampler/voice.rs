//! One note of a sampler: its place in its recording, its envelope and its loop.

use crate::playhead::{Level, Playhead};
use santoor_dsp::sinc::Mixer;
use santoor_dsp::vector::Simd;
use santoor_files::bank::Zone;
use santoor_files::bank::parameters::PanLaw;
use santoor_files::bank::region::Pedal;
use santoor_runtime::prelude::Symbol;

/// A shorter release would click.
pub const MIN_RELEASE_MS: f32 = 5.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Attack,
    Decay,
    Sustain,
    Release,
    Over,
}

/// What a `play` message asks for, and the settings that a note keeps from its start.
#[derive(Clone, Copy)]
pub struct Note {
    pub bank: Symbol,
    pub pitch: f32,
    pub gain: f32,
    pub pan: f32,
    pub priority: f32,
    pub is_looped: bool,
    pub is_reversed: bool,
    /// False for one that the release of a key, or a controller, has started.
    pub is_attack: bool,
    pub pedal: Pedal,
    /// Attack, decay, sustain level and release.
    pub envelope: [f32; 4],
    /// Higher for a later note.
    pub serial: u64,
}

#[derive(Clone)]
pub struct Voice {
    pub note: Note,
    pub playhead: Playhead,
    gains: [f32; 2],
    /// Frames of the recording for each second.
    speed: f64,
    stage: Stage,
    level: f32,
    slope: f32,
    frames_left: u32,
    /// The slot of the articulation that shapes it, and its own envelope then only fades it out.
    pub articulation: Option<u32>,
    /// Whether its key is up, though a pedal may hold it.
    pub is_lifted: bool,
    is_let_go: bool,
    /// A stolen voice fades in a spare slot, and no longer counts.
    pub is_stolen: bool,
    pub has_sounded: bool,
    /// How much of the pool's mix it is in.
    pub mixed: usize,
    /// Whether it has to be mixed up to the time of each message, since it may end or be changed there.
    pub is_watched: bool,
}

pub fn semitones(zone: &Zone, pitch: f32) -> f32 {
    let mapping = &zone.mapping;
    (pitch - mapping.root) * mapping.key_tracking + mapping.transpose + mapping.cents / 100.0
}

/// That of the note, where the zone has none.
pub fn envelope(zone: &Zone, note: &Note) -> [f32; 4] {
    std::array::from_fn(|index| zone.mapping.envelope[index].unwrap_or(note.envelope[index]))
}

impl Voice {
    pub fn new(zone: &Zone, note: Note, rate: f32, start: usize) -> Self {
        let mut voice = Self {
            note,
            playhead: Playhead::new(zone, note.is_looped, note.is_reversed),
            gains: PanLaw::Balance.gains(note.pan).map(|side| side * note.gain),
            speed: f64::from(zone.sample.rate)
                * (f64::from(semitones(zone, note.pitch)) / 12.0).exp2(),
            stage: Stage::Attack,
            level: 0.0,
            slope: 0.0,
            frames_left: 0,
            articulation: None,
            is_lifted: false,
            is_let_go: false,
            is_stolen: false,
            has_sounded: false,
            mixed: start,
            is_watched: true,
        };
        voice.enter(Stage::Attack, 1.0, note.envelope[0], rate);
        voice
    }

    /// Leaves level, pan and envelope to the articulation in a slot, and skips some frames.
    pub fn articulate(&mut self, slot: u32, frames: f32, rate: f32) {
        (self.articulation, self.gains) = (Some(slot), [1.0; 2]);
        self.note.envelope = [0.0, 0.0, 1.0, 0.0];
        self.enter(Stage::Attack, 1.0, 0.0, rate);
        self.playhead.jump(frames.into());
    }

    pub fn end(&mut self) {
        self.stage = Stage::Over;
    }

    pub fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    pub fn is_released(&self) -> bool {
        self.is_let_go || self.is_over()
    }

    /// How loud it is about to be.
    pub fn loudness(&self) -> f32 {
        let level = if self.stage == Stage::Attack { 1.0 } else { self.level };
        level * self.gains[0].abs().max(self.gains[1].abs()) * self.playhead.peak()
    }

    fn enter(&mut self, stage: Stage, target: f32, ms: f32, rate: f32) {
        (self.stage, self.frames_left) = (stage, (ms * rate / 1000.0).round() as u32);
        match self.frames_left {
            0 => (self.level, self.slope) = (target, 0.0),
            frames => self.slope = (target - self.level) / frames as f32,
        }
    }

    pub fn release(&mut self, rate: f32) {
        self.fade(self.note.envelope[3].max(MIN_RELEASE_MS), rate);
    }

    /// A fade that is under way only ever gets shorter.
    pub fn fade(&mut self, ms: f32, rate: f32) {
        let is_sooner =
            self.stage == Stage::Release && ms * rate / 1000.0 < self.frames_left as f32;
        self.is_watched = true;
        if is_sooner || self.stage < Stage::Release {
            self.enter(Stage::Release, 0.0, ms, rate);
        }
        self.let_go();
    }

    /// Counts as released from now on, and leaves a loop that lasts only until then.
    pub fn let_go(&mut self) {
        self.is_let_go = true;
        self.playhead.leave_sustain_loop();
    }

    #[inline(always)]
    fn advance_envelope(&mut self, rate: f32) {
        let [_, decay_ms, sustain, _] = self.note.envelope;
        while self.frames_left == 0 && !self.is_over() {
            match self.stage {
                Stage::Attack => {
                    self.level = 1.0;
                    self.enter(Stage::Decay, sustain, decay_ms, rate);
                }
                Stage::Decay | Stage::Sustain if sustain > 0.0 => {
                    (self.stage, self.level, self.slope, self.frames_left) =
                        (Stage::Sustain, sustain, 0.0, u32::MAX);
                }
                _ => self.stage = Stage::Over,
            }
        }
    }

    /// Adds the voice to the mix, up to a frame. `bend` is a factor on its speed. It must be
    /// inlined into the caller's `dispatch!`, to get that instruction set.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, rate: f32, bend: f64, until: usize, mixer: &mut Mixer) {
        if self.is_watched {
            self.playhead.set_speed(self.speed * bend / f64::from(rate));
        }
        let gains = self.playhead.side_by_side(self.gains);
        let mut start = std::mem::replace(&mut self.mixed, until);
        self.has_sounded = true;
        loop {
            self.advance_envelope(rate);
            if self.playhead.is_over() {
                self.stage = Stage::Over;
            }
            if self.is_over() || start == until {
                let horizon = mixer.frames();
                self.is_watched =
                    self.frames_left as usize <= horizon || self.playhead.is_near_boundary(horizon);
                return;
            }
            let count = (until - start).min(self.frames_left as usize);
            let level = Level { start: self.level, slope: self.slope };
            self.playhead.add(simd, mixer, start..start + count, level, gains);
            start += count;
            self.level += self.slope * count as f32;
            self.frames_left -= count as u32;
        }
    }
}
