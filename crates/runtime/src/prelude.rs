//! What a file of classes needs.

pub use crate::class::arguments::Nth;
pub use crate::class::construct::Declared;
pub use crate::class::declare::class;
pub use crate::class::table::PortKind;
pub use crate::context::midi::Midi;
pub use crate::id::NodeId;
pub use crate::model::{BuildContext, Class, MessageContext, NodeContext, Object};
pub use crate::state::cell::StateCell;
pub use crate::state::migrate::State;
pub use crate::state::values::state_fields;
pub use crate::time::{Due, Time};
pub use santoor_patch::atom::{Atom, Message, Pointer, Symbol};
pub use std::cell::Cell;
