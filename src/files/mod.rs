//! Everything that touches the disk: finding files, and reading patches, text and sound.

mod assets;
pub mod bank;
pub mod embedded;
mod fence;
pub mod midi;
mod output;
mod search;
pub mod sound;
pub mod store;
pub mod stream;
mod text;

pub use assets::Assets;
pub use fence::Fence;
pub use output::{Output, write_file};
pub use search::{find, find_abstraction, find_file, resolve};
pub use text::{read_patch, read_text};
