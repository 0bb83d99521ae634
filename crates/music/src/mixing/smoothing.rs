//! A setting that moves without a click: the target that its messages give, and the ramp that follows that.

use super::segments::{Segment, Segments, is_silent};
use crate::sample_accurate_events::Smoother;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::Buffers;

/// The time of a move that was given none, and the least that any takes.
const DEFAULT_MS: f32 = 10.0;
const MIN_MS: f32 = 2.0;

pub fn gain_of(decibels: f32) -> f32 {
    (decibels * (std::f32::consts::LN_10 / 20.0)).exp()
}

pub fn frames_in(ms: f32, rate: f32) -> u32 {
    (ms * 0.001 * rate).round() as u32
}

#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub value: f32,
    ms: f32,
    /// Where a ramp that has yet to run begins, so that what is set as the patch loads is there at once.
    first: f32,
}

state_fields!(Target { value, ms, first });

impl Target {
    pub fn at(value: f32) -> Self {
        Self { value, ms: DEFAULT_MS, first: value }
    }

    /// A time of 0 stands for none.
    pub fn moved_to(self, value: f32, ms: f32) -> Self {
        if ms > 0.0 { Self { value, ms: ms.max(MIN_MS), ..self } } else { Self::at(value) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Smoothed {
    smoother: Smoother,
    value: f32,
    target: Option<Target>,
}

state_fields!(Smoothed { value });

impl Smoothed {
    pub fn follow(&mut self, target: Target, rate: f32) {
        match self.target.replace(target) {
            Some(old) if old == target => return,
            Some(_) => {}
            None => self.value = target.first,
        }
        self.smoother = Smoother::at(self.value);
        self.smoother.aim(target.value, frames_in(target.ms, rate).max(1));
    }

    pub fn value(&self) -> f32 {
        self.value
    }

    pub fn is_moving(&self) -> bool {
        self.target.is_some_and(|target| !self.smoother.rests_at(target.value))
    }

    #[inline]
    pub fn advance(&mut self) -> f32 {
        self.value = self.smoother.advance();
        self.value
    }

    pub fn skip(&mut self, frames: usize) {
        if self.is_moving() {
            (0..frames).for_each(|_| _ = self.advance());
        }
    }
}

/// A stereo gain that moves on the sample of its message.
pub struct Fader {
    pub target: Cell<Target>,
    pub ramp: Cell<Smoothed>,
    segments: Segments<Target>,
}

impl Fader {
    pub fn new(gain: f32) -> Self {
        Self {
            target: Target::at(gain).into(),
            ramp: Cell::default(),
            segments: Segments::default(),
        }
    }

    pub fn move_to(&self, cx: &NodeContext, gain: f32, ms: f32) {
        self.segments.note(cx, self.target.get());
        self.target.update(|target| target.moved_to(gain, ms));
    }

    /// Calls `inspect` with each stretch of output that is not known to be silent.
    pub fn process(
        &self,
        cx: &NodeContext,
        buffers: &mut Buffers,
        mut inspect: impl FnMut([&[f32]; 2]),
    ) {
        let (mut ramp, rate, present) = (self.ramp.get(), buffers.format.rate, self.target.get());
        let is_closed = ramp.target == Some(present) && ramp.smoother.rests_at(0.0);
        if is_closed || is_silent(buffers) {
            self.segments.visit(cx, buffers, present, |frames, target| {
                ramp.follow(target, rate);
                ramp.skip(frames.len());
            });
            buffers.silence();
        } else {
            self.segments.process(cx, buffers, present, |segment, target| {
                let Segment { input, output: [left, right], .. } = segment;
                ramp.follow(target, rate);
                let outputs = left.iter_mut().zip(right.iter_mut());
                let frames = outputs.zip(input[0].iter().zip(input[1]));
                let scale = |((left, right), input): ((&mut f32, &mut f32), (&f32, &f32)), gain| {
                    (*left, *right) = (input.0 * gain, input.1 * gain);
                };
                if ramp.is_moving() {
                    frames.for_each(|frame| scale(frame, ramp.advance()));
                } else {
                    frames.for_each(|frame| scale(frame, target.value));
                }
                inspect([left, right]);
            });
        }
        self.ramp.set(ramp);
    }
}
