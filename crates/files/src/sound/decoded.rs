//! Whole sounds in memory.

use super::layout::{Container, Layout};
use super::reader::Reader;
use super::sampler_info::SamplerInfo;
use std::io;
use std::path::Path;

/// Those that are read but not written.
const OTHER_EXTENSIONS: [&str; 9] =
    ["flac", "ogg", "oga", "opus", "mp3", "mp2", "w64", "rf64", "bwf"];

pub struct Sound {
    /// In Hz.
    pub rate: u32,
    /// At least one.
    pub channels: usize,
    /// Interleaved.
    pub samples: Vec<f32>,
    /// Its loop lies within the sound.
    pub sampler: SamplerInfo,
    /// What was lost or repaired, to tell the user.
    pub warnings: Vec<String>,
}

pub fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    OTHER_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || Container::by_extension(path).is_some()
}

pub fn read(path: &Path) -> io::Result<Sound> {
    let mut reader = Reader::open(path, None)?;
    let (Layout { rate, channels, .. }, samples) = (*reader.layout(), reader.read_rest()?);
    let (sampler, warnings) = reader.finish();
    Ok(Sound { rate, channels, samples, sampler, warnings })
}
