//! The jobs of the host beside the engine, a file for each.

pub mod midi;
pub mod osc;
pub mod panel;
pub mod presets;
mod profiler;
pub mod recorder;
pub mod reloader;
pub mod score_recorder;
pub mod sound;
pub mod status;
