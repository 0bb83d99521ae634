//! What the controller and the engine share, besides events and reports.

use crate::arrays::ArrayJob;
use crate::score::Score;
use crate::swap::Swap;
use santoor_runtime::{TelemetryRequest, World};
use std::any::Any;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Built by the controller. The engine swaps its contents for the old ones and hands it back,
/// so that nothing is allocated or freed on the audio thread.
pub enum Command {
    Patch(Swap),
    Score(Score),
    Array(ArrayJob),
    Telemetry(Option<Box<TelemetryRequest>>),
    Read(Box<dyn WorldReader>),
}

/// Copies what it needs from the playing patch, on the audio thread and between two blocks' messages.
pub trait WorldReader: Any + Send {
    fn read(&mut self, world: &World);
}

/// What the engine keeps the controller told of.
#[derive(Default)]
pub struct SharedCounters {
    pub dropped_reports: AtomicUsize,
    /// The first that has not been computed.
    pub frame: AtomicU64,
    pub events: AtomicU64,
}
