//! What the controller and the engine share, besides events and reports.

use crate::arrays::ArrayJob;
use crate::score::Score;
use crate::swap::Swap;
use santoor_runtime::TelemetryRequest;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Built by the controller. The engine swaps its contents for the old ones and hands it back,
/// so that nothing is allocated or freed on the audio thread.
pub enum Command {
    Patch(Swap),
    Score(Score),
    Array(ArrayJob),
    Telemetry(Option<Box<TelemetryRequest>>),
}

/// What the engine keeps the controller told of.
#[derive(Default)]
pub struct SharedCounters {
    pub dropped_reports: AtomicUsize,
    /// The first that has not been computed.
    pub frame: AtomicU64,
    pub events: AtomicU64,
}
