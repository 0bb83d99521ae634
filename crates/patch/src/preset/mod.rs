//! Presets: a patch's controls, arrays, texts, saved lists and MIDI controllers, as text.

mod contents;
mod mapping;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use contents::{MAX_POINTS, PLACE_PREFIX, Preset, is_place, too_many_points, weight_of_text};
pub use mapping::{Encoding, Mapping, Response, Source};
pub use read::read;
