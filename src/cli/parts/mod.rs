//! The jobs of the host beside the engine, a file for each.

pub mod midi;
pub mod osc;
pub mod presets;
mod recording;
pub mod reloader;
pub mod scribe;
pub mod sound;
pub mod status;
