//! The services of a session, a file for each.

pub mod audio_streams;
pub mod editing;
pub mod input_file;
pub mod link;
#[cfg(feature = "link")]
mod link_peer;
pub mod midi;
pub mod osc;
pub mod panel;
mod profiler;
pub mod recorder;
pub mod reloader;
pub mod score_recorder;
pub mod status;
