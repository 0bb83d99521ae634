//! Fades the outputs, and then holds all emitters.

use crate::ramp::Ramp;
use santoor_dsp::BLOCK;
use santoor_dsp::binaural::Block;

#[derive(Clone, Copy)]
pub struct Pause {
    level: Ramp,
    /// The frame from which nothing plays.
    pub held_from: Option<u64>,
    /// The level of the block's frames, as far as it is known.
    levels: Block,
    known: usize,
}

impl Pause {
    pub fn new() -> Self {
        Self { level: Ramp::at(1.0), held_from: None, levels: [1.0; BLOCK], known: 0 }
    }

    fn catch_up(&mut self, frame: usize) {
        for level in &mut self.levels[self.known.min(frame)..frame] {
            *level = self.level.value();
            self.level.advance(1);
        }
        self.known = self.known.max(frame);
    }

    /// `now` counts frames from the start of some block.
    pub fn set(&mut self, is_paused: bool, now: u64, frames: u32) {
        self.catch_up(now as usize % BLOCK);
        self.level.aim(if is_paused { 0.0 } else { 1.0 }, frames);
        self.held_from = is_paused.then_some(now + u64::from(frames));
    }

    pub fn end_block(&mut self, outputs: &mut [Block]) {
        if self.known > 0 || self.level.value() != 1.0 || !self.level.is_resting() {
            self.catch_up(BLOCK);
            for block in outputs {
                block.iter_mut().zip(self.levels).for_each(|(sample, level)| *sample *= level);
            }
        }
        self.known = 0;
    }
}
