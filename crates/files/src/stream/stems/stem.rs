//! One file of a clip.

use super::resampler::Resampler;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub struct Stem {
    pub path: PathBuf,
    /// At its own rate.
    pub frames: u64,
    /// The engine's frames in one of its own.
    pub step: f64,
    /// `None` at the engine's rate.
    pub resampler: Option<Arc<Resampler>>,
    /// A loop meets the same damage in each pass.
    pub is_flaw_reported: AtomicBool,
}
