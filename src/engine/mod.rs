//! The two halves of a playing patch: [`Engine`] for the audio thread, [`Controller`] for the rest.

mod agenda;
mod arrays;
pub(crate) mod atlas;
mod audio;
mod controller;
mod event;
mod inbox;
mod loading;
mod pattern;
mod reload;
mod score;
mod settings;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub use crate::atom::value::Value;
#[cfg(feature = "cli")]
pub(crate) use agenda::Sender;
pub use audio::Engine;
pub use controller::{Controller, open};
pub use settings::Settings;

use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Built by the controller. The engine swaps its contents for the old ones and hands it back,
/// so that nothing is allocated or freed on the audio thread.
enum Parcel {
    Patch(reload::Swap),
    Score(score::Score),
    Array(arrays::ArrayJob),
    Watch(Option<Box<crate::runtime::Watch>>),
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
