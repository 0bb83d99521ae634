//! One note of a sampler: its place in its recording, its envelope and its loop.

use santoor_dsp::sinc::{FRACTION_BITS, Mixer, ONE, Run};
use santoor_dsp::vector::Simd;
use santoor_files::bank::parameters::PanLaw;
use santoor_files::bank::region::Pedal;
use santoor_files::bank::{Looping, Sample, Seam, Zone};
use santoor_files::sound::LoopDirection;
use santoor_runtime::prelude::Symbol;
use std::ops::Range;
use std::sync::Arc;

/// Ten octaves either way.
const MAX_SPEED: f64 = 1024.0;
/// A shorter release would click.
pub const MIN_RELEASE_MS: f32 = 5.0;
/// What the resampler reads beyond a voice's place.
const TAIL_FRAMES: usize = 64;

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
    sample: Arc<Sample>,
    gains: [f32; 2],
    /// Frames of the recording for each second.
    speed: f64,
    /// How far each frame moves it, as of the last time that it was watched.
    step_size: i64,
    position: i64,
    span: Range<i64>,
    looping: Looping,
    loop_span: Range<i64>,
    /// While it has one, its position counts along that.
    seam: Option<Seam>,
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
    pub fn new(zone: &Zone, mut note: Note, rate: f32, start: usize) -> Self {
        let (Zone { sample, mapping, .. }, length) = (zone, zone.sample.left.frames());
        let positions = |frames: &Range<usize>| {
            let [start, end] =
                [frames.start, frames.end].map(|frame| (frame.min(length) as i64) << FRACTION_BITS);
            start..end
        };
        let (span, loop_span) = (positions(&mapping.frames), positions(&mapping.loop_frames));
        note.is_reversed ^= mapping.is_reversed;
        // A plain jump reads on beyond the loop's end, so it needs sound there that is meant to be heard.
        let has_seam = sample.info.sustain_loop.is_some()
            || mapping.loop_direction != LoopDirection::Forward
            || mapping.loop_frames.end
                >= length.min(mapping.frames.end).saturating_sub(TAIL_FRAMES);
        let mut voice = Self {
            note,
            sample: sample.clone(),
            gains: PanLaw::Balance.gains(note.pan).map(|side| side * note.gain),
            speed: f64::from(sample.rate) * (f64::from(semitones(zone, note.pitch)) / 12.0).exp2(),
            step_size: ONE,
            position: if note.is_reversed { span.end - ONE } else { span.start },
            looping: match mapping.looping {
                Looping::OneShot if !note.is_looped => Looping::OneShot,
                _ if loop_span.is_empty() => Looping::Never,
                _ if note.is_looped => Looping::Always,
                looping => looping,
            },
            span,
            loop_span,
            seam: None,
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
        if has_seam && voice.loops() && !note.is_reversed {
            voice.seam.clone_from(&zone.seam);
        }
        voice.enter(Stage::Attack, 1.0, note.envelope[0], rate);
        voice
    }

    /// Leaves level, pan and envelope to the articulation in a slot, and skips some frames.
    pub fn articulate(&mut self, slot: u32, frames: f32, rate: f32) {
        (self.articulation, self.gains) = (Some(slot), [1.0; 2]);
        self.note.envelope = [0.0, 0.0, 1.0, 0.0];
        self.enter(Stage::Attack, 1.0, 0.0, rate);
        let most = self.sample.left.frames() as f32;
        let distance = (frames.clamp(-most, most) as i64) << FRACTION_BITS;
        self.position =
            (self.position + if self.note.is_reversed { -distance } else { distance }).max(0);
    }

    #[inline(always)]
    fn loops(&self) -> bool {
        matches!(self.looping, Looping::Always | Looping::UntilReleased)
    }

    /// Whether it plays on after its key is up.
    pub fn is_one_shot(&self) -> bool {
        self.looping == Looping::OneShot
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
        let peak = self.sample.peak_near(self.position_in_recording());
        level * self.gains[0].abs().max(self.gains[1].abs()) * peak
    }

    fn position_in_recording(&self) -> i64 {
        self.seam.as_ref().map_or(self.position, |seam| seam.position_in_recording(self.position))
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
        if self.looping == Looping::UntilReleased {
            (self.looping, self.position) = (Looping::Never, self.position_in_recording());
            self.seam = None;
        }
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
            let speed = (self.speed * bend / f64::from(rate)).clamp(1.0 / MAX_SPEED, MAX_SPEED);
            self.step_size = ((speed * ONE as f64) as i64).max(1);
        }
        let speed = self.step_size;
        let step = if self.note.is_reversed { -speed } else { speed };
        let loops = self.loops();
        let (span, seam_entry) = match &self.seam {
            Some(seam) => (seam.cycle(), seam.entry()),
            None => (if loops { self.loop_span.clone() } else { self.span.clone() }, i64::MAX),
        };
        let (length, whole) =
            (span.end - span.start, (self.sample.left.frames() as i64) << FRACTION_BITS);
        let mut start = std::mem::replace(&mut self.mixed, until);
        self.has_sounded = true;
        loop {
            self.advance_envelope(rate);
            let is_in_seam = self.position >= seam_entry;
            let limit = if is_in_seam { span.end } else { span.end.min(seam_entry) };
            let room =
                if step > 0 { limit - self.position } else { self.position - span.start + 1 };
            if room <= 0 && loops {
                self.position = span.start + (self.position - span.start).rem_euclid(length);
                continue;
            }
            if room <= 0 {
                self.stage = Stage::Over;
            }
            if self.is_over() || start == until {
                let horizon = mixer.frames() as i64;
                self.is_watched =
                    i64::from(self.frames_left) <= horizon || room <= speed.saturating_mul(horizon);
                return;
            }
            let mut count = (until - start).min(self.frames_left as usize);
            let is_seamless = loops && length == whole && self.seam.is_none();
            if !is_seamless && room < speed * count as i64 {
                count = (room as u64).div_ceil(speed as u64) as usize;
            }
            let end = self.position + step * count as i64;
            // Where a whole file loops, the passes before and after it ring into this one.
            let passes = if is_seamless {
                let reach = self.sample.left.reach(step);
                let [low, high] = [self.position.min(end) - reach, self.position.max(end) + reach];
                low.div_euclid(length)..high.div_euclid(length) + 1
            } else {
                0..1
            };
            let (sample, offset) = match &self.seam {
                Some(seam) if is_in_seam => (&*seam.sample, seam.offset()),
                _ => (&*self.sample, 0),
            };
            for pass in passes {
                let position = self.position - offset - pass * length;
                let run =
                    Run { frames: count, position, step, level: self.level, slope: self.slope };
                let (Sample { left, right, .. }, [to_left, to_right]) = (sample, self.gains);
                // One call in a loop, since each is inlined.
                let mut next =
                    Some((left, [to_left, if right.is_some() { 0.0 } else { to_right }]));
                let mut second = right.as_ref();
                while let Some((wave, gains)) = next {
                    mixer.add(simd, wave, &run, start, gains);
                    next = second.take().map(|wave| (wave, [0.0, to_right]));
                }
            }
            (self.position, start) = (end, start + count);
            self.level += self.slope * count as f32;
            self.frames_left -= count as u32;
        }
    }
}
