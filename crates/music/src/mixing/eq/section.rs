//! The sound of one band: a filter that glides to new numbers, and crossfades to a new type.

use super::band::Band;
use crate::mixing::smoothing::{Smoothed, frames_in};
use santoor_dsp::declick::ease;
use santoor_dsp::mixing::equalizer::{Filter, Shape};
use santoor_runtime::prelude::*;

/// A change of type waits for the one under way, so the newest is whole after twice this.
const CROSSFADE_MS: f32 = 20.0;

#[derive(Clone, Copy, Default)]
pub struct Section {
    shape: Option<Shape>,
    filter: Filter,
    ramps: [Smoothed; 3],
    /// The rate that the filter is tuned for, or 0 if it has yet to be.
    rate: f32,
    /// The filter that is fading out, which is `None` for a band that was off.
    former: Option<Filter>,
    /// The frames of the crossfade that are left, and all of them.
    fade: (usize, usize),
    has_run: bool,
}

state_fields!(Section { has_run }
    fn silence(&mut self) {
        self.filter.clear();
        self.fade.0 = 0;
    }
);

impl Section {
    pub fn is_at_rest(&self) -> bool {
        self.filter.is_at_rest() && self.fade.0 == 0
    }

    /// Whether it leaves the sound as it is.
    pub fn is_off(&self, band: &Band) -> bool {
        self.has_run && self.shape.is_none() && band.shape.is_none() && self.fade.0 == 0
    }

    fn follow(&mut self, band: &Band, rate: f32, may_jump: bool) {
        if band.shape != self.shape && self.fade.0 == 0 {
            let frames = if may_jump { 0 } else { frames_in(CROSSFADE_MS, rate) as usize };
            let former = self.shape.map(|_| self.filter);
            *self = Self { shape: band.shape, former, fade: (frames, frames), ..Self::default() };
        }
        if band.shape == self.shape {
            self.ramps.iter_mut().zip(band.targets).for_each(|(ramp, it)| ramp.follow(it, rate));
        }
        self.has_run = true;
    }

    /// For frames of silence, while it is at rest.
    pub fn skip(&mut self, band: &Band, rate: f32, frames: usize) {
        self.follow(band, rate, true);
        self.ramps.iter_mut().for_each(|ramp| ramp.skip(frames));
        self.rate = 0.0;
    }

    pub fn process(&mut self, band: &Band, rate: f32, frames: &mut [[f64; 2]]) {
        self.follow(band, rate, !self.has_run);
        let is_changing = |it: &Self| it.rate != rate || it.ramps.iter().any(Smoothed::is_moving);
        if self.fade.0 > 0 || is_changing(self) {
            for frame in frames {
                if let Some(shape) = self.shape.filter(|_| is_changing(self)) {
                    let [hz, db, q] = self.ramps.each_mut().map(|it| f64::from(it.advance()));
                    self.filter.tune(shape, hz.exp2() / f64::from(rate), db, q.exp2(), *frame);
                }
                self.rate = rate;
                *frame = self.crossfaded(*frame);
            }
        } else if self.shape.is_some() {
            frames.iter_mut().for_each(|frame| *frame = self.filter.process(*frame));
        }
        self.filter.flush();
    }

    fn crossfaded(&mut self, input: [f64; 2]) -> [f64; 2] {
        let new = if self.shape.is_some() { self.filter.process(input) } else { input };
        if self.fade.0 == 0 {
            return new;
        }
        self.fade.0 -= 1;
        let old = self.former.as_mut().map_or(input, |filter| filter.process(input));
        let share = f64::from(ease(self.fade.0, self.fade.1));
        [0, 1].map(|side| new[side] + (old[side] - new[side]) * share)
    }
}
