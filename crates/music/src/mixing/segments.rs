//! Runs a stereo kernel over the stretches of a block between its messages.

use crate::sample_accurate_events::SettingsHistory;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::Buffers;
use std::ops::Range;

/// The frames of a block over which a box's settings held.
pub struct Segment<'a> {
    pub frames: Range<usize>,
    pub input: [&'a [f32]; 2],
    pub output: [&'a mut [f32]; 2],
}

pub struct Segments<T>(StateCell<SettingsHistory<T>>);

impl<T> Default for Segments<T> {
    fn default() -> Self {
        Self(StateCell::default())
    }
}

/// Whether the first two inputs are both 0 throughout.
pub fn is_silent(buffers: &Buffers) -> bool {
    (0..2).all(|side| buffers.is_silent(side) || buffers.input(side).iter().all(|it| *it == 0.0))
}

impl<T: Copy> Segments<T> {
    /// Call it with the present settings, before changing them.
    pub fn note(&self, cx: &NodeContext, settings: T) {
        self.0.edit(cx).note(cx.sound_time(), settings);
    }

    /// For a block that writes no sound.
    pub fn visit(
        &self,
        cx: &NodeContext,
        buffers: &Buffers,
        present: T,
        visit: impl FnMut(Range<usize>, T),
    ) {
        self.0.edit(cx).for_each_segment(cx.sound_time(), buffers.format, present, visit);
    }

    pub fn process(
        &self,
        cx: &NodeContext,
        buffers: &mut Buffers,
        present: T,
        mut process: impl FnMut(Segment, T),
    ) {
        let (format, inputs) = (buffers.format, [buffers.input(0), buffers.input(1)]);
        let [left, right] = buffers.outputs();
        self.0.edit(cx).for_each_segment(cx.sound_time(), format, present, |frames, settings| {
            let input = inputs.map(|input| &input[frames.clone()]);
            let output = [&mut left[frames.clone()], &mut right[frames.clone()]];
            process(Segment { frames, input, output }, settings);
        });
    }
}
