//! Everything that touches the disk: finding files, and reading patches, text and sound.

mod search;
mod text;

pub use search::{find_abstraction, find_file};
pub use text::{read_patch, read_text};
