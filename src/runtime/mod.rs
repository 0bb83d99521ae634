//! The running patch: class declarations, boxes and wires, names, clocks and budgets.
//!
//! `docs/internals.md` explains the object model and how to add a class.

mod arena;
mod arguments;
mod budget;
mod build;
mod canvas;
mod changes;
mod class;
mod clock;
mod context;
pub mod crews;
mod declare;
mod dispatch;
mod dollars;
mod editing;
mod face;
mod levels;
mod library;
mod memory;
pub mod midi;
mod musical;
mod names;
mod node;
pub mod outbox;
mod output;
mod permission;
mod scratch;
pub mod signal;
mod sources;
mod state;
pub mod structure;
mod succession;
mod tagged;
mod transport;
mod twins;
mod watch;
mod wires;
mod world;

pub use arena::Arena;
pub use canvas::{Canvas, Connection};
pub use class::{Class, Registry};
pub use clock::{Due, Time};
pub use library::{Library, Lineage};
pub use memory::MemoryLimit;
pub use musical::{Follower, Turn};
pub use node::{Node, NodeId, Origin};
pub use state::Carry;
pub use transport::Transport;
pub use twins::MAX_CHANNELS;
pub use watch::{Reading, Watch};
pub use world::{Setup, World};
#[cfg(feature = "cli")]
pub use {class::Usage, dispatch::Accepted};

/// What a file of classes needs.
pub mod prelude {
    pub use super::arguments::Nth;
    pub use super::build::Creation;
    pub use super::class::{Class, Declared, Object, PortKind};
    pub use super::clock::{Due, Time};
    pub use super::context::{Context, Site};
    pub(crate) use super::declare::class;
    pub use super::midi::Midi;
    pub use super::node::NodeId;
    pub(crate) use super::state::state_fields;
    pub use super::state::{State, Store};
    pub use crate::atom::{Atom, Message, Pointer, Symbol};
    pub use std::cell::Cell;
}

/// What the expansion of [`declare::class`] refers to.
pub mod table {
    pub use super::arguments::{Arguments, FromArguments};
    pub use super::class::{Argument, Built, Method, Port, Shape};
    pub use super::declare::unraw;
    pub use super::dispatch::{Methods, dispatch};
}
