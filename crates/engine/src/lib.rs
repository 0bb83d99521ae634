//! Loads, plays and reloads a patch.
//!
//! An [`Instance`] runs one synchronously. [`open`] splits that into an [`Engine`] for the audio thread and a
//! [`Controller`] for any other, with queues between them. Live, `live` puts the messages on a coroutine.

mod arrays;
mod buffers;
pub mod classes;
mod command;
mod controller;
mod event_queue;
mod framing;
mod graph_search;
mod inbox;
mod instance;
pub mod listing;
mod live;
mod loading;
mod overload;
pub mod patch_index;
pub mod plugin_port;
mod presets;
mod processor;
mod recent_input;
mod reload;
mod requests;
mod routing;
mod score;
mod signal_wires;
mod structure;
mod swap;
mod tails;
mod time_share;
pub mod user_classes;
mod versions;

pub use buffers::{HostBuffers, Interleaved, Output, Planar};
pub use command::WorldReader;
pub use controller::{Controller, open, open_with};
pub use event_queue::EventSender;
pub use instance::{EventSource, Instance, OpenBlock};
pub use loading::build;
pub use presets::{CurrentPreset, PresetStatus, UNNAMED_PRESET, files_of as preset_files};
pub use processor::Engine;
pub use requests::Refusal;
pub use santoor_patch::atom::value::Value;
pub use santoor_runtime::{ReloadOn, Settings};
pub use santoor_signals::reads_input;

/// Whether the controller answers this address itself, and so leaves nothing for its host to do.
pub fn is_answered(address: &str) -> bool {
    requests::is_request(address) || presets::is_preset_request(address)
}
