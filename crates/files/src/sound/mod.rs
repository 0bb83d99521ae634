//! Sound files. WAV, RF64, AIFF, CAF and NeXT are read and written whole or in pieces; FLAC, Ogg
//! Vorbis and MP3 are read whole.
//!
//! AIFF and CAF files of more than 26 channels can be written but not read.

mod cache;
mod decoded;
mod layout;
mod reader;
mod writer;

pub use cache::{Cache, PreloadedSounds};
pub use decoded::{has_extension, read};
pub use layout::{Container, Encoding, Layout};
pub use reader::Reader;
pub use writer::{Style, Writer};

/// The most of a file that is held in memory at once: 1 GiB.
const MAX_WHOLE_SAMPLES: u64 = 1 << 28;

#[cfg(test)]
mod tests;
