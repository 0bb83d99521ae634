//! What runs in a device's callback. It does not allocate, lock or touch a file.

use super::Layout;
use super::clock::Pendulum;
use super::recorder::Tap;
use super::tally::Tally;
use crate::Engine;
use crate::dsp::BLOCK;
use cpal::ErrorKind;
use dasp::sample::{FromSample, Sample};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// A callback of any size is filled in pieces of at most this.
const PIECE_FRAMES: usize = 8 * BLOCK;

/// What the audio thread tells the rest.
#[derive(Default)]
pub struct Status {
    ended: AtomicBool,
    dropouts: Tally,
    failure: OnceLock<cpal::Error>,
}

impl Status {
    /// Whether all the frames have played, or no more can.
    pub fn has_ended(&self) -> bool {
        self.ended.load(Acquire) || self.failure().is_some()
    }

    pub fn failure(&self) -> Option<&cpal::Error> {
        self.failure.get()
    }

    pub fn warning(&self, closing: bool) -> Option<String> {
        let count = self.dropouts.news(closing)?;
        Some(format!("dropouts in the sound: {count}; if you hear them, try a larger --buffer"))
    }

    pub(super) fn note(&self, error: cpal::Error) {
        match error.kind() {
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            ErrorKind::DeviceNotAvailable
            | ErrorKind::HostUnavailable
            | ErrorKind::StreamInvalidated => drop(self.failure.set(error)),
            _ => self.dropouts.add(1),
        }
    }
}

pub struct Playback {
    engine: Engine,
    piece: Box<[f32]>,
    channels: usize,
    frames_left: u64,
    tap: Option<Tap>,
    frame: u64,
    pub pendulum: Option<Pendulum>,
    pub status: Arc<Status>,
}

impl Playback {
    /// Plays for `frames`, if given, and is silent after that.
    pub fn new(engine: Engine, layout: Layout, frames: Option<u64>, tap: Option<Tap>) -> Self {
        let (channels, frames_left) = (layout.channels.into(), frames.unwrap_or(u64::MAX));
        let piece = vec![0.0; PIECE_FRAMES * channels].into();
        Self {
            engine,
            piece,
            channels,
            frames_left,
            tap,
            frame: 0,
            pendulum: None,
            status: Arc::default(),
        }
    }

    pub(super) fn fill<T: Sample + FromSample<f32>>(&mut self, output: &mut [T]) {
        // A callback late, so that the device has taken the last frames.
        self.status.ended.store(self.frames_left == 0, Release);
        let frames = (output.len() / self.channels) as u64;
        self.frame += frames;
        if let Some(pendulum) = &mut self.pendulum {
            pendulum.tick(Instant::now(), self.frame.next_multiple_of(BLOCK as u64), frames);
        }
        for output in output.chunks_mut(self.piece.len()) {
            let frames = self.frames_left.min((output.len() / self.channels) as u64);
            self.frames_left -= frames;
            let piece = &mut self.piece[..frames as usize * self.channels];
            self.engine.process(&[], piece);
            if let Some(tap) = &mut self.tap {
                tap.push(piece);
            }
            let (sounding, silent) = output.split_at_mut(piece.len());
            sounding.iter_mut().zip(piece).for_each(|(to, from)| *to = clipped(*from));
            silent.fill(T::EQUILIBRIUM);
        }
    }
}

/// dasp's conversions do not check their range, and 1.0 is outside that of 24 bits.
fn clipped<T: FromSample<f32>>(sample: f32) -> T {
    // One step below 1 would round back up on the way to an unsigned format.
    sample.clamp(-1.0, 1.0 - f32::EPSILON).to_sample()
}

/// A thread that ends without a word must not leave the command waiting for ever.
impl Drop for Playback {
    fn drop(&mut self) {
        if !self.status.has_ended() {
            let kind = ErrorKind::StreamInvalidated;
            self.status.note(cpal::Error::with_message(kind, "its thread has ended"));
        }
    }
}
