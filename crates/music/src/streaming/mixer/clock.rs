//! Converts between logical time and a box's frames.
//!
//! The box counts frames in two ways. Elapsed frames never stop. Played frames stop during a pause, and
//! all that the box has planned is in those.

use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;

#[derive(Clone, Copy)]
pub struct FrameClock {
    pub rate: f64,
    /// Logical time runs a hair fast or slow, as Pd's does.
    units_per_frame: f64,
    /// The end of the last block. Counting from there keeps roundings from adding up.
    anchor: Time,
    anchor_frame: i64,
    /// The elapsed frames less the played ones, before the present pause.
    paused_frames: i64,
    /// The played frame at which a pause holds.
    pub hold: Option<i64>,
}

state_fields!(FrameClock { anchor });

impl FrameClock {
    pub fn new(cx: &NodeContext) -> Self {
        let block_seconds = f64::from(BLOCK as f32 / cx.world.rate());
        Self {
            rate: cx.world.rate().into(),
            units_per_frame: block_seconds * Time::UNITS_PER_SECOND / BLOCK as f64,
            anchor: cx.sound_time(),
            anchor_frame: 0,
            paused_frames: 0,
            hold: None,
        }
    }

    pub fn frames_in(&self, ms: f64) -> f64 {
        ms * self.rate / 1000.0
    }

    pub fn elapsed_at(&self, time: Time) -> f64 {
        self.anchor_frame as f64 + (time.0 - self.anchor.0) / self.units_per_frame
    }

    /// Gives the elapsed frames at the end of a block.
    pub fn end_block(&mut self, time: Time) -> i64 {
        (self.anchor_frame, self.anchor) = (self.elapsed_at(time).round() as i64, time);
        self.anchor_frame
    }

    pub fn played_by(&self, elapsed: i64) -> i64 {
        (elapsed - self.paused_frames).min(self.hold.unwrap_or(i64::MAX))
    }

    pub fn played_at(&self, time: Time) -> f64 {
        let played = self.elapsed_at(time) - self.paused_frames as f64;
        self.hold.map_or(played, |hold| played.min(hold as f64))
    }

    /// `None` if a pause holds before that.
    pub fn time_of(&self, played: f64) -> Option<Time> {
        let frames = played + (self.paused_frames - self.anchor_frame) as f64;
        let is_reached = self.hold.is_none_or(|hold| played <= hold as f64);
        is_reached.then_some(Time(self.anchor.0 + frames * self.units_per_frame))
    }

    pub fn resume(&mut self, elapsed: i64) {
        (self.paused_frames, self.hold) = (elapsed - self.played_by(elapsed), None);
    }
}
