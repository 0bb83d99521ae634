//! Uncompressed sound files: WAV, RF64, AIFF, CAF and NeXT, read and written whole or in pieces.
//!
//! AIFF and CAF files of more than 26 channels can be written but not read.

mod cache;
mod layout;
mod reader;
mod writer;

pub use cache::{Cache, Shelf};
pub use layout::{Container, Encoding, Layout};
pub use reader::Reader;
pub use writer::{Style, Writer};

/// The most of a file that is held in memory at once: 1 GiB.
const MAX_WHOLE_SAMPLES: u64 = 1 << 28;

#[cfg(test)]
pub struct Sound {
    /// In Hz.
    pub rate: u32,
    /// At least one.
    pub channels: usize,
    /// Interleaved.
    pub samples: Vec<f32>,
}

/// Decodes a whole file.
#[cfg(test)]
pub fn read(path: &std::path::Path) -> std::io::Result<Sound> {
    let mut reader = Reader::open(path, None)?;
    let Layout { rate, channels, .. } = *reader.layout();
    Ok(Sound { rate, channels, samples: reader.read_rest()? })
}

#[cfg(test)]
mod tests;
