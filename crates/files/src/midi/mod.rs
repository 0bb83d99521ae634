//! MIDI: the bytes that a port carries, and standard MIDI files.

mod chunks;
pub mod codec;
mod file;
mod track;

pub use file::{Content, Event, Sequence, has_extension, read};

#[cfg(test)]
mod tests;
