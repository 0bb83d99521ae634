//! The responses that one `[convolve~]` is playing: the present one, and those that are ringing out.
//!
//! A change crossfades the input, and not the output, so the tail of a room goes on after the listener has left it.

use super::file::ResponseFile;
use crate::mixing::segments::Segment;
use crate::mixing::smoothing::frames_in;
use crate::sample_accurate_events::Smoother;
use arrayvec::ArrayVec;
use rustc_hash::FxHasher;
use santoor_dsp::BLOCK;
use santoor_dsp::declick::FadeSpec;
use santoor_dsp::mixing::convolver::Convolver;
use santoor_runtime::World;
use santoor_runtime::prelude::*;

/// So many may sound at once. Older ones fade out, in the room that is left.
const MAX_RINGING: u32 = 3;
pub const MAX_ROOMS: usize = 8;
pub const SHORT_FADE_MS: f32 = 20.0;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The serial number of the room that the input goes to.
    pub room: u32,
    pub fade_ms: f32,
    /// Counts the `clear` messages.
    pub clears: u32,
}

pub struct Room {
    pub file: ResponseFile,
    pub rate: f32,
    /// `None` if there was no memory for it.
    pub convolver: Option<Convolver>,
    serial: u32,
    input_gain: Smoother,
    output_gain: Smoother,
}

impl Room {
    /// It has no convolver until it is given a rate.
    pub fn new(file: ResponseFile) -> Self {
        let (input_gain, output_gain) = (Smoother::at(0.0), Smoother::at(1.0));
        Self { file, rate: 0.0, convolver: None, serial: 0, input_gain, output_gain }
    }

    fn is_at_rest(&self) -> bool {
        self.convolver.as_ref().is_none_or(Convolver::is_at_rest) || self.output_gain.rests_at(0.0)
    }

    fn copy_from(&mut self, other: &Self) {
        if (self.file.fingerprint, self.rate) == (other.file.fingerprint, other.rate) {
            self.convolver.iter_mut().zip(&other.convolver).for_each(|(own, it)| own.copy_from(it));
            self.input_gain = other.input_gain;
        }
    }

    fn add_to(&mut self, world: &World, input: &[[f32; BLOCK]; 2], output: &mut [&mut [f32]; 2]) {
        let Some(convolver) = &mut self.convolver else { return };
        let (frames, [mut left, mut right]) = (output[0].len(), *input);
        let mut sound = [&mut left[..frames], &mut right[..frames]];
        apply(&mut self.input_gain, &mut sound);
        convolver.process(world.simd(), sound.each_mut().map(|side| &mut **side));
        apply(&mut self.output_gain, &mut sound);
        for (output, sound) in output.iter_mut().zip(sound) {
            output.iter_mut().zip(sound).for_each(|(sum, sample)| *sum += *sample);
        }
    }
}

fn apply(gain: &mut Smoother, [left, right]: &mut [&mut [f32]; 2]) {
    if !gain.rests_at(1.0) {
        for (left, right) in left.iter_mut().zip(right.iter_mut()) {
            let gain = gain.advance();
            (*left, *right) = (*left * gain, *right * gain);
        }
    }
}

/// Hides a jump in a signal, by fading out the frame that came before it.
#[derive(Clone, Copy, Default)]
struct Declick {
    last: [f32; 2],
    held: [f32; 2],
    share: f32,
}

impl Declick {
    fn begin(&mut self, held: [f32; 2]) {
        (self.held, self.share) = (held, 1.0);
    }

    /// The new signal fades in as well if `is_crossfade`.
    fn apply(&mut self, rate: f32, is_crossfade: bool, [left, right]: [&mut [f32]; 2]) {
        let step = 1000.0 / (SHORT_FADE_MS * rate);
        for (left, right) in left.iter_mut().zip(right.iter_mut()) {
            if self.share <= 0.0 {
                break;
            }
            let kept = if is_crossfade { 1.0 - self.share } else { 1.0 };
            *left = *left * kept + self.held[0] * self.share;
            *right = *right * kept + self.held[1] * self.share;
            self.share -= step;
        }
        self.last = [left, right].map(|side| side.last().copied().map_or(0.0, santoor_dsp::flush));
    }
}

#[derive(Default)]
pub struct Rooms {
    /// Oldest first.
    pub all: ArrayVec<Room, MAX_ROOMS>,
    pub settings: Settings,
    /// Whether a message has changed the response since the patch loaded.
    pub was_played: bool,
    clears: u32,
    input: Declick,
    output: Declick,
}

impl State for Rooms {
    fn digest(&self, hasher: &mut FxHasher) {
        self.present().map(|room| (room.file.fingerprint, room.rate)).digest(hasher);
    }

    /// The author's new response is faded in as if it had been opened, unless the game has chosen another.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        std::mem::swap(self, old);
        if !self.was_played {
            let retired = self.all.is_full().then(|| self.all.remove(0));
            self.open(old.all.pop(), SHORT_FADE_MS);
            old.all.extend(retired);
        }
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.all.last_mut().zip(other.all.last()).into_iter().for_each(|it| it.0.copy_from(it.1));
    }

    fn silence(&mut self) {
        self.all.iter_mut().flat_map(|room| &mut room.convolver).for_each(Convolver::clear);
        (self.clears, self.input, self.output) =
            (self.settings.clears, Declick::default(), Declick::default());
    }

    fn keeps_sound(&self) -> bool {
        true
    }

    fn begin_declick(&mut self, _: FadeSpec) {
        self.input.begin(self.input.last);
    }
}

impl Rooms {
    /// The one that the input goes to.
    pub fn present(&self) -> Option<&Room> {
        self.all.last().filter(|room| room.serial == self.settings.room)
    }

    /// Takes out those that have rung out, and the oldest if there is no room for another.
    pub fn retire(&mut self) -> ArrayVec<Room, MAX_ROOMS> {
        let (mut retired, present) = (ArrayVec::new(), self.settings.room);
        for room in self.all.take() {
            let is_over =
                room.serial != present && room.is_at_rest() && room.input_gain.rests_at(0.0);
            if is_over { retired.push(room) } else { self.all.push(room) }
        }
        retired.extend(self.all.is_full().then(|| self.all.remove(0)));
        retired
    }

    /// There must be room for it.
    pub fn open(&mut self, room: Option<Room>, fade_ms: f32) {
        let serial = self.settings.room + 1;
        self.all.extend(room.map(|room| Room { serial, ..room }));
        self.settings = Settings { room: serial, fade_ms, ..self.settings };
    }

    /// Whether silence in gives silence out.
    pub fn is_at_rest(&self) -> bool {
        self.all.iter().all(Room::is_at_rest) && self.output.share <= 0.0
    }

    /// For silence, while it is at rest. There is nothing to fade.
    pub fn skip(&mut self, settings: Settings) {
        for room in &mut self.all {
            room.input_gain = Smoother::at((room.serial == settings.room).into());
        }
        (self.clears, self.input) = (settings.clears, Declick::default());
    }

    fn follow(&mut self, settings: Settings, rate: f32) {
        if self.is_at_rest() && self.input.last == [0.0; 2] {
            return self.skip(settings);
        }
        if self.clears != settings.clears {
            let (input, output) = (self.input.last, self.output.last);
            self.silence();
            self.clears = settings.clears;
            self.output.begin(output);
            if input != [0.0; 2] {
                self.input.begin([0.0; 2]);
            }
        }
        for room in &mut self.all {
            let age = settings.room.checked_sub(room.serial);
            room.input_gain.aim((age == Some(0)).into(), frames_in(settings.fade_ms, rate));
            if age >= Some(MAX_RINGING) {
                room.output_gain.aim(0.0, frames_in(SHORT_FADE_MS, rate));
            }
        }
    }

    pub fn process(&mut self, world: &World, settings: Settings, rate: f32, segment: Segment) {
        self.follow(settings, rate);
        let Segment { input, output: [left, right], .. } = segment;
        let outputs = left.chunks_mut(BLOCK).zip(right.chunks_mut(BLOCK));
        for (start, output) in (0..).step_by(BLOCK).zip(outputs) {
            let (mut output, mut block) = (<[_; 2]>::from(output), [[0.0; BLOCK]; 2]);
            let frames = output[0].len();
            for side in 0..2 {
                block[side][..frames].copy_from_slice(&input[side][start..start + frames]);
                output[side].fill(0.0);
            }
            self.input.apply(rate, true, block.each_mut().map(|side| &mut side[..frames]));
            for room in &mut self.all {
                let is_fed = !room.input_gain.rests_at(0.0) && !room.output_gain.rests_at(0.0);
                if is_fed || !room.is_at_rest() {
                    room.add_to(world, &block, &mut output);
                }
            }
            self.output.apply(rate, false, output);
        }
    }
}
