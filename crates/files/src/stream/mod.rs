//! Sound that is read or written while it plays. The audio thread's end of a stream is a pair of
//! rings, so it never waits, locks or allocates; a worker at the other end does the rest.

mod banks;
mod playback;
mod recording;
mod worker;

pub use banks::BankLoader;
pub use playback::{Playback, Progress, Source};
pub use recording::{Recording, Target};
pub use worker::Disk;

use arrayvec::ArrayString;
use rtrb::{Consumer, Producer, RingBuffer};
use std::fmt::Display;

pub const MAX_CHANNELS: usize = 64;

/// A file's name as the patch wrote it.
pub type Name = ArrayString<1000>;

/// What went wrong on the worker's side, in words.
pub type Trouble = ArrayString<1200>;

const PACKET_SAMPLES: usize = 1024;

/// Whole frames, interleaved.
struct Packet {
    samples: [f32; PACKET_SAMPLES],
    length: usize,
}

impl Packet {
    const EMPTY: Self = Self { samples: [0.0; PACKET_SAMPLES], length: 0 };
}

/// The worker's end of a ring of troubles.
struct Complaints(Producer<Trouble>);

impl Complaints {
    fn new() -> (Self, Consumer<Trouble>) {
        let (producer, consumer) = RingBuffer::new(4);
        (Self(producer), consumer)
    }

    /// A full ring means that the box has enough to report already.
    fn add(&mut self, trouble: impl Display) {
        let (text, mut short) = (trouble.to_string(), Trouble::new());
        short.push_str(&text[..text.floor_char_boundary(short.capacity())]);
        let _ = self.0.push(short);
    }
}
