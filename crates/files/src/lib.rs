//! Finds files, on the disk, in memory or in a pack, and reads and writes patches, text, sound and MIDI.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod assets;
pub mod bank;
pub mod midi;
pub mod pack;
mod search;
pub mod sofa;
pub mod sound;
mod storage;
pub mod stream;
mod text;
pub mod vfs;
mod write_sandbox;

pub use assets::Assets;
pub use santoor_patch::{split_drive, with_slashes};
pub use santoor_platform::fs::{AtomicFile, write_file};
pub use search::{find, find_abstraction, find_file, resolve};
pub use text::{
    UnsavedText, parse_patch, read_bytes, read_patch, read_start_of_text, read_text, with_unsaved,
};
pub use write_sandbox::WriteSandbox;
