//! What every codec offers to the reader.

use crate::sound::damage::Warnings;
use std::io;

/// Samples that a decoder of plain or ADPCM data gives at a time.
pub const CHUNK_SAMPLES: usize = 1 << 13;

pub trait Decoder: Send {
    /// Puts the next frames in `samples`, which is empty, interleaved. False at the end.
    fn decode(&mut self, samples: &mut Vec<f32>, warnings: &mut Warnings) -> io::Result<bool>;

    /// Whether it is a perceptual codec, whose samples have no size of their own.
    fn is_lossy(&self) -> bool {
        false
    }

    /// Goes to this frame or one shortly before, and says which. `None` if it can only go on.
    fn seek(&mut self, _frame: u64) -> Option<u64> {
        None
    }

    /// Goes on to shortly before this frame, or to near the end, without decoding the way there. Says
    /// which frame comes next. Call it only once some sound has been decoded, as for `length`.
    fn skip(&mut self, _frame: u64) -> io::Result<Option<u64>> {
        Ok(None)
    }

    /// In frames, if the file gives a length that can be trusted.
    fn length(&self) -> io::Result<Option<u64>> {
        Ok(None)
    }
}

/// The rate in Hz and the channels that a compressed stream starts with.
#[derive(Clone, Copy, PartialEq)]
pub struct Spec {
    pub rate: u32,
    pub channels: usize,
}

impl Spec {
    /// A sound has one rate and one number of channels, so it ends where either changes.
    pub fn require(self, next: Self) -> io::Result<()> {
        if next == self {
            return Ok(());
        }
        let [from, to] =
            [self, next].map(|Self { rate, channels }| format!("{channels} channels at {rate} Hz"));
        Err(io::Error::other(format!("it changes from {from} to {to}")))
    }
}
