//! Sound files. WAV, RF64, AIFF, CAF and NeXT are read and written whole or in chunks; FLAC, Ogg
//! Vorbis and MP3 are read whole.
//!
//! AIFF and CAF files of more than 26 channels can be written but not read.

mod decoded;
mod layout;
mod reader;
mod writer;

pub use decoded::{has_extension, read};
pub use layout::{Container, Encoding, Layout};
pub use reader::Reader;
pub use writer::{Style, Writer};

#[cfg(test)]
mod tests;
