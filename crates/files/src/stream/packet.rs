//! What the rings of a stream carry. All of it has a fixed size, so that sending never allocates.

use arrayvec::ArrayString;

pub const MAX_CHANNELS: usize = 64;
pub(super) const PACKET_SAMPLES: usize = 1024;

/// A file's name as the patch wrote it.
pub type Name = ArrayString<1000>;

/// Whole frames, interleaved.
pub(super) struct Packet {
    pub samples: [f32; PACKET_SAMPLES],
    pub length: usize,
}

impl Packet {
    pub const EMPTY: Self = Self { samples: [0.0; PACKET_SAMPLES], length: 0 };
}
