//! The two halves of a playing patch: [`Engine`] for the audio thread, [`Controller`] for the rest.

mod arrays;
pub mod classes;
mod controller;
mod event_queue;
mod inbox;
mod loading;
mod osc_pattern;
pub mod patch_index;
mod processor;
mod reload;
mod routing;
mod score;

pub use controller::{Controller, open};
pub use event_queue::Sender;
pub use loading::build;
pub use processor::Engine;
pub use santoor_patch::atom::value::Value;
pub use santoor_runtime::Settings;

use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Built by the controller. The engine swaps its contents for the old ones and hands it back,
/// so that nothing is allocated or freed on the audio thread.
enum Parcel {
    Patch(reload::Swap),
    Score(score::Score),
    Array(arrays::ArrayJob),
    Watch(Option<Box<santoor_runtime::Watch>>),
}

/// What the engine keeps the controller told of.
#[derive(Default)]
struct Gauges {
    symbols: AtomicUsize,
    symbol_bytes: AtomicUsize,
    dropped_reports: AtomicUsize,
    /// The first that has not been computed.
    frame: AtomicU64,
    events: AtomicU64,
}
