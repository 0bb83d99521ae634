//! The gain, pitch and pan of one voice, which messages can move while it plays.

use crate::playhead::{Gains, Level, Playhead};
use crate::ramp::Ramp;
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_files::bank::parameters::PanLaw;
use std::ops::Range;

/// A glide of pitch goes in steps of so many frames.
const PITCH_STEP_FRAMES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Gain,
    /// In semitones.
    Pitch,
    Pan,
    /// A factor that is 0 while the voice is paused.
    Presence,
}

#[derive(Clone)]
pub struct Controls {
    /// What they come to at present: the gain of each side, and frames of the recording for each second.
    pub gains: [f32; 2],
    pub speed: f64,
    pub is_gliding: bool,
    /// False if an articulation does that.
    pans: bool,
    ramps: [Ramp; 4],
    base_gain: f32,
    base_speed: f64,
}

impl Controls {
    /// `values` are the gain, the pitch and the pan.
    pub fn new([gain, pitch, pan]: [f32; 3], base_gain: f32, base_speed: f64, pans: bool) -> Self {
        let ramps = [gain, pitch, pan, 1.0].map(Ramp::at);
        let (gains, speed, is_gliding) = Default::default();
        let mut controls = Self { gains, speed, is_gliding, pans, ramps, base_gain, base_speed };
        controls.update();
        controls
    }

    #[inline(always)]
    pub fn ramp(&self, control: Control) -> &Ramp {
        &self.ramps[control as usize]
    }

    pub fn aim(&mut self, control: Control, target: f32, frames: u32) {
        self.ramps[control as usize].aim(target, frames);
        self.update();
    }

    pub fn advance(&mut self, frames: usize) {
        self.ramps.iter_mut().for_each(|ramp| ramp.advance(frames));
        self.update();
    }

    fn level(&self) -> f32 {
        self.base_gain * self.ramp(Control::Gain).value() * self.ramp(Control::Presence).value()
    }

    fn sides(&self) -> [f32; 2] {
        if self.pans { PanLaw::Balance.gains(self.ramp(Control::Pan).value()) } else { [1.0; 2] }
    }

    fn update(&mut self) {
        self.gains = self.sides().map(|side| side * self.level());
        self.speed = self.base_speed * (f64::from(self.ramp(Control::Pitch).value()) / 12.0).exp2();
        self.is_gliding = !self.ramps.iter().all(Ramp::is_resting);
    }

    /// The louder side, now or once its gain has arrived, as if it were not paused.
    pub fn peak_gain(&self) -> f32 {
        let (gain, [left, right]) = (self.ramp(Control::Gain), self.sides());
        left.max(right) * (self.base_gain * gain.value().abs().max(gain.target().abs())).abs()
    }

    /// Adds as many of these frames as a straight line can stand for, and returns their number.
    /// `time_scale` turns a speed into one for the playhead.
    #[inline(never)]
    pub fn add_gliding(
        &mut self,
        playhead: &mut Playhead,
        mixer: &mut Mixer,
        frames: Range<usize>,
        envelope: Level,
        time_scale: f64,
    ) -> usize {
        let most = if self.ramp(Control::Pitch).is_resting() { BLOCK } else { PITCH_STEP_FRAMES };
        let ends = self.ramps.iter().map(|ramp| ramp.frames_left() as usize).filter(|it| *it > 0);
        let count = ends.fold(frames.len().min(most), usize::min);
        let before = self.clone();
        self.advance(count);
        playhead.set_speed((before.speed + self.speed) / 2.0 * time_scale);
        let mut add = |playhead: &mut Playhead, sides: [f32; 2], from: f32, to: f32| {
            let start = envelope.start * from;
            let end = (envelope.start + envelope.slope * count as f32) * to;
            let level = Level { start, slope: (end - start) / count as f32 };
            let (gains, frames) =
                (playhead.side_by_side(sides), frames.start..frames.start + count);
            add_part(playhead, mixer, frames, level, gains);
        };
        if before.sides() == self.sides() {
            add(playhead, self.sides(), before.level(), self.level());
        } else {
            // A run has one level for both sides, so each gets a run of its own.
            add(&mut playhead.clone(), [1.0, 0.0], before.gains[0], self.gains[0]);
            add(playhead, [0.0, 1.0], before.gains[1], self.gains[1]);
        }
        playhead.set_speed(self.speed * time_scale);
        count
    }
}

#[inline(never)]
fn add_part(
    playhead: &mut Playhead,
    mixer: &mut Mixer,
    frames: Range<usize>,
    level: Level,
    gains: Gains,
) {
    santoor_dsp::dispatch!(mixer.level(), simd => {
        santoor_dsp::vector::align_stack();
        playhead.add(simd, mixer, frames, level, gains);
    });
}
