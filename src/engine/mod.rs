//! The two halves of a playing patch: [`Engine`] for the audio thread, [`Controller`] for the rest.

mod audio;
mod controller;
mod event;
mod reload;
mod score;
mod settings;
#[cfg(test)]
pub(crate) mod testing;

pub use audio::Engine;
pub use controller::{Controller, open};
pub use event::Value;
pub use settings::Settings;

use std::sync::atomic::AtomicUsize;

/// Built by the controller. The engine swaps its contents for the old ones and hands it back,
/// so that nothing is allocated or freed on the audio thread.
enum Parcel {
    Patch(reload::Swap),
    Score(score::Score),
}

/// What the engine keeps the controller told of.
#[derive(Default)]
struct Gauges {
    symbols: AtomicUsize,
    symbol_bytes: AtomicUsize,
    dropped_reports: AtomicUsize,
}
