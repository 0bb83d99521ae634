//! The running patch: class declarations, boxes and wires, names, clocks and budgets.
//!
//! `docs/internals.md` explains the object model and how to add a class.

pub mod across_voices;
mod arena;
mod arguments;
mod budget;
mod build;
mod canvas;
mod channel_instances;
mod class;
mod clock;
mod context;
mod declare;
mod dispatch;
mod dollars;
mod downcast;
mod editing;
mod inlet_scalars;
mod loader;
mod memory;
pub mod midi;
pub mod music;
mod names;
mod node;
pub mod outbox;
mod output;
mod port_signature;
mod reload;
mod scratch;
mod settings;
pub mod shared;
pub mod signal;
mod sources;
mod state;
pub mod structure;
mod telemetry;
mod wake;
mod wires;
mod world;
mod write_sandbox;

pub use arena::Arena;
pub use canvas::{Canvas, Connection};
pub use channel_instances::MAX_CHANNELS;
pub use class::Usage;
pub use class::{Class, Registry};
pub use clock::{Due, Time};
pub use dispatch::Accepted;
pub use loader::{Library, Lineage};
pub use music::clocks::{Follower, Turn};
pub use music::transport::Transport;
pub use node::{Node, NodeId, Origin};
pub use settings::{Optimisations, Settings};
pub use state::Carry;
pub use telemetry::{Reading, Watch};
pub use world::World;

/// What a file of classes needs.
pub mod prelude {
    pub use super::arguments::Nth;
    pub use super::build::Creation;
    pub use super::class::{Class, Declared, Object, PortKind};
    pub use super::clock::{Due, Time};
    pub use super::context::{Context, Site};
    pub use super::declare::class;
    pub use super::midi::Midi;
    pub use super::node::NodeId;
    pub use super::state::state_fields;
    pub use super::state::{State, Store};
    pub use santoor_patch::atom::{Atom, Message, Pointer, Symbol};
    pub use std::cell::Cell;
}

/// What the expansion of [`declare::class`] refers to.
pub mod table {
    pub use super::arguments::{Arguments, FromArguments};
    pub use super::class::{Argument, Built, Method, Port, Shape};
    pub use super::declare::unraw;
    pub use super::dispatch::{Methods, dispatch};
    pub use rustc_hash::FxHasher;
}
