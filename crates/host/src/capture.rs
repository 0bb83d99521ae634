//! Carries sound from an input device to the engine. cpal has no duplex stream, so a ring joins them.

use crate::rate_limited_counter::Tally;
use dasp::sample::{FromSample, Sample};
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const RING_FRAMES: usize = 1 << 16;

#[derive(Default)]
pub struct Slips {
    /// How often input was missing or was skipped.
    pub count: Tally,
    /// The samples in the input device's last callback.
    burst: AtomicUsize,
}

pub struct Microphone {
    ring: Producer<f32>,
    slips: Arc<Slips>,
}

pub struct Ear {
    ring: Consumer<f32>,
    slips: Arc<Slips>,
    pub channels: usize,
    is_flowing: bool,
}

pub fn connect(channels: usize) -> (Microphone, Ear, Arc<Slips>) {
    let ((producer, ring), slips) =
        (RingBuffer::new(RING_FRAMES * channels), Arc::<Slips>::default());
    let microphone = Microphone { ring: producer, slips: slips.clone() };
    (microphone, Ear { ring, slips: slips.clone(), channels, is_flowing: false }, slips)
}

impl Microphone {
    /// Takes all of `input` or none, so that the channels stay in step.
    pub fn hear<T: Sample>(&mut self, input: &[T])
    where
        f32: FromSample<T>,
    {
        self.slips.burst.store(input.len(), Relaxed);
        if let Ok(room) = self.ring.write_chunk_uninit(input.len()) {
            room.fill_from_iter(input.iter().map(|sample| sample.to_sample()));
        }
    }
}

impl Ear {
    /// Keeps one callback of each device in hand, so that either may come first.
    pub fn begin(&mut self, frames: usize) {
        let (waiting, wanted) = (self.ring.slots(), frames * self.channels);
        let reserve = wanted + self.slips.burst.load(Relaxed);
        let excess = waiting.saturating_sub(reserve);
        let has_slipped = waiting < wanted || excess > 2 * reserve;
        if self.is_flowing && !has_slipped {
            return;
        }
        self.slips.count.add(self.is_flowing.into());
        self.is_flowing = waiting >= reserve;
        if let Ok(skipped) = self.ring.read_chunk(excess) {
            skipped.commit_all();
        }
    }

    pub fn read(&mut self, sound: &mut [f32]) {
        if !self.is_flowing || self.ring.pop_entire_slice(sound).is_err() {
            sound.fill(0.0);
        }
    }
}

#[test]
fn input_flows_unbroken_whichever_callback_comes_first_and_a_backlog_is_skipped() {
    let (mut microphone, mut ear, slips) = connect(1);
    let (mut count, mut heard) = (0_f32, Vec::new());
    for turn in "ioioiooiioiooiioiiiiiiiiiio".chars() {
        if turn == 'i' {
            count += 1.0;
            microphone.hear(&[count; 4]);
        } else {
            let mut sound = [9.0; 4];
            ear.begin(4);
            ear.read(&mut sound);
            heard.push(sound[3]);
        }
    }
    assert_eq!(heard, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 17.0]);
    assert_eq!(slips.count.news(true), Some(1));
}
