//! MIDI: the bytes that a port carries, and standard MIDI files.

pub mod codec;
mod file;

pub use file::{Content, Event, has_extension, read};
